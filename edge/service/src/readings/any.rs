//! Any one of the readings with its options, for work that applies it to URLs later.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sitely_api::{ErrorBody, ReadingKind, StoppedBy};
use sitely_fetch::{Failure, FailureKind, Pace};
use sitely_opensite::Status;
use sitely_site::{Site, Target};
use url::Url;

use super::Extracted;
use super::columns::{self, Column};
use super::content::{self, ContentRequest};
use super::options::{as_text, take_flag};
use super::record::{self, Want, store};
use super::typed::{self, Allowance, ExtractRequest};
use crate::base::{ApiError, error_body, input};
use crate::context::{Context, no_package};

/// Options are checked before there is a URL to read.
const ANY_URL: &str = "https://example.com/";

/// Jobs and watches store it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AnyReading {
    #[serde(rename = "reading")]
    pub(crate) kind: ReadingKind,
    pub(crate) options: Map<String, Value>,
}

/// What came of reading one URL.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The JSON that the reading's own route would answer with.
    pub(crate) answer: String,
    pub(crate) is_success: bool,
    /// Why it failed, or why its data is stale or not whole.
    pub(crate) failure: Option<Failure>,
    /// Those of its package's page.
    pub(crate) columns: Vec<Column>,
    /// Of typed data.
    pub(crate) digest: Option<String>,
    /// The next page of its list, and whether that was only counted to.
    pub(crate) next: Option<(String, bool)>,
}

impl AnyReading {
    pub(crate) fn new(
        cx: &Context<'_>,
        kind: ReadingKind,
        options: Option<Map<String, Value>>,
    ) -> Result<Self, ApiError> {
        let mut reading = Self { kind, options: options.unwrap_or_default() };
        if let Some(name) = ["url", "site", "resource", "cursor"]
            .into_iter()
            .find(|own| reading.options.contains_key(*own))
        {
            return Err(input::unknown_option(name, false));
        }
        // Only records are ever listed.
        reading.options.retain(|name, _| name != "list" || kind == ReadingKind::Record);
        match kind {
            ReadingKind::Extract => drop(ExtractRequest::from_entry(reading.entry(ANY_URL))?),
            ReadingKind::Content => drop(ContentRequest::from_entry(reading.entry(ANY_URL))?),
            ReadingKind::Record => drop(reading.record_options()?),
        }
        if kind != ReadingKind::Extract {
            cx.may_read_any_url()?;
        }
        Ok(reading)
    }

    /// Fails only if the service's storage does.
    pub(crate) async fn read(&self, cx: &Context<'_>, url: &str) -> Result<Outcome, ApiError> {
        let read = async {
            match self.kind {
                ReadingKind::Extract => {
                    let request = ExtractRequest::from_entry(self.entry(url))?.alone();
                    let extracted = typed::extract(cx, &request, &Allowance::of_one_walk()).await?;
                    Ok(Outcome::of(cx, extracted, &request.options.resources))
                }
                ReadingKind::Content => {
                    let extracted =
                        content::read(cx, &ContentRequest::from_entry(self.entry(url))?).await?;
                    Ok(Outcome::of(cx, extracted, &[]))
                }
                ReadingKind::Record => self.read_record(cx, &input::url(url)?).await,
            }
        };
        match Box::pin(read).await {
            Err(error) if error.is_storage_failure() => Err(error),
            read => Ok(read.unwrap_or_else(|error| {
                cx.count(|usage| usage.errors += 1);
                Outcome::refused(url, error.body, cx.now())
            })),
        }
    }

