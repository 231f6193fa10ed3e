//! The JSON Schemas of the API's types.

use schemars::generate::{Contract, SchemaSettings};
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

pub(super) fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

/// A type is described as it is read in a request, and as it is written in an answer.
pub(super) struct Schemas {
    requests: SchemaGenerator,
    answers: SchemaGenerator,
}

impl Schemas {
    pub(super) fn new() -> Self {
        let settings = |contract| {
            SchemaSettings::draft2020_12()
                .with(|settings| {
                    (settings.definitions_path, settings.contract) =
                        ("/components/schemas".into(), contract);
                })
                .with_transform(RecursiveTransform(simplify))
        };
        let answers = settings(Contract::Serialize)
            .with_transform(RecursiveTransform(forbid_null_where_optional));
        Self { requests: settings(Contract::Deserialize).into(), answers: answers.into() }
    }

    pub(super) fn of_request<T: JsonSchema>(&mut self) -> Value {
        self.requests.subschema_for::<T>().into()
    }

    pub(super) fn of_answer<T: JsonSchema>(&mut self) -> Value {
        self.answers.subschema_for::<T>().into()
    }

    /// A parameter for each of the type's fields. `place` is `query` or `header`.
    pub(super) fn parameters<T: JsonSchema>(&mut self, place: &str) -> Vec<Value> {
        let mut object = T::json_schema(&mut self.requests);
        forbid_null_where_optional(&mut object);
        schemars::transform::transform_subschemas(&mut simplify, &mut object);
        let object = object.to_value();
        let parameter = |(name, schema): (&String, &Value)| {
            let mut schema = schema.clone();
            let description =
                schema.as_object_mut().and_then(|keys| keys.shift_remove("description"));
            let required = is_listed(&object["required"], name);
            json!({"name": name, "in": place, "description": description, "required": required, "schema": schema})
        };
        object["properties"].as_object().into_iter().flatten().map(parameter).collect()
    }

    /// Those that the others refer to, by name.
    pub(super) fn into_definitions(mut self) -> Map<String, Value> {
        let mut definitions = self.requests.take_definitions(true);
        definitions.extend(self.answers.take_definitions(true));
        definitions.sort_keys();
        definitions
    }
}

pub(crate) fn is_listed(names: &Value, name: &str) -> bool {
    names.as_array().is_some_and(|names| names.iter().any(|own| own == name))
}

/// Leaves out what is true of the Rust type and of no use to a client.
fn simplify(schema: &mut Schema) {
    let is_number = |name: &str| name.contains("int") || name == "double";
    if schema.get("format").and_then(Value::as_str).is_some_and(is_number) {
        schema.remove("format");
    }
    match schema.get("description").and_then(Value::as_str).map(|text| text.replace('\n', " ")) {
        Some(text) if !text.is_empty() => _ = schema.insert("description".into(), text.into()),
        _ => _ = schema.remove("description"),
    }
    // Client generators take only an object there.
    schema
        .get_mut("items")
        .into_iter()
        .filter(|items| **items == true)
        .for_each(|any| *any = json!({}));
    // An enum whose variants have comments comes as one schema for each.
    let names = |variant: &Value| variant.get("const").cloned();
    let variants = schema.get("oneOf").and_then(Value::as_array);
    if let Some(names) = variants.and_then(|all| all.iter().map(names).collect::<Option<Value>>()) {
        schema.remove("oneOf");
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), names);
    }
}

/// In an answer or a query, what may be left out is never null.
fn forbid_null_where_optional(object: &mut Schema) {
    let required = object.get("required").cloned().unwrap_or_default();
    let properties = object.get_mut("properties").and_then(Value::as_object_mut);
    for (_, schema) in
        properties.into_iter().flatten().filter(|(name, _)| !is_listed(&required, name))
    {
        let Some(keys) = schema.as_object_mut() else { continue };
        if let Some([only, null]) = keys.get("type").and_then(Value::as_array).map(Vec::as_slice)
            && null == "null"
        {
            keys.insert("type".into(), only.clone());
        }
        if let Some([Value::Object(only), null]) =
            keys.get("anyOf").and_then(Value::as_array).cloned().as_deref()
            && null["type"] == "null"
        {
            keys.shift_remove("anyOf");
            keys.extend(only.clone());
        }
    }
}
