//! A picture's bytes, for the proxy that keeps a reader's browser from calling the picture's site.

use std::cell::Cell;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind, FetchPurpose, FetchRequest, Fetched, robots_key};
use sitely_kv_adapters::{CacheEntry, Retention, Statement, StoreError, elapsed};
use sitely_opensite::Picture;
use url::Url;

use super::record::LiveReader;
use super::through::{self, MAX_ROW_BYTES, NOT_FOUND_TTL, Reading, RowOrigin};
use crate::base::ApiError;
use crate::context::Context;

/// The most that X and LinkedIn take.
const MAX_BYTES: usize = 5 << 20;
pub(crate) const TTL: Duration = Duration::from_secs(24 * 3600);
/// Stands in the cache where a package's id would. No id has a colon.
const GROUP: &str = "pictures:";

/// Its media type and its bytes. A copy from before `read_after` is fetched again.
pub(crate) async fn serve(
    cx: &Context<'_>,
    url: &Url,
    read_after: Timestamp,
) -> Result<(String, Vec<u8>), ApiError> {
    cx.may_read_any_url()?;
    let key = format!(
        "picture:{}",
        hex::encode(Sha256::digest([&cx.tenant.id, url.as_str()].join("\n")))
    );
    let entry = CacheEntry {
        platform: &cx.platform,
        key,
        tenant: &cx.tenant.id,
        package: GROUP,
        url: url.as_str(),
    };
    let served = through::serve(cx, &PictureReading { cx, url, entry, read_after }).await?;
    cx.count(|usage| usage.cache_hits += i64::from(served.origin == RowOrigin::Cache));
    let Raster { media_type, base64 } = served.row.picture?;
    Ok((media_type, STANDARD.decode(base64).map_err(StoreError::database)?))
}

/// What both layers hold, as JSON. Fields may be added; none may change its meaning.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    fetched_at: Timestamp,
    /// A failure is stored if asking again would not mend it.
    picture: Result<Raster, Failure>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Raster {
    media_type: String,
    base64: String,
}

struct PictureReading<'r> {
    cx: &'r Context<'r>,
    url: &'r Url,
    entry: CacheEntry<'r>,
    read_after: Timestamp,
}

impl Reading for PictureReading<'_> {
    type Row = Row;

    fn key(&self) -> &str {
        &self.entry.key
    }

    fn select(&self) -> Statement {
        self.entry.select()
    }

    fn read_at(row: &Row) -> Timestamp {
        row.fetched_at
    }

    fn hot_for(&self, row: &Row) -> Duration {
        if row.picture.is_ok() { TTL } else { NOT_FOUND_TTL }
    }

    fn wants_new_fetch(&self) -> bool {
        false
    }

    fn is_fresh(&self, row: &Row) -> bool {
        row.fetched_at >= self.read_after
            && elapsed(row.fetched_at, self.cx.now()) < self.hot_for(row)
    }

    fn may_serve_stale(&self, row: &Row, failure: &Failure) -> bool {
        row.picture.is_ok() && failure.kind != FailureKind::ForbiddenByRobots
    }

    fn fits(row: &Row) -> bool {
        row.picture.iter().all(|raster| raster.base64.len() <= MAX_ROW_BYTES)
    }

    fn site_files(&self) -> Vec<String> {
        vec![robots_key(self.url)]
    }

    async fn fetch(&self, _: Option<&Row>, is_awaited: &Cell<bool>) -> Result<Row, Failure> {
        use FailureKind::{NotFound, ResponseTooLarge, UnsupportedContentType};
        self.cx.count(|usage| usage.live_fetches += 1);
        let reader = LiveReader { is_awaited: Some(is_awaited), ..LiveReader::new(self.cx) };
        let request = FetchRequest::new(self.url, "image/webp,image/png,image/jpeg,image/*;q=0.8");
        match reader
            .fetch(FetchPurpose::Page, &request, async |fetched| raster(self.url, fetched).await)
            .await
        {
            Err(failure)
                if !matches!(
                    failure.kind,
                    NotFound | ResponseTooLarge | UnsupportedContentType
                ) =>
            {
                Err(failure)
            }
            picture => Ok(Row { fetched_at: self.cx.now(), picture }),
        }
    }

    /// Pictures have a share of the cache to themselves, so that they crowd out no tenant's data.
    async fn store(&self, row: &Row, json: &str, began: Timestamp) -> Result<bool, StoreError> {
        let retention =
            Retention { since: row.fetched_at, hot: self.hot_for(row), cold: self.hot_for(row) };
        self.entry.store(json, retention, GROUP, began).await
    }
}

/// The bytes decide, since a site can call anything a PNG.
async fn raster(url: &Url, mut fetched: Fetched) -> Result<Raster, Failure> {
    fetched.check_status()?;
    let bytes = fetched.body.first(MAX_BYTES + 1).await?;
    if bytes.len() > MAX_BYTES {
        let message =
            format_args!("the picture is larger than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Failure::new(FailureKind::ResponseTooLarge, message));
    }
    let Some(media_type) = Picture::measure(url.clone(), &bytes, None).raster_type() else {
        let message =
            "its bytes are not those of a PNG, JPEG, GIF, WebP, AVIF, HEIC, BMP or ICO picture";
        return Err(Failure::new(FailureKind::UnsupportedContentType, message));
    };
    Ok(Raster { media_type: media_type.to_owned(), base64: STANDARD.encode(bytes) })
}
