//! Describes what is installed. It fetches nothing.

use std::collections::BTreeMap;

use sitely_api::{
    Entries, ResourceDescription, SchemaList, SchemaResource, SchemaResourceList, SchemaSites,
    SiteDescription, SiteList,
};
use sitely_site::Site;

use crate::base::ApiError;
use crate::context::Context;

pub(crate) async fn sites(cx: &Context<'_>) -> Result<SiteList, ApiError> {
    Ok(SiteList { sites: cx.sites().await?.into_iter().map(|site| describe(cx, site)).collect() })
}

pub(crate) async fn site(cx: &Context<'_>, domain: &str) -> Result<SiteDescription, ApiError> {
    let site = cx.named_site(domain).await?;
    let schemas = site.resources().map(|(_, own)| (own.schema_name.clone(), own.schema()));
    Ok(SiteDescription { schemas: Some(schemas.collect()), ..describe(cx, site) })
}

pub(crate) async fn schemas(cx: &Context<'_>) -> Result<SchemaList, ApiError> {
    let mut domains: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for site in cx.sites().await? {
        for (_, resource) in site.resources() {
            let domains = domains.entry(resource.schema_name.clone()).or_default();
            domains.push(site.domain());
            domains.dedup();
        }
    }
    let schemas = domains.into_iter().map(|(name, sites)| SchemaSites { name, sites });
    Ok(SchemaList { schemas: schemas.collect() })
}

pub(crate) async fn resources_with_schema(
    cx: &Context<'_>,
    schema: &str,
) -> Result<SchemaResourceList, ApiError> {
    let mut sites = Vec::new();
    for site in cx.sites().await? {
        for (_, resource) in site.resources() {
            if resource.schema_name.eq_ignore_ascii_case(schema) {
                let (name, resource) = (site.name.clone(), resource.name.clone());
                sites.push(SchemaResource { domain: site.domain(), name, resource });
            }
        }
    }
    Ok(SchemaResourceList { sites })
}

fn describe(cx: &Context<'_>, site: &Site) -> SiteDescription {
    let resources = site.resources().map(|(page, resource)| ResourceDescription {
        name: resource.name.clone(),
        schema: resource.schema_name.clone(),
        derived_from: resource.derived_from.clone(),
        urls: page.patterns(),
        params: page.params_schema(),
        ttl: resource.ttl,
    });
    let standing = cx.standing(site);
    SiteDescription {
        id: site.id.clone(),
        domain: site.domain(),
        name: site.name.clone(),
        description: site.description.clone(),
        version: site.version.to_string(),
        status: standing.status(&site.origins()),
        identity_bucket: standing.identity_bucket(site),
        origins: site.origins(),
        family: site.family,
        platform: site.platform,
        locales: site.locales.clone(),
        rate_limit: site.rate_limit,
        resources: resources.collect(),
        origin_status: site.family.then(|| Entries(standing.of_each_origin(site))),
        schemas: None,
    }
}
