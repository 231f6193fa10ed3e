//! A base schema gives the page's own values: its product, and the price to pay.

use serde_json::{Value, json};

use crate::{HEADER, compile, read};

fn extended(base: &str, head: &str, blocks: &[Value], body: &str) -> Option<Value> {
    let toml = format!(
        "{HEADER}\npages.main = {{ url = '/dir/:id', validate = 'body' }}\nresources.it = {{ page = 'main', ttl = 'short', extends = '{base}' }}"
    );
    let scripts: String = blocks
        .iter()
        .map(|block| format!("<script type=application/ld+json>{block}</script>"))
        .collect();
    read(&compile(&toml).unwrap(), &format!("{head}{scripts}<body>{body}"))
        .ok()
        .map(|mut page| page.data["it"].take())
}

fn product(name: &str, url: &str) -> Value {
    json!({"@type": "Product", "name": name, "url": url})
}

#[test]
fn the_pages_own_product_comes_before_a_related_one() {
    let related = product("Cable tidy", "https://site.test/dir/9");
    let in_microdata =
        "<div itemscope itemtype=https://schema.org/Product><h1 itemprop=name>Oak desk</h1></div>";
    for (head, own, body) in [
        ("", product("Oak desk", "https://site.test/dir/7"), ""),
        (
            "",
            json!({"@type": "Product", "name": "Oak desk", "offers": {"url": "/dir/7/?variant=2"}}),
            "",
        ),
        ("<link rel=canonical href=/desks/oak>", product("Oak desk", "/desks/oak"), ""),
        ("<title>Oak Desk | Shop</title>", product("Oak desk", ""), ""),
        ("", product("Oak desk", ""), "<h1>Oak desk</h1>"),
        ("", json!({}), in_microdata),
    ] {
        let found = extended("Product", head, &[related.clone(), own.clone()], body).unwrap();
        assert_eq!(found["name"], "Oak desk", "{head}{own}");
    }
    let by_query = [product("Other", "/dir/7?q=2"), product("Own", "/dir/7?q=1")];
    assert_eq!(extended("Product", "", &by_query, "").unwrap()["name"], "Own");
    assert_eq!(extended("Product", "<title>Oak desk</title>", &[related], ""), None);
}

#[test]
fn an_offer_has_the_price_to_pay() {
    let typed = |price: &str, kind: &str| json!({"price": price, "priceCurrency": "EUR", "priceType": kind});
    for (offers, price, currency) in [
        (
            json!({"priceSpecification": [typed("80.00", "https://schema.org/ListPrice"), typed("59.00", "")]}),
            json!(59.0),
            "EUR",
        ),
        (
            json!({"priceSpecification": [typed("80", "StrikethroughPrice"), typed("70", ""), typed("59", "SalePrice")]}),
            json!(59.0),
            "EUR",
        ),
        (
            json!({"price": 59, "priceCurrency": "USD", "priceSpecification": typed("80", "MSRP")}),
            json!(59),
            "USD",
        ),
        (
            json!({"priceCurrency": "USD", "priceSpecification": typed("80", "ListPrice")}),
            Value::Null,
            "USD",
        ),
        (
            json!({"price": "80", "priceSpecification": [typed("80.00", "ListPrice"), typed("59", "")]}),
            json!(59.0),
            "EUR",
        ),
        (json!({"price": 80, "priceSpecification": typed("59", "SalePrice")}), json!(59.0), "EUR"),
        (json!({"price": "$14,250", "priceCurrency": "USD"}), json!(14250.0), "USD"),
        (json!({"price": "1.299,00 €"}), json!(1299.0), "EUR"),
        (json!({"price": "1.299", "priceCurrency": "USD"}), json!(1.299), "USD"),
        (
            json!({"@type": "AggregateOffer", "offers": [{"price": "5,50", "priceCurrency": "CHF"}]}),
            json!(5.5),
            "CHF",
        ),
    ] {
        let found = extended(
            "Product",
            "",
            &[json!({"@type": "Product", "name": "Lamp", "offers": offers})],
            "",
        )
        .unwrap();
        assert_eq!(
            (&found["offers"][0]["price"], &found["offers"][0]["priceCurrency"]),
            (&price, &json!(currency)),
            "{offers}"
        );
    }
    let microdata = "<div itemscope itemtype=https://schema.org/Product><b itemprop=name>Lamp</b>
        <p itemprop=offers itemscope itemtype=https://schema.org/Offer><span itemprop=price>9 800 Kč</span></div>";
    assert_eq!(
        extended("Product", "", &[], microdata).unwrap()["offers"],
        json!([{"price": 9800.0, "priceCurrency": "CZK"}])
    );
}

#[test]
fn a_group_has_the_offers_of_its_variants() {
    let variant = |size: &str, price: &str| json!({"@type": "Product", "name": format!("Coat, {size}"), "url": format!("/dir/7?size={size}"), "offers": {"price": price}});
    let group = json!({"@type": "ProductGroup", "name": "Coat", "hasVariant": [variant("S", "120.00"), variant("M", "125.00")]});
    let found = extended("Product", "", &[group], "").unwrap();
    assert_eq!(
        (&found["name"], &found["offers"]),
        (&json!("Coat"), &json!([{"price": 120.0}, {"price": 125.0}]))
    );
}

#[test]
fn a_range_of_times_gives_its_upper_end() {
    for time in [
        json!({"minValue": "PT40M", "maxValue": "PT50M"}),
        json!({"maxValue": 50, "unitCode": "MIN"}),
        json!("40-50 minutes"),
    ] {
        let found = extended(
            "Recipe",
            "",
            &[json!({"@type": "Recipe", "name": "Stew", "cookTime": time})],
            "",
        )
        .unwrap();
        assert_eq!(found["cookTime"], "PT50M", "{time}");
    }
}
