//! Consumers' reports of wrong data, and what an admin sees of drift.

use serde_json::json;
use sitely_api::{DriftOverview, NewReport, PackageDrift, Report, Time};

use crate::base::input::{self, one_line};
use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::readings::typed::drift::{rounds, survey};

/// Of one tenant, about one version.
const MAX_REPORTS: i64 = 20;
const MAX_NOTE_BYTES: usize = 2000;
const INVALID: &str = "invalid_report";

pub(crate) async fn report(cx: &Context<'_>, domain: &str, new: NewReport) -> Result<(), ApiError> {
    let site = cx.named_site(domain).await?;
    let target = site.target(input::url(&new.url)?, None);
    let url = target.map_err(|error| ApiError::bad_request(INVALID, error))?.url;
    if new.note.as_ref().is_some_and(|note| note.len() > MAX_NOTE_BYTES) {
        let message = format_args!("`note` has at most {MAX_NOTE_BYTES} bytes");
        return Err(ApiError::bad_request(INVALID, message));
    }
    let report = Report {
        url: url.into(),
        resource: one_line(new.resource, "resource", INVALID)?,
        field: one_line(new.field, "field", INVALID)?,
        note: new.note,
        reported_at: Time(cx.now()),
    };
    let (tenant, digest) = (&cx.tenant.id, &hex::encode(site.digest));
    let add = "INSERT INTO drift_reports SELECT ?1, ?2, ?3, ?4
         WHERE NOT EXISTS (SELECT 1 FROM drift_reports WHERE tenant_id = ?1 AND digest = ?2 AND report = ?4)";
    let add = sql!(add, tenant, digest, cx.now(), json!(report).to_string());
    let trim = "DELETE FROM drift_reports WHERE rowid IN (SELECT rowid FROM drift_reports WHERE tenant_id = ?1 AND digest = ?2 ORDER BY rowid DESC LIMIT -1 OFFSET ?3)";
    let trim = sql!(trim, tenant, digest, MAX_REPORTS);
    Ok(cx.batch(vec![add, trim, rounds::bring_forward(cx, site)]).await?)
}

/// Of one package, or of all. A tenant sees its own reports, and the root everyone's.
pub(crate) async fn overview(
    cx: &Context<'_>,
    domain: Option<&str>,
) -> Result<DriftOverview, ApiError> {
    let sites = match domain {
        Some(domain) => vec![cx.named_site(domain).await?],
        None => cx.sites().await?,
    };
    let read = "SELECT digest, report FROM drift_reports WHERE tenant_id = ?1 OR ?2 ORDER BY rowid DESC LIMIT 1000";
    let reports = cx.query(sql!(read, &cx.tenant.id, cx.tenant.is_root())).await?;
    let packages = sites.iter().zip(survey(cx, &sites).await?).map(|(site, survey)| {
        let (standing, digest) = (cx.standing(site), hex::encode(site.digest));
        let own = reports.iter().filter(|row| row.text(0) == Ok(&digest));
        PackageDrift {
            survey,
            id: site.id.clone(),
            version: site.version.to_string(),
            status: standing.status(&site.origins()),
            suspicions: standing.suspicions.to_vec(),
            reports: own.filter_map(|row| row.json(1).ok()).collect(),
        }
    });
    Ok(DriftOverview { packages: packages.collect() })
}
