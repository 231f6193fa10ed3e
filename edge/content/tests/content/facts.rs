//! What is declared, and what is inferred.

use serde_json::{Value, json};

use crate::{PROSE, article, page, read, read_with};

fn json_ld(node: &Value) -> String {
    format!("<script type=application/ld+json>{node}</script>")
}

fn shop(head: &str, buying: &str) -> String {
    let main = format!(
        "<div class='product product-detail'><h1 class=product-title>Oak desk</h1>{buying}<form class=product-form action=/cart/add><input name=quantity><button class=add-to-cart>Add to cart</button></form>
        <div class=product-description><p>{}</div></div><div class=related-products><a href=/p/2>Pine desk <span class=price>$99.00</span></a></div>",
        PROSE[0]
    );
    page(&format!("<title>Oak desk</title><meta property=og:type content=product>{head}"), &main)
}

#[test]
fn declared_values_say_so() {
    let node = json!({"@type": "NewsArticle", "headline": "Harbour reopens", "datePublished": "2024-05-01T00:30:00+02:00", "author": [{"name": "Ann Lee"}, {"name": "Bo Ek"}]});
    let content = read(&article(&(json_ld(&node) + "<link rel=canonical href=/h>"), ""));
    let values = ["authors", "publishedAt", "language", "canonical", "pageType"]
        .map(|key| (content[key].clone(), content["sources"][key].clone()));
    let expected = [
        json!(["Ann Lee", "Bo Ek"]),
        json!("2024-05-01T00:30:00+02:00"),
        json!("en"),
        json!("https://quay.test/h"),
        json!("article"),
    ];
    assert_eq!(values, expected.map(|value| (value, json!("declared"))));
    assert_eq!(
        (&content["entities"][0]["@type"], &content["entities"][0]["author"][1]["name"]),
        (&json!("Article"), &json!("Bo Ek"))
    );
}

#[test]
fn a_byline_gives_authors_and_a_date() {
    for (byline, authors, date) in [
        (
            "<p>By Ann Lee and Bo van Ek | March 3, 2024",
            json!(["Ann Lee", "Bo van Ek"]),
            json!("2024-03-03"),
        ),
        (
            "<p>Veröffentlicht am 03.04.2021 von Jörg Müller",
            json!(["Jörg Müller"]),
            json!("2021-04-03"),
        ),
        (
            "<div class=byline>Ann Lee, Staff Writer</div><p>Updated 5 May 2024<p>2 May 2024",
            json!(["Ann Lee"]),
            json!("2024-05-02"),
        ),
        ("<p>Author:<p>Ann Lee<p>25/12/2023", json!(["Ann Lee"]), json!("2023-12-25")),
        ("<p>Photo by Ann Lee<p>03/04/2021", Value::Null, Value::Null),
        ("<p>By the sea<p>The next regatta: 9 July 2031", Value::Null, Value::Null),
    ] {
        let content = read(&article("", byline));
        assert_eq!((&content["authors"], &content["publishedAt"]), (&authors, &date), "{byline}");
        assert_eq!(content["sources"]["authors"] == "inferred", !authors.is_null());
        let declared = read_with(&article("", byline), |options| options.infer = false);
        assert!(declared.get("authors").or(declared.get("publishedAt")).is_none());
    }
}

#[test]
fn a_products_gaps_are_filled_from_the_page() {
    let buying = "<p class=price><del>$400.00</del> <ins>$310<sup>50</sup></ins><p>Sold out<p>Item no: OD-17";
    let node = json_ld(&json!({"@type": "Product", "name": "Oak desk", "brand": "Quay"}));
    for head in ["", &node] {
        let content = read(&shop(head, buying));
        let product = &content["entities"][0];
        assert_eq!(
            (&product["name"], &product["sku"], &product["offers"]),
            (
                &json!("Oak desk"),
                &json!("OD-17"),
                &json!([{"price": 310.5, "availability": "OutOfStock"}])
            )
        );
        assert_eq!(
            ["price", "sku", "availability"].map(|key| content["sources"][key].as_str()),
            [Some("inferred"); 3]
        );
    }
    let declared = read_with(&shop(&node, buying), |options| options.infer = false);
    assert_eq!(
        declared["entities"],
        json!([{"@type": "Product", "name": "Oak desk", "brand": {"name": "Quay"}}])
    );
}

#[test]
fn an_amount_before_tax_is_not_the_price() {
    for buying in [
        "<p class=price-excluding-tax>£100.00<p class=price-including-tax>£120.00",
        "<ul><li>£120.00<li class=price-tax>Ex Tax: £100.00</ul>",
        "<p class=price><span class=ex-vat>£100.00</span> <b>£120.00</b>",
    ] {
        assert_eq!(read(&shop("", buying))["entities"][0]["offers"][0]["price"], 120, "{buying}");
    }
}

#[test]
fn another_products_card_does_not_give_the_price() {
    let card = "<div><h3><a href=/p/3>Ash desk</a></h3><p class=price>$250.00</div>";
    let price = |buying: &str| read(&shop("", buying))["entities"][0]["offers"][0]["price"].clone();
    assert_eq!(price(&format!("{card}<p class=price>$310.00")), 310);
    assert_eq!(price(card), Value::Null);
}

#[test]
fn a_product_needs_no_price_but_more_than_a_name() {
    assert_eq!(
        read(&shop("", "<p>Sold out<p>Item no: OD-17"))["entities"],
        json!([{"@type": "Product", "name": "Oak desk", "sku": "OD-17", "offers": [{"availability": "OutOfStock"}]}])
    );
    assert_eq!(read(&shop("", ""))["entities"], json!([]));
}

#[test]
fn a_declared_price_stands() {
    let microdata = "<div itemscope itemtype=https://schema.org/Product><meta itemprop=name content='Oak desk'><p itemprop=offers itemscope itemtype=https://schema.org/Offer><b itemprop=price>1.299,00 €</b></div><p class=price>$5";
    let content = read(&shop("", microdata));
    assert_eq!(
        (content["entities"][0]["offers"][0]["price"].as_f64(), &content["sources"]["price"]),
        (Some(1299.0), &json!("declared"))
    );
}

#[test]
fn only_the_pages_own_entities_count() {
    let nodes = json!([
        {"@type": "VideoObject", "name": "An advertisement"},
        {"@type": "Event", "name": "Regatta"},
        {"@type": "Event", "name": "Fair"},
        {"@type": "Recipe", "name": "Harbour reopens", "recipeIngredient": ["salt"]},
    ]);
    let content = read(&article(&json_ld(&nodes), "<p>It cost $5,000."));
    let types: Vec<_> =
        content["entities"].as_array().unwrap().iter().map(|entity| &entity["@type"]).collect();
    assert_eq!(types, ["Recipe", "VideoObject"]);
}

#[test]
fn authors_are_at_most_fifty() {
    let names: Vec<_> = ('a'..='z')
        .flat_map(|one| ('a'..='z').map(move |other| format!("Ann B{one}{other}")))
        .collect();
    let head = format!("<meta name=citation_author content='{}'>", names.join(", "));
    assert_eq!(read(&article(&head, ""))["authors"], json!(names[..50]));
}
