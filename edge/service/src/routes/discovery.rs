//! The routes that describe what is installed. They fetch nothing.

use std::collections::BTreeMap;

use http::StatusCode;
use serde_json::{Value, json};
use sitely_site::{Site, quoted};

use super::Input;
use crate::answer::{self, Answer, ApiError};
use crate::call::Call;
use crate::extract::{compiled, find_site};

pub(super) async fn sites(call: &Call<'_>, _: Input<'_>) -> Answer {
    let sites: Vec<_> = installed(call)?.into_iter().map(|site| describe(site, false)).collect();
    Ok(answer::json(StatusCode::OK, &json!({ "sites": sites })))
}

pub(super) async fn site(call: &Call<'_>, input: Input<'_>) -> Answer {
    let domain = &input.param("domain");
    let unknown = || {
        ApiError::not_found(
            "no_matching_site",
            format_args!("no installed package covers {}", quoted(domain)),
        )
    };
    let (site, _) = find_site(call, domain)?.ok_or_else(unknown)?;
    Ok(answer::json(StatusCode::OK, &describe(site, true)))
}

pub(super) async fn schemas(call: &Call<'_>, _: Input<'_>) -> Answer {
    let mut domains: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for site in installed(call)? {
        for (_, resource) in site.resources() {
            let domains = domains.entry(&resource.schema_name).or_default();
            domains.push(site.domain());
            domains.dedup();
        }
    }
    let schemas: Vec<_> =
        domains.iter().map(|(name, sites)| json!({"name": name, "sites": sites})).collect();
    Ok(answer::json(StatusCode::OK, &json!({ "schemas": schemas })))
}

pub(super) async fn schema_sites(call: &Call<'_>, input: Input<'_>) -> Answer {
    let schema = &input.param("type");
    let mut sites = Vec::new();
    for site in installed(call)? {
        let resources = site
            .resources()
            .filter(|(_, resource)| resource.schema_name.eq_ignore_ascii_case(schema));
        sites.extend(resources.map(|(_, resource)| json!({"domain": site.domain(), "name": site.name, "resource": resource.name})));
    }
    Ok(answer::json(StatusCode::OK, &json!({ "sites": sites })))
}

fn installed<'c>(call: &Call<'c>) -> Result<Vec<&'c Site>, ApiError> {
    call.service.registry.packages().iter().map(compiled).collect()
}

fn describe(site: &Site, with_schemas: bool) -> Value {
    let resources = site.resources().map(|(page, resource)| {
        json!({
            "name": resource.name,
            "schema": resource.schema_name,
            "derivedFrom": resource.derived_from,
            "urls": page.patterns(),
            "params": page.params_schema(),
            "ttl": resource.ttl,
        })
    });
    let mut described = json!({
        "id": site.id,
        "domain": site.domain(),
        "name": site.name,
        "description": site.description,
        "version": site.version.to_string(),
        // Both change only through a person's review.
        "status": "unverified",
        "identityBucket": null,
        "origins": site.origins(),
        "family": site.family,
        "locales": site.locales,
        "rateLimit": site.rate_limit,
        "resources": resources.collect::<Value>(),
    });
    if with_schemas {
        described["schemas"] = site
            .resources()
            .map(|(_, resource)| (resource.schema_name.clone(), resource.schema()))
            .collect();
    }
    described
}
