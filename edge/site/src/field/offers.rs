//! A schema.org node's offers in one shape: each with the price to pay, as a number.

use serde_json::Value;
use sitely_values::currency_code;

use super::property::at;
use crate::scalar::written_price;

/// The ends of the `priceType`s that nobody is asked to pay.
const NOT_TO_PAY: [&str; 9] = [
    "listprice",
    "strikethroughprice",
    "msrp",
    "srp",
    "minimumadvertisedprice",
    "invoiceprice",
    "rrp",
    "originalprice",
    "list",
];

/// `node` is an offer, or something that has offers. A group of products without its own has its variants'.
pub(super) fn normalised(mut node: Value) -> Value {
    let mut offers = at(&node, "offers");
    // An `AggregateOffer` may only sum up those within it.
    let has_price = |offer: &Value| {
        ["price", "lowPrice", "priceSpecification"].iter().any(|key| offer.get(key).is_some())
    };
    for path in ["offers.offers", "hasVariant.offers"] {
        let others = at(&node, path);
        if !offers.iter().any(has_price) && !others.is_empty() {
            offers = others;
        }
    }
    offers.iter_mut().chain([&mut node]).for_each(settle_price);
    if let Some(node) = node.as_object_mut().filter(|_| !offers.is_empty()) {
        node.insert("offers".to_owned(), offers.into());
    }
    node
}

fn settle_price(offer: &mut Value) {
    let mut specifications = at(offer, "priceSpecification");
    let Some(offer) = offer.as_object_mut() else { return };
    let kind = |specification: &Value, key: &str| {
        specification[key].as_str().unwrap_or_default().replace(['_', ' '], "").to_ascii_lowercase()
    };
    let is_not_to_pay =
        |own: &Value| NOT_TO_PAY.iter().any(|name| kind(own, "priceType").ends_with(name));
    let number = |price: &Value| price.as_f64().or_else(|| price.as_str()?.parse().ok());
    let stated = offer.get("price").and_then(number);
    let states_list_price = stated.is_some()
        && specifications.iter().any(|own| is_not_to_pay(own) && number(&own["price"]) == stated);
    specifications.retain(|own| {
        let is_for_some =
            own.get("validForMemberTier").is_some() || own.get("priceComponentType").is_some();
        let is_charge = kind(own, "@type").contains("charge");
        !is_for_some && !is_charge && !is_not_to_pay(own)
    });
    // A price by weight is for comparing.
    specifications.sort_by_key(|own| {
        (own.get("referenceQuantity").is_some(), !kind(own, "priceType").ends_with("saleprice"))
    });
    if offer.contains_key("priceSpecification") {
        offer.insert(
            "priceSpecification".to_owned(),
            specifications.first().cloned().unwrap_or_default(),
        );
    }
    let given = specifications.iter().find(|own| own.get("price").is_some());
    let is_better = |own: &&Value| {
        own.get("referenceQuantity").is_none()
            && (states_list_price
                || kind(own, "priceType").ends_with("saleprice")
                    && own.get("validThrough").is_none())
    };
    offer.extend(given.filter(is_better).map(|own| ("price".to_owned(), own["price"].clone())));
    for key in ["price", "priceCurrency"] {
        if let Some(value) = given.and_then(|own| own.get(key)) {
            offer.entry(key).or_insert_with(|| value.clone());
        }
    }
    let currency = offer.get("priceCurrency").and_then(Value::as_str).and_then(currency_code);
    for key in ["price", "lowPrice", "highPrice"] {
        let written =
            offer.get(key).map(|price| price.get(0).unwrap_or(price)).and_then(Value::as_str);
        if let Some(price) = written.and_then(|text| written_price(text, None, currency).ok()) {
            offer.insert(key.to_owned(), price.amount.into());
            price.currency.map(|code| offer.entry("priceCurrency").or_insert(code.into()));
        }
    }
}
