//! The part of the document that every deployment has.

use schemars::JsonSchema;
use serde_json::{Value, json};

use super::schemas::{Schemas, reference};
use crate::{Access, ErrorAnswer, ErrorBody, Proxied};

/// Gathers operations, and the schemas that they refer to.
pub struct Builder {
    paths: Value,
    schemas: Schemas,
}

/// One method of one path.
pub struct Operation<'b> {
    json: &'b mut Value,
    schemas: &'b mut Schemas,
}

impl Default for Builder {
    fn default() -> Self {
        Self { paths: json!({}), schemas: Schemas::new() }
    }
}

impl Builder {
    /// `handler` is a module and a function, which give the operation its tag and its id.
    pub fn operation(
        &mut self,
        (method, path, access): (&str, &str, Access),
        handler: [&str; 2],
        summary: &str,
    ) -> Operation<'_> {
        let ([tag, function], path) = (handler, path.replace("{*", "{"));
        let json = &mut self.paths[&path][method.to_lowercase()];
        *json = json!({
            "operationId": camel_case(function),
            "tags": [tag],
            "summary": summary.trim(),
            "security": security(access, method),
            "parameters": path_parameters(&path),
            "responses": {"default": {"$ref": "#/components/responses/Error"}},
        });
        Operation { json, schemas: &mut self.schemas }
    }

    pub fn finish(mut self, version: &str) -> Value {
        let error = self.schemas.of_answer::<ErrorAnswer>();
        let proxied = self.schemas.of_answer::<Proxied>();
        let mut schemas = Value::from(self.schemas.into_definitions());
        // The service adds these keys to a stored record's JSON, and `fields` can take away any.
        let details = &mut schemas["RecordDetails"];
        details["properties"]["stale"] = reference(&ErrorBody::schema_name());
        details["properties"]["proxied"] = proxied;
        details.as_object_mut().map(|keys| keys.shift_remove("required"));
        self.paths["/v1/picture"]["get"]["responses"]["200"] =
            json!({"description": "The picture's own bytes, under their media type"});
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "sitely",
                "description": "Turns a URL into structured data.",
                "license": {"name": "MIT", "identifier": "MIT"},
                "version": version,
            },
            "security": [{"key": []}],
            "paths": self.paths,
            "components": {
                "securitySchemes": {
                    "key": {"type": "http", "scheme": "bearer"},
                    "adminSecret": {"type": "apiKey", "in": "header", "name": "X-Admin-Secret"},
                    "signature": {"type": "apiKey", "in": "query", "name": "sitely_signature"},
                },
                "responses": {"Error": {"description": "Why the request was not served", "content": content(error)}},
                "schemas": schemas,
            },
        })
    }
}

impl Operation<'_> {
    /// It takes the type's fields in its query.
    pub fn query<T: JsonSchema>(&mut self) {
        self.add_parameters::<T>("query");
    }

    /// It takes the type's fields as headers.
    pub fn headers<T: JsonSchema>(&mut self) {
        self.add_parameters::<T>("header");
    }

    /// It takes this body.
    pub fn json<T: JsonSchema>(&mut self) {
        let content = content(self.schemas.of_request::<T>());
        self.json["requestBody"] = json!({"required": true, "content": content});
    }

    /// It takes this body, or none.
    pub fn optional_json<T: JsonSchema>(&mut self) {
        self.json::<T>();
        self.json["requestBody"]["required"] = false.into();
    }

    /// It takes this body, or a list of URLs as text.
    pub fn json_or_list<T: JsonSchema>(&mut self) {
        self.json::<T>();
        self.json["requestBody"]["description"] =
            "It may be a list of URLs instead, as text/plain or text/csv. Then `reading`, `webhook` and the options go in the query".into();
    }

    /// It answers with this status, and with this body if the status has one.
    pub fn answers<T: JsonSchema>(&mut self, status: u16) {
        let (description, has_body) = match status {
            201 => ("Made", true),
            202 => ("Accepted", true),
            204 => ("Done", false),
            304 => ("The data has the ETag in If-None-Match", false),
            503 => ("A store does not work", true),
            _ => ("The answer", true),
        };
        let response = &mut self.json["responses"][status.to_string()];
        response["description"] = description.into();
        if has_body {
            response["content"] = content(self.schemas.of_answer::<T>());
        }
    }

    fn add_parameters<T: JsonSchema>(&mut self, place: &str) {
        if let Some(parameters) = self.json["parameters"].as_array_mut() {
            parameters.extend(self.schemas.parameters::<T>(place));
        }
    }
}

fn content(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn security(access: Access, method: &str) -> Vec<Value> {
    let key = json!({"key": []});
    let mut ways = match access {
        Access::Free => Vec::new(),
        Access::Open | Access::Listing | Access::Index => vec![json!({}), key],
        Access::Signup => vec![json!({}), json!({"adminSecret": []})],
        Access::KeyOrSignature | Access::Key => vec![key],
        Access::Admin | Access::Operator => vec![json!({"key": [], "adminSecret": []})],
    };
    ways.extend((access.takes_signature() && method == "GET").then(|| json!({"signature": []})));
    ways
}

fn path_parameters(path: &str) -> Vec<Value> {
    let parameter = |name: &str| {
        let description = match name {
            "domain" => "One of a package's hostnames, or its id".to_owned(),
            "host" => "A host, with its port if it has one".to_owned(),
            "path" => "The page's path. Its slashes and query are sent as they are".to_owned(),
            "type" => "The schema's name".to_owned(),
            _ => format!("Its {name}"),
        };
        json!({"name": name, "in": "path", "description": description, "required": true, "schema": {"type": "string", "minLength": 1}})
    };
    path.split(['{', '}']).skip(1).step_by(2).map(parameter).collect()
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| {
        let (initial, rest) = word.split_at_checked(1).unwrap_or_default();
        name + &initial.to_uppercase() + rest
    })
}
