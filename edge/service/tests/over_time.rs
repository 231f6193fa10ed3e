//! What takes hours or days, on a clock that jumps ahead whenever everything is waiting.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::Response;
use jiff::Timestamp;
use serde_json::Value;
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use sitely_kv_adapters::Runtime;
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::{Host, Service};
use sitely_site::Definition;
use tokio::time::{Instant, sleep, timeout};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

const SITE: &str = r#"
    site = { id = "t", name = "T", version = "1.0.0", origins = ["site.test"] }
    pages.p = { url = "/:id", validate = "h1" }
    resources.r = { page = "p", ttl = "short", css = "h1" }
"#;

/// The clock and the site.
struct World {
    started: Instant,
    robots_status: Cell<u16>,
    page_status: Cell<u16>,
    page_delay: Cell<Duration>,
    /// When the page was asked for.
    fetches: RefCell<Vec<Duration>>,
    robots_fetches: Cell<usize>,
    sitemap: RefCell<String>,
}

#[async_trait(?Send)]
impl Runtime for World {
    fn now(&self) -> Timestamp {
        Timestamp::from_millisecond(1_800_000_000_000 + self.started.elapsed().as_millis() as i64)
            .unwrap()
    }

    async fn sleep(&self, duration: Duration) {
        sleep(duration).await;
    }

    fn random(&self) -> [u8; 32] {
        SystemRuntime.random()
    }

    fn log(&self, _: &str) {}
}

#[async_trait(?Send)]
impl Transport for World {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        let (status, body) = if request.url.path() == "/robots.txt" {
            self.robots_fetches.update(|count| count + 1);
            (self.robots_status.get(), "User-agent: *\nDisallow: /private".to_owned())
        } else if request.url.path() == "/sitemap.xml" {
            (200, self.sitemap.borrow().clone())
        } else if request.url.path().starts_with("/.well-known") {
            (404, String::new())
        } else {
            self.fetches.borrow_mut().push(self.started.elapsed());
            sleep(self.page_delay.get()).await;
            (self.page_status.get(), "<h1>Title</h1>".to_owned())
        };
        Ok(Response::builder()
            .status(status)
            .body(stream::iter([Ok(Bytes::from(body))]).boxed_local())
            .unwrap())
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}

fn world() -> (Rc<World>, Host) {
    let (page_delay, fetches, robots_fetches, sitemap) = Default::default();
    let world = Rc::new(World {
        started: Instant::now(),
        robots_status: 200.into(),
        page_status: 200.into(),
        page_delay,
        fetches,
        robots_fetches,
        sitemap,
    });
    let platform = Stores::in_memory().unwrap().platform(world.clone());
    (world.clone(), Host { platform, transport: world })
}

