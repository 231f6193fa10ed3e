use serde_json::{Value, json};
use sitely_site::{Mistakes, Site};

use crate::{HEADER, assert_mentions, compile, read};

fn site(resource: &str) -> Result<Site, Mistakes> {
    compile(&format!(
        "{HEADER}\npages.main = {{ url = '/dir/:id', validate = 'body' }}\n[resources.it]\npage = 'main'\nttl = 'short'\n{resource}"
    ))
}

fn extended(resource: &str, json_ld: &Value, html: &str) -> Value {
    let page = format!("<script type=application/ld+json>{json_ld}</script>{html}");
    read(&site(resource).unwrap(), &page).unwrap().data["it"].take()
}

#[test]
fn every_base_schema_reads_its_type() {
    let schema: Value = serde_json::from_str(sitely_site::DEFINITION_SCHEMA).unwrap();
    let names =
        schema.pointer("/$defs/resourceKeys/properties/extends/enum").unwrap().as_array().unwrap();
    assert!(names.len() >= 10);
    for name in names {
        let node = json!({"@type": name, "name": "N", "headline": "N", "title": "N", "text": "N", "price": 1, "streetAddress": "N",
            "latitude": 1, "ratingValue": 1, "currency": "N", "calories": "N"});
        let data = extended(&format!("extends = {name}"), &node, "");
        assert!(data["@type"] == *name && data.as_object().unwrap().len() > 1, "{data}");
    }
}

