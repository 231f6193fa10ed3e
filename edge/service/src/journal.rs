//! What is gathered on a request's way, for its answer's headers and its line in the log.

use std::cell::RefCell;
use std::time::Duration;

use http::{HeaderName, HeaderValue, Response, header};
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use sitely_kv_adapters::{Platform, elapsed};

use crate::answer::{iso, set_header};

pub(crate) struct Journal {
    /// With this request's id.
    pub(crate) platform: Platform,
    pub(crate) started: Timestamp,
    notes: RefCell<Notes>,
}

#[derive(Default)]
struct Notes {
    timings: Vec<(&'static str, Duration)>,
    /// The limit, and what remains of it.
    budget: Option<(u32, u32)>,
    log: Map<String, Value>,
}

impl Journal {
    pub(crate) fn open(platform: &Platform) -> Self {
        let platform =
            Platform { request_id: platform.runtime.random_id().into(), ..platform.clone() };
        Self { started: platform.runtime.now(), platform, notes: RefCell::default() }
    }

    /// Runs `work`, and adds its time to that of `name` in `Server-Timing`.
    pub(crate) async fn timed<T>(&self, name: &'static str, work: impl Future<Output = T>) -> T {
        let start = self.platform.runtime.now();
        let output = work.await;
        self.add_time(name, elapsed(start, self.platform.runtime.now()));
        output
    }

    pub(crate) fn add_time(&self, name: &'static str, took: Duration) {
        let timings = &mut self.notes.borrow_mut().timings;
        match timings.iter_mut().find(|(own, _)| *own == name) {
            Some((_, total)) => *total += took,
            None => timings.push((name, took)),
        }
    }

    /// Adds to the request's log line. No URL goes there, since a path or a query can hold a secret.
    pub(crate) fn log(&self, name: &str, value: impl serde::Serialize) {
        self.notes.borrow_mut().log.insert(name.to_owned(), json!(value));
    }

    pub(crate) fn note_budget(&self, limit: u32, remaining: u32) {
        self.notes.borrow_mut().budget = Some((limit, remaining));
    }

    pub(crate) fn close(self, mut response: Response<String>) -> Response<String> {
        let (Notes { mut timings, budget, mut log }, took) =
            (self.notes.take(), elapsed(self.started, self.platform.runtime.now()));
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
            "time": iso(self.started.as_millisecond()),
            "requestId": *self.platform.request_id,
            "status": response.status().as_u16(),
            "ms": took.as_millis() as u64,
        });
        line.as_object_mut().into_iter().for_each(|line| line.append(&mut log));
        self.platform.runtime.log(&line.to_string());
        response
    }
}
