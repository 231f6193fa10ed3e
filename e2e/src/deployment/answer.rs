//! An answer of the service, and what tests assert of one.

use serde_json::{Value, json};
use ureq::http::HeaderMap;

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    /// A body that is not JSON is a string here.
    pub json: Value,
}

impl Answer {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The body of a 200.
    #[track_caller]
    pub fn ok(&self) -> &Value {
        assert_eq!(self.status, 200, "{:.600}", self.json.to_string());
        &self.json
    }

    #[track_caller]
    pub fn field(&self, name: &str) -> String {
        self.json[name].as_str().unwrap_or_else(|| panic!("{} has no {name}", self.json)).to_owned()
    }

    /// A body that is not JSON.
    pub fn text(&self) -> &str {
        self.json.as_str().unwrap()
    }

    /// The data of a `success`.
    #[track_caller]
    pub fn data(&self) -> &Value {
        assert_eq!(
            (self.status, &self.json["status"]),
            (200, &json!("success")),
            "{:.600}",
            self.json.to_string()
        );
        &self.json["data"]
    }

    /// Whether a `success` came from the cache.
    #[track_caller]
    pub fn cached(&self) -> bool {
        self.data();
        self.json["cached"].as_bool().unwrap()
    }

    /// Asserts an error's HTTP status and kind, and a part of its message.
    #[track_caller]
    pub fn assert_error(&self, http_status: u16, kind: &str, mentions: &str) {
        let error = &self.json["error"];
        assert_eq!(
            (self.status, &error["kind"]),
            (http_status, &json!(kind)),
            "{:.600}",
            self.json.to_string()
        );
        assert!(
            error["message"].as_str().unwrap().contains(mentions),
            "{error} does not mention {mentions:?}"
        );
    }

    /// Asserts an envelope with no data.
    #[track_caller]
    pub fn assert_failure(&self, status: &str, kind: &str, mentions: &str) {
        let http_status = match status {
            "no_matching_site" => 404,
            "rate_limited" => 429,
            _ => 200,
        };
        self.assert_error(http_status, kind, mentions);
        assert_eq!(
            (&self.json["status"], self.json.get("data")),
            (&json!(status), Some(&Value::Null)),
            "{}",
            self.json
        );
    }
}
