//! The OpenAPI 3.1 document: `base.json`, and a typed route for each resource.

use serde_json::{Value, json};
use sitely_site::{Page, Resource, Site};

use crate::VERSION;

/// The document of a service at `server` with these sites.
pub fn document(server: &str, sites: &[&Site]) -> Value {
    let mut document: Value = serde_json::from_str(include_str!("base.json")).unwrap_or_default();
    document["info"]["version"] = VERSION.into();
    document["servers"] = json!([{"url": server}]);
    document["components"]["schemas"]["Record"] = record_schema();
    let generic = document["paths"]["/v1/sites/{domain}/{resource}"]["get"].clone();
    for site in sites {
        for (page, resource) in site.resources() {
            let mut schema = resource.schema();
            schema.as_object_mut().map(|schema| schema.shift_remove("$schema"));
            document["components"]["schemas"][schema_name(site, resource)] = schema;
            let path = format!(
                "/v1/sites/{}/{}",
                site.domain().replace('*', "{subdomain}"),
                resource.name
            );
            document["paths"][path]["get"] = operation(generic.clone(), site, page, resource);
        }
    }
    document
}

fn record_schema() -> Value {
    let schema = sitely_opensite::RECORD_SCHEMA
        .replace("\"#/$defs/", "\"#/components/schemas/Record/$defs/");
    let mut schema: Value = serde_json::from_str(&schema).unwrap_or_default();
    schema.as_object_mut().map(|schema| schema.shift_remove("$schema"));
    schema
}

fn schema_name(site: &Site, resource: &Resource) -> String {
    format!("{}.{}", site.id, resource.name.replace('@', ""))
}

/// The generic route's operation, made particular.
fn operation(mut operation: Value, site: &Site, page: &Page, resource: &Resource) -> Value {
    let params = page.params_schema();
    let own = params["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        let required = params["required"]
            .as_array()
            .is_some_and(|required| required.contains(&name.as_str().into()));
        let mut parameter =
            json!({"name": name, "in": "query", "required": required, "schema": schema});
        if let Some(example) = page
            .fixtures
            .iter()
            .find(|fixture| !fixture.error_case)
            .and_then(|fixture| fixture.params.get(name))
        {
            parameter["example"] = example.as_str().into();
        }
        parameter
    });
    let subdomain = json!({"name": "subdomain", "in": "path", "required": true, "schema": {"type": "string", "pattern": "^[a-z0-9]+([.-][a-z0-9]+)*$"}});
    let options = operation["parameters"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|parameter| parameter.get("$ref").is_some());
    operation["parameters"] = site
        .domain()
        .contains('*')
        .then_some(subdomain)
        .into_iter()
        .chain(own)
        .chain(options.cloned())
        .collect();
    operation["operationId"] = schema_name(site, resource).into();
    operation["summary"] = format!("{}: {}", site.name, resource.name).into();
    operation["description"] = format!("Read from {}", page.patterns().join(" or ")).into();
    operation["tags"] = json!([site.id]);
    let resources = page.resources.iter().map(|own| {
        (
            own.name.clone(),
            json!({"$ref": format!("#/components/schemas/{}", schema_name(site, own))}),
        )
    });
    let data = json!({"type": ["object", "null"], "required": [resource.name], "properties": resources.collect::<Value>()});
    let typed = json!({"allOf": [{"$ref": "#/components/schemas/Envelope"}, {"properties": {"data": data}}]});
    operation["responses"]["200"]["content"]["application/json"]["schema"] = typed;
    operation
}
