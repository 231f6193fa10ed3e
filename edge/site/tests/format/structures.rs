//! Tables, description lists and trees.

use serde_json::{Value, json};

use crate::{HEADER, assert_mentions, compile, extract};

fn rows(table: &str) -> Value {
    extract(
        "v = { each = 'body > table', take = 'rows', drop = 'sup' }",
        &format!("<table>{table}</table>"),
    )
    .unwrap()["v"]
        .take()
}

#[test]
fn rows_are_keyed_by_their_headers() {
    let spanned = "<tr><th colspan=3>Title<tr><th rowspan=2>City<th colspan=2>People<tr><th>1990<th>2020<sup>a</sup>
        <tr><td rowspan=2>Ayr<td>1<td>2<tr><td colspan=2>3<tr><td colspan=3>South<tr><th>Rye<td><td><table><tr><td>4</table>";
    assert_eq!(
        rows(spanned),
        json!([
            {"City": "Ayr", "People / 1990": "1", "People / 2020": "2"},
            {"City": "Ayr", "People / 1990": "3", "People / 2020": "3"},
            {"City": "Rye", "People / 2020": "4"},
        ])
    );
    let awkward = "<thead><tr><td><td>N<td>N<tbody><tr><td rowspan=0>a<td>1<td>2<tr><td>3<tbody><tr><td><td>N<td>N<tr><td>b";
    assert_eq!(
        rows(awkward),
        json!([{"1": "a", "N": "1", "N 2": "2"}, {"1": "a", "N": "3"}, {"1": "b"}])
    );
}

#[test]
fn a_rows_fields_are_read_by_label() {
    let fields = "v = { each = 'table', take = 'rows', fields = { no = { label = 'no.', type = 'integer' }, cost = { label = 'Unit  price', type = 'money' } } }";
    let found = extract(fields, "<table><tr><td>No.<td>Unit<br>price<tr><td>1<td>£2</table>");
    assert_eq!(found, Ok(json!({"v": [{"no": 1, "cost": {"amount": 2.0, "currency": "GBP"}}]})));
}

#[test]
fn values_are_read_by_label() {
    let page = "<main><table><tr><th colspan=2>Facts<tr><th>Born:<td>1815<tr><td>Died<td>1852<tr><th>A<td>1<th>B<td>2<tr><td>x<td>y<td>z</table>
        <dl><dt>Tag<dt>Label<dd>a<dd>b</dd><div><dt>Size<dd>9</div></dl></main>";
    let fields = "all = { css = 'main', take = 'pairs' }\nborn = { css = 'main', take = 'pairs', label = 'born', type = 'integer' }";
    let all = json!({"Born": "1815", "Died": "1852", "A": "1", "B": "2", "Tag": ["a", "b"], "Label": ["a", "b"], "Size": "9"});
    assert_eq!(extract(fields, page), Ok(json!({"all": all, "born": 1815})));
}

#[test]
fn spans_cannot_multiply_a_table_past_the_limit() {
    let page = format!("<table><tr><td colspan=1000 rowspan=0>{}", "<tr>".repeat(2000));
    assert_mentions(extract("v = { each = 'table', take = 'rows' }", &page), "limit of");
}

#[test]
fn a_tree_is_read_to_its_stated_depth() {
    let leaf = json!({"text": "c"});
    let expected = json!({"v": [{"text": "a", "replies": [{"text": "b", "replies": [leaf]}, {"text": "e", "replies": []}]}]});
    let html = "v = { each = 'body > ul > li', fields = { text = '> p', replies = { each = '> ul > li', recurse = 2, default = [] } } }";
    assert_eq!(
        extract(
            html,
            "<ul><li><p>a<ul><li><p>b<ul><li><p>c<ul><li><p>d</ul></ul><li><p>e</ul></ul>"
        ),
        Ok(expected.clone())
    );
    let in_json = "v = { each = 'p', json = '$', fields = { text = { json = '$.t' }, replies = { json = '$.r[*]', list = true, recurse = 2, default = [] } } }";
    assert_eq!(
        extract(
            in_json,
            r#"<p>{"t": "a", "r": [{"t": "b", "r": [{"t": "c", "r": [{"t": "d"}]}]}, {"t": "e"}]}"#
        ),
        Ok(expected)
    );
}

#[test]
fn recursion_has_limits() {
    let with = |fields: &str| {
        compile(&format!(
            "{HEADER}\npages.p = {{ url = '/', validate = 'a' }}\nresources.r = {{ page = 'p', ttl = 'short', each = 'li', fields = {{ {fields} }} }}"
        ))
    };
    assert!(with("a = 'a', b = { each = 'li', recurse = 20 }").is_ok());
    assert_mentions(with("a = 'a', b = { each = 'li', recurse = 21 }"), "from 1 to 20");
    assert_mentions(
        with("a = 'a', b = { each = 'li', recurse = 20 }, c = { each = 'p', recurse = 20 }"),
        "limit of 2000 fields",
    );
}
