//! A field's JSON Schema, and the validator that accepts the same values.

use serde_json::{Map, Value, json};

use super::{Field, Shape};

impl Field {
    pub(crate) fn is_required(&self) -> bool {
        self.presence.is_none()
    }

    pub(crate) fn collect_optional(&self, path: &str, found: &mut Vec<(String, f64)>) {
        found.extend(self.presence.map(|rate| (path.to_owned(), rate)));
        if let Shape::Object(fields) = &self.shape {
            for field in fields {
                field.collect_optional(
                    &format!("{path}{}.{}", if self.is_list { "[]" } else { "" }, field.name),
                    found,
                );
            }
        }
    }

    pub(crate) fn schema(&self) -> Map<String, Value> {
        let item = match &self.shape {
            Shape::Scalar(scalar) => scalar.schema(),
            Shape::Object(fields) => {
                let properties: Map<_, _> = fields
                    .iter()
                    .map(|field| (field.name.clone(), field.schema().into()))
                    .collect();
                let required: Vec<_> = fields
                    .iter()
                    .filter(|field| field.is_required())
                    .map(|field| &field.name)
                    .collect();
                json!({"type": "object", "properties": properties, "required": required})
            }
        };
        let mut schema = Map::new();
        schema.extend(self.description.clone().map(|text| ("description".to_owned(), text.into())));
        if let Value::Object(own) =
            if self.is_list { json!({"type": "array", "items": item}) } else { item }
        {
            schema.extend(own);
        }
        schema.extend(self.presence.map(|rate| ("x-sitely-presence".to_owned(), rate.into())));
        schema
    }

    /// The error is the path below this field at which `value` breaks the schema.
    pub(crate) fn validate(&self, value: &Value) -> Result<(), String> {
        if !self.is_list {
            return self.shape.validate(value);
        }
        let mut items = value.as_array().ok_or_else(String::new)?.iter().enumerate();
        items.try_for_each(|(index, item)| {
            self.shape.validate(item).map_err(|path| format!("[{index}]{path}"))
        })
    }
}

impl Shape {
    fn validate(&self, value: &Value) -> Result<(), String> {
        match (self, value) {
            (Self::Scalar(scalar), _) if scalar.accepts(value) => Ok(()),
            (Self::Object(fields), Value::Object(object)) => fields.iter().try_for_each(|field| {
                let checked = match object.get(&field.name) {
                    Some(value) => field.validate(value),
                    None if field.is_required() => Err(String::new()),
                    None => Ok(()),
                };
                checked.map_err(|path| format!(".{}{path}", field.name))
            }),
            _ => Err(String::new()),
        }
    }
}
