//! Content: what any page says, as Markdown and in other formats. Each tenant has rows of its own.

mod live;
mod reading;
mod request;
mod row;

use sitely_api::{Entries, EnvelopeStatus as Status, Time, Warning};
use sitely_fetch::{Failure, FailureKind};

use self::reading::ContentReading;
pub(crate) use self::request::ContentRequest;
pub(crate) use self::row::purge;
use self::row::{CachedContent, Row};
use super::Extracted;
use super::through::{self, RowOrigin, Served};
use crate::base::ApiError;
use crate::context::Context;

pub(crate) async fn read<'s>(
    cx: &Context<'_>,
    request: &ContentRequest,
) -> Result<Extracted<'s>, ApiError> {
    cx.may_read_any_url()?;
    let served = async { through::serve(cx, &ContentReading::new(cx, request)?).await };
    let failed = |failure: Failure| {
        let mut failed = Extracted::unmatched(failure, cx.now());
        failed.envelope.url = Some(request.url.to_string());
        failed
    };
    Ok(served.await.and_then(|served| holding(cx, request, served)).unwrap_or_else(failed))
}

/// Reads the request's row in the hot cache.
pub(crate) async fn read_ahead(cx: &Context<'_>, request: &ContentRequest) {
    if let Ok(reading) = ContentReading::new(cx, request) {
        through::read_ahead(cx, reading.entry().key).await;
    }
}

fn holding<'s>(
    cx: &Context<'_>,
    request: &ContentRequest,
    served: Served<Row>,
) -> Result<Extracted<'s>, Failure> {
    let Served { row: Row { extracted_at, content }, origin, stale } = served;
    let content = content?;
    if let Some(failure) = stale.clone().filter(|_| !request.options().accept_stale) {
        return Err(failure);
    }
    check(cx, request, &content)?;
    let status = if stale.is_some() { Status::Stale } else { Status::Success };
    let mut extracted = Extracted::bare(status, stale, extracted_at);
    let (envelope, cached) = (&mut extracted.envelope, origin == RowOrigin::Cache);
    envelope.warnings.extend(content.warnings.iter().map(|warning| Warning {
        kind: warning.kind(),
        message: warning.to_string(),
        field: "data".to_owned(),
    }));
    (envelope.url, envelope.data) = (Some(content.url), Some(Entries(content.data)));
    (envelope.cached, envelope.cached_at) = (cached, cached.then_some(Time(extracted_at)));
    extracted.digest = Some(content.digest);
    Ok(extracted)
}

/// These are asked of every answer, since a row may be older than a setting.
fn check(
    cx: &Context<'_>,
    request: &ContentRequest,
    content: &CachedContent,
) -> Result<(), Failure> {
    if let Some(used) = cx
        .settings
        .content
        .uses
        .iter()
        .find(|own| content.forbidden_uses.iter().any(|other| other == *own))
    {
        let message = format_args!(
            "the site's Content-Signal says `{used}=no`, and this deployment has that use (CONTENT_USES)"
        );
        return Err(Failure::new(FailureKind::ForbiddenBySignal, message));
    }
    if let Some(share) = request.batch_share.filter(|share| content.bytes() > *share) {
        let message = format_args!(
            "the result has more than its batch's share of {share} bytes (CONTENT_MAX_RESULT_BYTES); ask for it alone"
        );
        return Err(Failure::new(FailureKind::LimitExceeded, message));
    }
    Ok(())
}
