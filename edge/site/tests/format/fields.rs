use serde_json::json;

use crate::{assert_mentions, extract, read, site_with};

#[test]
fn the_first_usable_source_wins_wherever_it_stands() {
    let fields = r#"
        title = [".missing", ".blank", "h2", "h1"]
        count = { from = ["h1", { css = "b", regex = '\d+' }], type = "integer" }
        later = { css = "i", all = true, regex = '\d+' }
    "#;
    let html =
        "<h1>First</h1><p class=blank> </p><h2> Second\n one </h2><b>n = 5</b><i>none</i><i>6</i>";
    assert_eq!(extract(fields, html), Ok(json!({"title": "Second one", "count": 5, "later": "6"})));
}

#[test]
fn elements_are_read_in_every_way() {
    let fields = r#"
        own = { css = "p", take = "own_text" }
        html = { css = "p", take = "html" }
        dropped = { css = "p", drop = "b" }
        raw = { css = "p", verbatim = true }
        exists = { css = "h1", take = "exists" }
        count = { css = "b", take = "count" }
    "#;
    let expected = json!({"own": "a c", "html": "a  <b>b</b> c", "dropped": "a c", "raw": "a  b c", "exists": false, "count": 1});
    assert_eq!(extract(fields, "<p>a  <b>b</b> c"), Ok(expected));
}

#[test]
fn lists_nest_and_reach_their_siblings() {
    let fields = r#"
        [resources.it.fields.rows]
        each = "dt"
        fields.id = { attr = "id" }
        fields.tags = { each = "+ dd > i", default = [] }
        fields.link.fields = { text = { take = "text" }, label = { template = "{id}/{text}" } }
    "#;
    let rows = json!([
        {"id": "a", "tags": ["1", "2"], "link": {"text": "A", "label": "a/A"}},
        {"id": "b", "tags": [], "link": {"text": "B", "label": "b/B"}},
    ]);
    assert_eq!(
        extract(fields, "<dl><dt id=a>A<dd><i>1</i><i>2</i><dt id=b>B<dd></dl>"),
        Ok(json!({ "rows": rows }))
    );
}

#[test]
fn the_request_is_a_source() {
    let fields = r#"
        id = { param = "id", type = "integer" }
        url = { context = "url" }
        host = { context = "host" }
        status = { context = "status", type = "integer" }
        canonical = { context = "canonical", type = "url" }
        total = { header = "X-Total", type = "integer" }
        kind = { const = "Thing" }
        again = { field = "total", template = "{} of {kind}" }
    "#;
    let expected = json!({
        "id": 7, "url": "https://site.test/dir/7?q=1", "host": "site.test", "status": 200,
        "canonical": "https://site.test/dir/8", "total": 12, "kind": "Thing", "again": "12 of Thing",
    });
    assert_eq!(extract(fields, "<link rel=canonical href=8>"), Ok(expected));
}

#[test]
fn transforms_run_in_order() {
    let fields = r#"
        parts = { css = "p", split = ",", list = true }
        joined = { css = "li", map = { a = "x", b = "y" }, join = "+" }
        next = { css = "a", attr = "href", query_param = "to" }
        swapped = { css = "p", steps = [{ replace = ['(\w), (\w)', "$2 $1"] }, { regex = '^\w \w' }, { template = "{{{:url}}" }] }
    "#;
    let html = "<p>a, b,, c<li>a<li>z<li>b<a href='/go?x=1&amp;to=%2Fhome#f'></a>";
    assert_eq!(
        extract(fields, html),
        Ok(
            json!({"parts": ["a", "b", "c"], "joined": "x+y", "next": "/home", "swapped": "{b%20a}"})
        )
    );
}

