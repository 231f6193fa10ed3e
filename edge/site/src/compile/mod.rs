//! From a definition to a [`Site`], noting every mistake on the way.

mod checks;
mod field;
mod page;
mod syntax;

use sha2::{Digest, Sha256};

use crate::entry::Entry;
use crate::origin::{LOCALE_PLACEHOLDER, Origin};
use crate::{LocaleSource, Locales, Page, RateLimit, Site, framework};

pub(crate) fn site(root: &Entry<'_>) -> Option<Site> {
    root.table(&[&["site", "check_response", "values", "pages", "resources"]])?;
    let header = root.get("site").or_else(|| root.wrong("the `[site]` table is missing"));
    let keys = [
        "id",
        "name",
        "version",
        "description",
        "origins",
        "aliases",
        "family",
        "platform",
        "locales",
        "rate_limit",
        "framework",
        "gateway",
        "identity_bucket",
    ];
    let header = header.filter(|header| header.table(&[&keys]).is_some());
    let required = |key, example| header.as_ref()?.require(key, example);
    let optional = |key| header.as_ref()?.get(key);

    let id = required("id", r#""example""#).and_then(|id| id.parse(package_id));
    let name = required("name", r#""Example""#).and_then(|name| name.string());
    let version = required("version", r#""1.0.0""#).and_then(|version| {
        version.parse(|text| {
            text.parse().map_err(|error| format!("expected a version such as 1.0.0: {error}"))
        })
    });
    let framework = optional("framework").and_then(|range| range.parse(framework::supported_range));
    let description = optional("description").and_then(|text| text.string());
    let gateway = optional("gateway").and_then(|name| name.parse(package_id));
    let buckets = ["reputable", "gray", "hostile"].map(|bucket| (bucket, bucket));
    let identity_bucket = optional("identity_bucket").and_then(|bucket| bucket.choice(&buckets));
    let locales = optional("locales").and_then(|entry| locales(&entry));
    let read_origins =
        |entry: Entry<'_>| entry.each(|item| origin(item, optional("locales").is_some()));
    let platform = header.as_ref().is_some_and(|header| header.flag("platform"));
    let origins = match optional("origins") {
        None if platform => Some(Vec::new()),
        _ => required("origins", r#"["example.com"]"#).and_then(read_origins),
    };
    let aliases = optional("aliases").and_then(read_origins).unwrap_or_default();
    let family = header.as_ref().is_some_and(|header| header.flag("family"));
    let rate_limit = optional("rate_limit").and_then(|entry| rate_limit(&entry));

    let in_host = locales.as_ref().map(|locales| locales.source == LocaleSource::Host);
    if let (Some(in_host), Some(origins), Some(entry)) = (in_host, &origins, optional("locales"))
        && in_host != origins.iter().any(Origin::has_locale)
    {
        entry.note(format_args!(
            r#"`source = "host"` and an origin with `{LOCALE_PLACEHOLDER}` go together"#
        ));
    }
    let checks = checks::response_checks(root.get("check_response").as_ref());
    let pages = page::pages(root, origins.as_deref(), locales.as_ref(), family);

    let digest = Sha256::digest(root.value.to_string()).into();
    let (id, name, version, origins, pages) = (id?, name?, version?, origins?, pages?);
    let site = Site {
        id,
        name,
        version,
        description,
        family,
        platform,
        locales,
        rate_limit,
        gateway,
        identity_bucket,
        pages,
        digest,
        framework: framework.unwrap_or_else(framework::default_range),
        origins,
        aliases,
        checks,
    };
    page::check_fixtures(root, &site);
    optional("platform").filter(|_| platform).inspect(|entry| check_platform(entry, &site));
    Some(site)
}

/// Its caller chooses the host, so its requests carry nothing that a stranger should not get.
fn check_platform(entry: &Entry<'_>, site: &Site) {
    let needs = || site.pages.iter().map(Page::needs);
    let faults = [
        (needs().any(|needs| !needs.secrets.is_empty()), "a secret"),
        (needs().any(|needs| needs.other_methods), "a body, or a method other than GET"),
        (site.gateway.is_some(), "a gateway"),
        (site.origins.is_empty() && !site.aliases.is_empty(), "aliases without an origin"),
    ];
    for (_, what) in faults.into_iter().filter(|(has, _)| *has) {
        entry.note(format_args!("a platform's package reads any host, so it cannot have {what}"));
    }
}

fn package_id(id: &str) -> Result<String, &'static str> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let valid = id.len() <= 64
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(allowed);
    valid.then(|| id.to_owned()).ok_or("an id is up to 64 lower-case letters, digits and hyphens")
}

fn origin(entry: &Entry<'_>, has_locales: bool) -> Option<Origin> {
    let origin = entry.parse(Origin::parse)?;
    if origin.has_locale() && !has_locales {
        return entry.wrong(format_args!("`{LOCALE_PLACEHOLDER}` needs a `[site.locales]` table"));
    }
    Some(origin)
}

fn locales(entry: &Entry<'_>) -> Option<Locales> {
    entry.table(&[&["source", "values", "default", "param"]])?;
    let sources = [
        ("host", LocaleSource::Host),
        ("path", LocaleSource::Path),
        ("query", LocaleSource::Query),
    ];
    let source = entry.require("source", r#""host""#).and_then(|source| source.choice(&sources));
    let locale = |text: &str| {
        let valid = !text.is_empty()
            && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        valid.then(|| text.to_owned()).ok_or("a locale has only letters, digits, `-` and `_`")
    };
    let values = entry
        .require("values", r#"["en", "de"]"#)
        .and_then(|values| values.each(|value| value.parse(locale)));
    let default = entry.require("default", r#""en""#);
    let query_param = match (source, entry.get("param")) {
        (Some(LocaleSource::Query), _) => entry.require("param", r#""lang""#)?.string()?,
        (Some(_), Some(param)) => return param.wrong(r#"`param` is for `source = "query"`"#),
        _ => String::new(),
    };
    let values = values?;
    let choices: Vec<_> = values.iter().map(|value| (value.as_str(), value.clone())).collect();
    Some(Locales { default: default?.choice(&choices)?, source: source?, values, query_param })
}

fn rate_limit(entry: &Entry<'_>) -> Option<RateLimit> {
    entry.table(&[&["max_concurrent", "requests_per_second"]])?;
    let max_concurrent =
        entry.require("max_concurrent", "2").and_then(|count| count.whole_number(1..=100));
    let rate = entry.require("requests_per_second", r#""1/5""#)?;
    let fraction = || {
        let (requests, seconds) = rate.value.as_str()?.split_once('/')?;
        Some(requests.trim().parse::<f64>().ok()? / seconds.trim().parse::<f64>().ok()?)
    };
    let valid =
        rate.value.as_f64().or_else(fraction).filter(|rate| (1.0 / 3600.0..=1000.0).contains(rate));
    let requests_per_second = valid.or_else(|| {
        rate.expected(r#"a number or a fraction such as "1/5", from "1/3600" to 1000"#)
    })?;
    Some(RateLimit { max_concurrent: max_concurrent? as u32, requests_per_second })
}
