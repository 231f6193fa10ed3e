//! Chromium, driven through WebDriver. It can reach only the service and the suite's origin.

use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempDir;
use xtask::server::{Server, client, free_port};
use xtask::shell::{command, output, root, target_dir};
use xtask::toolchain::Toolchain;

use crate::origin::Origin;

pub const ENTER: &str = "\u{e007}";
pub const TAB: &str = "\u{e004}";

static AXE: LazyLock<String> = LazyLock::new(|| {
    Toolchain::default().with_node().unwrap();
    std::fs::read_to_string(root().join("node_modules/axe-core/axe.min.js")).unwrap()
});

/// Why browser tests cannot run here, if they cannot.
pub fn obstacle() -> Option<&'static str> {
    output(command("chromedriver").arg("--version"))
        .is_none()
        .then_some("chromedriver is not on PATH")
}

pub(crate) fn flags(profile: &std::path::Path) -> Vec<String> {
    let quiet = "--headless --disable-gpu --disable-dev-shm-usage --hide-scrollbars --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync";
    // Chromium does not start as root with its sandbox on.
    let is_root = output(command("id").arg("-u")).is_some_and(|id| id.trim() == "0");
    let flags = quiet.split(' ').chain(is_root.then_some("--no-sandbox")).map(str::to_owned);
    flags.chain([format!("--user-data-dir={}", profile.display())]).collect()
}

pub struct Browser {
    session: String,
    _driver: Server,
    _profile: TempDir,
}

