//! The cache policy: when a row is fresh, when to extract again, and when a stale row will do.

use std::time::Duration;

use jiff::Timestamp;
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::elapsed;
use sitely_site::{Resource, Target};

use super::cache::{CacheRow, CachedPage, Content, Entry, NOT_FOUND_TTL};
use super::{Options, live};
use crate::answer::ApiError;
use crate::call::Call;

pub(super) enum Served {
    Fresh {
        page: CachedPage,
        extracted_at: Timestamp,
        cached: bool,
    },
    Stale {
        page: CachedPage,
        extracted_at: Timestamp,
        cause: Failure,
    },
    /// There is a stale row, and the caller does not want it.
    StaleRefused(Failure),
    Failed(Failure),
}

pub(super) async fn serve(
    call: &Call<'_>,
    target: &Target<'_>,
    wanted: &[&Resource],
    options: &Options,
) -> Result<Served, ApiError> {
    let snapshot = call.snapshot().await?;
    let entry = Entry::new(call, target, &snapshot.root_tenant);
    // Of resources with different TTLs, the shortest decides.
    let fresh_for = |max_age| {
        wanted.iter().map(|resource| resource.ttl.fresh_for(max_age)).min().unwrap_or_default()
    };
    let max_age = fresh_for(options.max_age);

    let mut kept = None;
    if !options.fresh {
        kept = match look_up(call, &entry, max_age).await {
            Ok(row) => return Ok(served(row, true)),
            Err(too_old) => too_old,
        };
    }
    let cause = match call.timed("live", extract_and_store(call, target, &entry)).await {
        Ok(row) => return Ok(served(row, false)),
        Err(failure) => failure,
    };
    if options.fresh {
        kept = look_up(call, &entry, Duration::ZERO).await.map_or_else(|too_old| too_old, Some);
    }
    let stale_until = fresh_for(None).saturating_add(call.settings.stale_grace).max(max_age);
    Ok(match kept.filter(|row| elapsed(row.extracted_at, call.now()) < stale_until) {
        Some(CacheRow { extracted_at, content: Content::Page(page) }) if options.accept_stale => {
            Served::Stale { page, extracted_at, cause }
        }
        Some(CacheRow { content: Content::Page(_), .. }) => Served::StaleRefused(cause),
        _ => Served::Failed(cause),
    })
}

/// A row younger than `max_age`, or else the newest there is.
async fn look_up(
    call: &Call<'_>,
    entry: &Entry<'_>,
    max_age: Duration,
) -> Result<CacheRow, Option<CacheRow>> {
    let is_fresh = |row: &CacheRow| {
        elapsed(row.extracted_at, call.now())
            < if matches!(row.content, Content::Page(_)) { max_age } else { NOT_FOUND_TTL }
    };
    let hot = match entry.read_hot().await {
        Some(row) if is_fresh(&row) => return Ok(row),
        hot => hot,
    };
    // The hot layer may lag, so an old row there says nothing of the cold one.
    match entry.read_cold().await {
        Some(row) if is_fresh(&row) => {
            entry.promote(&row).await;
            Ok(row)
        }
        cold => Err(hot.into_iter().chain(cold).max_by_key(|row| row.extracted_at)),
    }
}

/// A page that is gone replaces its row, so that it is not served stale.
async fn extract_and_store(
    call: &Call<'_>,
    target: &Target<'_>,
    entry: &Entry<'_>,
) -> Result<CacheRow, Failure> {
    let content = match live::extract(call, target).await {
        Ok(page) => Content::Page(page),
        Err(failure) if failure.kind == FailureKind::NotFound => Content::NotFound(failure),
        Err(failure) => return Err(failure),
    };
    let row = CacheRow { extracted_at: call.now(), content };
    entry.write(&row).await;
    Ok(row)
}

fn served(CacheRow { extracted_at, content }: CacheRow, cached: bool) -> Served {
    match content {
        Content::Page(page) => Served::Fresh { page, extracted_at, cached },
        Content::NotFound(failure) => Served::Failed(failure),
    }
}
