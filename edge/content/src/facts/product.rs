//! A product's price, SKU and availability, where its schema.org data lacks them.

use serde_json::{Value, json};
use sitely_api::{Content, PageType};
use sitely_values::{Money, currency_code, money};

use super::entities::Entity;
use super::page::{Page, names};
use super::provenance::{credit, declared, inferred};
use super::{price, sku};
use crate::request::Request;

#[rustfmt::skip]
const GONE: [&str; 14] = [
    "out of stock", "sold out", "currently unavailable", "no longer available", "ausverkauft", "nicht lieferbar",
    "nicht verfügbar", "épuisé", "rupture de stock", "agotado", "esgotado", "esaurito", "uitverkocht", "нет в наличии",
];
#[rustfmt::skip]
const IN_STOCK: [&str; 8] = [
    "in stock", "auf lager", "sofort lieferbar", "en stock", "em stock", "op voorraad", "skladem", "в наличии",
];
/// The words in the names of the control that buys a product.
const BUYING: [&str; 8] = [
    "add-to-cart",
    "addtocart",
    "add_to_cart",
    "add-to-bag",
    "add-to-basket",
    "buy",
    "add-cart",
    "tobasket",
];

/// Fills the gaps of the page's product, or makes one for a page that sells something and declares nothing.
pub(super) fn complete(
    page: &Page<'_>,
    request: &Request<'_>,
    entities: &mut Vec<Entity>,
    content: &mut Content,
) {
    let place = entities.iter().position(|entity| entity["@type"] == "Product");
    let tagged = tagged_price(page);
    if place.is_none() && tagged.is_none() && !sells_one_thing(page, request, content.page_type) {
        return;
    }
    let mut product = place.map_or_else(|| named_after(content), |place| entities[place].clone());
    let mut offer =
        product.get("offers").and_then(|offers| offers.get(0)).cloned().unwrap_or(json!({}));

    let stated = offer["price"]
        .as_f64()
        .filter(|amount| *amount > 0.0)
        .map(|amount| Money { amount, currency: None });
    let is_range = offer
        .get("lowPrice")
        .is_some_and(|low| Some(low) != offer.get("highPrice") && offer.get("highPrice").is_some());
    let stated = stated.or_else(|| {
        Some(Money { amount: offer["lowPrice"].as_f64().filter(|_| !is_range)?, currency: None })
    });
    let found = declared(stated.or(tagged)).or_else(|| inferred(request, || price::shown(page)));
    if let Some(Money { amount, currency }) = credit(content, "price", found) {
        offer["price"] = if amount.fract() == 0.0 { json!(amount as i64) } else { json!(amount) };
        if let Some(code) = currency.filter(|_| offer.get("priceCurrency").is_none()) {
            offer["priceCurrency"] = code.into();
        }
    } else if place.is_none() && content.page_type != Some(PageType::Product) {
        return;
    }

    let stated = offer["availability"]
        .as_str()
        .map(str::to_owned)
        .or_else(|| availability(page.meta(&["product:availability", "og:availability"])?));
    let found = declared(stated).or_else(|| inferred(request, || shown_availability(page)));
    credit(content, "availability", found)
        .into_iter()
        .for_each(|own| offer["availability"] = own.into());
    let stated = product
        .get("sku")
        .and_then(Value::as_str)
        .map(str::to_owned)
        .or_else(|| sku::declared(page));
    let found = declared(stated).or_else(|| inferred(request, || sku::shown(page)));
    product.extend(credit(content, "sku", found).map(|sku| ("sku".to_owned(), sku.into())));

    match product.get_mut("offers").and_then(|offers| offers.get_mut(0)) {
        Some(first) => *first = offer,
        None if offer != json!({}) => _ = product.insert("offers".to_owned(), json!([offer])),
        None => {}
    }
    match place {
        Some(place) => entities[place] = product,
        None if product["name"].is_string() && product != named_after(content) => {
            entities.insert(0, product)
        }
        None => {
            content.sources.retain(|name, _| !matches!(*name, "price" | "sku" | "availability"))
        }
    }
}

fn named_after(content: &Content) -> Entity {
    Entity::from_iter([
        ("@type".to_owned(), "Product".into()),
        ("name".to_owned(), content.title.clone().into()),
    ])
}

fn tagged_price(page: &Page<'_>) -> Option<Money> {
    let currency =
        page.meta(&["product:price:currency", "og:price:currency"]).and_then(currency_code);
    let amount =
        page.meta(&["product:sale_price:amount", "product:price:amount", "og:price:amount"])?;
    money(amount, None, currency).ok().filter(|price| price.amount > 0.0)
}

fn sells_one_thing(page: &Page<'_>, request: &Request<'_>, page_type: Option<PageType>) -> bool {
    let buttons = || {
        page.view
            .tree
            .nodes(page.view.tree.indices())
            .filter(|node| matches!(node.name(), "button" | "input" | "a" | "form"))
    };
    let buying =
        || buttons().filter(|node| BUYING.iter().any(|word| names(*node).contains(word))).count();
    let chance = page.selection.chance_of(PageType::Product);
    page_type == Some(PageType::Product)
        || request.options.infer
            && page_type.is_none()
            && (chance >= 0.25 || chance >= 0.1 && buying() > 0)
}

fn shown_availability(page: &Page<'_>) -> Option<String> {
    let near = page
        .layout
        .segments
        .iter()
        .skip(page.head())
        .take(30)
        .filter(|own| own.length() <= 6 && own.link_words == 0);
    let mut said = near.filter_map(|own| availability(&page.text(own)));
    // A page with several sizes may say both.
    said.next().filter(|first| said.all(|other| other == *first))
}

fn availability(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let term = match () {
        () if GONE.iter().any(|phrase| text.starts_with(phrase))
            || ["oos", "outofstock"].contains(&text.as_str()) =>
        {
            "OutOfStock"
        }
        () if IN_STOCK.iter().any(|phrase| text.starts_with(phrase)) || text == "instock" => {
            "InStock"
        }
        () => return None,
    };
    Some(term.to_owned())
}
