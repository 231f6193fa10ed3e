//! The stores as one request sees them: each call has a deadline, and a passing fault is tried again.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use sitely_kv_adapters::gate::{Gate, Kind};
use sitely_kv_adapters::{
    Advice, Database, HotCache, Platform, Row, Runtime, Statement, StoreError, after,
};

#[cfg(feature = "faults")]
use super::faults::Faults;
use super::store::Store;

/// The longest delay before each further attempt.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(20), Duration::from_millis(120)];
/// How long calls to a store that has stalled fail at once, before one is let through to try it.
const LEFT_ALONE_FOR: Duration = Duration::from_secs(2);
/// A batch may be a migration, which builds an index.
const BATCH_TIME_FACTOR: u32 = 6;

/// For each store that has stalled, until when it is left alone, and why. An isolate's requests share it, so
/// that only one of them at a time waits.
#[derive(Clone, Default)]
pub(crate) struct Stalls(Arc<Mutex<[Stall; 4]>>);

type Stall = Option<(Timestamp, StoreError)>;

impl Stalls {
    fn all(&self) -> MutexGuard<'_, [Stall; 4]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What dropped futures held, to be given back when the request ends.
pub(super) type CleanUps = RefCell<Vec<LocalBoxFuture<'static, ()>>>;

pub(crate) struct Storage {
    backends: Platform,
    timeout: Duration,
    stalls: Stalls,
    /// Values of the hot cache that were read early. Each answers one `get`.
    prefetched: RefCell<Vec<(String, Option<String>)>>,
    /// Weak, since that work holds this.
    clean_ups: Weak<CleanUps>,
    #[cfg(feature = "faults")]
    pub(crate) faults: Faults,
}

impl Storage {
    pub(super) fn new(
        backends: &Platform,
        timeout: Duration,
        stalls: &Stalls,
        clean_ups: &Rc<CleanUps>,
    ) -> Rc<Self> {
        Rc::new(Self {
            backends: backends.clone(),
            timeout,
            stalls: stalls.clone(),
            prefetched: RefCell::default(),
            clean_ups: Rc::downgrade(clean_ups),
            #[cfg(feature = "faults")]
            faults: Faults::default(),
        })
    }

    pub(super) fn fork(&self) -> Rc<Self> {
        Rc::new(Self {
            backends: self.backends.clone(),
            stalls: self.stalls.clone(),
            prefetched: RefCell::default(),
            clean_ups: self.clean_ups.clone(),
            #[cfg(feature = "faults")]
            faults: self.faults.clone(),
            ..*self
        })
    }

    pub(super) fn platform(self: &Rc<Self>) -> Platform {
        Platform {
            hot_cache: Rc::clone(self) as _,
            database: Rc::clone(self) as _,
            gate: Rc::clone(self) as _,
            runtime: Rc::clone(self) as _,
            request_id: self.backends.runtime.random_id().into(),
        }
    }

    /// Reads a key now, beside other calls, for a `get` that would otherwise come after them.
    pub(crate) async fn prefetch(&self, key: String) {
        let hot_cache = &self.backends.hot_cache;
        if let Ok(value) = self.call(Store::HotCache, 1, || hot_cache.get(&key)).await {
            self.prefetched.borrow_mut().push((key, value));
        }
    }

    async fn call<'c, T>(
        &self,
        store: Store,
        time_factor: u32,
        attempt: impl Fn() -> LocalBoxFuture<'c, Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        let (runtime, timeout) = (&self.backends.runtime, self.timeout * time_factor);
        let is_probe = match &mut self.stalls.all()[store as usize] {
            Some((until, error)) if runtime.now() < *until => return Err(error.clone()),
            Some((until, _)) => {
                *until = after(runtime.now(), self.timeout);
                true
            }
            None => false,
        };
        let result =
            runtime.within(timeout, self.with_retries(store, attempt)).await.unwrap_or_else(|| {
                let cause = format_args!(
                    "it did not answer within {} ms (STORAGE_TIMEOUT_MS)",
                    timeout.as_millis()
                );
                // One slow cell says nothing of the rest of the gate.
                let advice = if store == Store::Gate { Advice::GiveUp } else { Advice::LeaveAlone };
                Err(store.error(cause).with_advice(advice))
            });
        let stall = result.as_ref().err().filter(|error| error.advice() == Advice::LeaveAlone);
        if is_probe || stall.is_some() {
            self.stalls.all()[store as usize] =
                stall.map(|error| (after(runtime.now(), LEFT_ALONE_FOR), error.clone()));
        }
        result
    }

