//! JSON-LD and microdata.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

use serde_json::{Value, json};
use sitely_extract::{Extraction, JsonLd, Options, Plan, Query, Selector, Take};

fn nodes(scripts: &[&str], type_name: &str) -> Vec<(Value, bool)> {
    let mut json_ld = JsonLd::default();
    scripts.iter().for_each(|script| json_ld.push(script).unwrap());
    json_ld.nodes_of(&[type_name.to_owned()]).map(|node| (node.value, node.dangling)).collect()
}

#[test]
fn json_ld_is_read_leniently() {
    for script in [
        "{\"@type\": \"Thing\", \"name\": \"a\nb\"}",
        r#"/*<![CDATA[*/ {"@type": "Thing", "name": "a b"} /*]]&gt;*/"#,
        r#"<!-- [{"@type": ["Other", "schema:Thing"], "name": "a b"}]; -->"#,
        "{&quot;@type&quot;: &quot;https://schema.org/Thing&quot;, &quot;name&quot;: &quot;a b&quot;}",
    ] {
        assert_eq!(nodes(&[script], "Thing")[0].0["name"], "a b", "{script}");
    }
    assert!(JsonLd::default().push("{\"name\": ").is_err());
    assert!(JsonLd::default().push(&"[".repeat(100_000)).is_err());
    let (mut json_ld, half) = (JsonLd::default(), format!("[{}0]", "0,".repeat(200_000)));
    json_ld.push(&half).unwrap();
    assert!(json_ld.push(&half).unwrap_err().to_string().contains("limit of 400000"));
}

#[test]
fn json_ld_references_are_followed_across_blocks_and_cycles_end() {
    let article = r##"{"@graph": [{"@type": "WebPage", "about": {"@type": "Article", "name": "nested"}},
        {"@type": "Article", "@id": "#a", "author": {"@id": "#p"}}]}"##;
    assert_eq!(
        nodes(&[article], "Article")[0],
        (json!({"@type": "Article", "@id": "#a", "author": {"@id": "#p"}}), true)
    );
    let found = nodes(
        &[article, r##"{"@id": "#p", "name": "Writer", "wrote": {"@id": "#a"}}"##],
        "Article",
    );
    assert_eq!(
        (&found[0].0["author"], found[0].1),
        (&json!({"@id": "#p", "name": "Writer", "wrote": {"@id": "#a"}}), false)
    );
    assert_eq!(found[1].0["name"], "nested");
}

#[test]
fn microdata_is_shaped_like_json_ld() {
    let page = r#"<div itemscope itemtype="https://schema.org/Recipe" itemref=outside>
        <h1 itemprop="name headline">Soup</h1><img itemprop=image src=a.jpg><time itemprop=cookTime datetime=PT5M>5</time>
        <p itemprop=author itemscope itemtype="http://schema.org/Person"><span itemprop=name>Cook</span></p>
        <li itemprop=step>Boil<li itemprop=step>Serve</div><meta id=outside itemprop=yield content=2>"#;
    let plan =
        Plan::new(vec![Query::first(Selector::parse("[itemscope]").unwrap(), Take::Microdata)]);
    let item = &Extraction::run(&plan, &Options::default(), page.as_bytes()).unwrap().matches[0]
        .found[0]
        .value;
    let expected = json!({
        "@type": "Recipe", "name": "Soup", "headline": "Soup", "image": "a.jpg", "cookTime": "PT5M",
        "author": {"@type": "Person", "name": "Cook"}, "step": ["Boil", "Serve"], "yield": "2",
    });
    assert_eq!(item, &expected);
}
