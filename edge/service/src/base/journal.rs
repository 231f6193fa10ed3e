//! What is gathered on a request's way, for its answer's headers and its line in the log.

use std::cell::RefCell;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Map, Value, json};
use sitely_api::Time;
use sitely_kv_adapters::{Platform, elapsed};

pub(crate) struct Journal {
    /// With this request's id.
    pub(crate) platform: Platform,
    pub(crate) started: Timestamp,
    notes: RefCell<Notes>,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) timings: Vec<(&'static str, Duration)>,
    /// The limit, and what remains of it.
    pub(crate) budget: Option<(u32, u32)>,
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

    /// Writes the log line of a request that ended with this status, and returns what its headers tell.
    pub(crate) fn close(&self, status: u16) -> Notes {
        let (mut notes, took) =
            (self.notes.take(), elapsed(self.started, self.platform.runtime.now()));
        notes.timings.push(("total", took));
        let mut line = json!({
            "level": "info",
            "time": Time(self.started),
            "requestId": *self.platform.request_id,
            "status": status,
            "ms": took.as_millis() as u64,
        });
        line.as_object_mut().into_iter().for_each(|line| line.append(&mut notes.log));
        self.platform.runtime.log(&line.to_string());
        notes
    }
}
