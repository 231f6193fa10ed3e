//! robots.txt by RFC 9309, cached per origin.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use http::{HeaderMap, HeaderValue, header};
use jiff::Timestamp;
use robotxt::{BYTE_LIMIT, Robots};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sitely_kv_adapters::{CacheEntry, Retention, elapsed};
use url::Url;

use crate::{Errand, Failure, FailureKind, FetchRequest, Fetched, Fetcher, Terms, coalesce};

const FRESH_FOR: Duration = Duration::from_secs(24 * 3600);
/// How long the last good copy stands in for a file that cannot be reached.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RobotsRow {
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    fetched_at: Timestamp,
    /// Empty where the site has no file.
    text: String,
}

impl Fetcher<'_> {
    /// The sitemaps that the robots.txt of the request's origin names.
    ///
    /// # Errors
    /// The file cannot be read.
    pub async fn sitemaps(
        &self,
        terms: Terms<'_>,
        request: &FetchRequest<'_>,
    ) -> Result<Vec<Url>, Failure> {
        let row = self.robots_row(request.url, request, terms).await?;
        Ok(Robots::parse(row.text.as_bytes(), "*").sitemaps().to_vec())
    }

    /// Returns the origin's `Crawl-delay`, if `url` may be fetched. Boxed, because it fetches in turn.
    pub(crate) fn check_robots<'r>(
        &'r self,
        url: &'r Url,
        page: &'r FetchRequest<'_>,
        terms: Terms<'r>,
    ) -> LocalBoxFuture<'r, Result<Option<Duration>, Failure>> {
        Box::pin(async move {
            // The name that a file addresses is the user agent's first word.
            let agent = self
                .user_agent
                .to_str()
                .unwrap_or_default()
                .split(['/', ' '])
                .next()
                .unwrap_or_default();
            let robots =
                Robots::parse(self.robots_row(url, page, terms).await?.text.as_bytes(), agent);
            if !robots.is_url_allowed(url) {
                let message = format_args!(
                    "the robots.txt of {} disallows {:.200}",
                    url.authority(),
                    url.path()
                );
                return Err(Failure::new(FailureKind::ForbiddenByRobots, message));
            }
            Ok(robots.crawl_delay())
        })
    }

    async fn robots_row(
        &self,
        page_url: &Url,
        page: &FetchRequest<'_>,
        terms: Terms<'_>,
    ) -> Result<RobotsRow, Failure> {
        let mut url = page_url.clone();
        url.set_path("/robots.txt");
        url.set_query(None);
        let key = format!("robots:{}", hex::encode(Sha256::digest(url.as_str())));
        let entry =
            CacheEntry { platform: self.platform, key, tenant: "", package: "", url: url.as_str() };
        let now = || self.platform.runtime.now();
        let is_fresh = |row: &RobotsRow| elapsed(row.fetched_at, now()) < FRESH_FOR;
        let retention =
            |row: &RobotsRow| Retention { since: row.fetched_at, hot: FRESH_FOR, cold: KEPT_FOR };

        if let Some(row) = entry.read_hot().await.filter(is_fresh) {
            return Ok(row);
        }
        let refresh = async {
            let last_good = match entry.read_cold().await {
                Some(row) if is_fresh(&row) => {
                    entry.promote(&row, retention(&row)).await;
                    return Ok(row);
                }
                older => older,
            };
            match self.fetch_robots(&url, page, terms).await {
                Ok(text) => {
                    let row = RobotsRow { fetched_at: now(), text };
                    entry.write(&row, retention(&row)).await;
                    Ok(row)
                }
                Err(failure) => last_good.ok_or(failure),
            }
        };
        // One lane's refusal by the gate must not become another's answer.
        let flight =
            format!("{}{}", entry.key, terms.lane.map(|lane| lane(&url).name).unwrap_or_default());
        coalesce(self.platform, &flight, self.deadline, Box::pin(refresh)).await
    }

    async fn fetch_robots(
        &self,
        url: &Url,
        page: &FetchRequest<'_>,
        terms: Terms<'_>,
    ) -> Result<String, Failure> {
        // The file may be on another host, but only where a name that resolves inward cannot be reached.
        let anywhere = self.settings.via.is_some() || self.transport.blocks_private_addresses();
        let request = FetchRequest {
            url,
            headers: HeaderMap::from_iter([(
                header::ACCEPT,
                HeaderValue::from_static("text/plain"),
            )]),
            within: &|next| anywhere || (page.within)(next),
            validators: None,
            ..*page
        };
        match self.attempt(&request, Terms { errand: Errand::Robots, ..terms }, &read_text).await {
            Err(failure) if failure.kind == FailureKind::TooManyRedirects => Ok(String::new()),
            Err(failure)
                if failure.kind.is_transient()
                    || matches!(
                        failure.kind,
                        FailureKind::BadResponse | FailureKind::OutsideOrigins
                    ) =>
            {
                let message = format_args!(
                    "robots.txt cannot be read, so nothing may be fetched yet: {failure}"
                );
                Err(Failure::new(FailureKind::RobotsUnreachable, message)
                    .retry_after(failure.retry_after))
            }
            other => other,
        }
    }
}

async fn read_text(mut fetched: Fetched) -> Result<String, Failure> {
    // Any 4xx says that there is no file to obey.
    if fetched.status.is_client_error() {
        return Ok(String::new());
    }
    fetched.check_status()?;
    // One byte over the limit tells the parser to drop the line that was cut.
    let bytes = fetched.body.first(BYTE_LIMIT + 1).await?;
    // Control characters would make the row several times the file's size.
    Ok(String::from_utf8_lossy(&bytes)
        .replace(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace(), "\n"))
}
