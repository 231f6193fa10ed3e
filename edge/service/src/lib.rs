//! sitely's HTTP API, the same on every host.
//!
//! An entry point makes one [`Service`] per isolate, and hands it each request with that request's [`Host`].

mod base;
mod capture;
mod context;
mod http;
mod operations;
mod readings;
mod state;
mod tasks;

use std::rc::Rc;

use ::http::{Request, Response};
use serde_json::json;
use sitely_api::Time;
use sitely_fetch::{ByteStream, Failure, FailureKind, Transport};
use sitely_kv_adapters::Platform;
use sitely_opensite::Record;
use sitely_site::{HostnameTaken, Package, Registry};
use url::Url;

use crate::base::{ApiError, Journal};
pub use crate::base::{SettingError, Settings};
pub use crate::capture::Capture;
use crate::context::{Context, Deployment};
pub use crate::http::{ClientAddress, openapi};
use crate::readings::record::LiveReader;
use crate::readings::typed::ExtractRequest;
use crate::state::usage;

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

impl StartError {
    /// The answer to every request, on a host that cannot refuse to start.
    pub fn answer(&self) -> Response<String> {
        http::error_response(&ApiError::misconfigured(self))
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
        let journal = Journal::open(&host.platform);
        http::handle(&self.deployment, host.transport.as_ref(), &journal, request).await
    }

    /// Deletes what has expired, and collects usage: slices of it, until there is no more or ten are done.
    pub async fn maintain(&self, host: &Host) {
        for _ in 0..10 {
            let swept = self.run_in_background(host, async |cx| tasks::sweep(cx).await).await;
            if !swept.is_ok_and(|swept| swept.more) {
                break;
            }
        }
    }

    /// Stores the usage that only this process knows of. For a server that is about to stop.
    pub async fn flush(&self, host: &Host) {
        let (platform, started) = (&host.platform, host.platform.runtime.now());
        for _ in 0..50 {
            if platform.ok_or_log(usage::collect(platform, started, None, None).await) != Some(true)
            {
                break;
            }
        }
    }

    /// Does one slice of the webhook retries, the drift rounds and the sitemap walks, and says whether
    /// another could follow at once. It ends early, between two pages, once `stop` says so.
    pub async fn fetch_scheduled(&self, host: &Host, stop: &dyn Fn() -> bool) -> bool {
        let report = self.run_in_background(host, async |cx| tasks::run(cx, stop).await).await;
        let time = Time(host.platform.runtime.now());
        let line = match &report {
            Ok(walk) if walk.pages_read + walk.records_declared + walk.problems.len() == 0 => {
                return walk.more;
            }
            Ok(walk) => json!({"level": "info", "time": time, "walk": walk}),
            Err(error) => json!({"level": "warn", "time": time, "message": error.body.message}),
        };
        host.platform.runtime.log(&line.to_string());
        report.is_ok_and(|walk| walk.more)
    }

    /// Does work outside any request, as the root tenant.
    async fn run_in_background<T>(
        &self,
        host: &Host,
        work: impl AsyncFnOnce(&Context<'_>) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        let (journal, transport) = (Journal::open(&host.platform), host.transport.as_ref());
        let done = async {
            work(&Context::begin(&self.deployment, transport, &journal, None).await?).await
        };
        done.await.inspect_err(|error| error.log_cause(&journal.platform))
    }
}

/// For the command line.
#[doc(hidden)]
impl Service {
    /// The packages that it was made from.
    pub fn packages(&self) -> &[Package] {
        self.deployment.registry.packages()
    }

    /// Reads any URL now, and stores nothing. A page that is blocked or gone has a record too.
    pub async fn read(&self, host: &Host, url: &Url) -> Result<Record, Failure> {
        self.fetching(host, async |cx| Ok(LiveReader::new(cx).read(url, None, false).await?.record))
            .await
    }

    /// Answers as `GET /v1/extract?<query>` would, but without a key.
    pub async fn extract(&self, host: &Host, query: &str) -> Response<String> {
        let work = async |cx: &Context<'_>| {
            http::answer_extraction(cx, &ExtractRequest::by_url(query)?, None).await
        };
        self.run_in_background(host, work)
            .await
            .unwrap_or_else(|error| http::error_response(&error))
    }

    /// Fetches a response and its whole body, through the guard and the gate. Any status is a result,
    /// but for a challenge.
    pub async fn capture(
        &self,
        host: &Host,
        capture: Capture<'_>,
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
