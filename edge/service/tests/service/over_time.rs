//! What takes hours or days, on a clock that jumps ahead whenever everything is waiting.

use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use sitely_kv_adapters::Runtime;
use sitely_service::Service;
use tokio::time::{sleep, timeout};

use crate::world::{World, body, site, world};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

/// The world, and a function from a path and options to the status, the kind and whether it was cached.
fn start() -> (Rc<World>, impl AsyncFn(&str) -> String) {
    let (world, host) = world();
    let service = Service::new(|_| None, vec![site().into()]).unwrap();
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
async fn reading_again_asks_a_robots_txt_that_refuses_once_it_is_a_minute_old() {
    let ((world, host), service) = (world(), Service::new(|_| None, Vec::new()).unwrap());
    let read_now = async || {
        let request = http::Request::post("http://own.test/api/v1/sites")
            .body(body(r#"{"url": "site.test/private"}"#));
        let record: Value =
            serde_json::from_str(service.handle(&host, request.unwrap()).await.body()).unwrap();
        (record["status"].as_str().unwrap().to_owned(), world.robots_fetches.get())
    };
    assert_eq!(read_now().await, ("blocked".to_owned(), 1));
    world.robots_status.set(404);
    sleep(MINUTE / 2).await;
    assert_eq!(read_now().await, ("blocked".to_owned(), 1));
    sleep(MINUTE).await;
    assert_eq!(read_now().await, ("live".to_owned(), 2));
    sleep(5 * MINUTE).await;
    assert_eq!(read_now().await, ("live".to_owned(), 2));
}

#[tokio::test(start_paused = true)]
async fn a_refusal_of_robots_txt_does_not_withdraw_its_rules() {
    for (status, expected) in
        [(401, "forbidden"), (403, "forbidden"), (429, "forbidden"), (404, "success")]
    {
        let (world, extract) = start();
        assert_eq!(extract("/a").await, "success");
        world.robots_status.set(status);
        sleep(DAY + MINUTE).await;
        assert!(extract("/private").await.starts_with(expected), "{status}");
    }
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
