//! A record holds what a page says about itself, and none of its content. JSON-LD often has both.

use serde_json::Value;

use super::Record;
use crate::tag::is_any_of;

/// schema.org's properties that hold a work itself.
const BODIES: [&str; 6] =
    ["articleBody", "backstory", "lyrics", "reviewBody", "text", "transcript"];

impl Record {
    /// Leaves out the texts that are the page's content.
    #[doc(hidden)]
    pub fn drop_bodies(&mut self) {
        let mut pending: Vec<&mut Value> = self.jsonld.iter_mut().collect();
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(node) => {
                    node.retain(|key, _| !is_body(key));
                    pending.extend(node.values_mut());
                }
                _ => {}
            }
        }
        self.sitely.tags.retain(|tag| !is_any_of(&tag.key, &BODIES));
    }
}

/// A key may have a prefix, or be a whole IRI.
fn is_body(key: &str) -> bool {
    is_any_of(key.rsplit([':', '/']).next().unwrap_or(key), &BODIES)
}
