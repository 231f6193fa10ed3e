//! Drift: noticing that a package no longer reads its site, and saying which field broke.

mod evidence;
pub(crate) mod rounds;
pub(crate) mod survey;
mod webhook;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use sitely_kv_adapters::{Statement, StoreError};
use sitely_site::{PageData, ReadError, Site, Target};

use self::evidence::{Evidence, LEAST_WATCHED_RATE};
use crate::answer::iso;
use crate::call::Call;
use crate::extract::Failed;

/// The samples kept of one page of one origin.
const WINDOW: i64 = 200;
const MAX_MESSAGE_BYTES: usize = 400;
/// What stands for a field where the whole page is not recognised.
const VALIDATE: &str = "validate";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Suspicion {
    /// `None` outside a family.
    pub(crate) origin: Option<String>,
    pub(crate) field: String,
    /// `presence`, `field_error`, `validation` or `fixtures`.
    signal: String,
    pub(crate) message: String,
    pub(crate) since: String,
}

/// From each optional field that was tried to 1 (present), 0 (absent) or -1 (malformed).
type Observed = BTreeMap<String, i8>;

pub(crate) fn origin_of(target: &Target<'_>) -> Option<String> {
    target.site.family.then(|| target.site.origin_for(&target.url)).flatten()
}

/// The field at fault. An outage, a block, a limit or half a page is not drift.
fn broken_field(failed: &Failed) -> Option<&str> {
    match failed.misread.as_ref()? {
        ReadError::MissingData { field, .. }
        | ReadError::MalformedData { field, .. }
        | ReadError::Validation { field } => Some(field),
        ReadError::UnexpectedPage { .. } | ReadError::NotJson(_) => Some(VALIDATE),
        _ => None,
    }
}

/// A statement whose `?1` and `?2` are the package's owner and digest.
pub(crate) fn about(call: &Call<'_>, site: &Site, sql: &'static str) -> Statement {
    Statement::new(sql).bind(call.owner_of(site).id.as_str()).bind(hex::encode(site.digest))
}

/// The same, with `?3` and `?4` for the origin and the page.
fn about_page(call: &Call<'_>, target: &Target<'_>, sql: &'static str) -> Statement {
    about(call, target.site, sql)
        .bind(origin_of(target).unwrap_or_default())
        .bind(target.page.key.as_str())
}

/// Takes a live extraction as its URL's sample. That can never fail the request.
pub(crate) async fn observe(
    call: &Call<'_>,
    target: &Target<'_>,
    outcome: Result<Option<&PageData>, &Failed>,
) {
    call.platform.forgive(sample(call, target, outcome).await);
}

async fn sample(
    call: &Call<'_>,
    target: &Target<'_>,
    outcome: Result<Option<&PageData>, &Failed>,
) -> Result<(), StoreError> {
    let declared: BTreeMap<_, _> =
        target.page.resources.iter().flat_map(|resource| resource.optional_fields()).collect();
    let (failure, observed) = match outcome {
        Ok(Some(page)) => (None, observed_in(page, &declared)),
        Err(failed) if let Some(field) = broken_field(failed) => (Some(field), Observed::new()),
        _ => return Ok(()),
    };
    let add = about_page(
        call,
        target,
        "INSERT OR REPLACE INTO drift_samples VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
    );
    let add = add
        .bind(hex::encode(&Sha256::digest(target.url.as_str())[..8]))
        .bind(call.now())
        .bind(failure)
        .bind(json!(observed).to_string());
    let trim = about_page(
        call,
        target,
        "DELETE FROM drift_samples WHERE rowid IN (
             SELECT rowid FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 ORDER BY rowid DESC LIMIT -1 OFFSET ?5)",
    );
    call.platform
        .database
        .batch(vec![add, trim.bind(WINDOW), rounds::keep_up(call, target.site)])
        .await?;

    // Only what is wrong with this sample can have tipped a test.
    let absent = observed
        .iter()
        .filter(|(field, seen)| **seen < 1 && declared[*field] >= LEAST_WATCHED_RATE);
    let doubted: Vec<_> = failure
        .into_iter()
        .chain(absent.map(|(field, _)| field.as_str()))
        .filter(|field| !is_suspected(call, target, field))
        .collect();
    if doubted.is_empty() {
        return Ok(());
    }
    let read = about_page(
        call,
        target,
        "SELECT failure, observed FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 ORDER BY rowid",
    );
    let rows = call.platform.database.query(read).await?;
    let window: Vec<(_, Observed)> = rows
        .iter()
        .map(|row| {
            (
                row.text(0).ok(),
                row.text(1)
                    .ok()
                    .and_then(|json| serde_json::from_str(json).ok())
                    .unwrap_or_default(),
            )
        })
        .collect();
    for field in doubted {
        let rate = declared.get(field).copied().filter(|_| failure.is_none());
        let mut evidence = Evidence::new(rate.unwrap_or(1.0), declared.len() + 1);
        for (failure, observed) in &window {
            let is_present = match (rate, failure) {
                (Some(_), _) => observed.get(field).map(|seen| *seen == 1),
                // A page that failed in another way says nothing of this one.
                (None, Some(broken)) => (*broken == field).then_some(false),
                (None, None) => Some(true),
            };
            is_present.inspect(|is_present| evidence.add(*is_present));
        }
        let (pages, present) = evidence.run;
        match rate {
            _ if !evidence.is_enough() => {}
            Some(rate) => {
                let signal = if observed[field] < 0 { "field_error" } else { "presence" };
                let message = format!(
                    "`{field}` is declared on {:.0}% of pages, and was on {present} of the last {pages}",
                    rate * 100.0
                );
                suspect(call, target, field, signal, message).await?;
            }
            // Anyone can ask for URLs that are not this kind of page, so a known one has the last word.
            None if field == VALIDATE && rounds::a_fixture_still_reads(call, target).await => {
                let forget = "DELETE FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 AND failure = 'validate'";
                call.platform.database.query(about_page(call, target, forget)).await?;
            }
            None => {
                let signal = if field == VALIDATE { "validation" } else { "field_error" };
                suspect(
                    call,
                    target,
                    field,
                    signal,
                    format!(
                        "`{field}` failed on {} of the last {pages} `{}` pages",
                        pages - present,
                        target.page.key
                    ),
                )
                .await?;
            }
        }
    }
    Ok(())
}

