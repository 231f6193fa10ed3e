//! The limits that Cloudflare enforces and a local workerd does not. Compiled only into the tests' build, where a
//! breach fails its call and is logged for the suite to find.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use http::{Method, Response};
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use sitely_kv_adapters::{Advice, Database, HotCache, Platform, Row, Sql, Statement, StoreError};
use sitely_service::Host;

/// Of an invocation's six, those that fetches may take and still leave the stores some.
const MAX_FETCHES_AWAITING_HEADERS: usize = 5;
const MAX_SUBREQUESTS: usize = 10_000;
/// For each of KV and D1, in one invocation.
const MAX_STORE_CALLS: usize = 1000;
const MAX_KV_KEY_BYTES: usize = 512;
const MAX_D1_ROW_BYTES: usize = 2_000_000;
const KV_WRITE_SPACING_MS: i64 = 1000;

thread_local! {
    /// When each key of KV was last written, for those of the last second.
    static KV_WRITES: RefCell<HashMap<String, i64>> = RefCell::default();
}

pub(crate) fn enforce(host: Host) -> Host {
    let (awaiting_headers, subrequests, kv_calls, d1_calls) = Default::default();
    let limited =
        Rc::new(Limited { host: host.clone(), awaiting_headers, subrequests, kv_calls, d1_calls });
    let platform =
        Platform { hot_cache: limited.clone(), database: limited.clone(), ..host.platform };
    Host { platform, transport: limited }
}

/// One invocation's host.
struct Limited {
    host: Host,
    /// Each fetch that awaits its headers holds a clone.
    awaiting_headers: Rc<()>,
    subrequests: Cell<usize>,
    kv_calls: Cell<usize>,
    d1_calls: Cell<usize>,
}

impl Limited {
    fn require(&self, holds: bool, limit: &str) -> Result<(), String> {
        let message = format!("production limit breached: {limit}");
        if !holds {
            self.host.platform.runtime.log(&message);
        }
        holds.then_some(()).ok_or(message)
    }

    fn count(&self, calls: &Cell<usize>, most: usize, limit: &str) -> Result<(), String> {
        calls.update(|calls| calls + 1);
        self.require(calls.get() <= most, limit)
    }

    fn kv(&self, key: &str) -> Result<&dyn HotCache, StoreError> {
        self.count(&self.kv_calls, MAX_STORE_CALLS, "KV calls in one invocation")
            .and(self.require(key.len() <= MAX_KV_KEY_BYTES, "the length of a KV key"))
            .map_err(StoreError::hot_cache)?;
        Ok(self.host.platform.hot_cache.as_ref())
    }

    /// Writing a key twice in a second is no breach, but KV refuses it.
    fn kv_write(&self, key: &str) -> Result<&dyn HotCache, StoreError> {
        let now = self.host.platform.runtime.now().as_millisecond();
        KV_WRITES.with_borrow_mut(|writes| {
            writes.retain(|_, written| now - *written < KV_WRITE_SPACING_MS);
            if writes.contains_key(key) {
                let advice = Advice::Retry(Duration::from_secs(1));
                return Err(StoreError::hot_cache("429 Too Many Requests").with_advice(advice));
            }
            writes.insert(key.to_owned(), now);
            self.kv(key)
        })
    }

    fn d1(&self, statements: &[Statement]) -> Result<&dyn Database, StoreError> {
        let length = |value: &Sql| if let Sql::Text(text) = value { text.len() } else { 8 };
        let fits = |statement: &Statement| {
            statement.params.iter().map(length).sum::<usize>() <= MAX_D1_ROW_BYTES
        };
        self.count(&self.d1_calls, MAX_STORE_CALLS, "D1 queries in one invocation")
            .and(self.require(statements.iter().all(fits), "the size of a D1 row"))
            .map_err(StoreError::database)?;
        Ok(self.host.platform.database.as_ref())
    }

    /// Counts as a connection until it is dropped.
    fn connect(&self) -> Result<Rc<()>, TransportError> {
        let has_room = Rc::strong_count(&self.awaiting_headers) <= MAX_FETCHES_AWAITING_HEADERS;
        self.count(&self.subrequests, MAX_SUBREQUESTS, "subrequests in one invocation")
            .and(self.require(has_room, "connections that await their headers"))
            .map_err(TransportError::Connection)?;
        Ok(Rc::clone(&self.awaiting_headers))
    }
}

#[async_trait(?Send)]
impl HotCache for Limited {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        self.kv(key)?.get(key).await
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        self.kv_write(key)?.put(key, value, ttl).await
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        self.kv_write(key)?.delete(key).await
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        self.host.platform.hot_cache.sweep(limit).await
    }

    fn has_costly_writes(&self) -> bool {
        self.host.platform.hot_cache.has_costly_writes()
    }
}

#[async_trait(?Send)]
impl Database for Limited {
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        self.d1(std::slice::from_ref(&statement))?.query(statement).await
    }

    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        self.d1(&statements)?.batch(statements).await
    }
}

#[async_trait(?Send)]
impl Transport for Limited {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        // The tests' own gateway is at an address, and is not asked to be public.
        let is_named = request.url.domain().is_some() || !request.public_only;
        self.require(is_named, "a fetch of an IP address").map_err(TransportError::Connection)?;
        let _connection = self.connect()?;
        self.host.transport.send(request).await
    }

    async fn submit(
        &self,
        method: Method,
        request: Outbound,
        body: Option<String>,
    ) -> Result<Response<ByteStream>, TransportError> {
        let _connection = self.connect()?;
        self.host.transport.submit(method, request, body).await
    }

    fn blocks_private_addresses(&self) -> bool {
        self.host.transport.blocks_private_addresses()
    }

    fn max_connections(&self) -> usize {
        self.host.transport.max_connections()
    }

    fn reaches_ip_addresses(&self) -> bool {
        self.host.transport.reaches_ip_addresses()
    }
}
