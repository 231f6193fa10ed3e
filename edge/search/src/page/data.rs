//! What a page says to machines: JSON-LD, microdata, the state in its scripts, and JSON in its attributes.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};
use sitely_extract::{JsonLd, Script, Take, state};

use super::index::{Id, Page, limits};
use super::names::volatility;

const MAX_STATES: usize = 40;
/// Of one type, or one attribute's name. A list's items are all alike.
const MAX_ALIKE: usize = 3;
/// These describe the site, or the way to the page.
const OF_THE_SITE: [&str; 7] = [
    "BreadcrumbList",
    "ItemPage",
    "ListItem",
    "Organization",
    "SiteNavigationElement",
    "WebPage",
    "WebSite",
];
/// One kind of page has any type of its group. A product with variants, for one, is a `ProductGroup`.
const KINDRED_TYPES: [&[&str]; 3] = [
    &["Product", "ProductGroup"],
    &["Article", "NewsArticle", "BlogPosting"],
    &["Movie", "TVSeries", "TVEpisode"],
];

/// One JSON value that a source can start from.
pub(crate) struct Data {
    pub(crate) cost: u32,
    /// The keys that lead to it.
    pub(crate) source: Value,
    pub(crate) value: Value,
}

impl Data {
    /// Whether any page of the site may have it.
    pub(crate) fn is_of_the_site(&self) -> bool {
        ["json_ld", "microdata"]
            .iter()
            .any(|key| OF_THE_SITE.iter().any(|kind| self.source[key] == *kind))
    }

    pub(crate) fn is_schema_org(&self) -> bool {
        self.source.get("json_ld").or(self.source.get("microdata")).is_some()
    }
}

impl Page<'_> {
    pub(crate) fn data(&self) -> Vec<Data> {
        let scripts: Vec<_> = (0..self.nodes.len())
            .filter(|id| self.nodes[*id].tag() == "script")
            .filter_map(|id| {
                Some((id, self.nodes[id].element.take(Take::Text).ok()?.as_str()?.to_owned()))
            })
            .collect();
        let (json_ld, others): (Vec<_>, Vec<_>) = scripts.into_iter().partition(|(id, _)| {
            self.nodes[*id].attribute("type").is_some_and(|own| own.contains("ld+json"))
        });
        let mut all: Vec<Data> = Vec::new();
        for data in self
            .schema_org(&json_ld)
            .into_iter()
            .chain(self.states(&others))
            .chain(self.embedded(&others))
        {
            if all.iter().filter(|own| own.source == data.source).count() < MAX_ALIKE {
                all.push(data);
            }
        }
        all
    }

    fn schema_org(&self, scripts: &[(Id, String)]) -> Vec<Data> {
        let mut json_ld = JsonLd::default();
        scripts.iter().for_each(|(_, text)| _ = json_ld.push(text));
        let items = self.nodes.iter().filter(|node| {
            node.attribute("itemtype").is_some()
                && node.attribute("itemprop").is_none_or(|own| own == "mainEntity")
        });
        let items = items
            .take(100)
            .filter_map(|node| Some((1, "microdata", node.element.take(Take::Microdata).ok()?)));
        let data = |(cost, key, value): (u32, &str, Value)| {
            let kind = value["@type"]
                .get(0)
                .unwrap_or(&value["@type"])
                .as_str()?
                .rsplit(['/', ':'])
                .next()?;
            let types = KINDRED_TYPES
                .iter()
                .find(|group| group.contains(&kind))
                .map_or(kind.into(), |group| json!(group));
            Some(Data {
                cost: cost + 6 * u32::from(OF_THE_SITE.contains(&kind)),
                source: json!({key: types}),
                value,
            })
        };
        json_ld
            .outer_nodes()
            .map(|node| (0, "json_ld", node.value))
            .chain(items)
            .filter_map(data)
            .collect()
    }

    fn states(&self, scripts: &[(Id, String)]) -> Vec<Data> {
        static ASSIGNMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r#"(?m-u)(?:^|[;{]|\bvar|\blet|\bconst)\s*(?:window\[["'])?([A-Za-z_$][\w$.]{3,60})(?:["']\])?\s*=\s*(?:\{\s*["'\w]|\[\s*\{|JSON\.parse)"#).ok()
        });
        let mut scripts: Vec<_> = scripts
            .iter()
            .map(|(id, text)| Script {
                id: self.nodes[*id].attribute("id").unwrap_or_default(),
                text,
            })
            .collect();
        let all = scripts.clone();
        scripts.sort_by_key(|script| std::cmp::Reverse(script.text.len()));
        let mut names = vec!["__next_f", "__NUXT__"];
        for Script { id, text } in scripts {
            let is_json = text.trim_start().starts_with(['{', '[']);
            let assigned = ASSIGNMENT
                .iter()
                .filter(|_| !is_json)
                .flat_map(|regex| regex.captures_iter(text).take(MAX_ALIKE));
            let assigned = assigned
                .filter_map(|found| Some(found.get(1)?.as_str().trim_start_matches("window.")));
            for name in
                assigned.chain((is_json && !id.is_empty() && id != "__NUXT_DATA__").then_some(id))
            {
                names.extend((!names.contains(&name)).then_some(name));
            }
        }
        let data = |name: &str| {
            let value = state(name, &all, limits()).ok()??;
            // A name such as `data` is one script's own, and another page has other scripts.
            let is_local = name.bytes().all(|byte| byte.is_ascii_lowercase());
            Some(Data {
                cost: 3 + volatility(name) + 4 * u32::from(is_local),
                source: json!({"state": name}),
                value,
            })
        };
        names.into_iter().take(MAX_STATES).filter_map(data).collect()
    }

    /// JSON in an attribute, or in a script that has no id.
    fn embedded(&self, scripts: &[(Id, String)]) -> Vec<Data> {
        let unnamed = scripts
            .iter()
            .filter(|(id, _)| self.nodes[*id].attribute("id").is_none())
            .map(|(id, text)| (*id, None, text));
        let attributes = self.nodes.iter().enumerate().flat_map(|(id, node)| {
            node.attributes.iter().map(move |(name, text)| (id, Some(name), text))
        });
        let data = |(id, attribute, text): (Id, Option<&String>, &String)| {
            let value =
                serde_json::from_str(Some(text).filter(|text| {
                    text.len() > 100 && text.trim_start().starts_with(['{', '['])
                })?)
                .ok()?;
            let (node, Some(name)) = (&self.nodes[id], attribute) else {
                let name = self.nodes[id].names.get(1)?;
                return Some(Data { cost: 3 + name.cost, source: json!({"css": name.css}), value });
            };
            let css = format!("{}[{name}]", node.tag());
            (self.count(&css) == 1).then(|| Data {
                cost: 7,
                source: json!({"css": css, "attr": name}),
                value,
            })
        };
        unnamed.chain(attributes).filter_map(data).collect()
    }
}
