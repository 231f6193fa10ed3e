//! `POST /v1/auth/signup`.

use http::StatusCode;
use serde::Deserialize;
use sitely_kv_adapters::Statement;
use sitely_site::quoted;

use super::Input;
use crate::answer::{Answer, ApiError, json};
use crate::auth::ApiKey;
use crate::call::Call;

/// The longest address that mail can be sent to. Names get as much.
const MAX_TEXT_BYTES: usize = 254;

#[derive(Deserialize)]
struct Signup {
    email: String,
    name: Option<String>,
}

pub(super) async fn signup(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    let Signup { email, name } = input.json(call).await?;
    let (email, name) = (email.trim(), name.as_deref().map(str::trim));
    let is_plain = |text: &str| text.len() <= MAX_TEXT_BYTES && !text.contains(char::is_control);
    let has_both_parts = email
        .rsplit_once('@')
        .is_some_and(|(local, domain)| !local.is_empty() && !domain.is_empty());
    if !has_both_parts || !is_plain(email) || email.contains(char::is_whitespace) {
        return Err(ApiError::bad_request(
            "invalid_email",
            format_args!("{} is not an email address", quoted(email)),
        ));
    }
    if !name.is_none_or(is_plain) {
        return Err(ApiError::bad_request(
            "invalid_name",
            format_args!("`name` is one line of at most {MAX_TEXT_BYTES} bytes"),
        ));
    }

    let (snapshot, runtime, now) =
        (call.snapshot().await?, call.platform.runtime.as_ref(), call.now());
    let (tenant, key) = (snapshot.root_tenant.as_str(), ApiKey::mint(&snapshot, runtime));
    let (consumer_id, key_id) =
        (format!("con_{}", runtime.random_id()), format!("key_{}", runtime.random_id()));
    let consumer = Statement::new(
        "INSERT INTO consumers (id, tenant_id, email, name, created_at) VALUES (?1, ?2, ?3, ?4, ?5)",
    );
    let api_key = Statement::new(
        "INSERT INTO api_keys (hash, id, tenant_id, consumer_id, created_at) VALUES (?1, ?2, ?3, ?4, ?5)",
    );
    let statements = vec![
        consumer.bind(consumer_id.as_str()).bind(tenant).bind(email).bind(name).bind(now),
        api_key
            .bind(key.hash())
            .bind(key_id.as_str())
            .bind(tenant)
            .bind(consumer_id.as_str())
            .bind(now),
    ];
    call.platform.database.batch(statements).await.map_err(|error| call.unavailable(error))?;
    Ok(json(
        StatusCode::CREATED,
        &serde_json::json!({"consumerId": consumer_id, "apiKey": key.0, "keyId": key_id}),
    ))
}
