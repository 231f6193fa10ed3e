//! robots.txt by RFC 9309, cached per origin.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use http::{HeaderMap, HeaderValue, header};
use robotxt::{BYTE_LIMIT, Robots};
use sha2::{Digest, Sha256};
use url::Url;

use crate::{Failure, FailureKind, FetchPurpose, FetchRequest, Fetched, Fetcher, SiteFile, Terms};

const FRESH_FOR: Duration = Duration::from_secs(24 * 3600);
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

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
        let text = self.robots_text(request.url, request, terms).await?;
        Ok(Robots::parse(text.as_bytes(), "*").sitemaps().to_vec())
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
            let robots = Robots::parse(self.robots_text(url, page, terms).await?.as_bytes(), agent);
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

    async fn robots_text(
        &self,
        page_url: &Url,
        page: &FetchRequest<'_>,
        terms: Terms<'_>,
    ) -> Result<String, Failure> {
        let mut url = page_url.clone();
        url.set_path("/robots.txt");
        url.set_query(None);
        let file = SiteFile {
            url: &url,
            key: format!("robots:{}", hex::encode(Sha256::digest(url.as_str()))),
            lane: terms.lane.map(|lane| lane(&url).name).unwrap_or_default(),
            fresh_for: FRESH_FOR,
            kept_for: KEPT_FOR,
            newer_than: None,
        };
        file.text(self.platform, self.deadline, Box::pin(self.fetch_robots(&url, page, terms)))
            .await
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
        match self.attempt(&request, terms.with_purpose(FetchPurpose::Robots), &read_text).await {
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
