//! `[pages.*]` and `[resources.*]`.

use serde_json::Value;

use super::field::{DocumentDraft, FieldCompiler, Role};
use super::syntax::{check_name, regex};
use crate::entry::{Entry, suggest};
use crate::next::{Counter, Next};
use crate::options::DEFAULT_FOLLOW_UPS;
use crate::origin::Origin;
use crate::pattern::Pattern;
use crate::site::ParamCheck;
use crate::{
    Fixture, LocaleSource, Locales, OPTION_NAMES, Page, Params, Resource, Site, Ttl, parse_duration,
};

const PAGE_KEYS: [&str; 13] = [
    "url",
    "request",
    "namespaces",
    "max_follow_ups",
    "params",
    "origin",
    "format",
    "validate",
    "ends_with",
    "next",
    "total_pages",
    "total_items",
    "fixtures",
];

const MAX_FOLLOW_UPS: u64 = 1000;

type Named<'d> = (&'d str, Entry<'d>);

/// `origins` is `None` if they have mistakes of their own.
pub(super) fn pages(
    root: &Entry<'_>,
    origins: Option<&[Origin]>,
    locales: Option<&Locales>,
    family: bool,
) -> Option<Vec<Page>> {
    let table = |key: &str, required: bool| match root.get(key) {
        Some(table) => table.entries().unwrap_or_default(),
        None => {
            if required {
                root.note(format_args!("there is no `[{key}.<name>]` table"));
            }
            Vec::new()
        }
    };
    let (pages, resources, values) =
        (table("pages", true), table("resources", true), table("values", false));
    for (name, entry) in pages.iter().chain(&resources).chain(&values) {
        check_name(name, entry);
    }
    let homes: Vec<_> =
        resources.iter().map(|(_, entry)| page_of(entry, &pages, &resources)).collect();

    let compile = |(key, entry): &Named<'_>| {
        let own: Vec<_> = resources
            .iter()
            .zip(&homes)
            .filter(|(_, home)| **home == Some(*key))
            .map(|(own, _)| own)
            .collect();
        if own.is_empty() && homes.iter().all(Option::is_some) && !homes.is_empty() {
            entry.note(format_args!(
                r#"no resource comes from this page; give one `page = "{key}"`"#
            ));
        }
        let mut page = page(key, entry, &own, &values, locales)?;
        page.origin = entry
            .get("origin")
            .zip(origins)
            .and_then(|(only, origins)| only_origin(&only, origins, family));
        Some(page)
    };
    let compiled: Vec<_> = pages.iter().map(compile).collect();

    // What no page reaches has its mistakes reported too.
    let mut stray = FieldCompiler::new(&values, None, DocumentDraft::default());
    values.iter().for_each(|(name, entry)| _ = stray.named_value(name, entry));
    resources
        .iter()
        .zip(&homes)
        .filter(|(_, home)| home.is_none())
        .for_each(|(own, _)| drop(resource(own, &mut stray)));
    compiled.into_iter().collect()
}

/// The key of the page that yields a resource, through any chain of `derived_from`.
fn page_of<'d>(
    resource: &Entry<'d>,
    pages: &[Named<'d>],
    resources: &[Named<'d>],
) -> Option<&'d str> {
    let find = |reference: &Entry<'d>, among: &[Named<'d>], what: &str| {
        let name = reference.str()?;
        let unknown = || {
            reference.wrong(format_args!(
                "unknown {what} `{name}`; {}",
                suggest(name, among.iter().map(|(name, _)| *name))
            ))
        };
        among.iter().find(|(own, _)| *own == name).cloned().or_else(unknown)
    };
    let mut current = resource.clone();
    for _ in 0..resources.len() {
        current = match (current.get("page"), current.get("derived_from")) {
            (Some(page), None) => return find(&page, pages, "page").map(|(key, _)| key),
            (None, Some(parent)) => find(&parent, resources, "resource")?.1,
            _ => {
                return current
                    .wrong(r#"a resource has either `page = "…"` or `derived_from = "…"`"#);
            }
        };
    }
    resource
        .get("derived_from")?
        .wrong("`derived_from` goes round in a cycle, and never reaches a page")
}

