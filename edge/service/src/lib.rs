//! sitely's HTTP API, the same on every host.
//!
//! An entry point makes one [`Service`] per isolate, and hands it each request with that request's [`Host`].

mod answer;
mod auth;
mod call;
mod capture;
mod extract;
#[cfg(feature = "faults")]
mod faults;
mod maintenance;
mod opensite;
mod pages;
mod routes;
mod seal;
mod settings;
mod snapshot;

use std::net::IpAddr;
use std::rc::Rc;
use std::sync::Mutex;

use http::{Method, Request, Response};
use sitely_fetch::{ByteStream, Failure, FailureKind, Transport};
use sitely_kv_adapters::Platform;
use sitely_opensite::Record;
use sitely_site::{HostnameTaken, Package, Registry};
use url::Url;

use crate::answer::ApiError;
use crate::call::Call;
pub use crate::capture::Capture;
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
    last_origin: Mutex<Option<String>>,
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

    /// Answers one request. Every failure is an answer too.
    pub async fn handle(&self, host: &Host, request: Request<ByteStream>) -> Response<String> {
        let call = Call::new(self, host, Some(&request));
        #[cfg(feature = "faults")]
        let call = faults::inject(call).await;
        let wants_body = request.method() != Method::HEAD;
        let answer = routes::dispatch(&call, request).await;
        call.finish(answer).map(|body| if wants_body { body } else { String::new() })
    }

    /// Deletes what has expired: slices of it, until there is no more or ten are done.
    pub async fn maintain(&self, host: &Host) {
        let call = Call::new::<()>(self, host, None);
        for _ in 0..10 {
            if !maintenance::sweep(&call).await.is_ok_and(|swept| swept.more) {
                break;
            }
        }
    }

    /// Does one slice of the sitemap walks, and says whether another could follow at once. It ends
    /// early, between two pages, once `stop` says so.
    pub async fn walk_sitemaps(&self, host: &Host, stop: &dyn Fn() -> bool) -> bool {
        let call = Call::new::<()>(self, host, None);
        let walked = opensite::walker::run_slice(&call, stop).await;
        let line = match &walked {
            Ok(walked) if walked.is_empty() => return walked.more,
            Ok(walked) => {
                serde_json::json!({"level": "info", "time": call.started, "walk": walked})
            }
            Err(error) => {
                serde_json::json!({"level": "warn", "time": call.started, "message": error.message})
            }
        };
        call.platform.runtime.log(&line.to_string());
        walked.is_ok_and(|walked| walked.more)
    }

    /// Reads any URL now, and keeps nothing. For the command line.
    ///
    /// # Errors
    /// The page cannot be fetched, for a reason other than that it is blocked or gone.
    pub async fn read(&self, host: &Host, url: &Url) -> Result<Record, Failure> {
        let call = Call::new::<()>(self, host, None);
        let index = opensite::Index::of(&call).await;
        index
            .map_err(|error| Failure::new(FailureKind::GateUnavailable, error.message))?
            .read_once(url)
            .await
    }

    /// Answers as `GET /v1/extract?<query>` would, but without a key. For the command line.
    pub async fn extract(&self, host: &Host, query: &str) -> Response<String> {
        routes::extract::by_query(&Call::new::<()>(self, host, None), query)
            .await
            .unwrap_or_else(Response::from)
    }
}
