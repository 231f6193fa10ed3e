//! Installing a package, and reviewing, removing or going back to one of its versions.

use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use sitely_kv_adapters::{Row, Statement, StoreError};
use sitely_site::{BuiltPackage, Definition, Site, quoted};

use super::Input;
use super::keys::one_line;
use crate::answer::{self, Answer, ApiError};
use crate::call::Call;
use crate::drift;
use crate::opensite::may_read_any_url;
use crate::packages::{Bucket, Review, Standing, Status, Summary};

const MAX_VERSIONS: usize = 100;
const MAX_PACKAGES_OF_A_TENANT: usize = 100;
const MAX_PACKAGES_OF_THE_OPERATOR: usize = 2000;

/// A version of one of the tenant's own packages.
pub(crate) struct Version {
    pub(crate) version: String,
    pub(crate) active: bool,
    /// `None` for the one that is built in.
    pub(crate) installed_at: Option<i64>,
    pub(crate) review: Review,
    summary: Summary,
}

impl Version {
    pub(crate) fn status(&self, call: &Call<'_>, owner: &str) -> Status {
        Standing {
            review: &self.review,
            suspicions: call.snapshot.shelves.suspicions(owner, &self.summary.digest),
        }
        .status(&self.summary.origins)
    }

    fn describe(&self, call: &Call<'_>, id: &str) -> Value {
        json!({
            "id": id,
            "version": self.version,
            "active": self.active,
            "status": self.status(call, &call.tenant.id),
            "identityBucket": self.review.identity_bucket,
            "reason": self.review.reason,
            "verifiedOrigins": self.review.verified_origins,
            "installedAt": self.installed_at.map(answer::iso),
        })
    }
}

/// The newest first. At the root, the last may be built in.
pub(crate) async fn versions(
    call: &Call<'_>,
    owner: &str,
    id: &str,
) -> Result<Vec<Version>, ApiError> {
    let read = Statement::new(
        "SELECT version, active, installed_at, review, summary FROM packages WHERE tenant_id = ?1 AND id = ?2 ORDER BY rowid DESC",
    );
    let rows = call.query(read.bind(owner).bind(id)).await?;
    let review = |row: &Row| serde_json::from_str(row.text(3)?).map_err(StoreError::database);
    let uploaded = |row: &Row| {
        let summary = serde_json::from_str(row.text(4)?).map_err(StoreError::database)?;
        Ok(Version {
            version: row.text(0)?.to_owned(),
            active: row.integer(1)? == 1,
            installed_at: Some(row.integer(2)?),
            review: review(row)?,
            summary,
        })
    };
    let mut versions = rows
        .iter()
        .filter(|row| row.text(4).is_ok())
        .map(uploaded)
        .collect::<Result<Vec<_>, StoreError>>()?;
    let built_in = call
        .service
        .registry
        .by_id(id)
        .filter(|_| owner == call.snapshot.root.id)
        .and_then(|package| package.site().ok());
    if let Some((site, version)) = built_in
        .map(|site| (site, site.version.to_string()))
        .filter(|(_, version)| versions.iter().all(|own| own.version != *version))
    {
        let review = rows
            .iter()
            .find(|row| row.text(0) == Ok(&version))
            .map(review)
            .transpose()?
            .unwrap_or_default();
        let active = !versions.iter().any(|version| version.active);
        versions.push(Version {
            version,
            active,
            installed_at: None,
            review,
            summary: Summary::of(site, true),
        });
    }
    Ok(versions)
}

/// On the database's own snapshot, since these routes decide by it and answer from it.
async fn afresh<'c>(call: &Call<'c>) -> Result<Call<'c>, ApiError> {
    call.as_tenant(&call.tenant.id).await?.ok_or_else(|| crate::tenant::unknown(&call.tenant.name))
}

async fn find(call: &Call<'_>, id: &str, version: &str) -> Result<Version, ApiError> {
    let found =
        versions(call, &call.tenant.id, id).await?.into_iter().find(|own| own.version == version);
    found.ok_or_else(|| {
        ApiError::not_found(
            "unknown_version",
            format_args!(
                "this tenant has no package {} with a version {}",
                quoted(id),
                quoted(version)
            ),
        )
    })
}

