//! The values of a tenant's secrets, for the one request that sends them.

use std::collections::BTreeMap;

use serde_json::json;
use sitely_fetch::{Failure, FailureKind};
use sitely_site::Request;

use super::Context;
use crate::base::sql;

/// By name.
type SecretValues = BTreeMap<String, String>;

impl Context<'_> {
    /// What a secret's encryption is bound to, so that a row that is edited or moved opens no more.
    pub(crate) fn secret_context(&self, name: &str, origins: &str) -> String {
        [self.tenant.id.as_str(), name, origins].join("\n")
    }

    pub(crate) async fn secrets_for(&self, request: &Request) -> Result<SecretValues, Failure> {
        let (names, origin) = (request.secrets(), request.url.origin().ascii_serialization());
        if names.is_empty() {
            return Ok(SecretValues::new());
        }
        let read = "SELECT name, origins, sealed FROM secrets WHERE tenant_id = ?1 AND name IN (SELECT value FROM json_each(?2))";
        let rows = self
            .platform
            .ok_or_log(self.query(sql!(read, &self.tenant.id, json!(names).to_string())).await);
        let open = |name: &str| {
            if let Some(local) = self.settings.local_secrets {
                return local(name);
            }
            let row = rows
                .as_ref()
                .ok_or("cannot be read, as the database is failing")?
                .iter()
                .find(|row| row.text(0) == Ok(name));
            let row = row.ok_or(format!("is not set; set it with PUT /v1/admin/secrets/{name}"))?;
            if !row.json::<Vec<String>>(1).is_ok_and(|origins| origins.contains(&origin)) {
                return Err(format!("is not for {origin}"));
            }
            let context = self.secret_context(name, row.text(1).unwrap_or_default());
            let value = self.settings.secrets_keys.open(row.text(2).unwrap_or_default(), &context);
            value.ok_or("was set under another SECRETS_KEY; set it again".to_owned())
        };
        let named = |name: String| match open(&name) {
            Ok(value) => Ok((name, value)),
            Err(why) => Err(Failure::new(
                FailureKind::SecretUnavailable,
                format_args!("the secret `{name}` {why}"),
            )),
        };
        names.into_iter().map(named).collect()
    }
}
