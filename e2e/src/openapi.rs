//! Holds the service's answers against its OpenAPI document.

use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

const DOCUMENT_URL: &str = "https://sitely.test/openapi.json";

struct Operation {
    method: String,
    path: String,
    /// By status, or `default`. An answer without a body has no schema.
    answers: Vec<(String, Option<SchemaIndex>)>,
}

static DOCUMENT: LazyLock<(Schemas, Vec<Operation>)> = LazyLock::new(|| {
    let document = sitely_service::openapi("", &[]);
    let (mut compiler, mut schemas, mut operations) = (Compiler::new(), Schemas::new(), Vec::new());
    compiler.add_resource(DOCUMENT_URL, document.clone()).unwrap();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let answers =
                operation["responses"].as_object().unwrap().iter().map(|(status, own)| {
                    let shared = own["$ref"].as_str().and_then(|to| document.pointer(&to[1..]));
                    let schema = shared.unwrap_or(own).pointer("/content/application~1json/schema");
                    let compiled = schema.map(|schema| {
                        let url = format!("{DOCUMENT_URL}{}", schema["$ref"].as_str().unwrap());
                        compiler.compile(&url, &mut schemas).unwrap()
                    });
                    (status.clone(), compiled)
                });
            let (method, path) = (method.to_uppercase(), path.clone());
            operations.push(Operation { method, path, answers: answers.collect() });
        }
    }
    (schemas, operations)
});

/// Panics if the document describes this request's route and does not allow its answer.
pub fn check_answer(method: &str, target: &str, status: u16, body: &Value) {
    let (schemas, operations) = &*DOCUMENT;
    // A URL escaped as one segment is no `{host}`.
    let path = &target.split('?').next().unwrap().replace("%2F", "/");
    let within_tenant = path.strip_prefix("/t/").and_then(|rest| Some(&rest[rest.find('/')?..]));
    let fits =
        |own: &&Operation| own.method == method && fits(&own.path, within_tenant.unwrap_or(path));
    let Some(operation) = operations.iter().find(fits) else { return };
    let named = |name: &str| operation.answers.iter().find(|(own, _)| own == name);
    let described = named(&status.to_string()).or(named("default").filter(|_| status >= 400));
    let fault = match described {
        None => Some("that status is not described".to_owned()),
        Some((_, None)) => (*body != "").then(|| "it should have no body".to_owned()),
        Some((_, Some(schema))) => {
            schemas.validate(body, *schema).err().map(|error| format!("{error:#}"))
        }
    };
    if let Some(fault) = fault {
        panic!(
            "{method} {target:.200} gave {status}, against the OpenAPI document: {fault}\n{:.600}",
            body.to_string()
        );
    }
}

fn fits(template: &str, path: &str) -> bool {
    let (template, path): (Vec<_>, Vec<_>) =
        (template.split('/').collect(), path.split('/').collect());
    template.len() == path.len()
        && template.iter().zip(path).all(|(own, part)| *own == part || own.starts_with('{'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    #[should_panic(expected = "missing properties 'apiKey'")]
    fn an_answer_that_lacks_a_member_is_refused() {
        super::check_answer(
            "POST",
            "/t/acme/v1/auth/signup",
            201,
            &json!({"consumerId": "c", "keyId": "k"}),
        );
    }
}
