//! The part of the document that depends on a deployment's packages.

use serde_json::{Value, json};
use sitely_site::{Page, Resource, Site};

use super::schemas::{is_listed, reference};

/// The `common` document, for a service at `server`, with a typed route for each resource of these sites.
pub fn for_sites(mut common: Value, server: &str, sites: &[&Site]) -> Value {
    common["servers"] = json!([{"url": server}]);
    let generic = common["paths"]["/v1/sites/{domain}/{resource}"]["get"].clone();
    for site in sites {
        for (page, resource) in site.resources() {
            let (name, mut schema) = (schema_name(site, resource), resource.schema());
            schema.as_object_mut().map(|schema| schema.shift_remove("$schema"));
            // Generators name a class after its title, and several sites have an `Article`.
            schema["title"] = name.as_str().into();
            common["components"]["schemas"][name] = schema;
            let domain = site.domain().replace('*', "{subdomain}");
            // A platform without origins has no host to put in a route.
            if !site.origins().is_empty() {
                common["paths"][format!("/v1/sites/{domain}/{}", resource.name)]["get"] =
                    operation(generic.clone(), site, page, resource);
            }
        }
    }
    common
}

fn schema_name(site: &Site, resource: &Resource) -> String {
    format!("{}.{}", site.id, resource.name.replace('@', ""))
}

/// The generic route's operation, made particular.
fn operation(mut operation: Value, site: &Site, page: &Page, resource: &Resource) -> Value {
    let subdomain = site.domain().contains('*').then(|| {
        json!({"name": "subdomain", "in": "path", "required": true, "schema": {"type": "string", "pattern": "^[a-z0-9]+([.-][a-z0-9]+)*$"}})
    });
    let generic = operation["parameters"].as_array().into_iter().flatten();
    let options = generic.filter(|parameter| parameter["in"] != "path").cloned();
    operation["parameters"] = subdomain.into_iter().chain(params(page)).chain(options).collect();
    operation["operationId"] = schema_name(site, resource).into();
    operation["summary"] = format!("{}: {}", site.name, resource.name).into();
    operation["description"] = format!("Read from {}", page.patterns().join(" or ")).into();
    operation["tags"] = json!([site.id]);
    let resources =
        page.resources.iter().map(|own| (own.name.clone(), reference(&schema_name(site, own))));
    let data = json!({"type": ["object", "null"], "required": [resource.name], "properties": resources.collect::<Value>()});
    operation["responses"]["200"]["content"]["application/json"]["schema"] =
        json!({"allOf": [reference("Envelope"), {"properties": {"data": data}}]});
    operation
}

/// The params of the page's URL patterns, with a fixture's as examples.
fn params(page: &Page) -> Vec<Value> {
    let (params, fixture) =
        (page.params_schema(), page.fixtures.iter().find(|fixture| !fixture.error_case));
    let parameter = |(name, schema): (&String, &Value)| {
        let required = is_listed(&params["required"], name);
        let mut parameter =
            json!({"name": name, "in": "query", "required": required, "schema": schema});
        if let Some(example) = fixture.and_then(|fixture| fixture.params.get(name)) {
            parameter["example"] = example.as_str().into();
        }
        parameter
    };
    params["properties"].as_object().into_iter().flatten().map(parameter).collect()
}
