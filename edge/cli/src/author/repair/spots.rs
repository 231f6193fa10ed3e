//! Where a page's selectors stand in its definition.

use serde_json::Value;

/// One selector.
#[derive(Clone)]
pub(super) struct Spot {
    /// The path of its key, such as `resources.post.fields.title.css`.
    pub(super) key: String,
    /// Its field's path, such as `post.title`, or `validate`.
    pub(super) field: String,
    pub(super) selector: String,
    /// The attribute that is read, if it is not the text.
    pub(super) attribute: Option<String>,
    /// Whether every match is read.
    pub(super) is_list: bool,
    /// For each object that it is within, outermost first, the selectors of its ranked sources.
    pub(super) scopes: Vec<Vec<String>>,
}

/// In the order in which they depend on each other.
pub(super) fn of(definition: &Value, page: &sitely_site::Page) -> Vec<Spot> {
    let (mut spots, at) = (Vec::new(), format!("pages.{}", page.key));
    for (key, condition) in
        ranked(&format!("{at}.validate"), &definition["pages"][&page.key]["validate"])
    {
        visit(&key, "validate", condition, &[], &mut spots);
    }
    for (name, value) in definition["values"].as_object().into_iter().flatten() {
        visit(&format!("values.{name}"), &format!("values.{name}"), value, &[], &mut spots);
    }
    for name in page.resources.iter().map(|resource| &resource.name) {
        visit(&format!("resources.{name}"), name, &definition["resources"][name], &[], &mut spots);
    }
    for name in ["next", "total_pages", "total_items"] {
        visit(
            &format!("{at}.{name}"),
            name,
            &definition["pages"][&page.key][name],
            &[],
            &mut spots,
        );
    }
    spots
}

fn ranked<'v>(key: &str, value: &'v Value) -> Vec<(String, &'v Value)> {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (format!("{key}[{index}]"), item))
            .collect(),
        single => vec![(key.to_owned(), single)],
    }
}

fn visit(key: &str, path: &str, field: &Value, scopes: &[Vec<String>], spots: &mut Vec<Spot>) {
    // Its selectors are for another response.
    if field.get("fetch").is_some() {
        return;
    }
    let is_list = field.get("each").is_some() || field["list"] == true;
    let mut own = Vec::new();
    for (key, source) in field
        .get("from")
        .map_or_else(|| ranked(key, field), |from| ranked(&format!("{key}.from"), from))
    {
        let keyed = ["css", "each"]
            .into_iter()
            .find_map(|name| Some((format!("{key}.{name}"), source[name].as_str()?)));
        let Some((key, selector)) = keyed.or(source.as_str().map(|selector| (key, selector)))
        else {
            continue;
        };
        let setting = |name| source.get(name).or(field.get(name));
        let attribute = setting("attr").and_then(Value::as_str).map(str::to_owned);
        let reads_all = is_list
            || setting("join").is_some()
            || setting("take").is_some_and(|take| take == "count");
        own.extend((attribute.is_none() && setting("json").is_none()).then(|| selector.to_owned()));
        spots.push(Spot {
            key,
            field: path.to_owned(),
            selector: selector.to_owned(),
            attribute,
            is_list: reads_all,
            scopes: scopes.to_vec(),
        });
    }
    let scopes: Vec<_> =
        scopes.iter().cloned().chain(Some(own).filter(|own| !own.is_empty())).collect();
    for (name, inner) in field["fields"].as_object().into_iter().flatten() {
        visit(
            &format!("{key}.fields.{name}"),
            &format!("{path}{}.{name}", if is_list { "[]" } else { "" }),
            inner,
            &scopes,
            spots,
        );
    }
}
