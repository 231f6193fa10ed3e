//! One request's context: who serves it, on what, until when, and what there is to log.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode, header};
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use sitely_fetch::{Fetcher, Transport};
use sitely_kv_adapters::{Platform, StoreError, after, elapsed};

use crate::answer::{ApiError, set_header};
use crate::snapshot::Snapshot;
use crate::{Host, Service, Settings, VERSION};

/// The part of a request's time that is kept for storing its result and answering.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);

pub(crate) struct Call<'c> {
    pub(crate) service: &'c Service,
    pub(crate) settings: &'c Settings,
    pub(crate) platform: Platform,
    pub(crate) started: Timestamp,
    /// When fetching and waiting must be over.
    pub(crate) deadline: Timestamp,
    transport: &'c dyn Transport,
    headers: HeaderMap,
    /// The origin that the request came in on.
    origin: Option<String>,
    notes: RefCell<Notes>,
}

/// What is gathered on the way, for the answer's headers and the log.
#[derive(Default)]
struct Notes {
    timings: Vec<(&'static str, Duration)>,
    remaining_budget: Option<u32>,
    log: Map<String, Value>,
}

impl<'c> Call<'c> {
    pub(crate) fn new<B>(
        service: &'c Service,
        host: &'c Host,
        request: Option<&Request<B>>,
    ) -> Self {
        let (started, timeout) = (host.platform.runtime.now(), service.settings.request_timeout);
        Self {
            service,
            settings: &service.settings,
            platform: Platform {
                request_id: host.platform.runtime.random_id().into(),
                ..host.platform.clone()
            },
            started,
            deadline: after(started, timeout - TIME_TO_ANSWER.min(timeout / 10)),
            transport: host.transport.as_ref(),
            headers: request.map(|request| request.headers().clone()).unwrap_or_default(),
            origin: request.and_then(origin_of),
            notes: RefCell::default(),
        }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.platform.runtime.now()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub(crate) async fn snapshot(&self) -> Result<Arc<Snapshot>, ApiError> {
        self.service.snapshot.get(&self.platform).await.map_err(|error| self.unavailable(error))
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
            platform: &self.platform,
            transport: self.transport,
            deadline: self.deadline,
        }
    }

    /// Runs `work`, and adds its time to that of `name` in `Server-Timing`.
    pub(crate) async fn timed<T>(&self, name: &'static str, work: impl Future<Output = T>) -> T {
        let start = self.now();
        let output = work.await;
        let (took, timings) = (elapsed(start, self.now()), &mut self.notes.borrow_mut().timings);
        match timings.iter_mut().find(|(own, _)| *own == name) {
            Some((_, total)) => *total += took,
            None => timings.push((name, took)),
        }
        output
    }

    /// Adds to the request's log line. No URL goes there, since a path or a query can hold a secret.
    pub(crate) fn log(&self, name: &str, value: impl serde::Serialize) {
        self.notes.borrow_mut().log.insert(name.to_owned(), json!(value));
    }

    pub(crate) fn note_budget(&self, remaining: u32) {
        self.notes.borrow_mut().remaining_budget = Some(remaining);
    }

    /// Logs a fault that ends the request. Its detail is for the operator, not the caller.
    pub(crate) fn unavailable(&self, error: StoreError) -> ApiError {
        self.platform.forgive::<()>(Err(error));
        ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "storage_unavailable",
            "the service's storage is not answering; try again",
        )
    }

    pub(crate) fn finish(self, mut response: Response<String>) -> Response<String> {
        let (Notes { mut timings, remaining_budget, mut log }, took) =
            (self.notes.take(), elapsed(self.started, self.now()));
        timings.push(("total", took));
        let timings: Vec<_> =
            timings.iter().map(|(name, took)| format!("{name};dur={}", took.as_millis())).collect();
        set_header(&mut response, HeaderName::from_static("server-timing"), timings.join(", "));
        set_header(
            &mut response,
            HeaderName::from_static("x-request-id"),
            &self.platform.request_id,
        );
        set_header(&mut response, header::X_CONTENT_TYPE_OPTIONS, "nosniff");
        if let Some(remaining) = remaining_budget {
            set_header(
                &mut response,
                HeaderName::from_static("x-ratelimit-limit"),
                self.settings.key_requests_per_minute,
            );
            set_header(&mut response, HeaderName::from_static("x-ratelimit-remaining"), remaining);
        }
        response
            .headers_mut()
            .entry(header::CACHE_CONTROL)
            .or_insert(HeaderValue::from_static("no-store"));

        let mut line = json!({
            "level": "info",
            "time": self.started,
            "requestId": *self.platform.request_id,
            "status": response.status().as_u16(),
            "ms": took.as_millis() as u64,
        });
        line.as_object_mut().into_iter().for_each(|line| line.append(&mut log));
        self.platform.runtime.log(&line.to_string());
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
