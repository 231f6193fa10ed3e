//! From `init` to `dist/`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;
use sitely_site::folder::{find_packages, read_definition};
use xtask::shell::{command, root};

use crate::Author;

#[test]
fn a_new_package_passes_and_builds_to_the_same_bytes() {
    let author = Author::new();
    assert_eq!(author.checks("pass").len(), 13);
    author.run(&["init", "."]).expect(1, &["not an empty folder"]);
    let dist = || {
        ["site.json", "manifest.json", "schemas/Article.json"]
            .map(|name| author.read(&format!("dist/{name}")))
    };
    let built = dist();
    author
        .write("site.toml", &format!("\u{feff}{}", author.read("site.toml").replace('\n', "\r\n")));
    fs::remove_dir_all(author.folder.join("dist")).unwrap();
    author.run(&["build", "../shop"]).expect(0, &["built shop 1.0.0"]);
    assert_eq!(dist(), built);
}

#[test]
fn all_mistakes_are_shown_at_their_lines_in_one_run() {
    let author = Author::new();
    author.edit("site.toml", "ttl = \"medium\"", "");
    author.write("site.toml", &(author.read("site.toml") + "a = { css = 'p', atr = 'x' }\nb = 'p >'\nc = { css = 'p', regex = '(' }\nd = { value = 'nowhere' }\n[values]\nloop = { value = 'loop' }"));
    let at = |text: &str| {
        format!(
            "site.toml:{}:",
            author.read("site.toml").lines().position(|line| line.starts_with(text)).unwrap() + 1
        )
    };
    let output = author.run(&["build"]).expect(1, &["| b = 'p >'"]);
    for (line, says) in [
        ("[resources.article]", "`ttl` is missing"),
        ("a =", "did you mean `attr`"),
        ("b =", "not a valid selector"),
        ("c =", "not a valid regex"),
        ("d =", "unknown value"),
        ("loop", "depends on itself"),
    ] {
        assert!(
            output.err.lines().any(|shown| shown.starts_with(&at(line)) && shown.contains(says)),
            "{says} in {}",
            output.err
        );
    }
}

#[test]
fn explain_shows_each_step_and_goes_on_past_a_failure() {
    let author = Author::new();
    let steps = [
        "article.minutes = 6",
        "`.reading-time` → \"6 min read\"",
        "regex `\\d+` → \"6\"",
        "`article.post` streams",
        "lost: `src` of `article img` matched nothing",
    ];
    author.run(&["explain"]).expect(0, &steps);
    author.run(&["explain", "members-only"]).expect(2, &["no fixture or page has that name"]);
    author.write("page.html", "<table>stray<tr><td><article class=post><h1>Title</h1><i class=reading-time>long</i></table>");
    let lost = [
        "FAILS: the required field `article.published`",
        "then regex `\\d+`: nothing found in \"long\"",
        "article.title = \"Title\"",
        "needs the whole tree: a table",
    ];
    author.run(&["explain", "example.com/articles/a", "--file", "page.html"]).expect(1, &lost);
}

