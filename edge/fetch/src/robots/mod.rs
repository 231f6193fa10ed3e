//! robots.txt by RFC 9309, cached per origin.

mod rules;

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use http::{HeaderMap, HeaderValue, header};
use jiff::Timestamp;
use sha2::{Digest, Sha256};
use url::Url;

pub use self::rules::{RobotsRules, product_token};
use crate::{
    ContentSignal, Failure, FailureKind, FetchPurpose, FetchRequest, Fetched, Fetcher, SiteFile,
    Terms,
};

const FRESH_FOR: Duration = Duration::from_secs(24 * 3600);
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const DOUBTED_AFTER: Duration = Duration::from_secs(60);
/// What a proxy answers in place of an origin that it cannot reach.
const ORIGIN_IS_DOWN: [RangeInclusive<u16>; 3] = [502..=502, 504..=504, 520..=530];

/// The part of a refusal's body in which a challenge would show.
const CHALLENGE_BYTES: usize = 16 << 10;

/// The cache's key for the robots.txt that covers a page.
#[doc(hidden)]
pub fn robots_key(page: &Url) -> String {
    format!("robots:{}", hex::encode(Sha256::digest(robots_url(page).as_str())))
}

fn robots_url(page: &Url) -> Url {
    let mut url = page.clone();
    url.set_path("/robots.txt");
    url.set_query(None);
    url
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
        let text = self.robots_text(request.url, request, terms, None).await?;
        Ok(rules::sitemaps(&text))
    }

    /// Returns the origin's `Crawl-delay` and its signal, if `url` may be fetched. Boxed, because it fetches in turn.
    pub(crate) fn check_robots<'r>(
        &'r self,
        url: &'r Url,
        page: &'r FetchRequest<'_>,
        terms: Terms<'r>,
    ) -> LocalBoxFuture<'r, Result<(Option<Duration>, ContentSignal), Failure>> {
        Box::pin(async move {
            let agent = self.user_agent.to_str().unwrap_or_default();
            let text = self.robots_text(url, page, terms, None).await?;
            let newer_text;
            let mut rules = RobotsRules::new(&text, agent);
            if terms.doubts_robots && !rules.allows(url) {
                let lately = self.platform.runtime.now().checked_sub(DOUBTED_AFTER).ok();
                newer_text = self.robots_text(url, page, terms, lately).await?;
                rules = RobotsRules::new(&newer_text, agent);
            }
            if !rules.allows(url) {
                let message = format_args!(
                    "the robots.txt of {} disallows {:.200}",
                    url.authority(),
                    url.path()
                );
                return Err(Failure::new(FailureKind::ForbiddenByRobots, message));
            }
            Ok((rules.crawl_delay, rules.content_signal(url)))
        })
    }

    async fn robots_text(
        &self,
        page_url: &Url,
        page: &FetchRequest<'_>,
        terms: Terms<'_>,
        newer_than: Option<Timestamp>,
    ) -> Result<String, Failure> {
        let url = robots_url(page_url);
        let file = SiteFile {
            url: &url,
            key: robots_key(page_url),
            lane: terms.lane.map(|lane| lane(&url).name).unwrap_or_default(),
            fresh_for: FRESH_FOR,
            kept_for: KEPT_FOR,
            newer_than,
        };
        let party = terms.requester.map(|requester| requester.party.clone()).unwrap_or_default();
        let fetch = Box::pin(self.fetch_robots(&url, page, terms));
        file.text_for(self.platform, self.deadline, party, fetch).await
    }

    async fn fetch_robots(
        &self,
        url: &Url,
        page: &FetchRequest<'_>,
        terms: Terms<'_>,
    ) -> Result<Option<String>, Failure> {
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
        // Every caller shares the file, so it is read without what any one package adds to its requests.
        let terms = Terms {
            submission: None,
            gateway: None,
            answerable: None,
            ..terms.with_purpose(FetchPurpose::Robots)
        };
        let has_answered = Cell::new(false);
        let read = async |fetched: Fetched| {
            has_answered
                .set(!ORIGIN_IS_DOWN.iter().any(|range| range.contains(&fetched.status.as_u16())));
            read_text(fetched).await
        };
        match self.attempt(&request, terms, &read).await {
            Err(failure) if failure.kind == FailureKind::TooManyRedirects => {
                Ok(Some(String::new()))
            }
            Err(failure) if is_unreachable(&failure) => {
                let message = if has_answered.get() || !failure.kind.is_transient() {
                    format!("robots.txt cannot be read, so nothing may be fetched yet: {failure}")
                } else {
                    format!(
                        "the site cannot be reached: {}",
                        failure.message.replace("/robots.txt", "/")
                    )
                };
                Err(Failure { kind: FailureKind::RobotsUnreachable, message, ..failure })
            }
            other => other,
        }
    }
}

/// The gate's own refusals, such as an open breaker, keep their kinds.
fn is_unreachable(Failure { kind, is_refusal, .. }: &Failure) -> bool {
    kind.is_transient()
        || matches!(
            kind,
            FailureKind::BadResponse | FailureKind::OutsideOrigins | FailureKind::Captcha
        )
        || *kind == FailureKind::RateLimited && !is_refusal
}

/// `None` if the site hides its file from this client, which does not withdraw the rules that it gave before.
async fn read_text(mut fetched: Fetched) -> Result<Option<String>, Failure> {
    let limit = if fetched.status.is_success() { rules::MAX_BYTES + 1 } else { CHALLENGE_BYTES };
    // One byte over the limit tells the parser to drop the line that was cut.
    let bytes = match fetched.body.first(limit).await {
        Err(_) if !fetched.status.is_success() => Vec::new(),
        bytes => bytes?,
    };
    // A real file may well disallow the very paths that mark a challenge.
    let is_page = !fetched.status.is_success() || bytes.trim_ascii_start().starts_with(b"<");
    fetched.check_challenge(if is_page { &bytes } else { &[] })?;
    match fetched.status.as_u16() {
        401 | 403 => return Ok(None),
        408 | 429 => fetched.check_status()?,
        // Any other 4xx says that there is no file to obey.
        400..=499 => return Ok(Some(String::new())),
        _ => fetched.check_status()?,
    }
    // Control characters would make the row several times the file's size.
    let is_control = |c: char| c.is_ascii_control() && !c.is_ascii_whitespace();
    Ok(Some(String::from_utf8_lossy(&bytes).replace(is_control, "\n")))
}
