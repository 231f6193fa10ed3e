//! Several readings side by side, each of which fails alone.

use futures_util::future::join_all;
use serde_json::Value;
use sitely_api::{Batch, BatchResults, ContentBatch};

use super::auth::{Caller, Grant};
use crate::base::ApiError;
use crate::context::Context;
use crate::readings::Extracted;
use crate::readings::content::{self, ContentRequest};
use crate::readings::typed::{self, Allowance, ExtractRequest};

pub(crate) async fn extract_all(
    cx: &Context<'_>,
    caller: &Caller,
    batch: Batch,
) -> Result<BatchResults, ApiError> {
    let allowance = Allowance::of_batch();
    let extract =
        async |entry| typed::extract(cx, &ExtractRequest::from_entry(entry)?, &allowance).await;
    answer_all(cx, caller, batch.requests, extract).await
}

pub(crate) async fn read_all(
    cx: &Context<'_>,
    caller: &Caller,
    batch: ContentBatch,
) -> Result<BatchResults, ApiError> {
    // Every result is held until the last is read, so together they get what one may have.
    let share = cx.settings.content.max_result_bytes / batch.requests.len().max(1);
    let read =
        async |entry| content::read(cx, &ContentRequest::from_entry(entry)?.in_batch(share)).await;
    answer_all(cx, caller, batch.requests, read).await
}

async fn answer_all<'s>(
    cx: &Context<'_>,
    caller: &Caller,
    requests: Vec<Value>,
    read: impl AsyncFn(Value) -> Result<Extracted<'s>, ApiError>,
) -> Result<BatchResults, ApiError> {
    let more = admit(cx, caller, requests.len()).await?;
    let answer = async |(index, entry): (u32, Value)| {
        let extracted = if index > more.granted {
            Extracted::unmatched(more.refusal(cx), cx.now())
        } else {
            read(entry).await.unwrap_or_else(|error| Extracted::refused(error.body, cx.now()))
        };
        extracted.count(cx);
        extracted.envelope
    };
    Ok(BatchResults { results: join_all((0..).zip(requests).map(answer)).await })
}

/// Pays for a batch of `count` entries. Those whose index is over what is granted are to be refused.
pub(super) async fn admit(
    cx: &Context<'_>,
    caller: &Caller,
    count: usize,
) -> Result<Grant, ApiError> {
    let limit = cx.settings.max_batch_entries;
    if count > limit {
        let message = format_args!(
            "the batch has {count} entries, more than the limit of {limit} (BATCH_MAX_ENTRIES)"
        );
        return Err(ApiError::bad_request("batch_too_large", message));
    }
    cx.journal.log("entries", count);
    // The request itself has paid for the first entry.
    let units = count.saturating_sub(1) as u32;
    let more = caller.spend(cx, units, Default::default()).await?;
    cx.count(|usage| usage.requests += i64::from(units));
    Ok(more)
}