#[test]
fn watching_shows_what_a_save_changed() {
    let author = Author::new();
    let mut watcher = author
        .command(&["explain", &format!("{}.html", author.fixture("tide-tables")), "--watch"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (lines, printed) =
        (BufReader::new(watcher.stdout.take().unwrap()).lines(), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        lines.map_while(Result::ok).try_for_each(|line| printed.0.send(line))
    });
    let prints = |text: &str| {
        std::iter::from_fn(|| printed.1.recv_timeout(std::time::Duration::from_secs(20)).ok())
            .any(|line| line.contains(text))
    };
    let first = prints("article.minutes = 6");
    author.edit("site.toml", "regex = '\\d+', type = \"integer\"", "regex = 'm\\w+'");
    let second = prints("article.minutes: was 6, is \"min\"");
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert!(first && second);
}

#[test]
fn the_service_refuses_a_package_for_other_releases_or_a_taken_hostname() {
    let author = Author::new();
    let page = format!("{}.html", author.fixture("tide-tables"));
    let extract = |sites: &[&str]| {
        author.run(&[&["extract", "example.com/articles/a", "--file", &page], sites].concat())
    };
    extract(&["--site", "dist/site.json"]).expect(0, &["tide table"]);
    author.run(&["init", "../other"]);
    extract(&["--site", ".", "--site", "../other"]).expect(2, &["both claim example.com"]);
    for (file, site) in [("dist/site.json", "dist/site.json"), ("dist/manifest.json", ".")] {
        author.edit(file, ">=0.1.0", ">=9.0.0");
        extract(&["--site", site]).expect(1, &["framework range is >=9.0.0"]);
    }
}

#[test]
fn the_shipped_packages_pass_and_fit_the_editors_schema() {
    let (author, sites) = (Author::new(), root().join("sites"));
    author.run(&["test", sites.to_str().unwrap()]).expect(0, &[]);
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("urn:site", serde_json::from_str(&author.run(&["schema"]).out).unwrap())
        .unwrap();
    let schema = compiler.compile("urn:site", &mut schemas).unwrap();
    let packages = find_packages(&sites).unwrap();
    assert_eq!(packages.len(), 24);
    for folder in packages.iter().chain([&author.folder]) {
        let mut definition = serde_json::from_str::<Value>(
            &read_definition(folder).unwrap().to_json(),
        )
        .unwrap()["definition"]
            .take();
        schemas
            .validate(&definition, schema)
            .unwrap_or_else(|error| panic!("{}: {error:#}", folder.display()));
        definition["resources"].as_object_mut().unwrap().values_mut().next().unwrap()["presense"] =
            1.into();
        assert!(schemas.validate(&definition, schema).is_err());
    }
    author.run(&["completions", "bash"]).expect(0, &["snapshot"]);
}

/// The compiler lists every key that it knows when it meets one that is like none of them.
#[test]
fn every_key_is_in_the_editors_schema_and_the_reference() {
    let author = Author::new();
    let unknown = "zzzzzzzzzzzz = 1\n";
    let tables = [
        "",
        "[site]\n",
        "[site.locales]\n",
        "[site.rate_limit]\n",
        "[pages.a]\n",
        "[[pages.a.fixtures]]\n",
        "[resources.a]\n",
        "[[check_response]]\n",
    ];
    author.write("site.toml", &tables.map(|table| format!("{table}{unknown}")).concat());
    let (mistakes, reference) = (
        author.run(&["build"]).err,
        fs::read_to_string(root().join("docs/site-format.md")).unwrap(),
    );
    let lists: Vec<_> =
        mistakes.lines().filter_map(|line| line.split_once("expected one of ")).collect();
    assert_eq!(lists.len(), tables.len());
    for key in lists.iter().flat_map(|(_, keys)| keys.split(", ")).filter(|key| *key != "function")
    {
        assert!(
            sitely_site::DEFINITION_SCHEMA.contains(&format!("\"{key}\":"))
                && reference.contains(key),
            "{key}"
        );
    }
}

#[test]
fn the_rust_example_serves_its_package() {
    let author = Author::new();
    author.write("post.html", "<article><h1>Tides</h1><p>High water comes twice a day.</article>");
    // The same selection as `cargo test --workspace`, so nothing is compiled twice.
    assert!(
        command("cargo")
            .args(["build", "--quiet", "--workspace", "--tests", "--examples"])
            .status()
            .unwrap()
            .success()
    );
    let mut example = command(xtask::shell::target_dir().join("debug/examples/rust_package"));
    let output = example
        .args(["extract", "blog.example.com/posts/tides", "--file"])
        .arg(author.folder.join("post.html"))
        .output()
        .unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["data"]["post"],
        serde_json::json!({"title": "Tides", "words": 6, "minutes": 1})
    );
}
