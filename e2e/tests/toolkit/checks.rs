//! For each check, a package that is broken in just that way.

use std::fs;

use sitely_e2e::origin::Reply;

use crate::Author;

/// Builds, and asserts which checks fail and what they say.
#[track_caller]
fn assert_fails(author: &Author, checks: &[&str], says: &str) {
    author.run(&["build"]).expect(0, &[]);
    assert_eq!(author.checks("fail"), checks);
    author.run(&["test"]).expect(1, &[says]);
}

#[test]
fn fixture_extraction() {
    let author = Author::new();
    author.edit(&format!("{}.html", author.fixture("tide-tables")), "6 min", "7 min");
    assert_fails(&author, &["fixture-extraction"], "article.minutes: expected 6, got 7");
    author.run(&["test", "--only", "determinism,locale-matrix"]).expect(0, &["determinism"]);
    author.run(&["test", "--only", "determinsm"]).expect(2, &["determinism"]);
    author.run(&["test", "--update"]).expect(0, &["article.minutes: was 6, is 7"]);
    fs::remove_file(author.folder.join(format!("{}.html", author.fixture("short-note")))).unwrap();
    assert_fails(
        &author,
        &["fixture-extraction"],
        "sitely snapshot 'https://example.com/articles/short-note'",
    );
}

#[test]
fn schema_conformance() {
    let author = Author::new();
    author.edit("site.toml", ", presence = 0.9", "");
    assert_fails(
        &author,
        &["fixture-extraction", "schema-conformance"],
        "`article.minutes` is missing",
    );
}

#[test]
fn determinism() {
    let author = Author::new();
    author.edit("site.toml", "tags =", "age = { header = 'age', presence = 0.5 }\ntags =");
    author.edit(
        &format!("{}.meta.json", author.fixture("tide-tables")),
        "\"headers\": {",
        "\"headers\": {\"age\": \"12\"",
    );
    author.run(&["test", "--update"]);
    assert_fails(&author, &["determinism"], "data.article.age: first \"12\"");
}

#[test]
fn schema_emission_roundtrip() {
    let author = Author::new();
    author.write(
        "site.toml",
        &(author.read("site.toml")
            + "[resources.lead]\npage = 'article'\nttl = 'short'\nschema = 'Article'\ncss = 'p'"),
    );
    author.run(&["test", "--update"]);
    assert_fails(
        &author,
        &["schema-emission-roundtrip"],
        "`article` does not fit dist/schemas/Article.json",
    );
}

#[test]
fn locale_matrix() {
    let author = Author::new();
    author.edit("site.toml", "rate_limit", "locales = { source = 'query', param = 'lang', values = ['en', 'de'], default = 'en' }\nrate_limit");
    assert_fails(&author, &["locale-matrix"], "at least two");
    author
        .run(&[
            "snapshot",
            "example.com/articles/a?lang=de",
            "--file",
            &format!("{}.html", author.fixture("short-note")),
        ])
        .expect(0, &[]);
    author.run(&["test"]).expect(0, &[]);
}

#[test]
fn error_path_coverage() {
    let author = Author::new();
    author.edit("site.toml", "\"article.post\"", "\"h1\"");
    assert_fails(&author, &["error-path-coverage"], "it passes `validate`, and fails only later");
}

#[test]
fn manifest_integrity() {
    let author = Author::new();
    author.edit("site.toml", "\"medium\"", "\"daily\"");
    assert_eq!(author.checks("fail"), ["manifest-integrity"]);
    author.run(&["build"]);
    author.write("dist/schemas/Gone.json", "{}");
    author.run(&["test"]).expect(1, &["Gone.json is not what the source builds"]);
    author.run(&["build"]);
    author.write("dist/manifest.json", &author.read("dist/manifest.json").replace('\n', "\r\n"));
    author.run(&["test"]).expect(0, &[]);
}

#[test]
fn semver_discipline() {
    let author = Author::new();
    author.write("dist/baseline-manifest.json", &author.read("dist/manifest.json"));
    author.edit("site.toml", "tags = { each = \".tags a\", default = [] }", "");
    author.run(&["test", "--update"]);
    assert_fails(
        &author,
        &["semver-discipline"],
        "the field article.tags was removed, which needs a major bump from 1.0.0, to 2.0.0",
    );
    author.edit("site.toml", "1.0.0", "2.0.0");
    author.run(&["test", "--update"]).expect(0, &[]);
}

/// One of the stream's stated exceptions: it stops before a second `<body>` tag that adds an attribute.
#[test]
fn driver_agreement() {
    let author = Author::new();
    let definition = author.read("site.toml");
    author.write(
        "site.toml",
        &format!(
            "{}theme = {{ css = 'body', attr = 'class', presence = 0.5 }}",
            &definition[..definition.find("title = ").unwrap()]
        ),
    );
    let page = format!(
        "<body><article class=post>{}</article><body class=dark>",
        "<p>Filler".repeat(5000)
    );
    author.write(&format!("{}.html", author.fixture("tide-tables")), &page);
    author.run(&["test", "--update"]);
    assert_fails(&author, &["driver-agreement"], "theme: stream nothing, tree \"dark\"");
}

#[test]
fn family_structure() {
    let author = Author::new();
    author.edit(
        "site.toml",
        "[\"example.com\"]",
        "[\"example.com\", \"example.org\"]\nfamily = true",
    );
    assert_fails(&author, &["family-structure"], "https://example.org has no fixture");
    author
        .origin
        .serve("https://example.org/articles/a", Reply::html("<div class=post>Other markup</div>"));
    author.run(&["snapshot", "example.org/articles/a"]).expect(0, &["no data yet"]);
    assert_fails(
        &author,
        &["fixture-extraction", "family-structure"],
        "the definition fails on https://example.org",
    );
}

#[test]
fn warnings_fail_only_when_strict() {
    let author = Author::new();
    assert!(author.checks("warn").is_empty());
    let meta = format!("{}.meta.json", author.fixture("tide-tables"));
    author.write(&meta, r#"{"url": "https://example.com/articles/tide-tables", "status": 200, "headers": {}, "fetchedAt": "2020-01-01T00:00:00Z"}"#);
    author.edit("site.toml", "\"medium\"", "{ default = '1h', min = '1s', max = '1d' }");
    author.edit("site.toml", "tags =", "never = { css = 'video', presence = 0.5 }\ntags =");
    author.edit(
        &format!("{}.html", author.fixture("short-note")),
        "</article>",
        &"<p><b>Filler</b>".repeat(150_000),
    );
    author
        .run(&["test", "--update", "--only", "performance-budget"])
        .expect(0, &["warn  performance-budget"]);
    author
        .run(&["test", "--strict", "--only", "fixture-freshness,ttl-plausibility,fixture-coverage"])
        .expect(1, &["days old", "TTL of `article`", "`article.never` is present in no fixture"]);
}