fn page<'d>(
    key: &str,
    entry: &Entry<'d>,
    resources: &[&Named<'d>],
    values: &[Named<'d>],
    locales: Option<&Locales>,
) -> Option<Page> {
    entry.table(&[&PAGE_KEYS])?;
    let patterns = entry
        .require("url", r#""/articles/:id""#)
        .and_then(|urls| urls.each(|url| pattern(url, locales)));
    let params: Option<Vec<_>> = patterns
        .as_ref()
        .map(|all| all.iter().flat_map(Pattern::params).map(String::from).collect());
    let checks = entry.get("params").and_then(|checks| checks.entries()).unwrap_or_default();
    let param_checks =
        checks.iter().filter_map(|check| param_check(check, params.as_deref())).collect();
    let counter =
        entry.get("next").filter(|next| next.has("count")).map(|next| counter(&next, resources));
    let max_follow_ups =
        entry.get("max_follow_ups").and_then(|limit| limit.whole_number(1..=MAX_FOLLOW_UPS));
    let ends_with = entry.get("ends_with").and_then(|ending| {
        ending.parse(|text| {
            (!text.is_empty() && text.is_ascii())
                .then(|| text.to_owned())
                .ok_or("expected some ASCII text, such as </html>")
        })
    });
    let fixtures = entry
        .get("fixtures")
        .iter()
        .flat_map(Entry::items)
        .filter_map(|item| fixture(&item))
        .collect();

    let mut compiler = FieldCompiler::new(values, params, DocumentDraft::of(entry));
    let counted = counter.as_ref().and_then(|counter| Some(counter.as_ref()?.param.clone()));
    let request = entry.get("request").map_or_else(
        || Some(Default::default()),
        |request| compiler.page_request(&request, counted),
    );
    let validate = entry.require("validate", r#""a selector that only this page matches""#);
    let validate = validate
        .and_then(|all| all.each(|condition| compiler.top_level("", condition, Role::Condition)));
    let resources: Vec<_> = resources.iter().map(|own| resource(own, &mut compiler)).collect();
    let mut optional = |key, role| compiler.top_level(key, &entry.get(key)?, role);
    let next = match counter {
        Some(counter) => counter.map(Next::Count),
        None => optional("next", Role::Link).map(|link| Next::Link(Box::new(link))),
    };
    let [total_pages, total_items] =
        ["total_pages", "total_items"].map(|key| optional(key, Role::Total));
    let (fields, questions) = compiler.finish();
    Some(Page {
        key: key.to_owned(),
        resources: resources.into_iter().collect::<Option<_>>()?,
        patterns: patterns?,
        validate: validate?,
        origin: None,
        fixtures,
        param_checks,
        ends_with,
        request: request?,
        max_follow_ups: max_follow_ups.map_or(DEFAULT_FOLLOW_UPS, |limit| limit as usize),
        next,
        total_pages,
        total_items,
        fields,
        questions,
    })
}

fn counter(entry: &Entry<'_>, resources: &[&Named<'_>]) -> Option<Counter> {
    entry.table(&[&["count", "start", "step"]])?;
    let mut lists = resources
        .iter()
        .map(|(_, own)| own)
        .filter(|own| own.has("each") || own.value["list"] == true)
        .peekable();
    if lists.peek().is_none() || !lists.all(|list| list.has("default")) {
        entry.note("counting ends at an empty page, so the page needs a resource that is a list, and each list `default = []`");
    }
    let step = match entry.get("step") {
        None => Some(1),
        Some(step) if step.value.is_string() => step.choice(&[("items", None)])?,
        Some(step) => Some(step.whole_number(1..=1_000_000)?),
    };
    // Pages are numbered from one, and offsets from zero.
    let start = entry
        .get("start")
        .map_or(Some(u64::from(step == Some(1))), |start| start.whole_number(0..=1_000_000));
    Some(Counter { param: entry.get("count")?.string()?, start: start?, step })
}

fn pattern(entry: &Entry<'_>, locales: Option<&Locales>) -> Option<Pattern> {
    let pattern = entry.parse(Pattern::parse)?;
    if let Some(name) = pattern.params().find(|name| OPTION_NAMES.contains(name)) {
        return entry.wrong(format_args!(
            "`{name}` is an option of every request; give the param another name"
        ));
    }
    if pattern.params().any(|name| name == "locale")
        && locales.is_none_or(|locales| locales.source != LocaleSource::Path)
    {
        return entry.wrong(r#"`:locale` needs a `[site.locales]` table with `source = "path"`"#);
    }
    Some(pattern)
}

fn param_check((name, entry): &Named<'_>, params: Option<&[String]>) -> Option<ParamCheck> {
    if let Some(params) = params.filter(|params| !params.iter().any(|param| param == name)) {
        return entry.wrong(format_args!(
            "`url` has no param `{name}`; {}",
            suggest(name, params.iter().map(String::as_str))
        ));
    }
    let regex =
        entry.parse(|pattern| regex(pattern).and_then(|_| regex(&format!("^(?:{pattern})$"))))?;
    Some(ParamCheck { name: (*name).to_owned(), regex })
}

fn only_origin(entry: &Entry<'_>, origins: &[Origin], family: bool) -> Option<usize> {
    if family {
        return entry.wrong("every origin of a family has every page");
    }
    entry
        .choice(&origins.iter().map(|origin| origin.hostname.as_str()).zip(0..).collect::<Vec<_>>())
}

fn fixture(entry: &Entry<'_>) -> Option<Fixture> {
    entry.table(&[&["params", "origin", "error_case"]])?;
    let param = |(name, value): Named<'_>| match value.value {
        Value::Number(number) => Some((name.to_owned(), number.to_string())),
        _ => Some((name.to_owned(), value.string()?)),
    };
    let params: Params = entry
        .get("params")
        .map_or(Some(Vec::new()), |params| params.entries())?
        .into_iter()
        .filter_map(param)
        .collect();
    Some(Fixture {
        params,
        origin: entry.get("origin").and_then(|origin| origin.string()),
        error_case: entry.flag("error_case"),
    })
}

pub(super) fn check_fixtures(root: &Entry<'_>, site: &Site) {
    for page in &site.pages {
        let entries = root.get("pages").and_then(|pages| pages.get(&page.key)?.get("fixtures"));
        for (fixture, entry) in page.fixtures.iter().zip(entries.iter().flat_map(Entry::items)) {
            if let Err(error) = site.fixture_target(page, fixture) {
                entry.note(error);
            }
        }
    }
}

fn resource<'d>(
    (name, entry): &Named<'d>,
    compiler: &mut FieldCompiler<'_, 'd>,
) -> Option<Resource> {
    entry.entries()?;
    // Where it can be, it has been replaced by the fields that it stands for.
    if let Some(left) = ["extends", "include", "omit"].iter().find_map(|key| entry.get(key)) {
        left.note("this needs `extends` to name a base schema, in a package that is built from its source");
    }
    let field = compiler.top_level(name, entry, Role::Resource);
    let ttl = entry.require("ttl", r#""medium""#).and_then(|entry| ttl(&entry));
    let schema_name = entry
        .get("schema")
        .and_then(|schema| schema.str().inspect(|name| check_name(name, &schema)));
    Some(Resource {
        name: (*name).to_owned(),
        schema_name: schema_name.map_or_else(|| pascal_case(name), str::to_owned),
        derived_from: entry.get("derived_from").and_then(|parent| parent.string()),
        ttl: ttl?,
        field: field?,
    })
}

fn ttl(entry: &Entry<'_>) -> Option<Ttl> {
    if entry.value.is_string() {
        return entry.choice(&Ttl::PRESETS);
    }
    entry.table(&[&["default", "min", "max"]])?;
    let [default, min, max] =
        ["default", "min", "max"].map(|key| entry.require(key, r#""1h""#)?.parse(parse_duration));
    let ttl = Ttl { default: default?, min: min?, max: max? };
    let ordered = ttl.min.as_secs() >= 1 && ttl.min <= ttl.default && ttl.default <= ttl.max;
    ordered.then_some(ttl).or_else(|| entry.wrong("expected 1s <= min <= default <= max"))
}

fn pascal_case(name: &str) -> String {
    let words = name.split(['_', '-']).filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_ascii_uppercase() + rest).collect()
}
