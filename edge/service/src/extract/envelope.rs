//! The envelope that every extract answer comes in.

use http::StatusCode;
use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind};
use sitely_site::{FieldReport, Site, Target};

use super::Options;
use super::freshness::{Served, Unserved};
use super::walk::{Stop, Walk};
use crate::answer::ApiError;
use crate::call::Call;
use crate::drift::Suspicion;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Success,
    Stale,
    NoMatchingSite,
    Blocked,
    ForbiddenByRobots,
    RateLimited,
    Error,
}

impl From<FailureKind> for Status {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::NoMatchingSite | FailureKind::NoMatchingPage => Self::NoMatchingSite,
            FailureKind::Blocked | FailureKind::Captcha => Self::Blocked,
            FailureKind::ForbiddenByRobots => Self::ForbiddenByRobots,
            FailureKind::RateLimited | FailureKind::Overloaded => Self::RateLimited,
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
    pagination: Option<Pagination>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorBody>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Object<FieldReport>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<serde_json::Value>,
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
struct Pagination {
    pages_returned: usize,
    has_more: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_pages: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_items: Option<u64>,
    stopped_by: Stop,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorBody>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ErrorBody {
    kind: ErrorKind,
    message: String,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    service: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ErrorKind {
    Failure(FailureKind),
    /// Of a batch's entry that could not be served at all.
    Request(std::borrow::Cow<'static, str>),
}

impl From<Failure> for ErrorBody {
    fn from(Failure { kind, message, retry_after, service, .. }: Failure) -> Self {
        let retry_after = retry_after.map(|wait| wait.as_millis().div_ceil(1000).max(1) as u64);
        Self { kind: ErrorKind::Failure(kind), message, retry_after, service }
    }
}

/// Entries that are written as a JSON object, in order.
struct Object<T>(Vec<(String, T)>);

impl<T: Serialize> Serialize for Object<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'s> Envelope<'s> {
    /// A failure from before there was a page to speak of.
    pub(crate) fn unmatched(failure: Failure, now: Timestamp) -> Self {
        Self { status: failure.kind.into(), error: Some(failure.into()), ..Self::blank(None, now) }
    }

    pub(crate) fn refused(ApiError { kind, message, .. }: ApiError, now: Timestamp) -> Self {
        let error =
            ErrorBody { kind: ErrorKind::Request(kind), message, retry_after: None, service: None };
        Self { status: Status::Error, error: Some(error), ..Self::blank(None, now) }
    }

    pub(super) fn failed(
        target: &Target<'s>,
        Unserved { failure, stale_refused }: Unserved,
        now: Timestamp,
    ) -> Self {
        let status = if stale_refused { Status::Error } else { failure.kind.into() };
        Self { status, error: Some(failure.into()), ..Self::blank(Some(target), now) }
    }

    pub(super) fn holding(target: &Target<'s>, walk: Walk, options: &Options) -> Self {
        let Served { page, extracted_at, cached, stale } = walk.merged;
        let explain = options.explain.then(|| {
            let is_other_resource = |root: &str| {
                target.page.resources.iter().any(|resource| resource.name == root)
                    && !page.resources.iter().any(|(name, _)| name == root)
            };
            let mut fields: Vec<(String, FieldReport)> =
                serde_json::from_str(page.fields.get()).unwrap_or_default();
            fields
                .retain(|(path, _)| !path.split(['.', '[']).next().is_some_and(is_other_resource));
            Object(fields)
        });
        let pagination = (options.paginate || target.page.is_paginated()).then(|| Pagination {
            pages_returned: walk.pages,
            has_more: walk.cursor.is_some(),
            cursor: walk.cursor,
            total_pages: page.total_pages,
            total_items: page.total_items,
            stopped_by: walk.stopped_by,
            error: walk.failure.map(ErrorBody::from),
        });
        let blank = Self::blank(Some(target), extracted_at);
        Self {
            status: if stale.is_some() { Status::Stale } else { Status::Success },
            data: Some(Object(page.resources)),
            cached,
            cached_at: cached.then(|| blank.extracted_at.clone()),
            pagination,
            error: stale.map(ErrorBody::from),
            explain,
            digest: Some(page.digest),
            ..blank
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
            pagination: None,
            error: None,
            explain: None,
            warnings: Vec::new(),
            digest: None,
        }
    }

    pub(super) fn warn_of<'w>(&mut self, suspicions: impl Iterator<Item = &'w Suspicion>) {
        let warning = |suspicion: &Suspicion| serde_json::json!({"kind": "drift_suspected", "message": suspicion.message, "field": suspicion.field});
        self.warnings.extend(suspicions.map(warning));
    }

    pub(crate) fn count(&self, call: &Call<'_>) {
        call.count(|usage| {
            usage.cache_hits += i64::from(self.cached);
            usage.errors += i64::from(self.data.is_none());
        });
    }

    /// Adds how it went to the request's log line.
    pub(crate) fn log(&self, call: &Call<'_>) {
        call.journal.log("outcome", self.status);
        call.journal.log("cached", self.cached);
        self.site.iter().for_each(|site| call.journal.log("site", &site.domain));
        self.error.iter().for_each(|error| call.journal.log("error", &error.kind));
    }

    pub(crate) fn http_status(&self) -> StatusCode {
        match self.status {
            Status::NoMatchingSite => StatusCode::NOT_FOUND,
            Status::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::OK,
        }
    }

    pub(crate) fn retry_after_seconds(&self) -> Option<u64> {
        self.error
            .as_ref()
            .filter(|_| self.status == Status::RateLimited)
            .map(|error| error.retry_after.unwrap_or(1))
    }

    pub(crate) fn site(&self) -> Option<&'s Site> {
        self.site.as_ref().map(|site| site.site)
    }

    /// Weak, because it stands for the data: the times and `cached` may differ under one tag.
    pub(crate) fn etag(&self) -> Option<String> {
        let names: Vec<_> = self.data.as_ref()?.0.iter().map(|(name, _)| name).collect();
        let identity = serde_json::json!([
            self.digest,
            names,
            self.status,
            self.explain.is_some(),
            self.pagination,
            self.warnings.len()
        ])
        .to_string();
        Some(format!("W/\"{}\"", hex::encode(&Sha256::digest(identity)[..12])))
    }
}
