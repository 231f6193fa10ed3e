//! Scheduled work, in slices small enough for one invocation on any host.

use serde::Serialize;
use sitely_kv_adapters::sweep_cache_rows;

use crate::answer::ApiError;
use crate::call::Call;
use crate::drift::rounds;
use crate::opensite::{self, walker};
use crate::{tenant, usage};

/// D1 runs one query at a time, so a larger delete would hold up requests.
pub(crate) const ROWS_PER_SLICE: usize = 1000;
/// Spin has to read each value to learn its expiry.
const HOT_ENTRIES_PER_SLICE: usize = 200;

/// What one slice deleted. A count is null where the platform expires things by itself.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Swept {
    cache_rows: usize,
    records: usize,
    hot_entries: Option<usize>,
    gate_cells: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    walk: Option<walker::Walked>,
    /// Whether another slice would probably find more.
    pub(crate) more: bool,
}

/// A slice of the sweeping, and one of the fetching.
pub(crate) async fn run_slice(call: &Call<'_>) -> Result<Swept, ApiError> {
    let (swept, walk) = (sweep(call).await?, fetch(call, &|| false).await?);
    Ok(Swept { more: swept.more || walk.more, walk: Some(walk), ..swept })
}

/// The packages' rounds and the sitemap walks, which share one invocation's fetches.
pub(crate) async fn fetch(
    call: &Call<'_>,
    stop: &dyn Fn() -> bool,
) -> Result<walker::Walked, ApiError> {
    let more_rounds = Box::pin(rounds::run_slice(call, stop)).await?;
    let mut walked = walker::run_slice(call, stop).await?;
    walked.more |= more_rounds;
    Ok(walked)
}

pub(crate) async fn sweep(call: &Call<'_>) -> Result<Swept, ApiError> {
    let platform = &call.platform;
    let cache_rows = sweep_cache_rows(platform, ROWS_PER_SLICE).await?;
    let records = opensite::sweep(call, ROWS_PER_SLICE).await?;
    let hot_entries =
        platform.forgive(platform.hot_cache.sweep(HOT_ENTRIES_PER_SLICE).await).flatten();
    let gate_cells = platform.forgive(platform.gate.sweep(ROWS_PER_SLICE).await).flatten();
    let more_usage = usage::collect(
        platform,
        call.now().checked_sub(usage::COLLECTED_EVERY).unwrap_or_default(),
        None,
        None,
    )
    .await?;
    let more_tenants = tenant::sweep(platform, ROWS_PER_SLICE).await?;
    let old_usage = usage::sweep(platform, ROWS_PER_SLICE).await?;
    let more =
        cache_rows.max(records).max(old_usage).max(rounds::sweep(call, ROWS_PER_SLICE).await?)
            == ROWS_PER_SLICE
            || more_usage
            || more_tenants
            || gate_cells >= Some(ROWS_PER_SLICE)
            || hot_entries >= Some(HOT_ENTRIES_PER_SLICE / 2);
    Ok(Swept { cache_rows, records, hot_entries, gate_cells, walk: None, more })
}
