//! What is gathered on a request's way, for its answer's headers and its line in the log.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Map, Value, json};
use sitely_api::Time;
use sitely_kv_adapters::{Platform, elapsed};

use super::Settings;
use super::storage::{CleanUps, Stalls, Storage};

pub(crate) struct Journal {
    pub(crate) storage: Rc<Storage>,
    /// The same, with this request's id.
    pub(crate) platform: Platform,
    pub(crate) started: Timestamp,
    notes: RefCell<Notes>,
    clean_ups: Rc<CleanUps>,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) timings: Vec<(&'static str, Duration)>,
    /// The limit, and what remains of it.
    pub(crate) budget: Option<(u32, u32)>,
    log: Map<String, Value>,
}

impl Journal {
    pub(crate) fn open(backends: &Platform, settings: &Settings, stalls: &Stalls) -> Self {
        let clean_ups = Rc::default();
        let storage = Storage::new(backends, settings.storage_timeout, stalls, &clean_ups);
        let (platform, started) = (storage.platform(), backends.runtime.now());
        Self { storage, platform, started, notes: RefCell::default(), clean_ups }
    }

    /// For one of several pieces of work in this invocation. What that drops is still given back by this one.
    pub(crate) fn fork(&self) -> Self {
        let (storage, clean_ups) = (self.storage.fork(), Rc::clone(&self.clean_ups));
        let (platform, started) = (storage.platform(), self.platform.runtime.now());
        Self { storage, platform, started, notes: RefCell::default(), clean_ups }
    }

    /// Gives back whatever the work that was dropped had held.
    pub(crate) async fn clean_up(&self) {
        for work in self.clean_ups.take() {
            self.platform.runtime.defer(work).await;
        }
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

    pub(crate) fn logged(&self, name: &str) -> Option<Value> {
        self.notes.borrow().log.get(name).cloned()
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
