//! The cache policy: when a row is fresh, when to extract again, and when a stale row will do.

use std::time::Duration;

use jiff::Timestamp;
use sitely_fetch::{Failure, FailureKind, coalesce};
use sitely_kv_adapters::{CacheEntry, elapsed};
use sitely_site::Target;

use super::cache::{self, CacheRow, CachedPage, Content, NOT_FOUND_TTL};
use super::{Job, live};

/// A page's data, and where it came from.
pub(super) struct Served {
    pub(super) page: Box<CachedPage>,
    pub(super) extracted_at: Timestamp,
    pub(super) cached: bool,
    /// Why it could not be renewed, if it is stale.
    pub(super) stale: Option<Failure>,
}

pub(super) struct Unserved {
    pub(super) failure: Failure,
    /// Whether there is a stale row that the caller did not want.
    pub(super) stale_refused: bool,
}

impl From<Failure> for Unserved {
    fn from(failure: Failure) -> Self {
        Self { failure, stale_refused: false }
    }
}

impl Job<'_> {
    pub(super) async fn serve(&self, target: &Target<'_>) -> Result<Served, Unserved> {
        let call = self.call;
        let entry = cache::entry(call, target);
        let kept = match self.look_up(target, &entry).await {
            Ok(row) => return served(row, true),
            Err(too_old) => too_old,
        };
        // Boxed, so that a hit does not carry the state of a miss.
        let renewal = coalesce(
            &call.platform,
            &entry.key,
            call.deadline,
            Box::pin(self.renew(target, &entry, kept.as_ref())),
        );
        let failure = match call.journal.timed("live", renewal).await {
            Ok((row, cached)) => return served(row, cached),
            Err(failure) => failure,
        };

        let stale_until = self
            .fresh_for(None)
            .saturating_add(call.settings.stale_grace)
            .max(self.fresh_for(self.options.max_age));
        let may_stand_in = |row: &CacheRow| {
            failure.kind != FailureKind::ForbiddenByRobots
                && elapsed(row.extracted_at, call.now()) < stale_until
        };
        match kept.filter(may_stand_in) {
            Some(CacheRow { extracted_at, content: Content::Page(page) })
                if self.options.accept_stale =>
            {
                Ok(Served { page, extracted_at, cached: true, stale: Some(failure) })
            }
            refused => Err(Unserved {
                failure,
                stale_refused: refused.is_some_and(|row| row.page().is_some()),
            }),
        }
    }

    /// Of resources with different TTLs, the shortest decides.
    fn fresh_for(&self, max_age: Option<Duration>) -> Duration {
        self.wanted.iter().map(|resource| resource.ttl.fresh_for(max_age)).min().unwrap_or_default()
    }

    fn is_fresh(&self, row: &CacheRow) -> bool {
        let max_age = row.page().map_or(NOT_FOUND_TTL, |_| self.fresh_for(self.options.max_age));
        !self.options.fresh && elapsed(row.extracted_at, self.call.now()) < max_age
    }

    /// A fresh row, or else the newest there is.
    async fn look_up(
        &self,
        target: &Target<'_>,
        entry: &CacheEntry<'_>,
    ) -> Result<CacheRow, Option<CacheRow>> {
        let hot = match cache::read_hot(self.call, entry).await {
            Some(row) if self.is_fresh(&row) => return Ok(row),
            hot => hot,
        };
        // The hot layer may lag, so an old row there says nothing of the cold one.
        match self.call.journal.timed("cold", entry.read_cold()).await {
            Some(row) if self.is_fresh(&row) => {
                entry
                    .promote(&row, row.retention(target.page, self.call.settings.stale_grace))
                    .await;
                Ok(row)
            }
            cold => Err(hot.into_iter().chain(cold).max_by_key(|row| row.extracted_at)),
        }
    }

    /// The work of the one caller that extracts. Also says whether the row came from the cache after all.
    async fn renew(
        &self,
        target: &Target<'_>,
        entry: &CacheEntry<'_>,
        kept: Option<&CacheRow>,
    ) -> Result<(CacheRow, bool), Failure> {
        let is_new = |row: &CacheRow| kept.is_none_or(|kept| kept.extracted_at < row.extracted_at);
        if let Some(row) = entry.read_cold().await.filter(|row| {
            is_new(row) && (self.is_fresh(row) || row.extracted_at > self.call.started)
        }) {
            return Ok((row, true));
        }
        let content = match live::renew(self, target, kept.and_then(CacheRow::page)).await {
            Ok(page) => Content::Page(Box::new(page)),
            // A page that is gone replaces its row, so that it is not served stale.
            Err(failure) if failure.kind == FailureKind::NotFound => Content::NotFound(failure),
            Err(failure) => return Err(failure),
        };
        let row = CacheRow { extracted_at: self.call.now(), content };
        self.call
            .journal
            .timed(
                "store",
                entry.write(&row, row.retention(target.page, self.call.settings.stale_grace)),
            )
            .await;
        Ok((row, false))
    }
}

fn served(CacheRow { extracted_at, content }: CacheRow, cached: bool) -> Result<Served, Unserved> {
    match content {
        Content::Page(page) => Ok(Served { page, extracted_at, cached, stale: None }),
        Content::NotFound(failure) => Err(failure.into()),
    }
}