/// The world, and a function from a path and options to the status, the kind and whether it was cached.
fn start() -> (Rc<World>, impl AsyncFn(&str) -> String) {
    let (world, host) = world();
    let site = Definition::from_toml(&[("site.toml", SITE)]).unwrap().compile().unwrap();
    let service = Service::new(|_| None, vec![site.into()]).unwrap();
    let extract = async move |path: &str| {
        let answer: Value = serde_json::from_str(
            service.extract(&host, &format!("url=site.test{path}")).await.body(),
        )
        .unwrap();
        let words = [
            answer["status"].as_str(),
            answer["error"]["kind"].as_str(),
            (answer["cached"] == true).then_some("cached"),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    (world, extract)
}

#[tokio::test(start_paused = true)]
async fn a_row_is_fresh_for_its_ttl_and_stale_for_the_grace_window() {
    let (world, extract) = start();
    assert_eq!(extract("/a").await, "success");
    sleep(4 * MINUTE).await;
    assert_eq!(extract("/a").await, "success cached");
    world.page_status.set(400);
    sleep(2 * MINUTE).await;
    assert_eq!(extract("/a").await, "stale bad_response cached");
    assert_eq!(extract("/a&maxAge=7d").await, "success cached");
    sleep(55 * MINUTE).await;
    assert_eq!(
        extract("/a&maxAge=7d").await,
        "stale bad_response cached",
        "maxAge is clamped to an hour"
    );
    sleep(7 * DAY - 57 * MINUTE).await;
    assert_eq!(extract("/a").await, "stale bad_response cached");
    sleep(2 * MINUTE).await;
    assert_eq!(extract("/a").await, "error bad_response");
}

#[tokio::test(start_paused = true)]
async fn a_404_is_remembered_for_a_minute() {
    let (world, extract) = start();
    world.page_status.set(404);
    assert_eq!(extract("/a").await, "error not_found");
    world.page_status.set(200);
    sleep(MINUTE / 2).await;
    assert_eq!(extract("/a").await, "error not_found");
    sleep(MINUTE / 2).await;
    assert_eq!(extract("/a").await, "success");
}

#[tokio::test(start_paused = true)]
async fn retries_back_off_and_each_passes_the_gate() {
    let (world, extract) = start();
    world.page_status.set(503);
    assert_eq!(extract("/a").await, "error transient");
    let gaps: Vec<_> =
        world.fetches.borrow().windows(2).map(|pair| (pair[1] - pair[0]).as_millis()).collect();
    // The first would be 250 ms, but the default rate is two a second.
    let expected = [480..=510, 750..=1260, 3000..=5010];
    assert!(
        gaps.len() == 3 && gaps.iter().zip(expected).all(|(gap, range)| range.contains(gap)),
        "{gaps:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_site_that_never_answers_ends_within_the_requests_time() {
    let (world, extract) = start();
    world.page_delay.set(DAY);
    assert_eq!(timeout(Duration::from_secs(30), extract("/a")).await.unwrap(), "error timeout");
    assert_eq!(world.fetches.borrow().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_slow_leader_is_waited_for_and_a_dead_one_replaced() {
    let (world, extract) = start();
    world.page_delay.set(Duration::from_secs(12));
    let later = async |path| {
        sleep(Duration::from_secs(1)).await;
        extract(path).await
    };
    assert_eq!(
        tokio::join!(extract("/slow"), later("/slow")),
        ("success".into(), "success".into())
    );
    assert_eq!(world.fetches.take().len(), 1);
    let (dropped, waiter) =
        tokio::join!(timeout(Duration::from_secs(2), extract("/dead")), later("/dead"));
    assert_eq!(
        (dropped.is_err(), waiter.as_str(), world.fetches.take().len()),
        (true, "success", 2)
    );
}

#[tokio::test(start_paused = true)]
async fn robots_txt_is_kept_for_a_day_and_its_last_good_copy_for_longer() {
    let (world, extract) = start();
    assert_eq!(
        (extract("/a").await, extract("/b").await, world.robots_fetches.get()),
        ("success".into(), "success".into(), 1)
    );
    world.robots_status.set(503);
    sleep(DAY).await;
    assert_eq!(extract("/private").await, "forbidden_by_robots forbidden_by_robots");
    assert_eq!((extract("/c").await.as_str(), world.robots_fetches.get()), ("success", 3));
    sleep(30 * DAY).await;
    assert_eq!(extract("/d").await, "error robots_unreachable");
}

#[tokio::test(start_paused = true)]
async fn later_walks_read_only_what_has_changed() {
    let (world, host) = world();
    let service =
        Service::new(|name| (name == "OPENSITE_WALK").then(|| "site.test".to_owned()), Vec::new())
            .unwrap();
    let publish = |changed: Timestamp| {
        let entry = |path, lastmod| {
            format!("<url><loc>https://site.test/{path}</loc><lastmod>{lastmod}</lastmod></url>")
        };
        let entries = [
            entry("changing", changed.to_string()),
            entry("old", "2020-01-01".into()),
            entry("undated", String::new()),
        ];
        world.sitemap.replace(format!("<urlset>{}</urlset>", entries.concat()));
    };
    let pages_read_after = async |wait| {
        sleep(wait).await;
        assert!(!service.fetch_scheduled(&host, &|| false).await);
        world.fetches.take().len()
    };
    publish(world.now());
    assert_eq!(pages_read_after(MINUTE).await, 3);
    publish(world.now() + MINUTE);
    assert_eq!(pages_read_after(30 * MINUTE).await, 0, "the next walk is not due");
    assert_eq!(pages_read_after(31 * MINUTE).await, 1);
    assert_eq!(pages_read_after(61 * MINUTE).await, 0);
    assert_eq!(pages_read_after(DAY).await, 1, "the undated page");
    world.page_status.set(429);
    assert_eq!(pages_read_after(31 * DAY).await, 1, "a 429 pauses the walk");
    world.page_status.set(200);
    assert_eq!(pages_read_after(MINUTE / 2).await, 0);
    assert_eq!(pages_read_after(MINUTE).await, 3, "all were past their retention");
}
