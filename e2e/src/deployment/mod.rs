//! The service on a real host, seen as a client sees it.

mod answer;
mod jobs;
mod member;

use std::io::Write;
use std::net::TcpStream;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::Request;
use xtask::Host;
use xtask::build::{self, Recipe, TEST_SITES};
use xtask::server::{Launch, Server, client};

pub use self::answer::Answer;
pub use self::member::Member;
use crate::openapi::check_answer;
use crate::origin::Origin;

pub const ADMIN_SECRET: &str = "an admin secret for tests";

/// The service for `host`, with the test packages in it. Built once.
pub fn build(host: Host) -> PathBuf {
    static BUILDS: [OnceLock<Result<PathBuf, String>>; 3] = [const { OnceLock::new() }; 3];
    let built = BUILDS[host as usize].get_or_init(|| {
        let built = match host {
            Host::Worker => Recipe::TESTED_WORKER.worker(),
            // Spin caches what it compiles. Several that all had to compile it at once would not start in time.
            Host::Spin => Recipe::TESTED_SPIN.spin().and_then(|component| {
                let state = TempDir::new()?;
                let log = Some(state.path().join("host.log"));
                Launch { log, ..Launch::new(host, component.clone(), state.path().to_owned()) }
                    .start()?;
                Ok(component)
            }),
            // The same selection as `cargo test --workspace`, so nothing is compiled twice.
            Host::Native => build::native(&["--quiet", "--workspace", "--tests", "--bins"]),
        };
        built.map_err(|error| format!("{error:#}"))
    });
    built.clone().unwrap()
}

pub struct Deployment {
    pub host: Host,
    pub origin: Origin,
    /// Empty until [`sign_up`](Self::sign_up).
    pub key: String,
    pub launch: Launch,
    /// Whether each answer is held against the OpenAPI document.
    pub checks_answers: bool,
    server: Option<Server>,
    state: Arc<TempDir>,
}

impl Deployment {
    /// A deployment with empty stores, an origin of its own and a key.
    pub fn start(host: Host, settings: &[(&str, &str)]) -> Self {
        let mut deployment = Self::start_keyless(host, settings);
        deployment.key = deployment.sign_up();
        deployment
    }

    pub fn start_keyless(host: Host, settings: &[(&str, &str)]) -> Self {
        let mut deployment = Self::stopped(host);
        deployment.restart(settings);
        deployment
    }

    /// With empty stores, and nothing running yet.
    pub fn stopped(host: Host) -> Self {
        let mut deployment = Self::stopped_with(host, build(host));
        deployment.checks_answers = true;
        deployment
    }

    /// The same, for a build other than today's.
    pub fn stopped_with(host: Host, build: PathBuf) -> Self {
        let (origin, state) = (Origin::start(), Arc::new(TempDir::new().unwrap()));
        let mut launch = Launch::new(host, build, state.path().to_owned());
        launch.log = Some(state.path().join("host.log"));
        launch.settings = [
            ("FETCH_VIA", origin.via.as_str()),
            ("ADMIN_SECRET", ADMIN_SECRET),
            ("RATE_LIMIT_PER_KEY_PER_MINUTE", "100000"),
            ("RATE_LIMIT_PER_IP_PER_MINUTE", "100000"),
        ]
        .map(own)
        .to_vec();
        if host == Host::Native {
            launch.arguments = vec!["--site".to_owned(), TEST_SITES.to_owned()];
        }
        Self {
            host,
            origin,
            key: String::new(),
            launch,
            checks_answers: false,
            server: None,
            state,
        }
    }

    /// Puts a module round the Worker, from its next start. The module imports it as `"WORKER"`.
    pub fn wrap_worker(&mut self, name: &str, module: &str) {
        let (entry, worker) = (self.state().join(name), json!(self.launch.build).to_string());
        std::fs::write(&entry, module.replace("\"WORKER\"", &worker)).unwrap();
        self.launch.build = entry;
    }

    /// Starts another process on the same stores.
    pub fn twin(&self) -> Self {
        Self {
            host: self.host,
            origin: self.origin.clone(),
            key: self.key.clone(),
            launch: self.launch.clone(),
            checks_answers: self.checks_answers,
            server: Some(self.launch.start().unwrap()),
            state: Arc::clone(&self.state),
        }
    }

    /// Starts the host, and does not wait for it.
    pub fn spawn(&mut self) {
        self.server = Some(self.launch.spawn().unwrap());
    }

    /// The ids of the host's processes.
    pub fn processes(&self) -> Vec<String> {
        self.server.as_ref().unwrap().processes()
    }

    /// Stops the host, and keeps its stores.
    pub fn stop(&mut self) {
        self.server = None;
    }

    /// Stops the host and starts it again on the same stores, with these settings changed.
    pub fn restart(&mut self, settings: &[(&str, &str)]) {
        self.stop();
        self.launch
            .settings
            .retain(|(name, _)| !settings.iter().any(|(changed, _)| changed == name));
        self.launch.settings.extend(settings.iter().copied().map(own));
        self.server = Some(self.launch.start().unwrap());
    }

    pub fn sign_up(&self) -> String {
        let body = json!({"email": "tests@example.com"}).to_string();
        let answer =
            self.send("POST", "/v1/auth/signup", &[("x-admin-secret", ADMIN_SECRET)], &body);
        assert_eq!(answer.status, 201, "{answer:?}");
        answer.json["apiKey"].as_str().unwrap().to_owned()
    }

