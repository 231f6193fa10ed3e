//! sitely's HTTP API, the same on every host.
//!
//! An entry point makes one [`Service`] per isolate, and hands it each request with that request's [`Host`].

mod answer;
mod auth;
mod call;
mod capture;
mod cors;
mod drift;
mod extract;
#[cfg(feature = "faults")]
mod faults;
mod feed;
mod journal;
mod maintenance;
mod openapi;
mod opensite;
mod packages;
mod pages;
mod routes;
mod seal;
mod settings;
mod snapshot;
mod tenant;
mod usage;

use std::net::IpAddr;
use std::rc::Rc;
use std::sync::Mutex;

use http::{Method, Request, Response};
use serde_json::json;
use sitely_fetch::{ByteStream, Failure, FailureKind, Transport};
use sitely_kv_adapters::Platform;
use sitely_opensite::Record;
use sitely_site::{HostnameTaken, Package, Registry};
use url::Url;

use crate::answer::ApiError;
use crate::call::Call;
pub use crate::capture::Capture;
use crate::journal::Journal;
pub use crate::openapi::document as openapi;
pub use crate::settings::{SettingError, Settings};
use crate::snapshot::SnapshotCell;

/// This release's version.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a platform lends the service for one request.
#[derive(Clone)]
pub struct Host {
    /// Storage, time and the log.
    pub platform: Platform,
    /// Outbound HTTP.
    pub transport: Rc<dyn Transport>,
}

/// The address that a request came from. An entry point puts it in the request's extensions.
#[derive(Debug, Clone, Copy)]
pub struct ClientAddress(pub IpAddr);

/// The service. It holds nothing that belongs to one request, so an isolate's requests can share it.
pub struct Service {
    settings: Settings,
    registry: Registry,
    router: routes::Router,
    snapshot: SnapshotCell,
    last_origin: Mutex<Option<Url>>,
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
        ApiError::misconfigured(self).into()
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
        Ok(Self {
            settings,
            registry,
            router: routes::Router::new(),
            snapshot: SnapshotCell::default(),
            last_origin: Mutex::default(),
        })
    }

    /// The packages that it was made from.
    pub fn packages(&self) -> &[Package] {
        self.registry.packages()
    }

    /// Answers one request. Every failure is an answer too.
    pub async fn handle(&self, host: &Host, request: Request<ByteStream>) -> Response<String> {
        let (journal, (head, body)) = (Journal::open(&host.platform), request.into_parts());
        let answer = match Call::begin(self, host, &journal, Some(&head)).await {
            Ok(call) => {
                #[cfg(feature = "faults")]
                let call = faults::inject(call).await;
                routes::dispatch(&call, &head, body).await
            }
            Err(error) => {
                error.log_cause(&journal.platform);
                journal.log("error", &error.kind);
                error.into()
            }
        };
        journal
            .close(answer)
            .map(|body| if head.method == Method::HEAD { String::new() } else { body })
    }

    /// Deletes what has expired, and collects usage: slices of it, until there is no more or ten are done.
    pub async fn maintain(&self, host: &Host) {
        for _ in 0..10 {
            if !self
                .unasked(host, async |call| maintenance::sweep(call).await)
                .await
                .is_ok_and(|swept| swept.more)
            {
                break;
            }
        }
    }

    /// Stores the usage that only this process knows of. For a server that is about to stop.
    pub async fn flush(&self, host: &Host) {
        let (platform, started) = (&host.platform, host.platform.runtime.now());
        for _ in 0..50 {
            if platform.forgive(usage::collect(platform, started, None, None).await) != Some(true) {
                break;
            }
        }
    }

    /// Does one slice of the drift rounds and the sitemap walks, and says whether another could follow at once. It ends
    /// early, between two pages, once `stop` says so.
    pub async fn fetch_scheduled(&self, host: &Host, stop: &dyn Fn() -> bool) -> bool {
        let (walked, runtime) = (
            self.unasked(host, async |call| maintenance::fetch(call, stop).await).await,
            &host.platform.runtime,
        );
        let time = answer::iso(runtime.now().as_millisecond());
        let line = match &walked {
            Ok(walked) if walked.is_empty() => return walked.more,
            Ok(walked) => json!({"level": "info", "time": time, "walk": walked}),
            Err(error) => json!({"level": "warn", "time": time, "message": error.message}),
        };
        runtime.log(&line.to_string());
        walked.is_ok_and(|walked| walked.more)
    }

    /// Reads any URL now, and keeps nothing. For the command line.
    ///
    /// # Errors
    /// The page cannot be fetched, for a reason other than that it is blocked or gone.
    pub async fn read(&self, host: &Host, url: &Url) -> Result<Record, Failure> {
        self.fetching(host, async |call| opensite::Index::of(call).read_once(url).await).await
    }

    /// Answers as `GET /v1/extract?<query>` would, but without a key. For the command line.
    pub async fn extract(&self, host: &Host, query: &str) -> Response<String> {
        self.unasked(host, async |call| routes::extract::by_query(call, query).await)
            .await
            .unwrap_or_else(Response::from)
    }

    /// Does work that no request asked for, as the root tenant.
    async fn unasked<T>(
        &self,
        host: &Host,
        work: impl AsyncFnOnce(&Call<'_>) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        let journal = Journal::open(&host.platform);
        let done = async { work(&Call::begin(self, host, &journal, None).await?).await };
        done.await.inspect_err(|error| error.log_cause(&journal.platform))
    }

    async fn fetching<T>(
        &self,
        host: &Host,
        work: impl AsyncFnOnce(&Call<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let done = self.unasked(host, async |call| Ok(work(call).await)).await;
        done.map_err(|error| Failure::new(FailureKind::GateUnavailable, error.message))?
    }
}
