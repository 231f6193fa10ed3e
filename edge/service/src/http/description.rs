//! What the service says of itself, to programs and to people alike.

use serde_json::Value;

pub(super) const TAGLINE: &str = "Turns a URL into structured data.";

/// The OpenAPI document that the build made of the route table. It has no site's routes.
pub(super) fn of_routes() -> Value {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/openapi.json")))
        .unwrap_or_default()
}
