//! The operator's routes for tenants.

use std::sync::Arc;

use http::StatusCode;
use serde_json::{Map, Value, json};
use sitely_kv_adapters::Statement;
use sitely_site::quoted;
use url::Url;

use super::Input;
use super::input::invalid_body;
use crate::answer::{self, Answer, ApiError, empty, iso};
use crate::auth::secret_hash;
use crate::call::Call;
use crate::cors::parse_origin;
use crate::maintenance::ROWS_PER_SLICE;
use crate::snapshot::Snapshot;
use crate::tenant::{self, Entrance, Tenant, TenantSettings};

/// Every isolate holds them all.
const MAX_TENANTS: usize = 1000;
const MAX_LIST_ITEMS: usize = 100;
const MAX_NAME_BYTES: usize = 253;

pub(super) async fn list(call: &Call<'_>, _: Input<'_>) -> Answer {
    let snapshot = current(call).await?;
    let mut tenants: Vec<_> = snapshot.by_name.values().collect();
    tenants.sort_by_key(|tenant| &tenant.name);
    answer::ok(&json!({"tenants": tenants.into_iter().map(describe).collect::<Value>()}))
}

pub(super) async fn show(call: &Call<'_>, input: Input<'_>) -> Answer {
    answer::ok(&describe(&named(&*current(call).await?, &input.param("id"))?))
}

