//! The operator's management of tenants. A `name` here is what the API calls a tenant's id.

use serde_json::json;
use sitely_api::{
    self as api, CreatedTenant, NewTenant, TenantChanges, TenantList, TenantSecret, TenantSettings,
    Time,
};
use sitely_kv_adapters::Statement;
use sitely_site::quoted;
use url::Url;

use super::auth::secret_hash;
use crate::base::input::{invalid_body, parse_origin};
use crate::base::{ApiError, sql};
use crate::context::{Context, Entrance};
use crate::state::tenant::{self, Tenant};
use crate::state::{ROWS_PER_DELETE, Snapshot};

/// Every isolate holds them all.
const MAX_TENANTS: usize = 1000;
const MAX_LIST_ITEMS: usize = 100;
const MAX_NAME_BYTES: usize = 253;

pub(crate) async fn list(cx: &Context<'_>) -> Result<TenantList, ApiError> {
    let snapshot = cx.current_snapshot().await?;
    let mut tenants: Vec<_> = snapshot.by_name.values().map(|tenant| describe(tenant)).collect();
    tenants.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(TenantList { tenants })
}

pub(crate) async fn show(cx: &Context<'_>, name: &str) -> Result<api::Tenant, ApiError> {
    Ok(describe(&*cx.current_snapshot().await?.tenant_named(name)?))
}

pub(crate) async fn create(cx: &Context<'_>, new: NewTenant) -> Result<CreatedTenant, ApiError> {
    let snapshot = cx.current_snapshot().await?;
    let name = new.id.as_str().filter(|name| is_name(name));
    let name =
        name.ok_or_else(|| invalid("`id` is up to 63 lower-case letters, digits and hyphens"))?;
    let taken =
        ApiError::conflict("tenant_exists", format!("there is a tenant {} already", quoted(name)));
    if snapshot.by_name.contains_key(name) {
        return Err(taken);
    }
    if snapshot.by_name.len() >= MAX_TENANTS {
        let message = format_args!("a deployment has at most {MAX_TENANTS} tenants");
        return Err(ApiError::conflict("too_many_tenants", message));
    }
    let (id, admin_secret) = (cx.platform.runtime.random_id(), new_secret(cx));
    let insert = "INSERT INTO tenants (id, name, secret_hash, created_at) VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO NOTHING";
    let mut statements = vec![sql!(insert, &id, name, secret_hash(&admin_secret), cx.now())];
    statements.extend(configure(cx, &snapshot, &id, &TenantSettings::default(), new.settings)?);
    match cx.change_snapshot(statements).await {
        Err(_) if cx.current_snapshot().await?.by_name.contains_key(name) => Err(taken),
        changed => {
            Ok(CreatedTenant { tenant: describe(&*changed?.tenant_named(name)?), admin_secret })
        }
    }
}

pub(crate) async fn change(
    cx: &Context<'_>,
    name: &str,
    changes: TenantChanges,
) -> Result<api::Tenant, ApiError> {
    let snapshot = cx.current_snapshot().await?;
    let tenant = snapshot.tenant_named(name)?;
    let statements = configure(cx, &snapshot, &tenant.id, &tenant.settings, changes)?;
    Ok(describe(&*cx.change_snapshot(statements).await?.tenant_named(name)?))
}

pub(crate) async fn rotate_secret(cx: &Context<'_>, name: &str) -> Result<TenantSecret, ApiError> {
    let (tenant, admin_secret) = (cx.current_snapshot().await?.tenant_named(name)?, new_secret(cx));
    let update = "UPDATE tenants SET secret_hash = ?2 WHERE id = ?1";
    cx.change_snapshot(vec![sql!(update, &tenant.id, secret_hash(&admin_secret))]).await?;
    Ok(TenantSecret { id: tenant.name.clone(), admin_secret })
}

/// What is too much to delete now is left to the sweep.
pub(crate) async fn delete(cx: &Context<'_>, name: &str) -> Result<(), ApiError> {
    let id = &cx.current_snapshot().await?.tenant_named(name)?.id;
    let retire = "UPDATE tenants SET name = '#' || id, settings = '{}', secret_hash = NULL, deleted_at = ?2 WHERE id = ?1";
    cx.change_snapshot(vec![sql!(retire, id, cx.now()), release_hostnames(id)]).await?;
    cx.platform.ok_or_log(tenant::delete_data(&cx.platform, id, ROWS_PER_DELETE).await);
    Ok(())
}

fn is_name(name: &str) -> bool {
    (1..=63).contains(&name.len())
        && !name.starts_with('-')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn new_secret(cx: &Context<'_>) -> String {
    format!("sitely_as_{}", hex::encode(cx.platform.runtime.random()))
}

fn describe(tenant: &Tenant) -> api::Tenant {
    let created_at = Time::from_millisecond(tenant.created_at);
    api::Tenant { settings: tenant.settings.clone(), id: tenant.name.clone(), created_at }
}

fn invalid(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_tenant", message)
}

fn release_hostnames(id: &str) -> Statement {
    sql!("DELETE FROM tenant_hostnames WHERE tenant_id = ?1", id)
}

/// The statements that store `old` with these changes. A null is the default.
fn configure(
    cx: &Context<'_>,
    snapshot: &Snapshot,
    id: &str,
    old: &TenantSettings,
    TenantChanges(changes): TenantChanges,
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
    normalise(Some(&mut settings.gateways), "gateways", "a gateway's name", |name| {
        is_name(name).then(|| name.to_owned())
    })?;
    if settings.rate_limit_per_minute == Some(0) {
        return Err(invalid("`rateLimitPerMinute` is at least 1"));
    }
    // Mapping these would leave no way to the root, and so none to undo it.
    let own = [
        cx.origin.as_ref().filter(|_| cx.entrance != Entrance::Hostname),
        cx.settings.public_url.as_ref(),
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
    let (all, hostnames) = (json!(settings).to_string(), json!(settings.hostnames).to_string());
    Ok(vec![
        sql!("UPDATE tenants SET settings = ?2 WHERE id = ?1", id, all),
        release_hostnames(id),
        sql!("INSERT INTO tenant_hostnames SELECT value, ?1 FROM json_each(?2)", id, hostnames),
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
