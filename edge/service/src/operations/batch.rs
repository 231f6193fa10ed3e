//! Several extractions side by side, each of which fails alone.

use futures_util::future::join_all;
use serde_json::Value;
use sitely_api::{Batch, BatchResults};

use super::auth::Caller;
use crate::base::ApiError;
use crate::context::Context;
use crate::readings::typed::{self, Allowance, ExtractRequest, Extracted};

pub(crate) async fn extract_all(
    cx: &Context<'_>,
    caller: &Caller,
    Batch { requests }: Batch,
) -> Result<BatchResults, ApiError> {
    let (count, limit) = (requests.len(), cx.settings.max_batch_entries);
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
    let allowance = Allowance::of_batch();
    let answer = async |(index, entry): (u32, Value)| {
        let extracted = if index > more.granted {
            Extracted::unmatched(more.refusal(cx), cx.now())
        } else {
            let extracted =
                async { typed::extract(cx, &ExtractRequest::from_entry(entry)?, &allowance).await };
            extracted.await.unwrap_or_else(|error| Extracted::refused(error, cx.now()))
        };
        extracted.count(cx);
        extracted.envelope
    };
    Ok(BatchResults { results: join_all((0..).zip(requests).map(answer)).await })
}
