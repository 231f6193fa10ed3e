//! A tenant's secrets. No operation gives a value back.

use serde_json::json;
use sitely_api::{NewSecret, Secret, SecretList, Time};
use sitely_kv_adapters::{Row, Statement, StoreError};
use sitely_site::{is_secret_name, parse_url, quoted};

use crate::base::{ApiError, sql};
use crate::context::Context;

const MAX_SECRETS: usize = 100;
const MAX_ORIGINS: usize = 20;
/// A shorter one would be struck out of pages that only happen to hold it.
const VALUE_BYTES: std::ops::RangeInclusive<usize> = 8..=4096;

pub(crate) async fn list(cx: &Context<'_>) -> Result<SecretList, ApiError> {
    let read = sql!(
        "SELECT name, origins, set_at FROM secrets WHERE tenant_id = ?1 ORDER BY name",
        &cx.tenant.id
    );
    let secret = |row: &Row| {
        Ok(Secret {
            name: row.text(0)?.to_owned(),
            origins: row.json(1)?,
            set_at: Time::from_millisecond(row.integer(2)?),
        })
    };
    Ok(SecretList {
        secrets: cx.query(read).await?.iter().map(secret).collect::<Result<_, StoreError>>()?,
    })
}

/// The origins are set with the value, so nobody who lacks the value can send it elsewhere.
pub(crate) async fn set(cx: &Context<'_>, name: &str, new: NewSecret) -> Result<Secret, ApiError> {
    if !is_secret_name(name) {
        return Err(invalid("a secret's name is up to 64 lower-case letters, digits and `_`"));
    }
    let is_valid = |value: &&str| {
        VALUE_BYTES.contains(&value.len()) && value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
    };
    let value = new.value.as_str().map(str::trim).filter(is_valid);
    let value = value
        .ok_or_else(|| invalid("`value` is a text of 8 to 4,096 printable ASCII characters"))?;
    if !(1..=MAX_ORIGINS).contains(&new.origins.len()) {
        return Err(invalid(format_args!("`origins` lists from 1 to {MAX_ORIGINS} origins")));
    }
    let origins = new.origins.iter().map(|text| origin(text)).collect::<Result<Vec<_>, _>>()?;
    let others = list(cx).await?.secrets.iter().filter(|own| own.name != name).count();
    if others >= MAX_SECRETS {
        return Err(ApiError::conflict(
            "too_many_secrets",
            format_args!("a tenant has at most {MAX_SECRETS} secrets"),
        ));
    }
    let (listed, now) = (json!(origins).to_string(), cx.now());
    let sealed = cx.settings.secrets_keys.seal(
        value,
        &cx.secret_context(name, &listed),
        cx.platform.runtime.random(),
    );
    let sealed = sealed.ok_or_else(|| {
        ApiError::conflict("secrets_disabled", "the operator has not set SECRETS_KEY")
    })?;
    let upsert = "INSERT OR REPLACE INTO secrets (tenant_id, name, origins, sealed, set_at) VALUES (?1, ?2, ?3, ?4, ?5)";
    change(cx, sql!(upsert, &cx.tenant.id, name, listed, sealed, now)).await?;
    Ok(Secret { name: name.to_owned(), origins, set_at: Time(now) })
}

pub(crate) async fn delete(cx: &Context<'_>, name: &str) -> Result<(), ApiError> {
    if list(cx).await?.secrets.iter().all(|own| own.name != name) {
        return Err(ApiError::not_found(
            "unknown_secret",
            format_args!("there is no secret {}", quoted(name)),
        ));
    }
    change(cx, sql!("DELETE FROM secrets WHERE tenant_id = ?1 AND name = ?2", &cx.tenant.id, name))
        .await
}

/// What the earlier secrets fetched is served no more.
async fn change(cx: &Context<'_>, statement: Statement) -> Result<(), ApiError> {
    let renew = sql!(
        "UPDATE tenants SET secrets_revision = ?2 WHERE id = ?1",
        &cx.tenant.id,
        cx.platform.runtime.random_id()
    );
    cx.change_snapshot(vec![statement, renew]).await?;
    Ok(())
}

fn origin(text: &str) -> Result<String, ApiError> {
    let url = parse_url(text)
        .ok()
        .filter(|url| url.path() == "/" && url.query().is_none() && !text.contains('*'));
    let origin =
        url.map(|url| url.origin().ascii_serialization()).filter(|origin| origin.len() <= 300);
    origin.ok_or_else(|| {
        invalid(format_args!(
            "in `origins`, {} is not an origin such as https://example.com",
            quoted(text)
        ))
    })
}

fn invalid(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_secret", message)
}
