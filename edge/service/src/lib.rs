//! sitely's HTTP API, the same on every host.
//!
//! An entry point makes one [`Service`] per isolate, and hands it each request with that request's [`Host`].

mod base;
mod capture;
mod context;
mod http;
mod jobs;
mod operations;
mod owners;
mod readings;
mod state;
mod tasks;
mod watches;
mod webhooks;

use std::future::pending;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use ::http::{Request, Response};
use serde_json::json;
use sitely_api::Time;
use sitely_fetch::{ByteStream, Failure, FailureKind, Transport};
use sitely_kv_adapters::{Platform, elapsed};
use sitely_opensite::Record;
use sitely_site::{HostnameTaken, Package, Registry};
use url::Url;

use crate::base::{ApiError, Journal};
pub use crate::base::{SettingError, Settings};
pub use crate::capture::{Capture, RequestCapture};
use crate::context::{Context, Deployment};
pub use crate::http::{Body, ClientAddress, openapi};
use crate::operations::mcp;
use crate::readings::content::ContentRequest;
use crate::readings::record::LiveReader;
use crate::readings::typed::ExtractRequest;
use crate::state::usage;
use crate::tasks::Driver;

/// After this long a scheduled run begins nothing more, so that it is over before the next.
const SCHEDULED_TIME: Duration = Duration::from_secs(45);

/// What a platform lends the service for one request.
#[derive(Clone)]
pub struct Host {
    /// Storage, time and the log.
    pub platform: Platform,
    /// Outbound HTTP.
    pub transport: Rc<dyn Transport>,
}

/// The service. It holds nothing that belongs to one request, so an isolate's requests can share it.
pub struct Service {
    deployment: Deployment,
}

/// Why the service cannot start.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// A setting is wrong.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// Two packages clash.
    #[error(transparent)]
    Packages(#[from] HostnameTaken),
}

/// Why a run of the scheduled work failed.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the scheduled work failed: {0}")]
pub struct ScheduleError(String);

impl From<ApiError> for ScheduleError {
    fn from(error: ApiError) -> Self {
        Self(error.describe_cause())
    }
}

impl StartError {
    /// The answer to every request, on a host that cannot refuse to start.
    pub fn answer(&self) -> Response<String> {
        http::error_text(&ApiError::misconfigured(self))
    }
}

impl Service {
    /// Makes the service from its packages, and a look-up of each of [`Settings::NAMES`].
    ///
    /// # Errors
    /// A setting is wrong, or two packages claim one hostname.
    pub fn new(
        setting: impl Fn(&str) -> Option<String>,
        packages: Vec<Package>,
    ) -> Result<Self, StartError> {
        let (settings, registry) = (Settings::read(&setting)?, Registry::new(packages)?);
        Ok(Self { deployment: Deployment::new(settings, registry) })
    }

    /// Answers one request. Every failure is an answer too.
    pub async fn handle(&self, host: &Host, request: Request<ByteStream>) -> Response<String> {
        self.handle_until(host, request, pending()).await
    }

    /// The same, for a host that can tell when the caller hangs up. Then the request stops fetching, and gives
    /// back what it holds. If its future is dropped instead, that takes until its leases expire.
    pub async fn handle_until(
        &self,
        host: &Host,
        request: Request<ByteStream>,
        hang_up: impl Future<Output = ()>,
    ) -> Response<String> {
        http::as_text(self.respond(host, request, hang_up).await).await
    }

    /// The same, for a host that can send a body as it is made. A job's results can be too large to hold.
    #[doc(hidden)]
    pub async fn respond(
        &self,
        host: &Host,
        request: Request<ByteStream>,
        hang_up: impl Future<Output = ()>,
    ) -> Response<Body> {
        let (journal, transport) =
            (self.deployment.journal(&host.platform), host.transport.as_ref());
        http::handle(&self.deployment, transport, &journal, request, pin!(hang_up)).await
    }

    /// Deletes what has expired, and collects usage: slices of it, until there is no more or ten are done.
    pub async fn maintain(&self, host: &Host) {
        _ = self.sweep(host).await;
    }

    /// Does a minute's scheduled work: [`maintain`](Self::maintain), and then slices of
    /// [`fetch_scheduled`](Self::fetch_scheduled) up to `SCHEDULE_MAX_SLICES`.
    ///
    /// # Errors
    /// Some of it failed. The log has the cause too.
    pub async fn run_schedule(&self, host: &Host) -> Result<(), ScheduleError> {
        let (started, swept) = (host.platform.runtime.now(), self.sweep(host).await);
        let is_late = || elapsed(started, host.platform.runtime.now()) >= SCHEDULED_TIME;
        for _ in 0..self.deployment.settings.max_scheduled_slices {
            if !self.run_tasks(host, &is_late).await? || is_late() {
                break;
            }
        }
        Ok(swept?)
    }

    async fn sweep(&self, host: &Host) -> Result<(), ApiError> {
        self.deployment.metrics.send(&self.deployment.journal(&host.platform).platform).await;
        for _ in 0..10 {
            if !self.run_in_background(host, async |cx| tasks::sweep(cx).await).await?.more {
                break;
            }
        }
        Ok(())
    }

    /// Moves the usage and metrics that this process has counted to their stores. For a server that is about to stop.
    pub async fn flush(&self, host: &Host) {
        let Journal { platform, started, .. } = &self.deployment.journal(&host.platform);
        self.deployment.metrics.send(platform).await;
        for _ in 0..50 {
            if platform.ok_or_log(usage::collect(platform, *started, None, None).await)
                != Some(true)
            {
                break;
            }
        }
    }

