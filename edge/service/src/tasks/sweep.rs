//! Deletes what has expired, and collects usage.

use sitely_api::{Maintenance, WalkReport};
use sitely_kv_adapters::cache;

use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::jobs;
use crate::readings::record::store;
use crate::readings::typed::drift;
use crate::state::{ROWS_PER_DELETE, tenant, usage};

/// Spin has to read each value to learn its expiry.
const HOT_ENTRIES_PER_SLICE: usize = 200;

/// One slice of it, for every store. A part that fails does not stop the others, and is the error at the end.
pub(crate) async fn sweep(cx: &Context<'_>) -> Result<Maintenance, ApiError> {
    let (platform, limit) = (&cx.platform, ROWS_PER_DELETE);
    let expired = cache::sweep_expired(platform, limit).await;
    let evicted = cache::trim(platform, cx.settings.max_cache_bytes).await;
    let records = store::sweep(cx, limit).await;
    let hot_entries =
        platform.ok_or_log(platform.hot_cache.sweep(HOT_ENTRIES_PER_SLICE).await).flatten();
    let gate_cells = platform.ok_or_log(platform.gate.sweep(limit).await).flatten();
    let more_usage = usage::collect(platform, cx.ago(usage::COLLECTED_EVERY), None, None).await;
    let more_tenants = tenant::sweep(platform, limit).await;
    let more_jobs = jobs::sweep(cx).await;
    let others = [
        usage::sweep(platform, limit).await,
        drift::sweep(cx, limit).await,
        cache::sweep_purges(platform, limit).await,
    ];
    let (expired, evicted, records) = (expired?, evicted?, records?);
    let more = expired.more
        | evicted.more
        | more_usage?
        | more_tenants?
        | more_jobs?
        | others.into_iter().collect::<Result<Vec<_>, _>>()?.contains(&limit)
        | (records == limit
            || gate_cells >= Some(limit)
            || hot_entries >= Some(HOT_ENTRIES_PER_SLICE / 2));
    cx.query(sql!("UPDATE schedule SET ran_at = ?1", cx.now())).await?;
    Ok(Maintenance {
        cache_rows: expired.rows + evicted.rows,
        records,
        hot_entries,
        gate_cells,
        walk: WalkReport::default(),
        more,
    })
}
