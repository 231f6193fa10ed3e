//! What each format version stored still opens, and gives the answers that it gave. A folder in `released` never changes.

use std::fs;
use std::path::Path;

use http::Request;
use jiff::Timestamp;
use serde_json::Value;
use sitely_kv_adapters::native::Stores;
use sitely_service::Service;
use sitely_site::BuiltPackage;

use crate::world::{body, world_at};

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

#[tokio::test(start_paused = true)]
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
    let then = Timestamp::from_millisecond(saved["now"].as_i64().unwrap()).unwrap();
    let (world, host) = world_at(then, &Stores::open(state.path()).unwrap());
    let secret =
        |name: &str| (name == "ADMIN_SECRET").then(|| "an admin secret for tests".to_owned());
    let service = Service::new(secret, Vec::new()).unwrap();
    for asked in saved["requests"].as_array().unwrap() {
        let mut request =
            Request::get(format!("http://localhost{}", asked["path"].as_str().unwrap()));
        for (name, value) in asked["headers"].as_object().unwrap() {
            request = request.header(name, value.as_str().unwrap());
        }
        let answer = service.handle(&host, request.body(body("")).unwrap()).await;
        assert!(
            holds(&serde_json::from_str(answer.body()).unwrap(), &asked["answer"]),
            "{asked}\n{answer:?}"
        );
    }
    assert_eq!(world.fetches.borrow().len() + world.robots_fetches.get(), 0);
}
