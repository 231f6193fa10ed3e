//! A page's content, as a [`Reading`]: its key, and when its row will do.

use std::cell::Cell;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use sha2::{Digest, Sha256};
use sitely_api::ContentOptions;
use sitely_fetch::{Failure, FailureKind, Gateway, robots_key};
use sitely_kv_adapters::{CacheEntry, Retention, Statement, StoreError, elapsed};

use super::live;
use super::request::ContentRequest;
use super::row::{self, Row};
use crate::context::Context;
use crate::readings::through::{MAX_ROW_BYTES, NOT_FOUND_TTL, Reading};

/// For what a row has beside its data.
const ROW_MARGIN_BYTES: usize = 30_000;

pub(super) struct ContentReading<'r> {
    cx: &'r Context<'r>,
    request: &'r ContentRequest,
    gateway: Option<&'r Gateway>,
    key: String,
    group: String,
}

impl<'r> ContentReading<'r> {
    /// With the tenant in the key, not even `cached` or a wait tells one what another has read.
    pub(super) fn new(cx: &'r Context<'r>, request: &'r ContentRequest) -> Result<Self, Failure> {
        let ContentOptions { formats, scope, include, exclude, infer, chunk_size, via, .. } =
            request.options();
        let gateway = via.as_ref().map(|name| cx.gateway(name, "`via`")).transpose()?;
        let through = gateway.map(|own| &own.identity);
        let identity = json!([
            cx.tenant.id,
            request.url,
            formats,
            scope,
            include,
            exclude,
            infer,
            chunk_size,
            through
        ]);
        let key = format!("content:{}", hex::encode(Sha256::digest(identity.to_string())));
        Ok(Self { cx, request, gateway, key, group: row::group(request.url.authority()) })
    }

    pub(super) fn entry(&self) -> CacheEntry<'_> {
        let (platform, tenant) = (&self.cx.platform, &self.cx.tenant.id);
        CacheEntry {
            platform,
            key: self.key.clone(),
            tenant,
            package: &self.group,
            url: self.request.url.as_str(),
        }
    }

    fn lifetime(&self, row: &Row, grace: Duration) -> Duration {
        if row.content.is_ok() { self.cx.settings.content.ttl + grace } else { NOT_FOUND_TTL }
    }
}

impl Reading for ContentReading<'_> {
    type Row = Row;

    fn key(&self) -> &str {
        &self.key
    }

    fn select(&self) -> Statement {
        self.entry().select()
    }

    fn read_at(row: &Row) -> Timestamp {
        row.extracted_at
    }

    fn hot_for(&self, row: &Row) -> Duration {
        self.lifetime(row, Duration::ZERO)
    }

    fn wants_new_fetch(&self) -> bool {
        self.request.options().fresh
    }

    fn is_fresh(&self, row: &Row) -> bool {
        let wanted = self.request.options().max_age.filter(|_| row.content.is_ok());
        !self.wants_new_fetch()
            && elapsed(row.extracted_at, self.cx.now()) < wanted.unwrap_or(self.hot_for(row))
    }

    fn may_serve_stale(&self, row: &Row, failure: &Failure) -> bool {
        row.content.is_ok()
            && failure.kind != FailureKind::ForbiddenByRobots
            && elapsed(row.extracted_at, self.cx.now())
                < self.lifetime(row, self.cx.settings.stale_grace)
    }

    fn fits(row: &Row) -> bool {
        row.content.iter().all(|content| content.bytes() + ROW_MARGIN_BYTES <= MAX_ROW_BYTES)
    }

    fn site_files(&self) -> Vec<String> {
        vec![robots_key(&self.request.url)]
    }

    async fn fetch(&self, last: Option<&Row>, is_awaited: &Cell<bool>) -> Result<Row, Failure> {
        let last = last.and_then(|last| last.content.as_ref().ok());
        match live::read(self.cx, self.request, self.gateway, last, is_awaited).await {
            Err(failure) if failure.kind != FailureKind::NotFound => Err(failure),
            // A page that is gone replaces its row, so that it is not served stale.
            content => Ok(Row { extracted_at: self.cx.now(), content }),
        }
    }

    async fn store(&self, row: &Row, json: &str, began: Timestamp) -> Result<bool, StoreError> {
        let (hot, cold) = (self.hot_for(row), self.lifetime(row, self.cx.settings.stale_grace));
        self.entry()
            .store(
                json,
                Retention { since: row.extracted_at, hot, cold },
                &self.cx.tenant.id,
                began,
            )
            .await
    }
}
