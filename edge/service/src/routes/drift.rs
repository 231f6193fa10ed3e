//! Consumers' reports, and what an admin sees of drift.

use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use sitely_kv_adapters::Statement;

use super::Input;
use super::keys::one_line;
use super::records::url_in;
use crate::answer::{self, Answer, ApiError, iso};
use crate::call::Call;
use crate::drift::{rounds, survey};

/// Of one tenant, about one version.
const REPORTS_KEPT: i64 = 20;
const MAX_NOTE_BYTES: usize = 2000;

pub(super) async fn report(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    #[derive(Deserialize)]
    struct Body {
        url: String,
        resource: Option<String>,
        field: Option<String>,
        note: Option<String>,
    }
    let Body { url, resource, field, note } = input.json(call).await?;
    let site = call.named_site(&input.param("domain")).await?;
    let url = site
        .target(url_in(Some(url))?, None)
        .map_err(|error| ApiError::bad_request("invalid_report", error))?
        .url;
    if note.as_ref().is_some_and(|note| note.len() > MAX_NOTE_BYTES) {
        return Err(ApiError::bad_request(
            "invalid_report",
            format_args!("`note` has at most {MAX_NOTE_BYTES} bytes"),
        ));
    }
    let (resource, field) = (
        one_line(resource, "resource", "invalid_report")?,
        one_line(field, "field", "invalid_report")?,
    );
    let report = json!({"url": url, "resource": resource, "field": field, "note": note, "reportedAt": iso(call.now().as_millisecond())});
    let about =
        |sql| Statement::new(sql).bind(call.tenant.id.as_str()).bind(hex::encode(site.digest));
    let add = about("INSERT INTO drift_reports VALUES (?1, ?2, ?3, ?4)")
        .bind(call.now())
        .bind(report.to_string());
    let trim = about(
        "DELETE FROM drift_reports WHERE rowid IN (SELECT rowid FROM drift_reports WHERE tenant_id = ?1 AND digest = ?2 ORDER BY rowid DESC LIMIT -1 OFFSET ?3)",
    );
    call.platform
        .database
        .batch(vec![add, trim.bind(REPORTS_KEPT), rounds::bring_forward(call, site)])
        .await?;
    Ok(answer::json(StatusCode::ACCEPTED, &json!({"accepted": true})))
}

/// A tenant sees its own reports, and the root everyone's.
pub(super) async fn overview(call: &Call<'_>, input: Input<'_>) -> Answer {
    let sites = match input.options(["site"])? {
        [Some(domain)] => vec![call.named_site(&domain).await?],
        [None] => call.sites().await?,
    };
    let read = Statement::new(
        "SELECT digest, report FROM drift_reports WHERE tenant_id = ?1 OR ?2 ORDER BY rowid DESC LIMIT 1000",
    );
    let reports =
        call.query(read.bind(call.tenant.id.as_str()).bind(call.tenant.is_root())).await?;
    let packages = sites.iter().zip(survey::of(call, &sites).await?).map(|(site, survey)| {
        let (standing, digest, mut package) =
            (call.standing(site), hex::encode(site.digest), json!(survey));
        let own = reports.iter().filter(|row| row.text(0) == Ok(&digest));
        (package["id"], package["version"]) = (json!(site.id), json!(site.version));
        (package["status"], package["suspicions"]) =
            (json!(standing.status(&site.origins())), json!(standing.suspicions));
        package["reports"] =
            own.filter_map(|row| serde_json::from_str::<Value>(row.text(1).ok()?).ok()).collect();
        package
    });
    answer::ok(&json!({"packages": packages.collect::<Value>()}))
}
