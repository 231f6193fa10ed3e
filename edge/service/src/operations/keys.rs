//! Consumers and their keys.

use sitely_api::{Key, KeyLabel, KeyList, NewKey, Signup, Time};
use sitely_kv_adapters::{Row, Statement, StoreError};
use sitely_site::quoted;

use super::auth::{ApiKey, Caller};
use crate::base::input::{is_one_line, one_line};
use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::state::usage;

const MAX_KEYS: i64 = 100;

/// A new key, and the statement that stores it unless the consumer has too many.
fn new_key(cx: &Context<'_>, consumer_id: String, label: Option<String>) -> (NewKey, Statement) {
    let (key, key_id) = (ApiKey::mint(cx), format!("key_{}", cx.platform.runtime.random_id()));
    let insert = "INSERT OR REPLACE INTO api_keys (hash, id, tenant_id, consumer_id, label, created_at) SELECT ?1, ?2, ?3, ?4, ?5, ?6
         WHERE (SELECT count(*) FROM api_keys WHERE tenant_id = ?3 AND consumer_id = ?4 AND hash != ?1) < ?7 RETURNING 1";
    let insert =
        sql!(insert, key.hash(), &key_id, &cx.tenant.id, &consumer_id, label, cx.now(), MAX_KEYS);
    (NewKey { consumer_id, api_key: key.0, key_id }, insert)
}

pub(crate) async fn sign_up(
    cx: &Context<'_>,
    Signup { email, name }: Signup,
) -> Result<NewKey, ApiError> {
    let email = email.trim();
    let has_both_parts = email
        .rsplit_once('@')
        .is_some_and(|(local, domain)| !local.is_empty() && !domain.is_empty());
    if !has_both_parts || !is_one_line(email) || email.contains(char::is_whitespace) {
        let message = format!("{} is not an email address", quoted(email));
        return Err(ApiError::bad_request("invalid_email", message));
    }
    let name = one_line(name, "name", "invalid_name")?;
    let id = format!("con_{}", cx.platform.runtime.random_id());
    let consumer = "INSERT OR IGNORE INTO consumers (id, tenant_id, email, name, created_at) VALUES (?1, ?2, ?3, ?4, ?5)";
    let consumer = sql!(consumer, &id, &cx.tenant.id, email, name, cx.now());
    let (key, insert) = new_key(cx, id, None);
    cx.batch(vec![consumer, insert]).await?;
    Ok(key)
}

pub(crate) async fn create(
    cx: &Context<'_>,
    caller: &Caller,
    KeyLabel { label }: KeyLabel,
) -> Result<NewKey, ApiError> {
    let label = one_line(label, "label", "invalid_label")?;
    let (key, insert) = new_key(cx, caller.consumer_id(cx).await?, label);
    if cx.query(insert).await?.is_empty() {
        let message = format_args!("a consumer has at most {MAX_KEYS} keys; remove one first");
        return Err(ApiError::conflict("too_many_keys", message));
    }
    Ok(key)
}

pub(crate) async fn list(cx: &Context<'_>, caller: &Caller) -> Result<KeyList, ApiError> {
    let read = "SELECT id, label, created_at, hash = ?2 FROM api_keys
         WHERE tenant_id = ?1 AND consumer_id = (SELECT consumer_id FROM api_keys WHERE hash = ?2) ORDER BY created_at, rowid";
    let key = |row: &Row| {
        Ok(Key {
            key_id: row.text(0)?.to_owned(),
            label: row.text(1).ok().map(str::to_owned),
            created_at: Time::from_millisecond(row.integer(2)?),
            current: row.integer(3)? == 1,
        })
    };
    let rows = cx.query(sql!(read, &cx.tenant.id, &caller.key_hash)).await?;
    Ok(KeyList { keys: rows.iter().map(key).collect::<Result<_, StoreError>>()? })
}

/// The gate is told first, since it is what admits a key.
pub(crate) async fn remove(cx: &Context<'_>, caller: &Caller, id: &str) -> Result<(), ApiError> {
    let find = "SELECT hash, collected_batch FROM api_keys WHERE id = ?1 AND consumer_id = (SELECT consumer_id FROM api_keys WHERE hash = ?2)";
    let rows = cx.query(sql!(find, id, &caller.key_hash)).await?;
    let unknown = || ApiError::not_found("unknown_key", format!("you have no key {}", quoted(id)));
    let hash = rows.first().ok_or_else(unknown)?.text(0)?;
    usage::settle(&cx.platform, &rows, true).await?;
    cx.query(sql!("DELETE FROM api_keys WHERE hash = ?1", hash)).await?;
    Ok(())
}