    /// The package that it would read `url` with.
    pub(crate) async fn site_at<'c>(
        &self,
        cx: &'c Context<'_>,
        url: &Url,
    ) -> Result<Option<&'c Site>, ApiError> {
        cx.site_for(url.host_str().unwrap_or_default(), self.package()).await
    }

    /// The platform's package that it names.
    pub(crate) fn package(&self) -> Option<&str> {
        self.options.get("package")?.as_str().filter(|id| !id.trim().is_empty())
    }

    /// The page of a package that it would read `url` as.
    pub(crate) async fn target<'c>(
        &self,
        cx: &'c Context<'_>,
        url: &Url,
    ) -> Result<Option<Target<'c>>, ApiError> {
        let site = self.site_at(cx, url).await?;
        let locale = self.options.get("locale").and_then(Value::as_str);
        Ok(site.and_then(|site| site.target(url.clone(), locale).ok()))
    }

    /// Those that do not depend on a package.
    pub(crate) fn columns(&self) -> Vec<Column> {
        match (self.kind, ContentRequest::from_entry(self.entry(ANY_URL))) {
            (ReadingKind::Content, Ok(request)) => columns::of_content(&request.options().formats),
            (ReadingKind::Record, _) => columns::of_record(),
            _ => Vec::new(),
        }
    }

    /// Those of the package's page for `url`.
    pub(crate) async fn columns_at(
        &self,
        cx: &Context<'_>,
        url: &Url,
    ) -> Result<Vec<Column>, ApiError> {
        let site = self
            .site_at(cx, url)
            .await?
            .ok_or_else(|| no_package(url.host_str().unwrap_or_default()))?;
        let options = ExtractRequest::from_entry(self.entry(url.as_str()))?.options;
        let target = site.target(url.clone(), options.locale.as_deref());
        let target = target.map_err(|error| ApiError::not_found("no_matching_page", error))?;
        Ok(columns::of_page(target.page, &options.resources))
    }

    /// About how fast it may read this host.
    pub(crate) fn pace(&self, cx: &Context<'_>, url: &Url) -> Pace {
        let lane = cx.lane("", url, None);
        let pace = lane.host_pace.filter(|_| self.kind == ReadingKind::Extract).or(lane.pace);
        pace.unwrap_or(Pace {
            requests_per_second: cx.settings.fetch.default_rps,
            max_concurrent: 1,
        })
    }

    fn entry(&self, url: &str) -> Value {
        json!({"url": url, "options": self.options})
    }

    /// Which record will do, and whether it may be listed.
    fn record_options(&self) -> Result<(Want, bool), ApiError> {
        let mut params = as_text(self.options.clone())?;
        let want = if take_flag(&mut params, "fresh", false)? { Want::Now } else { Want::Fresh };
        let is_listed = take_flag(&mut params, "list", false)?;
        params
            .keys()
            .next()
            .map_or(Ok((want, is_listed)), |name| Err(input::unknown_option(name, false)))
    }

    async fn read_record(&self, cx: &Context<'_>, url: &Url) -> Result<Outcome, ApiError> {
        let (want, is_listed) = self.record_options()?;
        let served = match record::read(cx, url, want).await {
            Ok(served) => served,
            Err(failure) => {
                cx.count(|usage| usage.errors += 1);
                return Ok(Outcome::failed(url.as_str(), failure, cx.now()));
            }
        };
        if is_listed {
            store::make_public(cx, url).await?;
        }
        let record = served.row.parse()?;
        let kind = match record.status {
            Status::Gone => Some(FailureKind::NotFound),
            Status::Blocked => Some(FailureKind::Blocked),
            _ => None,
        };
        let lasting = kind.map(|kind| Failure::new(kind, record.sitely.reason.unwrap_or_default()));
        Ok(Outcome {
            answer: served.row.answer(served.stale.clone()),
            is_success: lasting.is_none(),
            failure: served.stale.or(lasting),
            ..Outcome::default()
        })
    }
}

impl Outcome {
    pub(crate) fn failed(url: &str, failure: Failure, now: Timestamp) -> Self {
        Self::without_data(url, Extracted::unmatched(failure, now))
    }

    /// For a URL that could not be asked for at all.
    pub(crate) fn refused(url: &str, error: ErrorBody, now: Timestamp) -> Self {
        Self::without_data(url, Extracted::refused(error, now))
    }

    /// Why it has no data that is both fresh and whole.
    pub(crate) fn error(&self) -> Option<ErrorBody> {
        let answer =
            || serde_json::from_str::<Value>(&self.answer).ok().filter(|_| !self.is_success);
        self.failure
            .clone()
            .map(error_body)
            .or_else(|| ErrorBody::deserialize(&answer()?["error"]).ok())
    }

    fn without_data(url: &str, Extracted { mut envelope, failure, .. }: Extracted<'_>) -> Self {
        envelope.url = Some(url.to_owned());
        Self { answer: json!(envelope).to_string(), failure, ..Self::default() }
    }

    fn of(cx: &Context<'_>, extracted: Extracted<'_>, wanted: &[String]) -> Self {
        extracted.count(cx);
        let Extracted { envelope, page, failure, next, digest, .. } = extracted;
        let is_cut_short =
            envelope.pagination.as_ref().is_some_and(|own| own.stopped_by == StoppedBy::Time);
        Self {
            answer: serde_json::to_string(&envelope).unwrap_or_default(),
            is_success: envelope.data.is_some(),
            failure: failure.or(is_cut_short
                .then(|| Failure::new(FailureKind::Timeout, "its walk ran out of time"))),
            columns: page.map(|page| columns::of_page(page, wanted)).unwrap_or_default(),
            digest: page.and(digest),
            next: next.zip(page.map(|page| page.is_counted())),
        }
    }
}
