//! A URL's response: redirects followed by hand, under one deadline.

use std::str::FromStr;
use std::time::Duration;

use http::{HeaderMap, HeaderValue, StatusCode, header};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sitely_kv_adapters::Platform;
use url::Url;

use crate::{Body, Failure, FailureKind, Outbound, Transport};

/// The operator's choices about fetching.
#[derive(Debug, Clone)]
pub struct FetchSettings {
    /// The time for one fetch, from its first request to the end of its body.
    pub timeout: Duration,
    /// The size of a body after decompression.
    pub max_bytes: usize,
    /// The redirects in one fetch.
    pub max_redirects: usize,
    /// A gateway that every request goes to instead.
    pub via: Option<Via>,
}

/// The URL of a gateway, with `{url}` where the target goes.
#[derive(Debug, Clone)]
pub struct Via(String);

impl FromStr for Via {
    type Err = &'static str;

    fn from_str(template: &str) -> Result<Self, Self::Err> {
        let sample = Url::parse(&template.replace("{url}", "%2F"))
            .ok()
            .filter(|_| template.contains("{url}"));
        let valid = sample.is_some_and(|url| matches!(url.scheme(), "http" | "https"));
        valid
            .then(|| Self(template.to_owned()))
            .ok_or("an http or https URL with {url} in its path or query")
    }
}

impl Via {
    fn route(&self, target: &Url) -> Result<Url, url::ParseError> {
        Url::parse(
            &self.0.replace(
                "{url}",
                &utf8_percent_encode(target.as_str(), NON_ALPHANUMERIC).to_string(),
            ),
        )
    }
}

/// What to fetch.
pub struct FetchRequest<'r> {
    /// Where to start.
    pub url: &'r Url,
    /// Headers for every hop.
    pub headers: HeaderMap,
    /// Whether a redirect may lead to a URL.
    pub within: &'r dyn Fn(&Url) -> bool,
}

/// The response at the end of the redirects.
#[non_exhaustive]
pub struct Fetched {
    /// The URL that answered.
    pub url: Url,
    /// Its status.
    pub status: StatusCode,
    /// Its headers.
    pub headers: HeaderMap,
    /// Its body, not yet read.
    pub body: Body,
}

impl Fetched {
    /// The failure that the status amounts to.
    ///
    /// # Errors
    /// It is not 2xx.
    pub fn check_status(&self) -> Result<(), Failure> {
        Failure::of_status(self.url.authority(), self.status).map_or(Ok(()), Err)
    }
}

/// Makes requests on behalf of one incoming request.
pub struct Fetcher<'f> {
    /// The operator's choices.
    pub settings: &'f FetchSettings,
    /// The `User-Agent` to send.
    pub user_agent: HeaderValue,
    /// The host's backends.
    pub platform: &'f Platform,
    /// The host's HTTP client.
    pub transport: &'f dyn Transport,
}

impl Fetcher<'_> {
    /// Fetches a URL and has `read` consume the response, all within the timeout.
    ///
    /// # Errors
    /// The fetch fails, or `read` does.
    pub async fn fetch<T>(
        &self,
        request: &FetchRequest<'_>,
        read: impl AsyncFn(Fetched) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let timeout = self.settings.timeout;
        let fetched = self
            .platform
            .runtime
            .within(timeout, async { read(self.follow(request).await?).await })
            .await;
        fetched.unwrap_or_else(|| {
            let (host, limit) = (request.url.authority(), timeout.as_millis());
            let message = format_args!(
                "{host} did not finish answering within the limit of {limit} ms (FETCH_TIMEOUT_MS)"
            );
            Err(Failure::new(FailureKind::Timeout, message))
        })
    }

    async fn follow(&self, request: &FetchRequest<'_>) -> Result<Fetched, Failure> {
        let mut url = request.url.clone();
        for _ in 0..=self.settings.max_redirects {
            let fetched = self.send(url, request.headers.clone()).await?;
            let Some(next) = redirect_target(&fetched)? else { return Ok(fetched) };
            if !(request.within)(&next) {
                let message = format_args!(
                    "the page redirects to {}, outside the package's origins",
                    next.origin().ascii_serialization()
                );
                return Err(Failure::new(FailureKind::OutsideOrigins, message));
            }
            url = next;
        }
        let message = format_args!(
            "the page redirects more than the limit of {} times (FETCH_MAX_REDIRECTS)",
            self.settings.max_redirects
        );
        Err(Failure::new(FailureKind::TooManyRedirects, message))
    }

    async fn send(&self, url: Url, mut headers: HeaderMap) -> Result<Fetched, Failure> {
        let unreachable = |cause: &dyn std::fmt::Display| {
            Failure::new(
                FailureKind::ConnectionFailed,
                format_args!("{} could not be reached: {cause}", url.authority()),
            )
        };
        headers.insert(header::USER_AGENT, self.user_agent.clone());
        // Workers decode no others.
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("gzip, br"));
        let routed =
            self.settings.via.as_ref().map_or_else(|| Ok(url.clone()), |via| via.route(&url));
        let outbound = Outbound { url: routed.map_err(|error| unreachable(&error))?, headers };
        let (head, chunks) =
            self.transport.send(outbound).await.map_err(|error| unreachable(&error))?.into_parts();

        let encoding = head
            .headers
            .get(header::CONTENT_ENCODING)
            .map(|name| String::from_utf8_lossy(name.as_bytes()).to_lowercase());
        if let Some(encoding) = encoding
            .filter(|name| name.contains("zstd") || name.contains("deflate") || name.contains(','))
        {
            let message =
                format_args!("the body is encoded as {encoding:.40?}, which was not asked for");
            return Err(Failure::new(FailureKind::BadResponse, message));
        }
        Ok(Fetched {
            url,
            status: head.status,
            headers: head.headers,
            body: Body::new(chunks, self.settings.max_bytes),
        })
    }
}

fn redirect_target(fetched: &Fetched) -> Result<Option<Url>, Failure> {
    let is_redirect = matches!(fetched.status.as_u16(), 301..=303 | 307 | 308);
    let Some(location) = fetched.headers.get(header::LOCATION).filter(|_| is_redirect) else {
        return Ok(None);
    };
    let mut target =
        fetched.url.join(&String::from_utf8_lossy(location.as_bytes())).map_err(|error| {
            Failure::new(
                FailureKind::BadResponse,
                format_args!("the page redirects to something that is not a URL: {error}"),
            )
        })?;
    target.set_fragment(None);
    Ok(Some(target))
}
