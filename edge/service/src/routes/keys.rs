//! Consumers, their keys, and the URLs that a key signs.

use std::time::Duration;

use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use sitely_kv_adapters::{Row, Statement, StoreError, after};
use sitely_site::quoted;
use url::Url;

use super::Input;
use crate::answer::{self, Answer, ApiError, empty, iso};
use crate::auth::{ApiKey, signed_url};
use crate::call::Call;
use crate::usage;

/// The longest address that mail can be sent to. Names and labels get as much.
const MAX_TEXT_BYTES: usize = 254;
const MAX_KEYS: i64 = 100;
const MAX_SIGNED_SECONDS: u64 = 7 * 24 * 3600;

fn is_plain(text: &str) -> bool {
    text.len() <= MAX_TEXT_BYTES && !text.contains(char::is_control)
}

pub(super) fn one_line(
    text: Option<String>,
    name: &str,
    kind: &'static str,
) -> Result<Option<String>, ApiError> {
    let text = text.map(|text| text.trim().to_owned());
    let fault = || {
        ApiError::bad_request(
            kind,
            format_args!("`{name}` is one line of at most {MAX_TEXT_BYTES} bytes"),
        )
    };
    text.as_deref().is_none_or(is_plain).then_some(text).ok_or_else(fault)
}

/// The answer that shows a new key, and the statement that stores it unless the consumer has too many.
fn new_key(call: &Call<'_>, consumer_id: &str, label: Option<String>) -> (Value, Statement) {
    let (key, key_id) = (ApiKey::mint(call), format!("key_{}", call.platform.runtime.random_id()));
    let insert = Statement::new(
        "INSERT INTO api_keys (hash, id, tenant_id, consumer_id, label, created_at) SELECT ?1, ?2, ?3, ?4, ?5, ?6
         WHERE (SELECT count(*) FROM api_keys WHERE tenant_id = ?3 AND consumer_id = ?4) < ?7 RETURNING 1",
    );
    let insert = insert
        .bind(key.hash())
        .bind(key_id.as_str())
        .bind(call.tenant.id.as_str())
        .bind(consumer_id);
    (
        json!({"consumerId": consumer_id, "apiKey": key.0, "keyId": key_id}),
        insert.bind(label).bind(call.now()).bind(MAX_KEYS),
    )
}

pub(super) async fn signup(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    #[derive(Deserialize)]
    struct Body {
        email: String,
        name: Option<String>,
    }
    let Body { email, name } = input.json(call).await?;
    let email = email.trim();
    let has_both_parts = email
        .rsplit_once('@')
        .is_some_and(|(local, domain)| !local.is_empty() && !domain.is_empty());
    if !has_both_parts || !is_plain(email) || email.contains(char::is_whitespace) {
        return Err(ApiError::bad_request(
            "invalid_email",
            format_args!("{} is not an email address", quoted(email)),
        ));
    }
    let (name, id) = (
        one_line(name, "name", "invalid_name")?,
        format!("con_{}", call.platform.runtime.random_id()),
    );
    let consumer = Statement::new(
        "INSERT INTO consumers (id, tenant_id, email, name, created_at) VALUES (?1, ?2, ?3, ?4, ?5)",
    );
    let consumer = consumer
        .bind(id.as_str())
        .bind(call.tenant.id.as_str())
        .bind(email)
        .bind(name)
        .bind(call.now());
    let (shown, key) = new_key(call, &id, None);
    call.platform.database.batch(vec![consumer, key]).await?;
    Ok(answer::json(StatusCode::CREATED, &shown))
}

pub(super) async fn create(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    #[derive(Default, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        label: Option<String>,
    }
    let Body { label } = input.json_if_any(call).await?;
    let (shown, key) = new_key(
        call,
        &call.caller()?.consumer_id(call).await?,
        one_line(label, "label", "invalid_label")?,
    );
    if call.query(key).await?.is_empty() {
        return Err(ApiError::conflict(
            "too_many_keys",
            format_args!("a consumer has at most {MAX_KEYS} keys; remove one first"),
        ));
    }
    Ok(answer::json(StatusCode::CREATED, &shown))
}

pub(super) async fn list(call: &Call<'_>, _: Input<'_>) -> Answer {
    let read = Statement::new(
        "SELECT id, label, created_at, hash = ?2 FROM api_keys
         WHERE tenant_id = ?1 AND consumer_id = (SELECT consumer_id FROM api_keys WHERE hash = ?2) ORDER BY created_at, rowid",
    );
    let rows = call
        .query(read.bind(call.tenant.id.as_str()).bind(call.caller()?.key_hash.as_str()))
        .await?;
    let key = |row: &Row| {
        Ok(
            json!({"keyId": row.text(0)?, "label": row.text(1).ok(), "createdAt": iso(row.integer(2)?), "current": row.integer(3)? == 1}),
        )
    };
    answer::ok(&json!({"keys": rows.iter().map(key).collect::<Result<Value, StoreError>>()?}))
}

/// The gate is told first, since it is what admits a key.
pub(super) async fn remove(call: &Call<'_>, input: Input<'_>) -> Answer {
    let id = input.param("id");
    let find = Statement::new(
        "SELECT hash FROM api_keys WHERE id = ?1 AND consumer_id = (SELECT consumer_id FROM api_keys WHERE hash = ?2)",
    );
    let rows = call.query(find.bind(&*id).bind(call.caller()?.key_hash.as_str())).await?;
    let hash = rows
        .first()
        .ok_or_else(|| {
            ApiError::not_found("unknown_key", format_args!("you have no key {}", quoted(&id)))
        })?
        .text(0)?;
    usage::settle(
        &call.platform,
        &[hash],
        true,
        Some(Statement::new("DELETE FROM api_keys WHERE hash = ?1").bind(hash)),
    )
    .await?;
    Ok(empty(StatusCode::NO_CONTENT))
}

pub(super) async fn sign(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Body {
        path: String,
        expires_in: u64,
    }
    let Body { path, expires_in } = input.json(call).await?;
    if !(1..=MAX_SIGNED_SECONDS).contains(&expires_in) {
        return Err(ApiError::bad_request(
            "invalid_expiry",
            format_args!("`expiresIn` is from 1 to {MAX_SIGNED_SECONDS} seconds, which is 7 days"),
        ));
    }
    // As a browser would send it.
    let sent = Url::parse(&format!("http://own{}", path.trim()))
        .ok()
        .filter(|_| path.trim().starts_with('/'));
    let (path, query) =
        sent.as_ref().map_or(("", ""), |url| (url.path(), url.query().unwrap_or_default()));
    let path =
        path.strip_prefix(&call.link("")).filter(|rest| rest.starts_with('/')).unwrap_or(path);
    let can_be_signed = call
        .service
        .router
        .find(path)
        .is_ok_and(|found| found.value.iter().any(super::Route::can_be_signed));
    if !can_be_signed || signed_url::split(query).is_some() {
        return Err(ApiError::bad_request(
            "invalid_path",
            "`path` is that of a GET for an extraction, discovery or a record, such as /v1/extract?url=…",
        ));
    }
    let expires_at =
        after(call.now(), Duration::from_secs(expires_in) + Duration::from_millis(999));
    let query = signed_url::sign(call, &call.caller()?.key_hash, path, query, expires_at);
    answer::ok(
        &json!({"url": call.url(&format!("{path}?{query}")), "expiresAt": iso(expires_at.as_second() * 1000)}),
    )
}
