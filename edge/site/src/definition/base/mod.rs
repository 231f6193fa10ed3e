//! `extends`: a resource's fields from a base schema, written out as an author could have written them.
//! So a compiled package holds only the fields that it uses.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::INHERITED_PRESENCE;
use crate::entry::suggest;

/// A selector names this many types at most, to stay within its length.
const TYPES_PER_SELECTOR: usize = 10;
/// What a page is about, and may list others of beside it.
const SUBJECTS: [&str; 11] = [
    "Article",
    "Book",
    "Event",
    "JobPosting",
    "Movie",
    "MusicAlbum",
    "Product",
    "Question",
    "Recipe",
    "SoftwareApplication",
    "VideoObject",
];
/// What an author may set on an inherited field without giving it another source.
const ADJUSTMENTS: [&str; 4] = ["presence", "required", "default", "description"];

/// `cargo xtask schemas` writes this from schema.org's vocabulary.
static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| serde_json::from_str(include_str!("schemas.json")).unwrap_or_default());

#[derive(Default, Deserialize)]
struct Vocabulary {
    types: BTreeMap<String, Type>,
    /// What each property's value is: a field type, `image`, `term`, or the name of one of `types`.
    properties: BTreeMap<String, String>,
    /// The names that a property has superseded.
    aliases: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
struct Type {
    /// Itself, and then its subtypes.
    names: Vec<String>,
    /// Its usual properties. `*` marks a list, and `!` the one that is required.
    usual: Vec<String>,
    /// The ones that it has within another type.
    nested: Vec<String>,
    all: Vec<String>,
}

impl Type {
    /// Its JSON-LD, and then its microdata.
    fn sources(&self) -> impl Iterator<Item = Value> {
        let microdata =
            self.names.chunks(TYPES_PER_SELECTOR).map(|names| json!({"microdata": names}));
        [json!({"json_ld": self.names})].into_iter().chain(microdata)
    }

    /// The same, for a resource: with the page's own node first unless it is a list, and with its prices settled.
    fn sources_of(&self, is_list: bool) -> impl Iterator<Item = Value> {
        let is_main = !is_list && SUBJECTS.contains(&self.names[0].as_str());
        let has_offers =
            self.usual.iter().any(|property| matches!(bare(property), "offers" | "price"));
        self.sources().map(move |mut source| {
            for (key, _) in [("main", is_main), ("offers", has_offers)]
                .into_iter()
                .filter(|(_, applies)| *applies)
            {
                source[key] = true.into();
            }
            source
        })
    }
}

fn base_named(name: &Value, note: &mut dyn FnMut(&str, String)) -> Option<&'static Type> {
    let (name, types) = (name.as_str().unwrap_or_default(), &VOCABULARY.types);
    if !types.contains_key(name) {
        note(
            "extends",
            format!(
                "unknown base schema `{name}`; {}",
                suggest(name, types.keys().map(String::as_str))
            ),
        );
    }
    types.get(name)
}

type Mistakes = Vec<(String, String)>;

pub(super) fn expand(definition: &mut Value, mistakes: &mut Mistakes) {
    let mut values = Map::new();
    for (name, resource) in
        definition.get_mut("resources").and_then(Value::as_object_mut).into_iter().flatten()
    {
        if let Some(resource) =
            resource.as_object_mut().filter(|resource| resource.contains_key("extends"))
        {
            let mut note =
                |key: &str, message| mistakes.push((format!("resources.{name}.{key}"), message));
            values.extend(extend(resource, &format!("{name}-microdata"), &mut note));
        }
    }
    for (key, page) in
        definition.get_mut("pages").and_then(Value::as_object_mut).into_iter().flatten()
    {
        let conditions = match page.get_mut("validate") {
            Some(Value::Array(conditions)) => conditions.iter_mut().collect(),
            single => Vec::from_iter(single),
        };
        for condition in conditions {
            let Some(name) = condition.get("extends") else { continue };
            let base = base_named(name, &mut |_, message| {
                mistakes.push((format!("pages.{key}.validate"), message))
            });
            *condition = base
                .map_or(json!("html"), |base| json!({"from": base.sources().collect::<Value>()}));
        }
    }
    if let Some(root) = definition.as_object_mut().filter(|_| !values.is_empty())
        && let Value::Object(declared) = root.entry("values").or_insert(json!({}))
    {
        declared.extend(values);
    }
}