    #[cfg_attr(
        not(feature = "faults"),
        expect(unused_variables, reason = "only faults differ by store")
    )]
    async fn with_retries<'c, T>(
        &self,
        store: Store,
        attempt: impl Fn() -> LocalBoxFuture<'c, Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        let (runtime, mut delays) = (&self.backends.runtime, RETRY_DELAYS.into_iter());
        loop {
            let call = attempt();
            #[cfg(feature = "faults")]
            let call = self.faults.afflict(
                store,
                delays.len() == RETRY_DELAYS.len(),
                runtime.as_ref(),
                call,
            );
            match (call.await, delays.next()) {
                (Err(error), Some(delay)) if let Advice::Retry(least) = error.advice() => {
                    runtime.sleep(least + delay * u32::from(runtime.random()[0]) / 255).await;
                }
                (result, _) => return result,
            }
        }
    }
}

#[async_trait(?Send)]
impl HotCache for Storage {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        let early = self.prefetched.borrow().iter().position(|(own, _)| own == key);
        match early {
            Some(index) => Ok(self.prefetched.borrow_mut().swap_remove(index).1),
            None => self.call(Store::HotCache, 1, || self.backends.hot_cache.get(key)).await,
        }
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        self.prefetched.borrow_mut().retain(|(own, _)| own != key);
        self.call(Store::HotCache, 1, || self.backends.hot_cache.put(key, value, ttl)).await
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        self.call(Store::HotCache, 1, || self.backends.hot_cache.delete(key)).await
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        self.call(Store::HotCache, BATCH_TIME_FACTOR, || self.backends.hot_cache.sweep(limit)).await
    }

    fn has_costly_writes(&self) -> bool {
        self.backends.hot_cache.has_costly_writes()
    }
}

#[async_trait(?Send)]
impl Database for Storage {
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        let store = if statement.is_read() { Store::DatabaseReads } else { Store::DatabaseWrites };
        self.call(store, 1, || self.backends.database.query(statement.clone())).await
    }

    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        let batch = || self.backends.database.batch(statements.clone());
        self.call(Store::DatabaseWrites, BATCH_TIME_FACTOR, batch).await
    }

    fn joins_instances(&self) -> bool {
        self.backends.database.joins_instances()
    }
}

#[async_trait(?Send)]
impl Gate for Storage {
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError> {
        // Losing a race for a cell is no failure of the store.
        let time_factor = if self.backends.gate.is_optimistic() { BATCH_TIME_FACTOR } else { 1 };
        self.call(Store::Gate, time_factor, || self.backends.gate.step(kind, name, event)).await
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        self.call(Store::Gate, 1, || self.backends.gate.sweep(limit)).await
    }
}

#[async_trait(?Send)]
impl Runtime for Storage {
    fn now(&self) -> Timestamp {
        self.backends.runtime.now()
    }

    async fn sleep(&self, duration: Duration) {
        self.backends.runtime.sleep(duration).await;
    }

    fn random(&self) -> [u8; 32] {
        self.backends.runtime.random()
    }

    fn log(&self, line: &str) {
        self.backends.runtime.log(line);
    }

    async fn defer(&self, work: LocalBoxFuture<'static, ()>) {
        self.backends.runtime.defer(work).await;
    }

    fn clean_up(&self, work: LocalBoxFuture<'static, ()>) {
        if let Some(clean_ups) = self.clean_ups.upgrade() {
            clean_ups.borrow_mut().push(work);
        }
    }

    fn is_short_lived(&self) -> bool {
        self.backends.runtime.is_short_lived()
    }

    async fn request_slice(&self, delay: Duration) -> Result<(), StoreError> {
        let runtime = &self.backends.runtime;
        let requested = runtime.within(self.timeout, runtime.request_slice(delay)).await;
        requested.unwrap_or_else(|| Err(StoreError::queue("it did not answer in time")))
    }

    fn is_near_call_limit(&self) -> bool {
        self.backends.runtime.is_near_call_limit()
    }

    fn job_hosts(&self) -> usize {
        self.backends.runtime.job_hosts()
    }
}
