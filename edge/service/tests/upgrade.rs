//! What each format version stored still opens, and gives the answers that it gave. A folder in `released` never changes.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, stream};
use http::{Request, Response};
use jiff::Timestamp;
use serde_json::Value;
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use sitely_kv_adapters::Runtime;
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::{Host, Service};
use sitely_site::BuiltPackage;

/// The moment when the state was saved, with no site to ask again.
struct Then(Timestamp);

#[async_trait(?Send)]
impl Runtime for Then {
    fn now(&self) -> Timestamp {
        self.0
    }

    async fn sleep(&self, duration: Duration) {
        SystemRuntime.sleep(duration).await;
    }

    fn random(&self) -> [u8; 32] {
        SystemRuntime.random()
    }

    fn log(&self, _: &str) {}
}

#[async_trait(?Send)]
impl Transport for Then {
    async fn send(&self, _: Outbound) -> Result<Response<ByteStream>, TransportError> {
        Err(TransportError::PrivateAddress)
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}

/// A later version may add fields.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(old)) => old.iter().all(|(name, old)| holds(&new[name], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[tokio::test]
async fn format_1_opens_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/1");
    let (read, state) =
        (|name| fs::read_to_string(folder.join(name)).unwrap(), tempfile::tempdir().unwrap());
    assert_eq!(BuiltPackage::read(&read("site.json")).unwrap().site.id, "shop");

    let database = rusqlite::Connection::open(state.path().join("sitely.db")).unwrap();
    database
        .execute_batch(&format!("PRAGMA foreign_keys = OFF; {}", read("database.sql")))
        .unwrap();
    let saved: Value = serde_json::from_str(&read("answers.json")).unwrap();
    let then = Rc::new(Then(Timestamp::from_millisecond(saved["now"].as_i64().unwrap()).unwrap()));
    let host = Host {
        platform: Stores::open(state.path()).unwrap().platform(then.clone()),
        transport: then,
    };
    let secret =
        |name: &str| (name == "ADMIN_SECRET").then(|| "an admin secret for tests".to_owned());
    let service = Service::new(secret, Vec::new()).unwrap();
    for asked in saved["requests"].as_array().unwrap() {
        let mut request =
            Request::get(format!("http://localhost{}", asked["path"].as_str().unwrap()));
        for (name, value) in asked["headers"].as_object().unwrap() {
            request = request.header(name, value.as_str().unwrap());
        }
        let answer =
            service.handle(&host, request.body(stream::empty().boxed_local()).unwrap()).await;
        assert!(
            holds(&serde_json::from_str(answer.body()).unwrap(), &asked["answer"]),
            "{asked}\n{answer:?}"
        );
    }
}