    pub fn url(&self) -> &str {
        &self.server.as_ref().unwrap().url
    }

    /// Everything that the host has printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.state.path().join("host.log")).unwrap())
            .into_owned()
    }

    /// The first line of this level that the service logged for a request. Hosts pass lines on a little late.
    pub fn logged(&self, request_id: &str, level: &str) -> Value {
        let found = (0..100).find_map(|_| {
            std::thread::sleep(Duration::from_millis(50));
            let log = self.log();
            let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines.find(|line| line["requestId"] == request_id && line["level"] == level)
        });
        found.unwrap_or_else(|| panic!("there is no {level} line for {request_id}"))
    }

    pub fn state(&self) -> &std::path::Path {
        self.state.path()
    }

    /// The SQLite file that is the database. Workers have none that can be opened.
    pub fn database_file(&self) -> PathBuf {
        self.state().join(if self.host == Host::Spin { "sqlite_db.db" } else { "sitely.db" })
    }

    /// One series of `GET /v1/admin/metrics`, such as `stored_bytes{store="cache"}`.
    #[track_caller]
    pub fn metric(&self, series: &str) -> f64 {
        let (answer, name) =
            (self.admin("GET", "/v1/admin/metrics", ""), format!("sitely_{series} "));
        let value = answer.text().lines().find_map(|line| line.strip_prefix(&name));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    /// Sends a GET, and leaves its answer unread. Dropping the connection hangs up.
    pub fn begin(&self, path: &str, key: &str) -> TcpStream {
        let address = self.url().trim_start_matches("http://");
        let mut connection = TcpStream::connect(address).unwrap();
        let head = format!(
            "GET {path} HTTP/1.1\r\nhost: {address}\r\nauthorization: Bearer {key}\r\n\r\n"
        );
        connection.write_all(head.as_bytes()).unwrap();
        connection
    }

    /// `GET /v1/extract`. `options` is empty or starts with `&`.
    pub fn extract(&self, url: &str, options: &str) -> Answer {
        self.get(&format!("/v1/extract?url={}{options}", encode(url)))
    }

    /// `GET /api/v1/sites?url=`, without a key.
    pub fn record(&self, url: &str) -> Answer {
        self.visit(&format!("/api/v1/sites?url={}", encode(url)))
    }

    /// `POST /api/v1/sites`, without a key.
    pub fn read_now(&self, url: &str) -> Answer {
        self.send("POST", "/api/v1/sites", &[], &json!({"url": url}).to_string())
    }

    /// A GET without a key.
    pub fn visit(&self, path: &str) -> Answer {
        self.send("GET", path, &[], "")
    }

    /// A request with the key and the admin secret.
    pub fn admin(&self, method: &str, path: &str, body: &str) -> Answer {
        self.call(method, path, &[("x-admin-secret", ADMIN_SECRET)], body)
    }

    /// The URL of every record in a site's listing, from page to page.
    pub fn listed(&self, host: &str, limit: usize) -> Vec<String> {
        let (mut urls, mut cursor) = (Vec::new(), String::new());
        for _ in 0..1000 {
            let page =
                self.visit(&format!("/api/v1/sites/{host}?limit={limit}{cursor}")).ok().clone();
            urls.extend(
                page["records"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|record| record["url"].as_str().unwrap().to_owned()),
            );
            let Some(next) = page["cursor"].as_str() else { break };
            cursor = format!("&cursor={next}");
        }
        urls
    }

    pub fn get(&self, path: &str) -> Answer {
        self.call("GET", path, &[], "")
    }

    /// A request with this deployment's key.
    pub fn call(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let bearer = format!("Bearer {}", self.key);
        self.send(method, path, &[headers, &[("authorization", &bearer)]].concat(), body)
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        let answer = self.try_send(method, path, headers, body).unwrap_or_else(|error| {
            let log = self.log();
            let end = &log[log.floor_char_boundary(log.len().saturating_sub(500))..];
            panic!("{method} {path:.200}: {error}\n…{end}")
        });
        let is_file = ["markdown", "csv", "ndjson", "atom", "image/"]
            .iter()
            .any(|own| answer.header("content-type").contains(own));
        if self.checks_answers && !is_file {
            check_answer(method, path, answer.status, &answer.json);
        }
        answer
    }

    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Answer, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url()));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let client = client(Duration::from_secs(90));
        let response = if matches!(method, "POST" | "PUT" | "PATCH") {
            client.run(request.body(body).unwrap())
        } else {
            client.run(request.body(()).unwrap())
        };
        let (head, mut body) = response?.into_parts();
        let text = body.with_config().limit(64 << 20).read_to_string()?;
        let is_lines =
            head.headers.get("content-type").is_some_and(|own| own == "application/x-ndjson");
        let json = serde_json::from_str(&text).ok().filter(|_| !is_lines).unwrap_or(text.into());
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, json })
    }
}

/// The tests' Worker logs each breach of a limit that only Cloudflare enforces.
impl Drop for Deployment {
    fn drop(&mut self) {
        if self.server.take().is_some() && !std::thread::panicking() {
            let log = self.log();
            assert_eq!(log.lines().find(|line| line.contains("production limit breached")), None);
        }
    }
}

fn own((name, value): (&str, &str)) -> (String, String) {
    (name.to_owned(), value.to_owned())
}

pub fn encode(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
