//! TypeScript types from JSON Schemas: those of the API for the client, and those of each site.

use serde_json::{Value, json};

use crate::openapi::is_listed;

/// A declaration for each schema of an OpenAPI document.
pub fn declarations(document: &Value) -> String {
    let declare = |(name, schema): (&String, &Value)| {
        let (comment, body) = (comment(&schema["description"], 0), type_of(schema, 0));
        match schema.get("properties") {
            Some(_) => format!("\n{comment}export interface {name} {body}\n"),
            None => format!("\n{comment}export type {name} = {body};\n"),
        }
    };
    document["components"]["schemas"].as_object().into_iter().flatten().map(declare).collect()
}

/// The type of a schema's values, indented by `depth` levels after its first line.
pub fn type_of(schema: &Value, depth: usize) -> String {
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.rsplit('/').next().unwrap_or_default().to_owned();
    }
    if let Some(values) = schema["enum"].as_array() {
        return union(values.iter().map(Value::to_string));
    }
    if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return union(choices.iter().map(|choice| type_of(choice, depth)));
    }
    let named = |name: &Value| match name.as_str() {
        Some("integer" | "number") => "number".to_owned(),
        Some(plain @ ("string" | "boolean" | "null")) => plain.to_owned(),
        Some("array") => format!("Array<{}>", type_of(&schema["items"], depth)),
        Some("object") => object_type(schema, depth),
        _ => "unknown".to_owned(),
    };
    match &schema["type"] {
        Value::Array(names) => union(names.iter().map(named)),
        name => named(name),
    }
}

fn object_type(schema: &Value, depth: usize) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        // `Record` is the name of one of the API's types.
        return format!("{{ [key: string]: {} }}", type_of(&schema["additionalProperties"], depth));
    };
    let member = |(name, field): (&String, &Value)| {
        let mark = if is_listed(&schema["required"], name) { "" } else { "?" };
        format!(
            "{}{}{}{mark}: {};\n",
            comment(&field["description"], depth + 1),
            "  ".repeat(depth + 1),
            json!(name),
            type_of(field, depth + 1)
        )
    };
    format!("{{\n{}{}}}", properties.iter().map(member).collect::<String>(), "  ".repeat(depth))
}

/// Any one of these types.
pub fn union(types: impl Iterator<Item = String>) -> String {
    let mut types: Vec<_> = types.collect();
    types.dedup();
    types.join(" | ")
}

/// A line of documentation, or nothing if `text` is no string. A package's text cannot end it.
pub fn comment(text: &Value, depth: usize) -> String {
    let line = |text: &str| {
        let text = text.replace("*/", "* /").replace(char::is_control, " ");
        format!("{}/** {text} */\n", "  ".repeat(depth))
    };
    text.as_str().map(line).unwrap_or_default()
}
