//! Deletes what has expired, and collects usage.

use sitely_api::{Maintenance, WalkReport};
use sitely_kv_adapters::sweep_cache_rows;

use crate::base::ApiError;
use crate::context::Context;
use crate::readings::record::store;
use crate::readings::typed::drift;
use crate::state::{ROWS_PER_DELETE, tenant, usage};

/// Spin has to read each value to learn its expiry.
const HOT_ENTRIES_PER_SLICE: usize = 200;

/// One slice of it, for every store.
pub(crate) async fn sweep(cx: &Context<'_>) -> Result<Maintenance, ApiError> {
    let (platform, limit) = (&cx.platform, ROWS_PER_DELETE);
    let cache_rows = sweep_cache_rows(platform, limit).await?;
    let records = store::sweep(cx, limit).await?;
    let hot_entries =
        platform.ok_or_log(platform.hot_cache.sweep(HOT_ENTRIES_PER_SLICE).await).flatten();
    let gate_cells = platform.ok_or_log(platform.gate.sweep(limit).await).flatten();
    let more_usage = usage::collect(platform, cx.ago(usage::COLLECTED_EVERY), None, None).await?;
    let more_tenants = tenant::sweep(platform, limit).await?;
    let (old_usage, samples) =
        (usage::sweep(platform, limit).await?, drift::sweep(cx, limit).await?);
    let more = [cache_rows, records, old_usage, samples].contains(&limit)
        || more_usage
        || more_tenants
        || gate_cells >= Some(limit)
        || hot_entries >= Some(HOT_ENTRIES_PER_SLICE / 2);
    Ok(Maintenance {
        cache_rows,
        records,
        hot_entries,
        gate_cells,
        walk: WalkReport::default(),
        more,
    })
}
