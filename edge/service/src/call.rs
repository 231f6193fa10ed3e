//! One request's context: who serves it, on what, and how long each part took.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode, header};
use jiff::Timestamp;
use sitely_fetch::Fetcher;
use sitely_kv_adapters::{Platform, StoreError, elapsed};

use crate::answer::{ApiError, set_header};
use crate::snapshot::Snapshot;
use crate::{Host, Service, Settings, VERSION};

pub(crate) struct Call<'c> {
    pub(crate) service: &'c Service,
    pub(crate) settings: &'c Settings,
    pub(crate) platform: &'c Platform,
    pub(crate) headers: HeaderMap,
    host: &'c Host,
    id: String,
    started: Timestamp,
    /// The origin that the request came in on.
    origin: Option<String>,
    /// Entries for `Server-Timing`.
    timings: RefCell<Vec<String>>,
}

impl<'c> Call<'c> {
    pub(crate) fn new<B>(
        service: &'c Service,
        host: &'c Host,
        request: Option<&Request<B>>,
    ) -> Self {
        let runtime = &host.platform.runtime;
        Self {
            service,
            settings: &service.settings,
            platform: &host.platform,
            headers: request.map(|request| request.headers().clone()).unwrap_or_default(),
            host,
            id: runtime.random_id(),
            started: runtime.now(),
            origin: request.and_then(origin_of),
            timings: RefCell::default(),
        }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.platform.runtime.now()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub(crate) async fn snapshot(&self) -> Result<Arc<Snapshot>, ApiError> {
        self.service.snapshot.get(self.platform).await.map_err(|error| self.unavailable(&error))
    }

    pub(crate) fn fetcher(&self) -> Fetcher<'_> {
        let user_agent = self.settings.user_agent.clone().unwrap_or_else(|| {
            let public_url =
                self.settings.public_url.as_ref().map(|url| url.as_str().trim_end_matches('/'));
            let contact =
                public_url.or(self.origin.as_deref()).map(|origin| format!(" (+{origin}/bot)"));
            let text = format!("sitely/{VERSION} OpenSite/0.1{}", contact.unwrap_or_default());
            text.parse().unwrap_or(HeaderValue::from_static("sitely"))
        });
        Fetcher {
            settings: &self.settings.fetch,
            user_agent,
            platform: self.platform,
            transport: self.host.transport.as_ref(),
        }
    }

    /// Runs `work`, and names it in `Server-Timing`.
    pub(crate) async fn timed<T>(&self, name: &str, work: impl Future<Output = T>) -> T {
        let start = self.now();
        let output = work.await;
        self.timings
            .borrow_mut()
            .push(format!("{name};dur={}", elapsed(start, self.now()).as_millis()));
        output
    }

    /// Logs a fault that the request gets past.
    pub(crate) fn warn(&self, error: &StoreError) {
        self.warner()(error);
    }

    /// [`warn`](Self::warn), for work that outlives the call.
    pub(crate) fn warner(&self) -> impl Fn(&StoreError) + use<> {
        let (runtime, id) = (Rc::clone(&self.platform.runtime), self.id.clone());
        move |error| {
            runtime.log(&serde_json::json!({"level": "warn", "requestId": id, "message": error.to_string()}).to_string())
        }
    }

    /// Logs a fault that ends the request. Its detail is for the operator, not the caller.
    pub(crate) fn unavailable(&self, error: &StoreError) -> ApiError {
        self.warn(error);
        ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "storage_unavailable",
            "the service's storage is not answering; try again",
        )
    }

    pub(crate) fn finish(self, mut response: Response<String>) -> Response<String> {
        let mut timings = self.timings.take();
        timings.push(format!("total;dur={}", elapsed(self.started, self.now()).as_millis()));
        set_header(&mut response, HeaderName::from_static("server-timing"), timings.join(", "));
        set_header(&mut response, HeaderName::from_static("x-request-id"), &self.id);
        set_header(&mut response, header::X_CONTENT_TYPE_OPTIONS, "nosniff");
        response
            .headers_mut()
            .entry(header::CACHE_CONTROL)
            .or_insert(HeaderValue::from_static("no-store"));
        response
    }
}

/// Parsed and written again, because the `Host` header is the caller's text.
fn origin_of<B>(request: &Request<B>) -> Option<String> {
    let host = request.uri().authority().map(|authority| authority.as_str());
    let host = host.or_else(|| request.headers().get(header::HOST)?.to_str().ok())?;
    let url =
        url::Url::parse(&format!("{}://{host}", request.uri().scheme_str().unwrap_or("http")))
            .ok()?;
    Some(url.origin().ascii_serialization())
}
