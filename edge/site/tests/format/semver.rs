use sitely_site::{BuiltPackage, Definition, Manifest};

use crate::{assert_mentions, compile};

const BASE: &str = r#"
    site = { id = "t", name = "T", version = "1.2.3", origins = ["a.test", "b.test"] }
    pages.p = { url = "/p/:id", validate = "h1" }
    resources.extra = { page = "p", ttl = "short", css = "h2" }
    [resources.it]
    page = "p"
    ttl = "short"
    fields.title = "h1"
    fields.note = { css = "p", presence = 0.5 }
    fields.count = { css = "b", type = "integer" }
    fields.price = { css = "i", type = "number" }
    fields.size = { css = "u", values = ["S", "M"] }
    fields.rows = { each = "li", fields = { link = { css = "a", type = "url" }, text = "a" } }
"#;

fn manifest(toml: &str) -> Manifest {
    compile(toml).unwrap().manifest()
}

#[test]
fn each_kind_of_change_needs_its_bump() {
    let (major, minor, patch) = ("2.0.0", "1.3.0", "1.2.4");
    for (old, new, least, says) in [
        (
            r#"resources.extra = { page = "p", ttl = "short", css = "h2" }"#,
            "",
            major,
            "resource extra was removed",
        ),
        (r#"fields.title = "h1""#, "", major, "it.title was removed"),
        (r#", text = "a""#, "", major, "it.rows[].text was removed"),
        (", presence = 0.5", "", major, "it.note became required"),
        (
            r#"title = "h1""#,
            r#"title = { css = "h1", presence = 0.9 }"#,
            major,
            "it.title became optional",
        ),
        (r#""number""#, r#""integer""#, major, "it.price was narrowed"),
        (r#"["S", "M"]"#, r#"["S"]"#, major, "it.size was narrowed"),
        (
            r#"text = "a""#,
            r#"text = { css = "a", type = "date" }"#,
            major,
            "it.rows[].text was narrowed",
        ),
        (r#""integer""#, r#""string""#, major, "it.count changed"),
        (r#"css = "h2""#, r#"each = "h2""#, major, "extra changed"),
        ("/p/:id", "/item/:id", major, "URL pattern \"/p/:id\" was removed"),
        ("validate =", r"params.id = '\d+', validate =", major, "param `id` changed"),
        (r#", "b.test""#, "", major, "hostname \"b.test\" was removed"),
        (
            "[resources.it]",
            "resources.new = { page = 'p', ttl = 'short', css = 'h3' }\n[resources.it]",
            minor,
            "resource new was added",
        ),
        (
            "fields.note",
            "fields.new = { css = 'q', presence = 0.5 }\nfields.note",
            minor,
            "it.new was added",
        ),
        (r#""integer""#, r#""number""#, minor, "it.count was widened"),
        (r#"["S", "M"]"#, r#"["S", "M", "L"]"#, minor, "it.size was widened"),
        (r#", type = "url""#, "", minor, "it.rows[].link was widened"),
        (r#""/p/:id""#, r#"["/p/:id", "/q/:id"]"#, minor, "\"/q/:id\" was added"),
        (r#"title = "h1""#, r#"title = { css = "main h1", description = "Its name" }"#, patch, ""),
        ("presence = 0.5", "presence = 0.8", patch, ""),
    ] {
        assert!(BASE.contains(old), "{old}");
        for version in [patch, minor, major] {
            let faults = manifest(&BASE.replace(old, new).replace("1.2.3", version))
                .semver_faults(&manifest(BASE));
            let is_right = if version < least {
                faults.iter().any(|fault| fault.contains(says) && fault.contains(least))
            } else {
                faults.is_empty()
            };
            assert!(is_right, "{old} to {new} as {version}: {faults:?}");
        }
    }
    assert!(
        manifest(&BASE.replace("1.2.3", "1.2.2")).semver_faults(&manifest(BASE))[0]
            .contains("lower")
    );
}

#[test]
fn a_built_package_is_held_against_its_manifest() {
    let built = BuiltPackage::write(
        &Definition::from_toml(&[("site.toml", BASE)]).unwrap(),
        &manifest(BASE),
        &Default::default(),
    );
    assert_eq!(BuiltPackage::read(&built).unwrap().site.manifest(), manifest(BASE));
    assert_mentions(BuiltPackage::read(&built.replace(">=0.1.0", ">=9")), "framework range is >=9");
    assert_mentions(BuiltPackage::read(&built.replacen("b.test", "c.test", 1)), "`hostnames`");
    assert_mentions(BuiltPackage::read(&built.replacen("h2", "h3", 1)), "`source`");
    assert_mentions(BuiltPackage::read("{}"), "manifest");
    assert_mentions(
        compile(&BASE.replace("origins", "framework = '<0.1', origins")),
        "framework range",
    );
}
