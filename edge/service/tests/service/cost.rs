//! What a request costs: the calls that its answer waits for, and the packages that it compiles.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use http::Request;
use jiff::Timestamp;
use serde_json::Value;
use sitely_kv_adapters::gate::{Gate, Kind};
use sitely_kv_adapters::{Database, HotCache, Platform, Row, Runtime, Statement, StoreError};
use sitely_service::{Host, Service};
use sitely_site::Package;
use tokio::time::{Instant, sleep};

use crate::world::{body, definition, site, world};

const ROUND_TRIP: Duration = Duration::from_millis(10);

/// The real stores as a Worker has them: behind a network's delay, and with work that can follow an answer.
struct Counted {
    stores: Platform,
    counts: RefCell<BTreeMap<&'static str, usize>>,
    deferred: RefCell<Vec<LocalBoxFuture<'static, ()>>>,
}

impl Counted {
    async fn count(&self, operation: &'static str) -> &Platform {
        *self.counts.borrow_mut().entry(operation).or_default() += 1;
        sleep(ROUND_TRIP).await;
        &self.stores
    }
}

#[async_trait(?Send)]
impl HotCache for Counted {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        self.count("KV read").await.hot_cache.get(key).await
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        self.count("KV write").await.hot_cache.put(key, value, ttl).await
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        self.count("KV write").await.hot_cache.delete(key).await
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        self.stores.hot_cache.sweep(limit).await
    }

    fn has_costly_writes(&self) -> bool {
        true
    }
}

#[async_trait(?Send)]
impl Database for Counted {
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        self.count("D1").await.database.query(statement).await
    }

    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        self.count("D1").await.database.batch(statements).await
    }
}

#[async_trait(?Send)]
impl Gate for Counted {
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError> {
        let stores =
            if kind == Kind::Capacity { &self.stores } else { self.count("Durable Object").await };
        stores.gate.step(kind, name, event).await
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        self.stores.gate.sweep(limit).await
    }
}

#[async_trait(?Send)]
impl Runtime for Counted {
    fn now(&self) -> Timestamp {
        self.stores.runtime.now()
    }

    async fn sleep(&self, duration: Duration) {
        sleep(duration).await;
    }

    fn random(&self) -> [u8; 32] {
        self.stores.runtime.random()
    }

    fn log(&self, _: &str) {}

    async fn defer(&self, work: LocalBoxFuture<'static, ()>) {
        self.deferred.borrow_mut().push(work);
    }
}

/// Signs up, and returns a function from a page's id to the time that its answer took.
async fn consumer(service: &Service, host: &Host) -> impl AsyncFn(&str) -> Duration {
    let signup = Request::post("http://localhost/v1/auth/signup")
        .body(body(r#"{"email": "a@example.com"}"#));
    let made: Value =
        serde_json::from_str(service.handle(host, signup.unwrap()).await.body()).unwrap();
    async move |id: &str| {
        let request = Request::get(format!("http://localhost/v1/extract?url=site.test/{id}"))
            .header("authorization", format!("Bearer {}", made["apiKey"].as_str().unwrap()));
        let started = Instant::now();
        let answer = service.handle(host, request.body(body("")).unwrap()).await;
        assert!(answer.body().contains("Title"), "{answer:?}");
        started.elapsed()
    }
}

fn open_service(packages: Vec<Package>) -> Service {
    Service::new(|name| (name == "SIGNUP").then(|| "open".to_owned()), packages).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_hit_waits_for_one_round_trip_and_a_miss_for_four() {
    let (_, Host { platform: stores, transport }) = world();
    let counted = Rc::new(Counted {
        stores: stores.clone(),
        counts: RefCell::default(),
        deferred: RefCell::default(),
    });
    let platform = Platform {
        hot_cache: counted.clone(),
        database: counted.clone(),
        gate: counted.clone(),
        runtime: counted.clone(),
        ..stores
    };
    let (host, service) = (Host { platform, transport }, open_service(vec![site().into()]));
    let extract = consumer(&service, &host).await;
    let cost = async |id| {
        let took = extract(id).await;
        let calls = Vec::from_iter(counted.counts.take());
        futures_util::future::join_all(counted.deferred.take()).await;
        counted.counts.take();
        // So that the next request need not wait for the site.
        sleep(Duration::from_secs(2)).await;
        (calls, took)
    };
    cost("first").await;
    assert_eq!(
        cost("a").await,
        (vec![("D1", 3), ("Durable Object", 3), ("KV read", 2)], 4 * ROUND_TRIP)
    );
    assert_eq!(cost("a").await.1, 2 * ROUND_TRIP, "the first hit comes from the database");
    assert_eq!(cost("a").await, (vec![("Durable Object", 1), ("KV read", 1)], ROUND_TRIP));
}

#[tokio::test(start_paused = true)]
async fn the_first_request_compiles_only_the_package_that_it_needs() {
    let json = definition().to_json().leak();
    let mut packages = sitely_bundled::packages();
    packages.push(Package::embedded("t", &["site.test"], json));
    let ((_, host), service) = (world(), open_service(packages));
    consumer(&service, &host).await("a").await;
    let compiled = service.packages().iter().filter(|package| package.is_compiled());
    assert_eq!(compiled.map(Package::id).collect::<Vec<_>>(), ["t"]);
}
