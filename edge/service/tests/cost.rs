//! The operations that a request is billed for, which docs/operating.md prices.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{Request, Response};
use serde_json::Value;
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use sitely_kv_adapters::gate::{Gate, Kind};
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_kv_adapters::{Database, HotCache, Platform, Row, Statement, StoreError};
use sitely_service::{Host, Service};
use sitely_site::Definition;

const SITE: &str = r#"
    site = { id = "t", name = "T", version = "1.0.0", origins = ["site.test"], rate_limit = { max_concurrent = 2, requests_per_second = 20 } }
    pages.p = { url = "/:id", validate = "h1" }
    resources.r = { page = "p", ttl = "short", css = "h1" }
"#;

/// The real stores behind a counter, and the site.
struct Counted {
    stores: Platform,
    counts: RefCell<BTreeMap<&'static str, usize>>,
}

impl Counted {
    fn count(&self, operation: &'static str) -> &Platform {
        *self.counts.borrow_mut().entry(operation).or_default() += 1;
        &self.stores
    }
}

#[async_trait(?Send)]
impl HotCache for Counted {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        self.count("KV read").hot_cache.get(key).await
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        self.count("KV write").hot_cache.put(key, value, ttl).await
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        self.count("KV write").hot_cache.delete(key).await
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        self.stores.hot_cache.sweep(limit).await
    }
}

#[async_trait(?Send)]
impl Database for Counted {
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        self.count("D1").database.query(statement).await
    }

    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        self.count("D1").database.batch(statements).await
    }
}

#[async_trait(?Send)]
impl Gate for Counted {
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError> {
        let stores =
            if kind == Kind::Capacity { &self.stores } else { self.count("Durable Object") };
        stores.gate.step(kind, name, event).await
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        self.stores.gate.sweep(limit).await
    }
}

#[async_trait(?Send)]
impl Transport for Counted {
    async fn send(&self, _: Outbound) -> Result<Response<ByteStream>, TransportError> {
        Ok(Response::new(body("<h1>Title</h1>")))
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}

fn body(text: &'static str) -> ByteStream {
    stream::iter([Ok(Bytes::from(text))]).boxed_local()
}

#[tokio::test]
async fn a_hit_and_a_miss_cost_what_the_operators_guide_says() {
    tokio::task::LocalSet::new().run_until(count_a_miss_and_a_hit()).await;
}

async fn count_a_miss_and_a_hit() {
    let stores = Stores::in_memory().unwrap().platform(Rc::new(SystemRuntime));
    let counted = Rc::new(Counted { stores: stores.clone(), counts: RefCell::default() });
    let platform = Platform {
        hot_cache: counted.clone(),
        database: counted.clone(),
        gate: counted.clone(),
        ..stores
    };
    let host = Host { platform, transport: counted.clone() };
    let site = Definition::from_toml(&[("site.toml", SITE)]).unwrap().compile().unwrap();
    let service =
        Service::new(|name| (name == "SIGNUP").then(|| "open".to_owned()), vec![site.into()])
            .unwrap();
    let signup = Request::post("http://localhost/v1/auth/signup")
        .body(body(r#"{"email": "a@example.com"}"#));
    let made: Value =
        serde_json::from_str(service.handle(&host, signup.unwrap()).await.body()).unwrap();
    let cost = async |id: &str| {
        let request = Request::get(format!("http://localhost/v1/extract?url=site.test/{id}"))
            .header("authorization", format!("Bearer {}", made["apiKey"].as_str().unwrap()));
        let answer = service.handle(&host, request.body(body("")).unwrap()).await;
        assert!(answer.body().contains("Title"), "{answer:?}");
        // For the work that is left until after the answer.
        tokio::time::sleep(Duration::from_millis(100)).await;
        Vec::from_iter(counted.counts.take())
    };
    cost("first").await;
    assert_eq!(
        cost("a").await,
        [("D1", 4), ("Durable Object", 6), ("KV read", 2), ("KV write", 1)]
    );
    assert_eq!(cost("a").await, [("Durable Object", 1), ("KV read", 1)]);
}