impl Browser {
    /// Every `.test` host is `origin`.
    pub fn start(origin: &Origin) -> Self {
        let (port, profile) = (free_port(None).unwrap(), TempDir::new().unwrap());
        let log = profile.path().join("driver.log");
        let driver =
            Server::start(command("chromedriver").arg(format!("--port={port}")), port, Some(&log))
                .unwrap();
        let names = format!(
            "--host-resolver-rules=MAP *.test {}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            origin.address
        );
        let options = json!({
            "args": ([flags(profile.path()), vec!["--no-proxy-server".to_owned(), names]].concat()),
        });
        let capabilities =
            json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}});
        let session = post(
            &format!("{}/session", driver.url),
            &json!({"capabilities": {"alwaysMatch": capabilities}}),
        );
        let session = format!("{}/session/{}", driver.url, session["sessionId"].as_str().unwrap());
        let browser = Self { session, _driver: driver, _profile: profile };
        browser.screen(1280, 800, "light");
        browser
    }

    fn send(&self, path: &str, body: &Value) -> Value {
        post(&format!("{}{path}", self.session), body)
    }

    fn devtools(&self, command: &str, params: &Value) -> Value {
        self.send("/goog/cdp/execute", &json!({"cmd": command, "params": params}))
    }

    pub fn screen(&self, width: u32, height: u32, scheme: &str) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600});
        self.devtools("Emulation.setDeviceMetricsOverride", &metrics);
        self.devtools(
            "Emulation.setEmulatedMedia",
            &json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
    }

    pub fn open(&self, url: &str) {
        self.send("/url", &json!({"url": url}));
    }

    /// Types on the keyboard, wherever the focus is.
    pub fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.send("/actions", &json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes.collect::<Value>()}]}));
    }

    /// Presses Tab until the focus is on an element that matches.
    pub fn tab_to(&self, selector: &str) {
        let reached = (0..40).any(|_| {
            self.press(TAB);
            self.evaluate(&format!("document.activeElement.matches({})", json!(selector))) == true
        });
        assert!(reached, "the keyboard does not reach {selector}");
    }

    /// Types into a field in place of what it holds. A file's field takes a path.
    pub fn fill(&self, selector: &str, text: &str) {
        let field = self.element(selector);
        self.send(&format!("{field}/clear"), &json!({}));
        self.send(&format!("{field}/value"), &json!({"text": text}));
    }

    pub fn click(&self, selector: &str) {
        self.send(&format!("{}/click", self.element(selector)), &json!({}));
    }

    /// Clicks a link or a form's button, and waits for the page that it leads to.
    pub fn follow(&self, selector: &str) {
        self.element(selector);
        self.evaluate("document.isOld = true");
        self.click(selector);
        self.wait_for("!document.isOld");
    }

    /// Its path in the WebDriver session.
    fn element(&self, selector: &str) -> String {
        let found = self.wait_for(&format!("document.querySelector({})", json!(selector)));
        format!(
            "/element/{}",
            found.as_object().unwrap().values().next().unwrap().as_str().unwrap()
        )
    }

    /// All that the browser holds.
    pub fn cookies(&self) -> Vec<Value> {
        self.devtools("Storage.getCookies", &json!({}))["cookies"].as_array().unwrap().clone()
    }

    /// What axe-core finds serious or critical, in the scheme and at the width of the moment.
    fn barriers(&self) -> Value {
        let check = "axe.run({resultTypes: ['violations'], preload: false}).then(({violations}) => violations
            .filter(({impact}) => ['serious', 'critical'].includes(impact))
            .map(({id, nodes}) => `${id}: ${nodes[0].target}: ${nodes[0].failureSummary}`))";
        self.evaluate(check)
    }

    /// The driver's own script, which runs although the page's may not.
    pub fn evaluate(&self, expression: &str) -> Value {
        self.send("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Waits for `expression` to be truthy in a page that has loaded, and returns it.
    pub fn wait_for(&self, expression: &str) -> Value {
        let value =
            (0..300).find_map(|_| {
                sleep(Duration::from_millis(50));
                Some(self.evaluate(&format!(
                    "document.readyState == 'complete' && ({expression}) || null"
                )))
                .filter(|value| !value.is_null())
            });
        value.unwrap_or_else(|| {
            panic!("{expression} never held, in {}", self.evaluate("document.body.innerText"))
        })
    }

    /// What people see of the first element that matches, once there is one.
    pub fn text(&self, selector: &str) -> String {
        self.wait_for(&format!("document.querySelector({})?.innerText", json!(selector)))
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// What the browser has complained of since the last call.
    pub fn complaints(&self) -> Vec<String> {
        let entries = self.send("/se/log", &json!({"type": "browser"}));
        entries.as_array().unwrap().iter().map(|entry| entry["message"].to_string()).collect()
    }

    /// The screen, as a PNG.
    pub fn picture(&self) -> Vec<u8> {
        STANDARD
            .decode(self.devtools("Page.captureScreenshot", &json!({}))["data"].as_str().unwrap())
            .unwrap()
    }

    /// Checks that the page has no script, fits a desktop and a phone and passes axe-core. It saves how it looks to `target/screenshots`.
    pub fn check_layouts(&self, name: &str) {
        let folder = target_dir().join("screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        assert_eq!(self.evaluate("document.scripts.length"), 0, "{name}");
        self.send("/execute/sync", &json!({"script": *AXE, "args": []}));
        let mut backgrounds = Vec::new();
        for (width, scheme) in [(360, "dark"), (360, "light"), (1280, "dark"), (1280, "light")] {
            self.screen(width, 800, scheme);
            assert_eq!(
                self.evaluate("document.documentElement.scrollWidth"),
                width,
                "{name} scrolls sideways"
            );
            self.screen(
                width,
                self.evaluate("document.documentElement.scrollHeight").as_u64().unwrap().min(6000)
                    as u32,
                scheme,
            );
            self.wait_for(
                "[...document.images].every(image => image.complete || !image.offsetParent)",
            );
            let own_pictures_load = "[...document.querySelectorAll('img[src^=\"/\"]:not(.thumb img)')].every(image => image.naturalWidth > 0)";
            assert_eq!(self.evaluate(own_pictures_load), true, "{name}");
            if matches!((width, scheme), (360, "dark") | (1280, "light")) {
                assert_eq!(self.barriers(), json!([]), "{name}, {scheme}");
            }
            backgrounds.push(self.evaluate("getComputedStyle(document.body).backgroundColor"));
            std::fs::write(folder.join(format!("{name}-{width}-{scheme}.png")), self.picture())
                .unwrap();
        }
        assert_ne!(backgrounds[0], backgrounds[1], "{name} has no dark scheme");
        self.screen(1280, 800, "light");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = client(Duration::from_secs(20)).delete(&self.session).call();
    }
}

fn post(url: &str, body: &Value) -> Value {
    let mut response = client(Duration::from_secs(90)).post(url).send(body.to_string()).unwrap();
    let text = response.body_mut().with_config().limit(64 << 20).read_to_string().unwrap();
    assert!(response.status().is_success(), "{url}: {text:.600}");
    serde_json::from_str::<Value>(&text).unwrap()["value"].take()
}