/// Within a list, a field counts as present if any item has it.
fn observed_in(page: &PageData, declared: &BTreeMap<String, f64>) -> Observed {
    let was_cut_off = |report: &sitely_site::FieldReport| {
        report.reason.as_ref().is_some_and(|reason| reason.starts_with("the follow-up request"))
    };
    let tried = page
        .fields
        .iter()
        .filter(|(path, report)| declared.contains_key(path) && !was_cut_off(report));
    tried
        .map(|(path, report)| {
            (path.clone(), if report.present > 0 { 1 } else { -i8::from(report.malformed > 0) })
        })
        .collect()
}

fn is_suspected(call: &Call<'_>, target: &Target<'_>, field: &str) -> bool {
    let (standing, origin) = (call.standing(target.site), origin_of(target));
    standing.suspicions_of(origin.as_deref()).any(|known| known.field == field)
}

/// For a field that is not suspected yet.
async fn suspect(
    call: &Call<'_>,
    target: &Target<'_>,
    field: &str,
    signal: &str,
    mut message: String,
) -> Result<(), StoreError> {
    message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    let (site, origin) = (target.site, origin_of(target));
    let suspicion = Suspicion {
        origin: origin.clone(),
        field: field.to_owned(),
        signal: signal.to_owned(),
        message,
        since: iso(call.now().as_millisecond()),
    };
    let mut event = json!(suspicion);
    (event["package"], event["version"]) =
        (site.id.as_str().into(), site.version.to_string().into());
    event["tenant"] =
        json!(Some(call.owner_of(site)).filter(|owner| !owner.is_root()).map(|owner| &owner.name));
    let add = about(
        call,
        site,
        "INSERT OR IGNORE INTO drift_suspicions (tenant_id, digest, origin, field, suspicion, notify_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
    );
    let add = add
        .bind(origin.unwrap_or_default())
        .bind(field)
        .bind(event.to_string())
        .bind(call.settings.drift_webhook.as_ref().map(|_| call.now()));
    call.service.snapshot.change(&call.platform, vec![add]).await?;
    call.platform.runtime.log(
        &json!({"level": "warn", "requestId": *call.platform.request_id, "drift": event})
            .to_string(),
    );
    webhook::deliver(call).await
}

/// The statements that clear a version's suspicions, and the samples behind them. `origin` is one of a family's.
pub(crate) fn clear(tenant: &str, digest: &str, origin: Option<&str>) -> [Statement; 2] {
    [
        "DELETE FROM drift_suspicions WHERE tenant_id = ?1 AND digest = ?2 AND origin IN ('', coalesce(?3, origin))",
        "DELETE FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin IN ('', coalesce(?3, origin))",
    ]
    .map(|sql| Statement::new(sql).bind(tenant).bind(digest).bind(origin))
}
