use sitely_site::Definition;

use crate::{HEADER, assert_mentions, compile};

fn mistakes(files: &[(&str, &str)]) -> Vec<String> {
    let outcome = Definition::from_toml(files).and_then(|definition| definition.compile());
    outcome.unwrap_err().0.iter().map(ToString::to_string).collect()
}

#[test]
fn every_mistake_is_shown_at_its_line_in_one_run() {
    let segment = r#"[pages.main]
url = "/:fresh"
validate = "p >"

[resources.it]
page = "main"

[resources.it.fields]
a = { css = "a", atr = "href" }
b = { css = "b", regex = "(" }
c = { value = "loop" }
d = { field = "e" }
e = { css = "e", type = "intger" }

[resources.other]
derived_from = "ti"
ttl = "hourly"
css = "p"

[values]
loop = { value = "loop" }
"#;
    let found = mistakes(&[("site.toml", HEADER), ("pages/main.toml", segment)]);
    let expected = [
        (2, "`fresh` is an option"),
        (3, "nothing after it"),
        (5, "`ttl` is missing"),
        (9, "unknown key `atr`; did you mean `attr`?"),
        (10, "unclosed group"),
        (12, "no field `e` comes before this one"),
        (13, "did you mean `integer`?"),
        (16, "did you mean `it`?"),
        (17, "realtime, short, medium, daily, weekly"),
        (21, "depends on itself"),
    ];
    for (line, message) in expected {
        let place = format!("pages/main.toml:{line}:");
        assert!(
            found.iter().any(|mistake| mistake.starts_with(&place) && mistake.contains(message)),
            "{place} {message}: {found:#?}"
        );
    }
    assert_eq!(found.len(), expected.len(), "{found:#?}");
}

#[test]
fn fields_that_cannot_work_are_mistakes() {
    for (field, message) in [
        ("{ css = 'a', param = 'id' }", "two sources"),
        ("{ type = 'integer' }", "no source"),
        ("{ attr = 'id' }", "needs a `css` selector"),
        ("{ param = 'di' }", "did you mean `id`?"),
        ("{ css = 'a', presence = 1.5 }", "a rate above 0"),
        ("{ css = 'a', presence = 0.5, default = 'x' }", "always present"),
        ("{ css = 'a', type = 'integer', default = 'x' }", "not of the field's type"),
        ("{ css = 'a', format = '%Y' }", "needs `type = \"date\"`"),
        ("{ css = 'a', type = 'date', format = 'YYYY' }", "strptime"),
        ("{ css = 'a', type = 'date', zone = 'Mars/Base' }", "unknown zone"),
        ("{ css = 'a', type = 'enum' }", "`values` is missing"),
        ("{ css = 'a', json = 'a.b' }", "not a JSONPath"),
        ("{ template = '{nothing}' }", "no earlier field, value or param"),
        ("{ css = 'a', fields = {} }", "at least one field"),
        ("{ from = [] }", "the list is empty"),
        ("{ css = 'a', steps = [3] }", "expected a table"),
        ("{ fetch = '/a', fields.b = { fetch = '/b', css = 'a' } }", "no `fetch` within another"),
        ("{ fetch = { format = 'json' }, json = '$.a' }", "`url` is missing"),
        ("7", "expected a string, found 7"),
    ] {
        let toml = format!(
            "{HEADER}\npages.p = {{ url = '/:id', validate = 'p' }}\nresources.r = {{ page = 'p', ttl = 'short', fields.f = {field} }}"
        );
        assert_mentions(compile(&toml), message);
    }
}

#[test]
fn files_that_are_not_definitions_are_mistakes() {
    assert!(mistakes(&[("site.toml", "[site]\nid = ")])[0].starts_with("site.toml:2:"));
    assert!(mistakes(&[("site.toml", "")])[0].contains("`[site]` table is missing"));
    let twice = mistakes(&[("site.toml", "[pages.a]"), ("pages/a.toml", "\n[pages.a]")]);
    assert_eq!(twice, ["pages/a.toml:2:8: pages.a: this is already declared at site.toml:1:8"]);
    assert_mentions(Definition::from_json(r#"{"format": 2, "definition": {}}"#), "format 1");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let toml = format!("{HEADER}\nnote = '''\none\ntwo'''\n");
    let compiled = |text: &str| Definition::from_toml(&[("site.toml", text)]).unwrap().to_json();
    assert_eq!(compiled(&format!("\u{feff}{}", toml.replace('\n', "\r\n"))), compiled(&toml));
}
