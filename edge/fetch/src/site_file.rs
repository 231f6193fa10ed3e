//! A file that applies to a whole site, such as robots.txt. Every tenant shares one copy.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sitely_kv_adapters::gate::Party;
use sitely_kv_adapters::{CacheEntry, Platform, Retention, elapsed};
use url::Url;

use crate::{Failure, Seat};

/// Where a file is cached, and for how long.
#[doc(hidden)]
pub struct SiteFile<'f> {
    /// Its address.
    pub url: &'f Url,
    /// Its key in both cache layers.
    pub key: String,
    /// Callers share a fetch only within one lane, so that the gate's refusal of one is no answer to another.
    pub lane: String,
    /// How long a copy is used without asking again.
    pub fresh_for: Duration,
    /// How long the last good copy stands in for a file that cannot be reached.
    pub kept_for: Duration,
    /// If set, only a later copy is fresh.
    pub newer_than: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileRow {
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    fetched_at: Timestamp,
    /// Empty where the site has no such file.
    text: String,
}

impl SiteFile<'_> {
    /// A fresh copy's text, else what `fetch` gives, else the last good copy's.
    ///
    /// # Errors
    /// `fetch` fails, and there is no copy.
    pub async fn text(
        self,
        platform: &Platform,
        deadline: Timestamp,
        fetch: LocalBoxFuture<'_, Result<String, Failure>>,
    ) -> Result<String, Failure> {
        self.text_for(
            platform,
            deadline,
            Party::default(),
            Box::pin(async { fetch.await.map(Some) }),
        )
        .await
    }

    /// The same, for one party. If `fetch` gives `None`, the last copy counts as fetched again.
    ///
    /// # Errors
    /// `fetch` fails, and there is no copy.
    pub async fn text_for(
        self,
        platform: &Platform,
        deadline: Timestamp,
        party: Party,
        fetch: LocalBoxFuture<'_, Result<Option<String>, Failure>>,
    ) -> Result<String, Failure> {
        let flight = format!("{}{}", self.key, self.lane);
        let entry =
            CacheEntry { platform, key: self.key, tenant: "", package: "", url: self.url.as_str() };
        let is_fresh = |row: &FileRow| {
            elapsed(row.fetched_at, platform.runtime.now()) < self.fresh_for
                && Some(row.fetched_at) > self.newer_than
        };
        let retention = |row: &FileRow| Retention {
            since: row.fetched_at,
            hot: self.fresh_for,
            cold: self.kept_for,
        };
        if let Some(row) = entry.read_hot().await.filter(is_fresh) {
            return Ok(row.text);
        }
        let refresh = async {
            let last_good = match entry.read_cold().await {
                Some(row) if is_fresh(&row) => {
                    entry.promote(&row, retention(&row)).await;
                    return Ok(row.text);
                }
                older => older,
            };
            match fetch.await {
                Ok(text) => {
                    let text = text.or(last_good.map(|row| row.text)).unwrap_or_default();
                    let row = FileRow { fetched_at: platform.runtime.now(), text };
                    entry.write(&row, retention(&row)).await;
                    Ok(row.text)
                }
                Err(failure) => last_good.map(|row| row.text).ok_or(failure),
            }
        };
        let accepts = |_: &_, began| Some(began) >= self.newer_than;
        let refresh = Box::pin(refresh);
        Seat::take(platform, flight, party)
            .await
            .result(deadline, accepts, async |_, _| refresh.await)
            .await
    }
}