    /// Does one slice of the drift rounds, the sitemap walks, the jobs, the watches and the webhooks, and says whether
    /// another could follow at once. It ends early, between two pages, once `stop` says so.
    pub async fn fetch_scheduled(&self, host: &Host, stop: &dyn Fn() -> bool) -> bool {
        self.run_tasks(host, stop).await.unwrap_or(false)
    }

    /// The same for only the jobs, the watches and their webhooks, which should not wait for the schedule.
    ///
    /// # Errors
    /// A store failed. The log has the cause too.
    pub async fn run_jobs(
        &self,
        host: &Host,
        stop: &dyn Fn() -> bool,
    ) -> Result<bool, ScheduleError> {
        let work = async |cx: &Context<'_>| tasks::run(cx, Driver::Queue, stop).await;
        Ok(self.run_in_background(host, work).await?.more)
    }

    async fn run_tasks(&self, host: &Host, stop: &dyn Fn() -> bool) -> Result<bool, ApiError> {
        let report = self
            .run_in_background(host, async |cx| tasks::run(cx, Driver::Schedule, stop).await)
            .await;
        let time = Time(host.platform.runtime.now());
        let line = match &report {
            Ok(walk) if walk.pages_read + walk.records_declared + walk.problems.len() == 0 => {
                return Ok(walk.more);
            }
            Ok(walk) => json!({"level": "info", "time": time, "walk": walk}),
            Err(error) => json!({"level": "warn", "time": time, "message": error.body.message}),
        };
        host.platform.runtime.log(&line.to_string());
        report.map(|walk| walk.more)
    }

    /// Does work outside any request, as the root tenant.
    async fn run_in_background<T>(
        &self,
        host: &Host,
        work: impl AsyncFnOnce(&Context<'_>) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        let (journal, transport) =
            (self.deployment.journal(&host.platform), host.transport.as_ref());
        let done = async {
            let cx = Context::begin(&self.deployment, transport, &journal, None).await?;
            let done = work(&cx).await;
            cx.count_in_metrics();
            journal.clean_up().await;
            done
        };
        done.await.inspect_err(|error| error.log_cause(&journal.platform))
    }
}

/// For the command line.
impl Service {
    /// The longest that a request can take.
    #[doc(hidden)]
    pub fn request_timeout(&self) -> Duration {
        self.deployment.settings.request_timeout
    }

    /// The packages that it was made from.
    #[doc(hidden)]
    pub fn packages(&self) -> &[Package] {
        self.deployment.registry.packages()
    }

    /// Reads any URL now, and stores nothing. A page that is blocked or gone has a record too.
    #[doc(hidden)]
    pub async fn read(&self, host: &Host, url: &Url) -> Result<Record, Failure> {
        self.fetching(host, async |cx| Ok(LiveReader::new(cx).read(url, None).await?.record)).await
    }

    /// Takes secrets from `lookup`, and sends each wherever its package says. It is for a person's own command.
    #[doc(hidden)]
    #[must_use]
    #[doc(hidden)]
    pub fn with_secrets(mut self, lookup: fn(&str) -> Result<String, String>) -> Self {
        self.deployment.settings.local_secrets = Some(lookup);
        self
    }

    /// Answers as `GET /v1/extract?<query>` would, but without a key.
    #[doc(hidden)]
    pub async fn extract(&self, host: &Host, query: &str) -> Response<String> {
        let work = async |cx: &Context<'_>| {
            http::answer_extraction(cx, &ExtractRequest::by_url(query)?, None).await
        };
        let answer = self.run_in_background(host, work).await;
        http::as_text(answer.unwrap_or_else(|error| http::error_response(&error))).await
    }

    /// Likewise for `GET /v1/content?<query>`.
    #[doc(hidden)]
    pub async fn content(&self, host: &Host, query: &str) -> Response<String> {
        let work = async |cx: &Context<'_>| {
            http::answer_content(cx, &ContentRequest::by_query(query)?, None).await
        };
        let answer = self.run_in_background(host, work).await;
        http::as_text(answer.unwrap_or_else(|error| http::error_response(&error))).await
    }

    /// Answers one message of MCP, unless it is a notification.
    #[doc(hidden)]
    pub async fn mcp(&self, host: &Host, message: &[u8]) -> Option<serde_json::Value> {
        let work = async |cx: &Context<'_>| Ok(mcp::answer(cx, message, None).await);
        Some(self.run_in_background(host, work).await.ok()??.json)
    }

    /// Fetches a response and its whole body, through the guard and the gate. Any status is a result,
    /// but for a challenge.
    #[doc(hidden)]
    pub async fn capture(
        &self,
        host: &Host,
        capture: Capture<'_>,
    ) -> Result<(sitely_site::Response, Vec<u8>), Failure> {
        self.capture_request(host, capture.into()).await
    }

    /// The same, for any of a package's requests.
    #[doc(hidden)]
    #[doc(hidden)]
    pub async fn capture_request(
        &self,
        host: &Host,
        capture: RequestCapture<'_>,
    ) -> Result<(sitely_site::Response, Vec<u8>), Failure> {
        self.fetching(host, async |cx| capture::capture(cx, capture).await).await
    }

    async fn fetching<T>(
        &self,
        host: &Host,
        work: impl AsyncFnOnce(&Context<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let done = self.run_in_background(host, async |cx| Ok(work(cx).await)).await;
        done.map_err(|error| error.into_failure(FailureKind::GateUnavailable))?
    }
}