pub(super) async fn list(call: &Call<'_>, input: Input<'_>) -> Answer {
    let (call, id) = (afresh(call).await?, input.param("id"));
    let versions = versions(&call, &call.tenant.id, &id).await?;
    answer::ok(
        &json!({"versions": versions.iter().map(|version| version.describe(&call, &id)).collect::<Value>()}),
    )
}

fn invalid(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_package", format_args!("{:.4000}", message.to_string()))
}

pub(super) async fn install(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    may_read_any_url(call)?;
    let body = String::from_utf8(
        input.bytes_within(call, call.settings.max_package_bytes, "PACKAGE_MAX_BYTES").await?,
    )
    .map_err(invalid)?;
    let BuiltPackage { site, checks, .. } = BuiltPackage::read_untrusted(&body).map_err(invalid)?;
    let (call, id, version, ceiling) = (
        &afresh(call).await?,
        site.id.as_str(),
        site.version.to_string(),
        call.settings.fetch.max_rps,
    );
    if id != input.param("id") {
        return Err(invalid(format_args!(
            "the package's id is `{id}`, which is not the one in the path"
        )));
    }
    if site.rate_limit.is_some_and(|limit| limit.requests_per_second > ceiling) {
        return Err(invalid(format_args!(
            "its rate is over the limit of {ceiling} requests a second (FETCH_MAX_RPS)"
        )));
    }
    let summary = Summary::of(&site, !checks.is_empty() && checks.values().all(|passed| *passed));
    let known = versions(call, &call.tenant.id, id).await?;
    if let Some(same) = known.iter().find(|own| own.version == version) {
        let immutable = || {
            ApiError::conflict(
                "version_exists",
                format_args!(
                    "{id} {version} is installed with another definition, and a version never changes; raise it"
                ),
            )
        };
        return (same.summary.digest == summary.digest)
            .then(|| answer::json(StatusCode::OK, &same.describe(call, id)))
            .ok_or_else(immutable);
    }
    let most =
        if call.tenant.is_root() { MAX_PACKAGES_OF_THE_OPERATOR } else { MAX_PACKAGES_OF_A_TENANT };
    let others =
        Statement::new("SELECT DISTINCT id FROM packages WHERE tenant_id = ?1 AND id != ?2");
    let others = call.query(others.bind(call.tenant.id.as_str()).bind(id)).await?;
    if known.len() >= MAX_VERSIONS || others.len() >= most {
        return Err(ApiError::conflict(
            "too_many_packages",
            format_args!("there can be {most} packages here, each with {MAX_VERSIONS} versions"),
        ));
    }
    check_semver(call, &site).await?;
    check_hostnames(call, id, &summary)?;

    let insert = Statement::new(
        "INSERT INTO packages (tenant_id, id, version, active, installed_at, review, summary, body) VALUES (?1, ?2, ?3, 0, ?4, '{}', ?5, ?6)",
    );
    let insert = insert
        .bind(call.tenant.id.as_str())
        .bind(id)
        .bind(version.as_str())
        .bind(call.now())
        .bind(json!(summary).to_string());
    let stored = Definition::from_json(&body).map_err(invalid)?.to_json();
    // The review of a built-in version that the service no longer has.
    let leftover = Statement::new(
        "DELETE FROM packages WHERE tenant_id = ?1 AND id = ?2 AND version = ?3 AND summary IS NULL",
    );
    let statements = [
        leftover.bind(call.tenant.id.as_str()).bind(id).bind(version.as_str()),
        insert.bind(stored),
    ];
    call.service
        .snapshot
        .change(
            &call.platform,
            statements.into_iter().chain(activate(call, id, &version)).collect(),
        )
        .await?;
    Ok(answer::json(StatusCode::CREATED, &find(call, id, &version).await?.describe(call, id)))
}

async fn check_semver(call: &Call<'_>, site: &Site) -> Result<(), ApiError> {
    let installed = call
        .in_use(&site.id)
        .await?
        .filter(|installed| call.owner_of(installed).id == call.tenant.id);
    let faults = installed
        .map(|installed| site.manifest().semver_faults(&installed.manifest()))
        .unwrap_or_default();
    if faults.is_empty() {
        Ok(())
    } else {
        Err(ApiError::conflict("semver_violation", format_args!("{:.4000}", faults.join("; "))))
    }
}

