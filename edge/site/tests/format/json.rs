//! JSON that is broken is malformed, and JSON that lacks a value is not.

use serde_json::json;

use crate::{assert_mentions, extract};

#[test]
fn broken_json_never_gives_the_default() {
    for (source, page) in [
        ("css = 'script', json = '$.stock'", r#"<script>{"stock": 7, "name": </script>"#),
        ("css = 'script', property = 'stock'", "<script>undefined</script>"),
        ("css = 'p', attr = 'data-x', json = '$.stock'", "<p data-x='{stock: 7}'>"),
        (
            "css = 'script', all = true, json = '$.stock'",
            r#"<script>go()</script><script>{"stock": </script>"#,
        ),
        (
            "css = 'script', regex = '= (.*)', steps = { json = '$.stock' }",
            r#"<script>x = {"stock"</script>"#,
        ),
        ("css = 'script', literal = true, json = '$.stock'", "<script>{stock: 7 name: 1}</script>"),
        ("state = 'x', json = '$.stock'", "<script>x = {stock: 7, name: </script>"),
        (
            "json_ld = 'Product', property = 'stock'",
            r#"<script type=application/ld+json>{"@type": "Product", "stock": </script>"#,
        ),
    ] {
        assert_mentions(
            extract(&format!("v = {{ {source}, type = 'integer', default = 0 }}"), page),
            "is malformed",
        );
    }
    let list = "v = { each = 'p', json = '$.n', type = 'integer' }";
    assert_mentions(extract(list, r#"<p>{"n": 1}<p>{"n": "#), "is malformed");
}

#[test]
fn json_that_lacks_the_value_gives_it() {
    for (source, page) in [
        ("css = 'script', json = '$.stock'", r#"<script>{"name": "x"}</script>"#),
        ("css = 'script', json = '$.stock'", "<script> </script>"),
        (
            "css = 'script', all = true, json = '$.stock'",
            "<script>go()</script><script>stop()</script>",
        ),
        (
            "css = 'script', json = '$.by', property = 'stock'",
            r#"<script>{"by": "a name"}</script>"#,
        ),
        (
            "json_ld = 'Product', property = 'stock'",
            r#"<script type=application/ld+json>{"@type": "WebSite", "name": </script>"#,
        ),
    ] {
        assert_eq!(
            extract(&format!("v = {{ {source}, type = 'integer', default = 0 }}"), page),
            Ok(json!({"v": 0})),
            "{page}"
        );
    }
}
