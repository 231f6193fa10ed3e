//! The routes that describe what is installed. They fetch nothing.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sitely_site::Site;

use super::Input;
use crate::answer::{self, Answer};
use crate::call::Call;

pub(super) async fn sites(call: &Call<'_>, _: Input<'_>) -> Answer {
    let sites: Vec<_> =
        call.sites().await?.into_iter().map(|site| describe(call, site, false)).collect();
    answer::ok(&json!({ "sites": sites }))
}

pub(super) async fn site(call: &Call<'_>, input: Input<'_>) -> Answer {
    let site = call.named_site(&input.param("domain")).await?;
    answer::ok(&describe(call, site, true))
}

pub(super) async fn schemas(call: &Call<'_>, _: Input<'_>) -> Answer {
    let mut domains: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for site in call.sites().await? {
        for (_, resource) in site.resources() {
            let domains = domains.entry(&resource.schema_name).or_default();
            domains.push(site.domain());
            domains.dedup();
        }
    }
    let schemas: Vec<_> =
        domains.iter().map(|(name, sites)| json!({"name": name, "sites": sites})).collect();
    answer::ok(&json!({ "schemas": schemas }))
}

pub(super) async fn schema_sites(call: &Call<'_>, input: Input<'_>) -> Answer {
    let schema = &input.param("type");
    let mut sites = Vec::new();
    for site in call.sites().await? {
        let resources = site
            .resources()
            .filter(|(_, resource)| resource.schema_name.eq_ignore_ascii_case(schema));
        sites.extend(resources.map(|(_, resource)| json!({"domain": site.domain(), "name": site.name, "resource": resource.name})));
    }
    answer::ok(&json!({ "sites": sites }))
}

fn describe(call: &Call<'_>, site: &Site, with_schemas: bool) -> Value {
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
    let standing = call.standing(site);
    let mut described = json!({
        "id": site.id,
        "domain": site.domain(),
        "name": site.name,
        "description": site.description,
        "version": site.version.to_string(),
        "status": standing.status(&site.origins()),
        "identityBucket": standing.review.identity_bucket,
        "origins": site.origins(),
        "family": site.family,
        "locales": site.locales,
        "rateLimit": site.rate_limit,
        "resources": resources.collect::<Value>(),
    });
    if site.family {
        described["originStatus"] = standing
            .of_each_origin(site)
            .into_iter()
            .map(|(origin, status)| (origin, json!(status)))
            .collect();
    }
    if with_schemas {
        described["schemas"] = site
            .resources()
            .map(|(_, resource)| (resource.schema_name.clone(), resource.schema()))
            .collect();
    }
    described
}
