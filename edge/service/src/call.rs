//! One request's context: who serves it, on what, until when, and what there is to log.

use std::cell::{Cell, RefCell};
use std::net::IpAddr;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode, header};
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use sitely_fetch::{ByteStream, Fetcher, Outbound, Transport, TransportError};
use sitely_kv_adapters::{Platform, StoreError, after, elapsed};

use crate::answer::{ApiError, set_header};
use crate::snapshot::Snapshot;
use crate::{ClientAddress, Host, Service, Settings, VERSION};

/// The part of a request's time that is kept for storing its result and answering.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);

pub(crate) struct Call<'c> {
    pub(crate) service: &'c Service,
    pub(crate) settings: &'c Settings,
    pub(crate) platform: Platform,
    pub(crate) started: Timestamp,
    /// When fetching and waiting must be over.
    pub(crate) deadline: Timestamp,
    transport: Counted<'c>,
    client: Option<IpAddr>,
    headers: HeaderMap,
    /// The origin that the request came in on, or for scheduled work the last one did.
    origin: Option<String>,
    notes: RefCell<Notes>,
}

/// A Worker may make only so many requests in one invocation.
struct Counted<'c> {
    transport: &'c dyn Transport,
    sent: Cell<usize>,
}

#[async_trait(?Send)]
impl Transport for Counted<'_> {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        self.sent.update(|sent| sent + 1);
        self.transport.send(request).await
    }

    fn blocks_private_addresses(&self) -> bool {
        self.transport.blocks_private_addresses()
    }
}

/// What is gathered on the way, for the answer's headers and the log.
#[derive(Default)]
struct Notes {
    timings: Vec<(&'static str, Duration)>,
    /// The limit, and what remains of it.
    budget: Option<(u32, u32)>,
    log: Map<String, Value>,
}

impl<'c> Call<'c> {
    pub(crate) fn new<B>(
        service: &'c Service,
        host: &'c Host,
        request: Option<&Request<B>>,
    ) -> Self {
        let (started, timeout) = (host.platform.runtime.now(), service.settings.request_timeout);
        let mut last_origin = service.last_origin.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(request) = request {
            *last_origin = origin_of(request);
        }
        Self {
            service,
            settings: &service.settings,
            platform: Platform {
                request_id: host.platform.runtime.random_id().into(),
                ..host.platform.clone()
            },
            started,
            deadline: after(started, timeout - TIME_TO_ANSWER.min(timeout / 10)),
            transport: Counted { transport: host.transport.as_ref(), sent: Cell::new(0) },
            client: request
                .and_then(|request| request.extensions().get())
                .map(|ClientAddress(address)| *address),
            headers: request.map(|request| request.headers().clone()).unwrap_or_default(),
            origin: last_origin.clone(),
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

    /// The last entry of the header that a trusted proxy sets, else the connection's peer.
    pub(crate) fn client_address(&self) -> Option<IpAddr> {
        let forwarded = self.settings.client_address_header.as_ref().and_then(|name| {
            self.headers
                .get_all(name)
                .iter()
                .next_back()?
                .to_str()
                .ok()?
                .rsplit(',')
                .next()?
                .trim()
                .parse()
                .ok()
        });
        forwarded.or(self.client)
    }

    /// Where this deployment is, without a trailing slash.
    pub(crate) fn public_url(&self) -> Option<&str> {
        let set = self.settings.public_url.as_ref().map(|url| url.as_str().trim_end_matches('/'));
        set.or(self.origin.as_deref())
    }

    /// The address of one of the service's own paths.
    pub(crate) fn link(&self, path: &str) -> String {
        path.to_owned()
    }

    /// The requests sent to other sites so far.
    pub(crate) fn fetches(&self) -> usize {
        self.transport.sent.get()
    }

    pub(crate) fn fetcher(&self) -> Fetcher<'_> {
        let user_agent = self.settings.user_agent.clone().unwrap_or_else(|| {
            let contact = self.public_url().map(|origin| format!(" (+{origin}/bot)"));
            let text = format!("sitely/{VERSION} OpenSite/0.1{}", contact.unwrap_or_default());
            text.parse().unwrap_or(HeaderValue::from_static("sitely"))
        });
        Fetcher {
            settings: &self.settings.fetch,
            user_agent,
            platform: &self.platform,
            transport: &self.transport,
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

    pub(crate) fn note_budget(&self, limit: u32, remaining: u32) {
        self.notes.borrow_mut().budget = Some((limit, remaining));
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
        let (Notes { mut timings, budget, mut log }, took) =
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
        if let Some((limit, remaining)) = budget {
            set_header(&mut response, HeaderName::from_static("x-ratelimit-limit"), limit);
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
