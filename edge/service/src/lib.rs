//! sitely's HTTP API, the same on every host.
//!
//! An entry point makes one [`Service`] per isolate, and hands it each request with that request's [`Host`].

mod answer;
mod auth;
mod call;
mod extract;
#[cfg(feature = "faults")]
mod faults;
mod maintenance;
mod opensite;
mod routes;
mod settings;
mod snapshot;

use std::rc::Rc;

use http::{Method, Request, Response};
use sitely_fetch::{ByteStream, Failure, Transport};
use sitely_kv_adapters::Platform;
use sitely_opensite::Record;
use sitely_site::{HostnameTaken, Package, Registry};
use url::Url;

use crate::answer::ApiError;
use crate::call::Call;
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

/// The service. It holds nothing that belongs to one request, so an isolate's requests can share it.
pub struct Service {
    settings: Settings,
    registry: Registry,
    router: routes::Router,
    snapshot: SnapshotCell,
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
        })
    }

    /// Answers one request. Every failure is an answer too.
    pub async fn handle(&self, host: &Host, request: Request<ByteStream>) -> Response<String> {
        let call = Call::new(self, host, Some(&request));
        #[cfg(feature = "faults")]
        let call = faults::inject(call).await;
        let wants_body = request.method() != Method::HEAD;
        let answer = routes::dispatch(&call, request)
            .await
            .inspect_err(|error| call.log("error", error.kind));
        call.finish(answer.unwrap_or_else(Response::from))
            .map(|body| if wants_body { body } else { String::new() })
    }

    /// Does the scheduled work: slices of it, until there is no more or ten are done.
    pub async fn maintain(&self, host: &Host) {
        let call = Call::new::<()>(self, host, None);
        for _ in 0..10 {
            if !maintenance::run_slice(&call).await.is_ok_and(|swept| swept.more) {
                break;
            }
        }
    }

    /// Reads any URL now, and keeps nothing. For the command line.
    ///
    /// # Errors
    /// The page cannot be fetched, for a reason other than that it is blocked or gone.
    pub async fn read(&self, host: &Host, url: &Url) -> Result<Record, Failure> {
        opensite::read(&Call::new::<()>(self, host, None), url).await
    }

    /// Answers as `GET /v1/extract?<query>` would, but without a key. For the command line.
    pub async fn extract(&self, host: &Host, query: &str) -> Response<String> {
        routes::extract::by_url(&Call::new::<()>(self, host, None), query)
            .await
            .unwrap_or_else(Response::from)
    }
}
