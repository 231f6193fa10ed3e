//! Purges that hold, even against a fetch that is under way.

use std::time::Duration;

use futures_util::{StreamExt, stream};

use crate::{HotCache, Platform, Statement, StoreError};

/// Longer than any request.
const NOTED_FOR: Duration = Duration::from_secs(15 * 60);
/// A Worker has six connections. Calls that queued for one would use up their time waiting.
const DELETIONS_AT_ONCE: usize = 6;

/// The statement that stops any fetch now under way from storing this URL of `scope`, or with an empty one any.
pub fn purge_note(platform: &Platform, tenant: &str, scope: &str, url: &str) -> Statement {
    let note = Statement::new("INSERT OR REPLACE INTO purges VALUES (?1, ?2, ?3, ?4)");
    note.bind(tenant).bind(scope).bind(url).bind(platform.runtime.now())
}

/// Deletes these keys from the hot cache. One failure does not stop the others.
///
/// # Errors
/// A deletion fails.
pub async fn forget(
    hot_cache: &dyn HotCache,
    keys: impl Iterator<Item = impl AsRef<str>>,
) -> Result<(), StoreError> {
    let deletions = stream::iter(keys).map(async |key| hot_cache.delete(key.as_ref()).await);
    let outcomes: Vec<_> = deletions.buffer_unordered(DELETIONS_AT_ONCE).collect().await;
    outcomes.into_iter().collect()
}

/// Deletes up to `limit` notes that no fetch is old enough for, and says how many.
///
/// # Errors
/// The database fails.
pub async fn sweep_purges(platform: &Platform, limit: usize) -> Result<usize, StoreError> {
    let delete = Statement::new(
        "DELETE FROM purges WHERE rowid IN (SELECT rowid FROM purges WHERE purged_at < ?1 LIMIT ?2) RETURNING 1",
    );
    let horizon = platform.runtime.now().checked_sub(NOTED_FOR).unwrap_or_default();
    Ok(platform.database.query(delete.bind(horizon).bind(limit as i64)).await?.len())
}
