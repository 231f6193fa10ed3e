//! The envelope that every extract answer comes in.

use http::StatusCode;
use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind};
use sitely_site::{FieldReport, Resource, Site, Target};

use super::cache::CachedPage;
use super::freshness::Served;

/// For a rate limit that names no time of its own.
const DEFAULT_RETRY_SECONDS: u64 = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Success,
    Stale,
    NoMatchingSite,
    Blocked,
    RateLimited,
    Error,
}

impl From<FailureKind> for Status {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::NoMatchingSite | FailureKind::NoMatchingPage => Self::NoMatchingSite,
            FailureKind::Blocked | FailureKind::Captcha => Self::Blocked,
            FailureKind::RateLimited => Self::RateLimited,
            _ => Self::Error,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Envelope<'s> {
    status: Status,
    data: Option<Object<Box<RawValue>>>,
    site: Option<SiteRef<'s>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    locale: Option<&'s str>,
    cached: bool,
    extracted_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cached_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorBody>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Object<FieldReport>>,
    #[serde(skip)]
    digest: Option<String>,
}

#[derive(Serialize)]
struct SiteRef<'s> {
    domain: String,
    name: &'s str,
    #[serde(skip)]
    site: &'s Site,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ErrorBody {
    kind: FailureKind,
    message: String,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
}

/// Entries that are written as a JSON object, in order.
struct Object<T>(Vec<(String, T)>);

impl<T: Serialize> Serialize for Object<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'s> Envelope<'s> {
    pub(super) fn unmatched(failure: Failure, now: Timestamp) -> Self {
        Self::blank(None, now).failing(failure.kind.into(), failure)
    }

    pub(super) fn new(
        target: &Target<'s>,
        wanted: &[&Resource],
        served: Served,
        explain: bool,
        now: Timestamp,
    ) -> Self {
        let blank = |time| Self::blank(Some(target), time);
        match served {
            Served::Fresh { page, extracted_at, cached } => {
                blank(extracted_at).holding(page, wanted, cached, explain)
            }
            Served::Stale { page, extracted_at, cause } => blank(extracted_at)
                .holding(page, wanted, true, explain)
                .failing(Status::Stale, cause),
            Served::StaleRefused(cause) => blank(now).failing(Status::Error, cause),
            Served::Failed(failure) => blank(now).failing(failure.kind.into(), failure),
        }
    }

    fn blank(target: Option<&Target<'s>>, time: Timestamp) -> Self {
        let site = |target: &Target<'s>| SiteRef {
            domain: target.url.host_str().unwrap_or_default().to_owned(),
            name: &target.site.name,
            site: target.site,
        };
        Self {
            status: Status::Success,
            data: None,
            site: target.map(site),
            url: target.map(|target| target.url.to_string()),
            locale: target.and_then(|target| target.locale),
            cached: false,
            extracted_at: format!("{time:.3}"),
            cached_at: None,
            error: None,
            explain: None,
            digest: None,
        }
    }

    fn holding(
        self,
        mut page: CachedPage,
        wanted: &[&Resource],
        cached: bool,
        explain: bool,
    ) -> Self {
        let is_wanted = |name: &str| wanted.iter().any(|resource| resource.name == name);
        page.resources.retain(|(name, _)| is_wanted(name));
        let explain = explain.then(|| {
            let mut fields: Vec<(String, FieldReport)> =
                serde_json::from_str(page.fields.get()).unwrap_or_default();
            fields.retain(|(path, _)| {
                path.split(['.', '['])
                    .next()
                    .is_some_and(|root| root == "values" || is_wanted(root))
            });
            Object(fields)
        });
        let cached_at = cached.then(|| self.extracted_at.clone());
        Self {
            data: Some(Object(page.resources)),
            cached,
            cached_at,
            explain,
            digest: Some(page.digest),
            ..self
        }
    }

    fn failing(self, status: Status, failure: Failure) -> Self {
        let stated = failure.retry_after.map(|wait| wait.as_millis().div_ceil(1000).max(1) as u64);
        let retry_after =
            stated.or((failure.kind == FailureKind::RateLimited).then_some(DEFAULT_RETRY_SECONDS));
        Self {
            status,
            error: Some(ErrorBody { kind: failure.kind, message: failure.message, retry_after }),
            ..self
        }
    }

    pub(crate) fn http_status(&self) -> StatusCode {
        match self.status {
            Status::NoMatchingSite => StatusCode::NOT_FOUND,
            Status::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::OK,
        }
    }

    pub(crate) fn retry_after_seconds(&self) -> Option<u64> {
        self.error.as_ref().filter(|_| self.status == Status::RateLimited)?.retry_after
    }

    pub(crate) fn site(&self) -> Option<&'s Site> {
        self.site.as_ref().map(|site| site.site)
    }

    /// Weak, because it stands for the data: the times and `cached` may differ under one tag.
    pub(crate) fn etag(&self) -> Option<String> {
        let names: Vec<_> = self.data.as_ref()?.0.iter().map(|(name, _)| name).collect();
        let identity =
            format!("{:?} {names:?} {:?} {}", self.digest, self.status, self.explain.is_some());
        Some(format!("W/\"{}\"", hex::encode(&Sha256::digest(identity)[..12])))
    }
}
