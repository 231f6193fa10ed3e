//! Scheduled work, in slices small enough for one invocation on any host.

use serde::Serialize;
use sitely_kv_adapters::sweep_cache_rows;

use crate::answer::ApiError;
use crate::call::Call;
use crate::opensite::{self, walker};

/// D1 runs one query at a time, so a larger delete would hold up requests.
const ROWS_PER_SLICE: usize = 1000;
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

/// A slice of the sweeping, and one of the sitemap walks.
pub(crate) async fn run_slice(call: &Call<'_>) -> Result<Swept, ApiError> {
    let swept = sweep(call).await?;
    let walk = walker::run_slice(call, &|| false).await?;
    Ok(Swept { more: swept.more || walk.more, walk: Some(walk), ..swept })
}

pub(crate) async fn sweep(call: &Call<'_>) -> Result<Swept, ApiError> {
    call.snapshot().await?;
    let platform = &call.platform;
    let cache_rows = sweep_cache_rows(platform, ROWS_PER_SLICE)
        .await
        .map_err(|error| call.unavailable(error))?;
    let records =
        opensite::sweep(call, ROWS_PER_SLICE).await.map_err(|error| call.unavailable(error))?;
    let hot_entries =
        platform.forgive(platform.hot_cache.sweep(HOT_ENTRIES_PER_SLICE).await).flatten();
    let gate_cells = platform.forgive(platform.gate.sweep(ROWS_PER_SLICE).await).flatten();
    let more = cache_rows.max(records) == ROWS_PER_SLICE
        || gate_cells >= Some(ROWS_PER_SLICE)
        || hot_entries >= Some(HOT_ENTRIES_PER_SLICE / 2);
    Ok(Swept { cache_rows, records, hot_entries, gate_cells, walk: None, more })
}
