//! Scheduled work, in slices small enough for one invocation on any host.

use serde::Serialize;
use sitely_kv_adapters::sweep_cache_rows;

use crate::answer::ApiError;
use crate::call::Call;

/// D1 runs one query at a time, so a larger delete would hold up requests.
const ROWS_PER_SLICE: usize = 1000;
/// Spin has to read each value to learn its expiry.
const HOT_ENTRIES_PER_SLICE: usize = 200;

/// What one slice deleted. A count is null where the platform expires things by itself.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Swept {
    cache_rows: usize,
    hot_entries: Option<usize>,
    gate_cells: Option<usize>,
    /// Whether another slice would probably find more.
    pub(crate) more: bool,
}

pub(crate) async fn run_slice(call: &Call<'_>) -> Result<Swept, ApiError> {
    call.snapshot().await?;
    let platform = &call.platform;
    let cache_rows = sweep_cache_rows(platform, ROWS_PER_SLICE)
        .await
        .map_err(|error| call.unavailable(error))?;
    let hot_entries =
        platform.forgive(platform.hot_cache.sweep(HOT_ENTRIES_PER_SLICE).await).flatten();
    let gate_cells = platform.forgive(platform.gate.sweep(ROWS_PER_SLICE).await).flatten();
    let more = cache_rows == ROWS_PER_SLICE
        || gate_cells >= Some(ROWS_PER_SLICE)
        || hot_entries >= Some(HOT_ENTRIES_PER_SLICE / 2);
    Ok(Swept { cache_rows, hot_entries, gate_cells, more })
}