#[test]
fn a_property_is_read_in_any_permitted_shape() {
    let step = |text| json!({"@type": "HowToStep", "name": "A step", "text": text});
    let section =
        json!({"@type": "HowToSection", "name": "Dough", "itemListElement": [step("Mix.")]});
    for (property, shapes, expected) in [
        (
            "author",
            json!(["A & B", {"name": "A &amp; B"}, [{"@id": "#cook"}]]),
            json!([{"name": "A & B"}]),
        ),
        (
            "image",
            json!(["/a.jpg", {"url": "/a.jpg"}, [{"contentUrl": "https://site.test/a.jpg"}]]),
            json!(["https://site.test/a.jpg"]),
        ),
        (
            "recipeInstructions",
            json!(["Mix.\nBake.", "<ol><li>Mix.<li>Bake.</ol>", ["Mix.", "Bake."], [step("<p>Mix.</p>"), step("Bake.")], [section, step("Bake.")],
            {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": "Mix."}, "Bake."]}]),
            json!(["Mix.", "Bake."]),
        ),
        (
            "recipeIngredient",
            json!(["2 cups flour", ["2  cups\nflour", ""], [{"@type": "PropertyValue", "value": 2, "unitText": "cups", "name": "flour"}]]),
            json!(["2 cups flour"]),
        ),
        (
            "recipeIngredient",
            json!(["salt\neggs (large)", ["salt", "eggs ((large))"]]),
            json!(["salt", "eggs (large)"]),
        ),
        (
            "recipeYield",
            json!([4, "4", ["4", "4 buns"], {"@type": "QuantitativeValue", "value": 4}]),
            json!("4"),
        ),
        ("keywords", json!(["a, b", ["a", "b"]]), json!(["a", "b"])),
        (
            "suitableForDiet",
            json!(["https://schema.org/VeganDiet", "VeganDiet"]),
            json!(["VeganDiet"]),
        ),
        (
            "aggregateRating",
            json!([{"ratingValue": "4.125"}, {"ratingValue": 4.125}]),
            json!({"ratingValue": 4.125}),
        ),
        ("totalTime", json!(["soon"]), json!(null)),
    ] {
        for shape in shapes.as_array().unwrap() {
            let graph = json!({"@graph": [{"@id": "#cook", "name": "A & B"}, {"@type": ["Recipe"], "name": "Buns", property: shape}]});
            assert_eq!(extended("extends = 'Recipe'", &graph, "")[property], expected, "{shape}");
        }
    }
    let product = json!({"@type": "IndividualProduct", "name": "Kettle", "brand": {"name": "Acme"}, "offers": {"price": "19,99", "availability": "http://schema.org/InStock"}});
    let expected = json!({"@type": "Product", "name": "Kettle", "brand": {"name": "Acme"}, "offers": [{"price": 19.99, "availability": "InStock"}]});
    assert_eq!(extended("extends = 'Product'", &product, ""), expected);
}

#[test]
fn microdata_fills_in_and_the_author_has_the_last_word() {
    let html = "<h1>Heading</h1><div itemscope itemtype=http://schema.org/Recipe><b itemprop=name>Micro</b><i itemprop=ingredients>salt</i></div>";
    assert_eq!(
        extended("extends = 'Recipe'", &json!({}), html),
        json!({"@type": "Recipe", "name": "Micro", "recipeIngredient": ["salt"]})
    );
    let node =
        json!({"@type": "Recipe", "name": "Linked", "award": ["Gold"], "description": "Left out"});
    let own = "extends = 'Recipe'\ninclude = 'award[]'\nomit = ['description']\nfields.heading = { css = 'h1', template = '{}: {name}' }";
    let expected = json!({"@type": "Recipe", "name": "Linked", "recipeIngredient": ["salt"], "award": ["Gold"], "heading": "Heading: Linked"});
    assert_eq!(extended(own, &node, html), expected);
    assert_eq!(
        extended("extends = 'Recipe'\nfields.name = 'h1'", &json!({}), "<h1>Plain</h1>")["name"],
        "Plain"
    );
    assert_mentions(
        read(&site("extends = 'Recipe'\nfields.image.required = true").unwrap(), html),
        "`it.image` is missing",
    );
}

#[test]
fn an_unknown_type_or_property_is_named_at_its_line() {
    let compile = |resource| {
        sitely_site::Definition::from_toml(&[(
            "site.toml",
            format!("{HEADER}\n[resources.it]\n{resource}"),
        )])?
        .compile()
    };
    assert_mentions(
        compile("extends = 'Recipie'"),
        "site.toml:3:1: resources.it.extends: unknown base schema `Recipie`; did you mean `Recipe`?",
    );
    assert_mentions(
        compile("extends = 'Recipe'\ninclude = ['awards']"),
        "site.toml:4:1: resources.it.include: Recipe has no property `awards`; did you mean `award`?",
    );
}

#[test]
fn nested_values_are_found_where_sites_put_them() {
    let job = json!({"@type": "JobPosting", "title": "Keeper", "description": "&lt;p&gt;Stairs&lt;/p&gt;", "jobLocation": [{"address": "1 Cliff Road"}, {}],
        "baseSalary": {"currency": "EUR", "value": {"@type": "QuantitativeValue", "minValue": 1, "maxValue": 2, "unitText": "HOUR"}}});
    let expected = json!({"@type": "JobPosting", "title": "Keeper", "description": "Stairs", "jobLocation": [{"address": {"streetAddress": "1 Cliff Road"}}],
        "baseSalary": {"currency": "EUR", "minValue": 1, "maxValue": 2, "unitText": "HOUR"}});
    assert_eq!(extended("extends = 'JobPosting'", &job, ""), expected);
    let event = json!({"@type": "MusicEvent", "name": "Shanties", "offers": [{"priceSpecification": {"price": 5}}, {"@type": "Offer"}]});
    assert_eq!(extended("extends = 'Event'", &event, "")["offers"], json!([{"price": 5}]));
    let page = "pages.main = { url = '/dir/:id', validate = { extends = 'Event' } }\nresources.it = { page = 'main', ttl = 'short', extends = 'Event' }";
    let validated = compile(&format!("{HEADER}\n{page}")).unwrap();
    assert!(
        read(&validated, &format!("<script type=application/ld+json>{event}</script>")).is_ok()
    );
    assert_mentions(
        read(&validated, "<p>Nothing"),
        "not the expected `main` page: there is no json_ld `Event`",
    );
    assert_mentions(
        read(&site("extends = 'Event'").unwrap(), "<p>Nothing"),
        "`it` is missing: there is no json_ld `Event`",
    );
}
