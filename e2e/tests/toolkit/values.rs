//! One small input for each kind of wrong value, through the command line.

use serde_json::Value;
use sitely_e2e::origin::Reply;

use crate::Author;

fn json_of(author: &Author, arguments: &[&str]) -> Value {
    let output = author.run(arguments);
    serde_json::from_str(&output.out).unwrap_or_else(|_| panic!("{output:?}"))
}

fn extract(author: &Author, resource: &str, arguments: &[&str]) -> Value {
    let toml = format!(
        "site = {{ id = 'shop', name = 'Shop', version = '1.0.0', origins = ['shop.example'] }}
        pages.any = {{ url = '/:path*', validate = 'body' }}
        resources.it = {{ page = 'any', ttl = 'daily', {resource} }}"
    );
    author.write("site.toml", &toml);
    json_of(author, &[&["extract", "--site", "."], arguments].concat())
}

/// The keys are dotted paths.
#[track_caller]
fn assert_has(found: &Value, expected: &Value, kind: &str) {
    for (path, value) in expected.as_object().unwrap() {
        let own = found.pointer(&format!("/{}", path.replace('.', "/"))).unwrap_or(&Value::Null);
        assert!(
            own == value || own.is_number() && own.as_f64() == value.as_f64(),
            "{kind}: {path} is {own}"
        );
    }
}

#[test]
fn every_case_has_its_right_value() {
    let author = Author::new();
    std::fs::remove_dir_all(author.folder.join("dist")).unwrap();
    for case in serde_json::from_str::<Vec<Value>>(include_str!("values.json")).unwrap() {
        let text = |key: &str| case[key].as_str().unwrap_or_default();
        let (kind, saved) = (text("kind"), [text("url"), "--file", "page.html"]);
        author.write("page.html", text("html"));
        if case["record"].is_object() {
            assert_has(&json_of(&author, &[&["read"], &saved[..]].concat()), &case["record"], kind);
        } else if case["resource"].is_object() {
            let answer = extract(&author, &format!("extends = '{}'", text("extends")), &saved);
            assert_has(&answer["data"]["it"], &case["resource"], kind);
        } else if case["robots"].is_string() {
            let url = format!("https://shop.example{}", text("path"));
            author.origin.serve("https://shop.example/robots.txt", Reply::html(text("robots")));
            author.origin.serve(&url, Reply::html("<h1>Fetched</h1>"));
            extract(&author, "css = 'h1'", &[&url]);
            assert_eq!(case["allowed"], !author.origin.visits(&url).is_empty(), "{kind}");
        } else {
            let answer = extract(&author, &format!("fields.v = {}", text("field")), &saved);
            let expected = match text("value") {
                "FAILS" => serde_json::json!({"error.kind": "malformed_data"}),
                _ => serde_json::json!({"data.it.v": case["value"]}),
            };
            assert_has(&answer, &expected, kind);
        }
    }
}
