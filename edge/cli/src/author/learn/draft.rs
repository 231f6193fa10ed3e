//! `site.toml` while `learn` changes it. What it does not change stays as it was written.

use anyhow::{Context, Result};
use serde_json::Value;
use sitely_search::Learned;
use toml_edit::{DocumentMut, Item, Table};
use url::Url;

pub(super) struct Draft {
    document: DocumentMut,
    /// The name of the resource that is being learned.
    resource: String,
}

/// With its scheme only if that is not the usual one.
fn origin_of(url: &Url) -> String {
    url.origin().ascii_serialization().trim_start_matches("https://").to_owned()
}

impl Draft {
    pub(super) fn new(id: &str, url: &Url, resource: &str) -> Result<Self> {
        let host = url.host_str().unwrap_or_default();
        let text = format!(
            "#:schema ./site.schema.json\n\n[site]\nid = {}\nname = {}\nversion = \"1.0.0\"\norigins = [{}]\n\
             rate_limit = {{ max_concurrent = 1, requests_per_second = 1 }}\n",
            Value::from(id),
            Value::from(host.trim_start_matches("www.")),
            Value::from(origin_of(url)),
        );
        Self::parse(&text, resource)
    }

    pub(super) fn parse(text: &str, resource: &str) -> Result<Self> {
        Ok(Self { document: text.parse()?, resource: resource.to_owned() })
    }

    pub(super) fn text(&self) -> String {
        self.document.to_string()
    }

    pub(super) fn has_resource(&self) -> bool {
        self.document.get("resources").is_some_and(|all| all.get(&self.resource).is_some())
    }

    /// Whether the resource has a field of its own with this name, and not only an inherited one.
    pub(super) fn has_field(&self, name: &str) -> bool {
        self.document
            .get("resources")
            .and_then(|all| all.get(&self.resource)?.get("fields")?.get(name))
            .is_some()
    }

    pub(super) fn add_origin(&mut self, url: &Url) {
        let origins = &mut self.document["site"]["origins"];
        let mut all = origins
            .as_array()
            .cloned()
            .unwrap_or_else(|| origins.as_value().cloned().into_iter().collect());
        all.push(origin_of(url));
        *origins = all.into();
    }

    pub(super) fn set_patterns(&mut self, page: &str, patterns: &[String]) -> Result<()> {
        let value =
            if let [only] = patterns { Value::from(only.as_str()) } else { patterns.into() };
        self.table(&["pages", page])["url"] = item(&value)?;
        Ok(())
    }

    pub(super) fn set_validate(&mut self, page: &str, validate: &Value) -> Result<()> {
        self.table(&["pages", page])["validate"] = item(validate)?;
        Ok(())
    }

    /// But for the error cases, which only their author can declare again.
    pub(super) fn clear_fixtures(&mut self, page: &str) {
        if let Some(fixtures) =
            self.table(&["pages", page]).get_mut("fixtures").and_then(Item::as_array_mut)
        {
            fixtures.retain(|own| {
                own.as_inline_table().is_some_and(|own| own.contains_key("error_case"))
            });
        }
    }

    pub(super) fn begin_resource(&mut self, page: &str, learned: &Learned) {
        let name = self.resource.clone();
        if learned.is_json {
            self.table(&["pages", page])["format"] = "json".into();
        }
        let resource = self.table(&["resources", &name]);
        (resource["page"], resource["ttl"]) = (page.into(), "daily".into());
        learned.extends.inspect(|base| resource["extends"] = (*base).into());
    }

    /// `name` may have dots, for a field of an object.
    pub(super) fn set_field(&mut self, name: &str, field: &Value) -> Result<()> {
        let resource = self.resource.clone();
        let mut fields = self.table(&["resources", &resource, "fields"]);
        let mut names: Vec<_> = name.split('.').collect();
        let last = names.pop().unwrap_or_default();
        for key in names.into_iter().flat_map(|name| [name, "fields"]) {
            if !fields.get(key).is_some_and(Item::is_table_like) {
                fields[key] = dotted().into();
            }
            fields = &mut fields[key];
        }
        fields[last] = item(field)?;
        Ok(())
    }

    /// It is made if it is not there.
    fn table(&mut self, path: &[&str]) -> &mut Item {
        path.iter().fold(self.document.as_item_mut(), |outer, key| {
            let mut new = Table::new();
            new.set_implicit(true);
            outer[key].or_insert(new.into())
        })
    }
}

fn dotted() -> Table {
    let mut table = Table::new();
    table.set_dotted(true);
    table
}

/// An object's fields get a line each.
fn item(value: &Value) -> Result<Item> {
    let Some(fields) = value.get("fields").and_then(Value::as_object) else {
        return Ok(inline(value)
            .parse::<toml_edit::Value>()
            .context("a field cannot be written as TOML")?
            .into());
    };
    let (mut table, mut inner) = (dotted(), dotted());
    for (key, own) in value.as_object().into_iter().flatten().filter(|(key, _)| *key != "fields") {
        table[key] = item(own)?;
    }
    for (name, field) in fields {
        inner[name] = item(field)?;
    }
    table["fields"] = inner.into();
    Ok(table.into())
}

/// Ranked sources get a line each, unless they are only selectors.
fn inline(value: &Value) -> String {
    match value {
        Value::Object(keys) => format!(
            "{{ {} }}",
            keys.iter()
                .map(|(key, own)| format!("{key} = {}", inline(own)))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            format!(
                "[\n{}]",
                items.iter().map(|own| format!("  {},\n", inline(own))).collect::<String>()
            )
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => toml_edit::Value::from(text.as_str()).to_string(),
        scalar => scalar.to_string(),
    }
}