/// Returns the named value that holds the page's microdata item.
fn extend(
    resource: &mut Map<String, Value>,
    item: &str,
    note: &mut dyn FnMut(&str, String),
) -> Option<(String, Value)> {
    let [name, included, omitted] =
        ["extends", "include", "omit"].map(|key| resource.shift_remove(key).unwrap_or_default());
    let Some(base) = base_named(&name, note) else {
        // Enough of a resource that its other mistakes are its own.
        resource.entry("from").or_insert(json!({"const": {}}));
        return None;
    };
    let name = name.as_str().unwrap_or_default();
    let mut properties = |key: &str, list: &Value| -> Vec<String> {
        let written = list
            .as_array()
            .cloned()
            .unwrap_or_else(|| list.as_str().map(Value::from).into_iter().collect());
        let written =
            written.iter().map(|property| property.as_str().unwrap_or_default().replace("[]", "*"));
        let known = written.filter(|property| {
            let is_known = base.all.iter().any(|own| own == bare(property));
            if !is_known {
                note(
                    key,
                    format!(
                        "{name} has no property `{}`; {}",
                        bare(property),
                        suggest(bare(property), base.all.iter().map(String::as_str))
                    ),
                );
            }
            is_known
        });
        known.collect()
    };
    let (included, omitted) = (properties("include", &included), properties("omit", &omitted));

    let mut fields = Map::from_iter([("@type".to_owned(), json!({"const": name}))]);
    for property in base
        .usual
        .iter()
        .chain(&included)
        .filter(|property| !omitted.iter().any(|own| bare(own) == bare(property)))
    {
        fields.insert(bare(property).to_owned(), field(property, Some(item), 0));
    }
    for (key, own) in resource.get("fields").and_then(Value::as_object).into_iter().flatten() {
        let field = adjusted(fields.get(key), own).unwrap_or_else(|| own.clone());
        // Last, so that it can use any inherited field.
        if field == *own {
            fields.shift_remove(key);
        }
        fields.insert(key.clone(), field);
    }
    // Where the author's own selectors give the required field, the page needs no schema.org data.
    let is_own = |property: &String| {
        fields
            .get(bare(property))
            .is_none_or(|field| field.get("from").is_none() || field.get("description").is_none())
    };
    let stands_alone = base.usual.iter().filter(|property| property.ends_with('!')).all(is_own);
    let is_list = resource.get("list") == Some(&Value::Bool(true));
    let sources = base.sources_of(is_list).chain(stands_alone.then(|| json!({"const": {}})));
    resource.entry("schema").or_insert(name.into());
    if !["from", "json_ld", "microdata", "json", "value"]
        .iter()
        .any(|key| resource.contains_key(*key))
    {
        resource.insert("from".to_owned(), sources.collect());
    }
    resource.insert("fields".to_owned(), fields.into());
    Some((
        item.to_owned(),
        json!({"from": base.sources_of(is_list).skip(1).collect::<Value>(), "type": "json"}),
    ))
}

fn bare(property: &str) -> &str {
    property.trim_end_matches(['*', '!'])
}

/// The inherited field with the author's word on its presence, unless `own` is a field of its own.
fn adjusted(inherited: Option<&Value>, own: &Value) -> Option<Value> {
    let own =
        own.as_object().filter(|own| own.keys().all(|key| ADJUSTMENTS.contains(&key.as_str())))?;
    let mut field = inherited?.as_object()?.clone();
    if own.contains_key("default") || own.get("required") == Some(&Value::Bool(true)) {
        field.shift_remove("presence");
    }
    field.extend(own.clone().into_iter().filter(|(key, _)| key != "required"));
    Some(field.into())
}

/// `item` is the named value to fall back on.
fn field(property: &str, item: Option<&str>, depth: usize) -> Value {
    let name = bare(property);
    let kind = VOCABULARY.properties.get(name).map_or("string", String::as_str);
    let paths = [name]
        .into_iter()
        .chain(VOCABULARY.aliases.get(name).into_iter().flatten().map(String::as_str));
    let mut sources: Vec<_> = paths.clone().map(|path| json!({"property": path})).collect();
    sources.extend(
        item.into_iter().flat_map(|item| {
            paths.clone().map(move |path| json!({"value": item, "property": path}))
        }),
    );
    // A price or a salary may stand one level down, with its terms.
    match name {
        "price" | "priceCurrency" => {
            sources.push(json!({"property": format!("priceSpecification.{name}")}))
        }
        "value" | "minValue" | "maxValue" => {
            sources.push(json!({"property": format!("value.{name}")}))
        }
        _ => {}
    }
    // A person, a place or an address may be given as no more than text.
    if depth > 0 && ["name", "text", "streetAddress"].contains(&name) {
        sources.push(json!({"json": "$"}));
    }
    let mut field = match (VOCABULARY.types.get(kind), kind) {
        (Some(nested), _) => {
            let fields = nested
                .nested
                .iter()
                .map(|property| (bare(property).to_owned(), field(property, None, depth + 1)));
            let mut fields: Value = fields.collect();
            if kind == "MonetaryAmount" {
                fields["unitText"] =
                    json!({"property": "value.unitText", "presence": INHERITED_PRESENCE});
            }
            json!({"fields": fields, "skip_empty": true})
        }
        (_, "image") => json!({"asset": "image"}),
        (_, "term") => json!({"regex": "([^/:]+)/?$"}),
        (_, "number") => {
            // schema.org asks for a point, and a comma that can be nothing else is read too.
            let with_point = sources.iter().cloned().map(|mut source| {
                source["decimal"] = ".".into();
                source
            });
            sources = with_point.chain(sources.clone()).collect();
            json!({"type": "number"})
        }
        // Job boards escape its HTML once more.
        (_, "string") if name == "description" => {
            json!({"plain": "text", "steps": {"plain": "text"}})
        }
        (_, "string") if name == "keywords" => json!({"plain": "text", "split": ","}),
        (_, "string") if name == "recipeIngredient" => {
            // A list has one ingredient to an entry, and a single text one to a line.
            sources.insert(0, json!({"json": "$.recipeIngredient[*]", "plain": "text"}));
            // Recipe plugins put brackets round a note, even one that has its own.
            let (brackets, bullet) = ([r"\(\(([^()]*)\)\)", "($1)"], ["^[-•*–▢] +", ""]);
            json!({"unwrap": true, "plain": "lines", "replace": brackets, "steps": {"replace": bullet}})
        }
        (_, "string") if name == "recipeInstructions" => json!({"unwrap": true, "plain": "lines"}),
        (_, "string") => json!({"unwrap": true, "plain": "text"}),
        (_, kind) => json!({"type": kind}),
    };
    field["from"] = sources.into();
    field["description"] = format!("https://schema.org/{name}").into();
    if property.ends_with('*') {
        (field["list"], field["skip_incomplete"]) = (true.into(), true.into());
    }
    if !property.ends_with('!') {
        field["presence"] = INHERITED_PRESENCE.into();
    }
    field
}
