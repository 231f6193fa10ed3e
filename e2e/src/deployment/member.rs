//! A deployment as one consumer sees it.

use serde_json::{Value, json};

use super::{ADMIN_SECRET, Answer, Deployment, encode};

/// A consumer of one tenant, or of the root.
#[derive(Clone)]
pub struct Member<'s> {
    pub service: &'s Deployment,
    /// Empty, or `/t/<tenant>`.
    pub prefix: String,
    pub key: String,
    pub key_id: String,
    pub secret: String,
}

impl Deployment {
    /// A new consumer at the root, who knows the operator's secret.
    pub fn member(&self) -> Member<'_> {
        Member::sign_up(self, String::new(), ADMIN_SECRET.to_owned())
    }

    /// A new tenant's first consumer, who knows that tenant's secret.
    pub fn tenant(&self, settings: &Value) -> Member<'_> {
        let made = self.admin("POST", "/v1/admin/tenants", &settings.to_string());
        assert_eq!(made.status, 201, "{made:?}");
        Member::sign_up(self, format!("/t/{}", made.field("id")), made.field("adminSecret"))
    }
}

impl<'s> Member<'s> {
    pub fn sign_up(service: &'s Deployment, prefix: String, secret: String) -> Self {
        let made = service.send(
            "POST",
            &format!("{prefix}/v1/auth/signup"),
            &[("x-admin-secret", &secret)],
            r#"{"email": "member@example.com"}"#,
        );
        Self { service, prefix, key: made.field("apiKey"), key_id: made.field("keyId"), secret }
    }

    pub fn call(&self, method: &str, path: &str, body: &str) -> Answer {
        self.service.send(
            method,
            &format!("{}{path}", self.prefix),
            &[("authorization", &format!("Bearer {}", self.key))],
            body,
        )
    }

    pub fn get(&self, path: &str) -> Answer {
        self.call("GET", path, "")
    }

    pub fn extract(&self, url: &str, options: &str) -> Answer {
        self.get(&format!("/v1/extract?url={}{options}", encode(url)))
    }

    pub fn admin(&self, method: &str, path: &str, body: &str) -> Answer {
        let headers =
            [("authorization", &*format!("Bearer {}", self.key)), ("x-admin-secret", &self.secret)];
        self.service.send(method, &format!("{}{path}", self.prefix), &headers, body)
    }

    /// The path and query of a signed URL.
    pub fn sign(&self, path: &str, seconds: u64) -> String {
        let url = self
            .call("POST", "/v1/auth/sign", &json!({"path": path, "expiresIn": seconds}).to_string())
            .field("url");
        url.strip_prefix(self.service.url()).unwrap().to_owned()
    }
}
