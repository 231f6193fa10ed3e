use serde_json::{Value, json};

use crate::{URL, json_of, metas, read, read_as, visit};

fn script(json: impl ToString) -> String {
    format!("<script type=application/ld+json>{}</script>", json.to_string())
}

fn read_graph(nodes: Value) -> Value {
    read(script(json!({"@graph": nodes})) + &metas(&[("og:title", "From og")]))
}

#[test]
fn only_the_node_of_the_page_speaks_for_it() {
    let furniture = json!([
        {"@type": "Organization", "name": "Publisher", "image": "/logo.png"},
        {"@type": "WebSite", "name": "Site", "description": "Of the site"},
        {"@type": "BreadcrumbList", "name": "Crumbs"},
        {"@type": "Person", "name": "The Desk", "url": "/desk"},
        {"@type": "Article", "headline": "Related", "url": "/other"},
    ]);
    let record = read_graph(furniture.clone());
    assert_eq!(
        json!([record["title"], record["description"], record["image"], record["kind"]]),
        json!(["From og", null, null, "page"])
    );
    let title_and_kind_at = |url| {
        let record = json_of(&read_as(visit(url), script(&furniture)).record);
        json!([record["title"], record["kind"]])
    };
    assert_eq!(title_and_kind_at("https://site.test/"), json!(["Site", "site"]));
    assert_eq!(title_and_kind_at("https://site.test/desk"), json!(["The Desk", "profile"]));
}

#[test]
fn a_work_comes_before_its_page_and_what_it_embeds() {
    let record = read_graph(json!([
        {"@type": "WebPage", "name": "Story | Site", "description": "Of the page"},
        {"@type": "VideoObject", "name": "Clip"},
        {"@type": "CreativeWork", "name": "Data for analytics"},
        {"@type": ["schema:NewsArticle"], "headline": "It&#8217;s here", "image": [{"url": "/a.png", "width": "20"}],
         "datePublished": "2020-01-02", "dateModified": "2021-03-04"},
    ]));
    assert_eq!(
        json!([
            record["kind"],
            record["title"],
            record["description"],
            record["image"],
            record["published_at"],
            record["modified_at"]
        ]),
        json!(["article", "It’s here", "Of the page", {"url": "https://site.test/a.png", "width": 20}, "2020-01-02", "2021-03-04"])
    );
}

#[test]
fn a_listing_is_none_of_its_entries() {
    assert_eq!(
        read_graph(json!([{"@type": "Product", "name": "A"}, {"@type": "Product", "name": "B"}]))["title"],
        "From og"
    );
    assert_eq!(
        read_graph(
            json!([{"@type": "Product", "name": "A"}, {"@type": "Product", "name": "B", "url": URL}])
        )["title"],
        "B"
    );
}

#[test]
fn an_author_is_found_by_id_or_address() {
    let person =
        json!({"@type": "Person", "@id": "#desk", "url": ["/desk", "/other"], "name": "The Desk"});
    for author in [
        json!({"@id": "#desk"}),
        json!({"url": ["/desk", "/x"]}),
        json!(["The Desk", "Another"]),
        json!("/desk"),
    ] {
        let record = read_graph(json!([{"@type": "Article", "author": author}, person]));
        assert_eq!(record["author"], json!({"name": "The Desk"}), "{author}");
    }
}

#[test]
fn sloppy_blocks_are_read_and_a_broken_one_spares_the_rest() {
    for block in [
        "{\"@type\": \"Article\", \"headline\": \"Two\n\twords\"}",
        r#"/*<![CDATA[*/ {"@type": "Article", "headline": "Two words"}; /*]]&gt;*/"#,
        "{&quot;@type&quot;: &quot;Article&quot;, &quot;headline&quot;: &quot;Two words&quot;}",
    ] {
        let record = read(script("{broken") + &script(block));
        assert_eq!(record["title"], "Two words", "{block}");
        assert_eq!(record["sitely"]["problems"].as_array().unwrap().len(), 1);
    }
}