/// A tenant may have a hostname that the operator has too, and then uses its own.
fn check_hostnames(call: &Call<'_>, id: &str, summary: &Summary) -> Result<(), ApiError> {
    let built_in = summary
        .hostnames
        .iter()
        .filter(|_| call.tenant.is_root())
        .filter_map(|hostname| call.service.registry.by_hostname(hostname));
    let rival = call
        .snapshot
        .shelves
        .rival(&call.tenant.id, id, &summary.hostnames)
        .or(built_in.map(|package| package.id()).find(|other| *other != id));
    rival.map_or(Ok(()), |rival| {
        Err(ApiError::conflict(
            "hostname_taken",
            format_args!("the package `{rival}` has one of these hostnames; publish under that id to replace it, or to another tenant"),
        ))
    })
}

/// With no uploaded version of that number, none is active, and the built-in one serves.
fn activate(call: &Call<'_>, id: &str, version: &str) -> [Statement; 2] {
    let switch = Statement::new(
        "UPDATE packages SET active = (version = ?3 AND summary IS NOT NULL) WHERE tenant_id = ?1 AND id = ?2",
    );
    [switch.bind(call.tenant.id.as_str()).bind(id).bind(version), drift::rounds::start(call, id)]
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Verdict {
    status: Option<Status>,
    identity_bucket: Option<Bucket>,
    reason: Option<String>,
    active: Option<bool>,
    /// One of a family's, for `status`.
    origin: Option<String>,
}

pub(super) async fn review(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    let verdict: Verdict = input.json(call).await?;
    let (call, id) = (&afresh(call).await?, &*input.param("id"));
    let Version { version, mut review, summary, active, .. } =
        find(call, id, &input.param("version")).await?;
    let wrong = |message: &str| Err(ApiError::bad_request("invalid_review", message));
    let origin = verdict.origin.map(|given| {
        summary.origins.iter().find(|own| **own == given || own.ends_with(&format!("://{given}")))
    });
    let Some(origins) =
        origin.map_or(Some(&summary.origins[..]), |origin| origin.map(std::slice::from_ref))
    else {
        return wrong("`origin` is not one of the package's");
    };
    let reason =
        one_line(verdict.reason, "reason", "invalid_review")?.filter(|reason| !reason.is_empty());
    review.identity_bucket = verdict.identity_bucket.or(review.identity_bucket);
    let mut statements = Vec::new();
    match verdict.status {
        None => {}
        Some(Status::DriftSuspected) => return wrong("only live pages can raise a suspicion"),
        Some(Status::Removed) if reason.is_none() || origin.is_some() => {
            return wrong("a version is removed whole, and with a `reason`");
        }
        Some(Status::Removed) => review.removed = true,
        Some(Status::Verified) if !summary.passes_checks => {
            return wrong("the version was built with checks that fail");
        }
        Some(Status::Verified) if review.identity_bucket.is_none() => {
            return wrong("a review records an `identityBucket`: reputable, gray or hostile");
        }
        Some(status) => {
            (review.removed, review.reason) = (false, None);
            review.verified_origins.retain(|own| !origins.contains(own));
            review
                .verified_origins
                .extend(origins.iter().filter(|_| status == Status::Verified).cloned());
            statements.extend(drift::clear(
                &call.tenant.id,
                &summary.digest,
                origin.flatten().map(String::as_str),
            ));
        }
    }
    review.reason = reason.or(review.reason);
    let upsert = Statement::new(
        "INSERT INTO packages (tenant_id, id, version, active, installed_at, review) VALUES (?1, ?2, ?3, 0, ?4, ?5) ON CONFLICT DO UPDATE SET review = ?5",
    );
    statements.push(
        upsert
            .bind(call.tenant.id.as_str())
            .bind(id)
            .bind(version.as_str())
            .bind(call.now())
            .bind(json!(review).to_string()),
    );
    match verdict.active {
        Some(true) if review.removed => {
            return wrong("a version that is removed cannot be made active");
        }
        Some(true) => statements
            .extend(check_hostnames(call, id, &summary).map(|()| activate(call, id, &version))?),
        Some(false) if active => statements.extend(activate(call, id, "")),
        _ => {}
    }
    call.service.snapshot.change(&call.platform, statements).await?;
    let call = afresh(call).await?;
    answer::ok(&find(&call, id, &version).await?.describe(&call, id))
}