pub(super) async fn create(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    let (mut body, snapshot): (Map<String, Value>, _) =
        (input.json(call).await?, current(call).await?);
    let is_name = |name: &&str| {
        (1..=63).contains(&name.len())
            && !name.starts_with('-')
            && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    let name = body.remove("id").unwrap_or_default();
    let name = name
        .as_str()
        .filter(is_name)
        .ok_or_else(|| invalid("`id` is up to 63 lower-case letters, digits and hyphens"))?;
    let taken = || {
        ApiError::conflict(
            "tenant_exists",
            format_args!("there is a tenant {} already", quoted(name)),
        )
    };
    if snapshot.by_name.contains_key(name) {
        return Err(taken());
    }
    if snapshot.by_name.len() >= MAX_TENANTS {
        return Err(ApiError::conflict(
            "too_many_tenants",
            format_args!("a deployment has at most {MAX_TENANTS} tenants"),
        ));
    }
    let (id, secret) = (call.platform.runtime.random_id(), new_secret(call));
    let insert = Statement::new(
        "INSERT INTO tenants (id, name, secret_hash, created_at) VALUES (?1, ?2, ?3, ?4)",
    );
    let mut statements =
        vec![insert.bind(id.as_str()).bind(name).bind(secret_hash(&secret)).bind(call.now())];
    statements.extend(configure(call, &snapshot, &id, &TenantSettings::default(), body)?);
    let snapshot = match call.service.snapshot.change(&call.platform, statements).await {
        Err(_) if current(call).await?.by_name.contains_key(name) => return Err(taken()),
        changed => changed?,
    };
    let mut described = describe(&named(&snapshot, name)?);
    described["adminSecret"] = secret.into();
    Ok(answer::json(StatusCode::CREATED, &described))
}

pub(super) async fn change(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    let (body, snapshot) = (input.json(call).await?, current(call).await?);
    let tenant = named(&snapshot, &input.param("id"))?;
    let snapshot = call
        .service
        .snapshot
        .change(&call.platform, configure(call, &snapshot, &tenant.id, &tenant.settings, body)?)
        .await?;
    answer::ok(&describe(&named(&snapshot, &tenant.name)?))
}

pub(super) async fn rotate_secret(call: &Call<'_>, input: Input<'_>) -> Answer {
    let (tenant, secret) = (named(&*current(call).await?, &input.param("id"))?, new_secret(call));
    let update = Statement::new("UPDATE tenants SET secret_hash = ?2 WHERE id = ?1")
        .bind(tenant.id.as_str())
        .bind(secret_hash(&secret));
    call.service.snapshot.change(&call.platform, vec![update]).await?;
    Ok(answer::json(StatusCode::CREATED, &json!({"id": tenant.name, "adminSecret": secret})))
}

/// What is too much to delete now is left to the scheduled work.
pub(super) async fn delete(call: &Call<'_>, input: Input<'_>) -> Answer {
    let id = named(&*current(call).await?, &input.param("id"))?.id.clone();
    let retire = Statement::new(
        "UPDATE tenants SET name = '#' || id, settings = '{}', secret_hash = NULL, deleted_at = ?2 WHERE id = ?1",
    );
    call.service
        .snapshot
        .change(
            &call.platform,
            vec![retire.bind(id.as_str()).bind(call.now()), release_hostnames(&id)],
        )
        .await?;
    call.platform.forgive(tenant::delete_data(&call.platform, &id, ROWS_PER_SLICE).await);
    Ok(empty(StatusCode::NO_CONTENT))
}

async fn current(call: &Call<'_>) -> Result<Arc<Snapshot>, ApiError> {
    Ok(call.service.snapshot.current(&call.platform).await?)
}

fn named(snapshot: &Snapshot, name: &str) -> Result<Arc<Tenant>, ApiError> {
    snapshot.by_name.get(name).cloned().ok_or_else(|| tenant::unknown(name))
}

fn new_secret(call: &Call<'_>) -> String {
    format!("sitely_as_{}", hex::encode(call.platform.runtime.random()))
}

fn describe(tenant: &Arc<Tenant>) -> Value {
    let mut described = json!(tenant.settings);
    (described["id"], described["createdAt"]) =
        (tenant.name.as_str().into(), iso(tenant.created_at).into());
    described
}

fn invalid(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_tenant", message)
}

fn release_hostnames(id: &str) -> Statement {
    Statement::new("DELETE FROM tenant_hostnames WHERE tenant_id = ?1").bind(id)
}

/// The statements that store `old` with these changes. A null is the default.
fn configure(
    call: &Call<'_>,
    snapshot: &Snapshot,
    id: &str,
    old: &TenantSettings,
    changes: Map<String, Value>,
) -> Result<Vec<Statement>, ApiError> {
    let (mut merged, defaults) = (json!(old), json!(TenantSettings::default()));
    for (key, value) in changes {
        let default = defaults
            .get(&key)
            .ok_or_else(|| invalid(format_args!("a tenant has no setting {}", quoted(&key))))?;
        merged[key] = if value.is_null() { default.clone() } else { value };
    }
    let mut settings: TenantSettings = serde_json::from_value(merged).map_err(invalid_body)?;
    let hostname = |text: &str| {
        let url = sitely_site::parse_url(text)
            .or_else(|_| sitely_site::parse_url(&format!("https://{}", text.trim())))
            .ok()?;
        url.domain().filter(|_| url.path() == "/" && url.port().is_none()).map(str::to_owned)
    };
    normalise(Some(&mut settings.hostnames), "hostnames", "a hostname", |text| {
        hostname(text).filter(|name| !name.contains('*'))
    })?;
    normalise(settings.sites.as_mut(), "sites", "a package's id or hostname", hostname)?;
    normalise(settings.cors_origins.as_mut(), "corsOrigins", "`*` or an origin", parse_origin)?;
    if settings.rate_limit_per_minute == Some(0) {
        return Err(invalid("`rateLimitPerMinute` is at least 1"));
    }
    // Mapping these would leave no way to the root, and so none to undo it.
    let own = [
        call.origin.as_ref().filter(|_| call.entrance != Entrance::Hostname),
        call.settings.public_url.as_ref(),
    ]
    .map(|url| url.and_then(Url::host_str));
    for hostname in &settings.hostnames {
        if own.contains(&Some(hostname))
            || snapshot.by_hostname.get(hostname).is_some_and(|other| other.id != id)
        {
            return Err(ApiError::conflict(
                "hostname_taken",
                format_args!("{hostname} is the deployment's own, or another tenant's"),
            ));
        }
    }
    Ok(vec![
        Statement::new("UPDATE tenants SET settings = ?2 WHERE id = ?1")
            .bind(id)
            .bind(json!(settings).to_string()),
        release_hostnames(id),
        Statement::new("INSERT INTO tenant_hostnames SELECT value, ?1 FROM json_each(?2)")
            .bind(id)
            .bind(json!(settings.hostnames).to_string()),
    ])
}

fn normalise(
    list: Option<&mut Vec<String>>,
    key: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<String>,
) -> Result<(), ApiError> {
    let Some(list) = list else { return Ok(()) };
    if list.len() > MAX_LIST_ITEMS {
        return Err(invalid(format_args!("`{key}` has at most {MAX_LIST_ITEMS} entries")));
    }
    for item in std::mem::take(list) {
        let parsed = parse(&item).filter(|parsed| parsed.len() <= MAX_NAME_BYTES);
        let parsed = parsed.ok_or_else(|| {
            invalid(format_args!("in `{key}`, {} is not {expected}", quoted(&item)))
        })?;
        list.extend((!list.contains(&parsed)).then_some(parsed));
    }
    Ok(())
}
