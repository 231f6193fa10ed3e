//! What each format's release stored still opens, and its times mean what they meant. A folder in `released`
//! is written by `e2e/tests/record`, and never changes.

mod comparison;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use http::Request;
use jiff::Timestamp;
use serde_json::Value;
use sitely_kv_adapters::native::Stores;
use sitely_service::{Host, Service};
use sitely_site::BuiltPackage;
use tempfile::TempDir;

use crate::world::{World, body, world_at};

const ADMIN_SECRET: &str = "an admin secret for tests";

fn format_1(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/1/native").join(file)
}

fn answers() -> Value {
    serde_json::from_str(&fs::read_to_string(format_1("answers.json")).unwrap()).unwrap()
}

/// Today's service on a copy of the release's database.
struct Upgraded {
    service: Service,
    world: Rc<World>,
    host: Host,
    _state: TempDir,
}

impl Upgraded {
    fn at(now: Timestamp) -> Self {
        let state = TempDir::new().unwrap();
        let mut tar = Command::new("tar");
        tar.arg("-xzmf").arg(format_1("state.tar.gz")).current_dir(&state);
        assert!(tar.status().unwrap().success());
        let (world, host) = world_at(now, &Stores::open(state.path()).unwrap());
        let secret = |name: &str| (name == "ADMIN_SECRET").then(|| ADMIN_SECRET.to_owned());
        Self { service: Service::new(secret, Vec::new()).unwrap(), world, host, _state: state }
    }

    async fn get(&self, path: &str, headers: &[(&str, &str)]) -> (u16, Value) {
        let request = Request::get(format!("http://localhost{path}"));
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let answer = self.service.handle(&self.host, request.body(body("")).unwrap()).await;
        (answer.status().as_u16(), serde_json::from_str(answer.body()).unwrap())
    }
}

#[tokio::test(start_paused = true)]
async fn format_1_opens_whole() {
    let package = fs::read_to_string(format_1("site.json")).unwrap();
    assert_eq!(BuiltPackage::read(&package).unwrap().site.id, "articles");

    let saved = answers();
    let upgraded =
        Upgraded::at(Timestamp::from_second(saved["askedAt"].as_i64().unwrap()).unwrap());
    for asked in saved["requests"].as_array().unwrap() {
        let path = asked["path"].as_str().unwrap();
        let (status, answer) = upgraded.get(path, &comparison::headers(asked)).await;
        comparison::assert_answers(asked, status, &answer);
    }
    assert_eq!(upgraded.world.fetches.borrow().len() + upgraded.world.robots_fetches.get(), 0);
}

/// The release wrote these just after noon on the first of January 2100.
#[tokio::test(start_paused = true)]
async fn format_1_expires_when_it_would_have() {
    let saved = answers();
    let lasting = |name: &str| saved["lasting"][name].as_str().unwrap();
    let bearer = format!("Bearer {}", lasting("operatorKey"));
    let operator = [("authorization", &*bearer), ("x-admin-secret", ADMIN_SECRET)];
    let (page, gate) = ("/v1/extract?url=shop.test/p/cold", "/v1/admin/hosts/failing.test");
    for (time, path, part, expected) in [
        ("01T12:00", gate, "/breaker", "open"),
        ("01T12:10", gate, "/breaker", "probing"),
        ("01T12:50", lasting("signedUrl"), "/status", "success"),
        ("01T13:10", lasting("signedUrl"), "/error/kind", "expired_signature"),
        ("02T11:50", page, "/status", "success"),
        // This world's page is not one of the shop's, so no row is renewed.
        ("02T12:10", page, "/status", "stale"),
        ("09T11:50", page, "/status", "stale"),
        ("09T12:10", page, "/status", "error"),
    ] {
        let upgraded = Upgraded::at(format!("2100-01-{time}Z").parse().unwrap());
        let headers = if path == lasting("signedUrl") { &[][..] } else { &operator };
        let (_, answer) = upgraded.get(path, headers).await;
        assert_eq!(answer.pointer(part).and_then(Value::as_str), Some(expected), "{time} {answer}");
    }
}