#[test]
fn structured_data_is_a_source() {
    let fields = r#"
        name = [{ json_ld = "Event", property = "name" }, { microdata = "Product", property = "name" }]
        authors = { json_ld = ["Article", "NewsArticle"], property = "author", list = true }
        image = { json_ld = "NewsArticle", property = "image", asset = "image" }
        state = { css = "div", attr = "data-state", json = "$.user.id", type = "integer" }
        offers = { css = "script#data", json = "$.offers[?@.price > 1]", list = true, fields.price = { property = "price", type = "number" } }
    "#;
    let html = r##"<script type=application/ld+json>broken</script>
        <script type=application/ld+json>{"@type": "NewsArticle", "author": [{"@id": "#a"}, "B"], "image": {"url": "/i.png"}}</script>
        <script type=application/ld+json>{"@id": "#a", "name": "A"}</script>
        <script id=data type=application/json>{"offers": [{"price": 1}, {"price": 1.234}]}</script>
        <div data-state='{"user": {"id": 9}}' itemscope itemtype=http://schema.org/Product><b itemprop=name>Kettle</b></div>"##;
    let expected = json!({"name": "Kettle", "authors": ["A", "B"], "image": "https://site.test/i.png", "state": 9, "offers": [{"price": 1.234}]});
    assert_eq!(extract(fields, html), Ok(expected));
}

#[test]
fn a_json_response_is_a_page_too() {
    let site = site_with(
        "format = 'json'\nvalidate = { json = '$.ok' }",
        "tags = { json = '$.tags', list = true }",
    );
    assert_eq!(
        read(&site, r#"{"ok": true, "tags": ["a", 2]}"#).unwrap().data["it"],
        json!({"tags": ["a", "2"]})
    );
    assert_mentions(read(&site, r#"{"ok": false}"#), "not the expected `main` page");
    assert_mentions(read(&site, r#"{"ok": tr"#), "not JSON");
}

#[test]
fn a_named_value_is_computed_once_and_shares_its_failure() {
    let fields = r#"
        a = { value = "state", json = "$.a", presence = 0.5 }
        b = { value = "state", json = "$.b", presence = 0.5 }
        [values]
        state = { css = "script", regex = '\{.*\}' }
    "#;
    let site = site_with("validate = 'body'", fields);
    let report = |html: &str, path: &str| {
        read(&site, html).unwrap().fields.into_iter().find(|(own, _)| own == path).unwrap().1
    };
    assert_eq!(report(r#"<script>x = {"a": 1, "b": 2}</script>"#, "values.state").present, 1);
    assert_eq!(report("<p>", "values.state").absent, 1);
    assert_eq!(
        report("<p>", "it.b").reason.unwrap(),
        "the value `state` is absent: `script` matched nothing"
    );
}

#[test]
fn a_failing_optional_field_is_reported_and_spares_the_others() {
    let site = site_with(
        "validate = 'body'",
        "size = { css = 'b', type = 'integer', presence = 0.9 }\nname = 'b'",
    );
    let page = read(&site, "<b>large</b>").unwrap();
    assert_eq!(page.data["it"], json!({"name": "large"}));
    assert_eq!((page.fields[1].0.as_str(), page.fields[1].1.malformed), ("it.size", 1));
}

#[test]
fn an_empty_result_names_the_field_the_selector_and_the_step() {
    assert_mentions(extract("n = 'h1'", "<p>"), "`it.n` is missing: `h1` matched nothing");
    assert_mentions(extract("n = { each = 'li' }", "<p>"), "`li` matched nothing");
    assert_mentions(
        extract("n = { css = 'p', attr = 'id' }", "<p>"),
        "`id` of `p` matched, but has no such attribute",
    );
    assert_mentions(
        extract(r"n = { css = 'p', regex = '\d' }", "<p>text"),
        r#"`p`, then regex `\d`: nothing found in "text""#,
    );
    assert_mentions(
        extract("n = { json_ld = 'Thing' }", "<script type=application/ld+json>{</script>"),
        "one block is not JSON",
    );
    assert_mentions(
        extract("n = { css = 'p', type = 'integer', default = 0 }", "<p>many"),
        "is malformed",
    );
}

#[test]
fn an_incomplete_item_fails_its_list_unless_skipped() {
    let html = "<li><b>1</b><li>";
    assert_mentions(
        extract("l = { each = 'li', default = [], fields.b = 'b' }", html),
        "`it.l[].b` is missing: in item 2",
    );
    assert_eq!(
        extract("l = { each = 'li', skip_incomplete = true, fields.b = 'b' }", html),
        Ok(json!({"l": [{"b": "1"}]}))
    );
}

#[test]
fn transforms_cannot_multiply_their_input_without_bound() {
    let doubling = ["{ replace = ['.+', '$0$0$0$0$0$0$0$0'] }"; 12].join(", ");
    assert_mentions(
        extract(&format!("n = {{ css = 'p', steps = [{doubling}] }}"), "<p>x"),
        "more than the limit",
    );
}
