//! Injected faults, for the end-to-end tests. Compiled only with the `faults` feature.
//!
//! A request that carries the admin secret and `X-Sitely-Fault: hot_cache, database, gate` finds the backends
//! that it names failing. With `flaky`, a twentieth of its calls to the gate and the database fail once: half of
//! them before they take effect, and half after. With `read_only` its writes to the database fail, and with
//! `locked` they never end.

use std::cell::RefCell;

use sitely_kv_adapters::{Runtime, StoreError};

use super::store::Store;

#[derive(Clone, Default)]
pub(crate) struct Faults(RefCell<String>);

impl Faults {
    pub(crate) fn set(&self, names: &str) {
        self.0.replace(names.to_owned());
    }

    pub(super) async fn afflict<T>(
        &self,
        store: Store,
        is_first_attempt: bool,
        runtime: &dyn Runtime,
        call: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        let has = |name| self.0.borrow().contains(name);
        let is_down = has(match store {
            Store::HotCache => "hot_cache",
            Store::DatabaseReads | Store::DatabaseWrites => "database",
            Store::Gate => "gate",
        });
        let is_write = store == Store::DatabaseWrites;
        let is_flaky = has("flaky") && is_first_attempt && store != Store::HotCache;
        match is_flaky.then(|| runtime.random()[0]) {
            _ if is_down || is_write && has("read_only") => {}
            _ if is_write && has("locked") => std::future::pending().await,
            Some(0..6) => {}
            Some(6..13) => drop(call.await),
            _ => return call.await,
        }
        Err(store.error("an injected fault"))
    }
}
