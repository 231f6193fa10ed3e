//! Work that has to be due when a test opens it. The release leaves it undone on a clock set back.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use sitely_e2e::deployment::{Deployment, Member};
use sitely_e2e::origin::Reply;
use sitely_e2e::released::WEBHOOK;
use sitely_e2e::sitemap::{walk, xml};

use crate::release::Release;

const PAGES: usize = 8;
const PAGES_READ: usize = 3;

/// The native server begins its walk as it starts.
pub fn serve_walked_site(service: &Deployment) {
    let sitemap = Reply::html(xml("urlset", "url", pages()));
    service.origin.serve("https://walked.test/sitemap.xml", sitemap);
    let visits = Arc::new(AtomicUsize::new(0));
    for page in pages() {
        let visits = visits.clone();
        service.origin.serve_with(&page, move |_| match visits.fetch_add(1, Ordering::Relaxed) {
            ..PAGES_READ => Reply::html("<!doctype html><title>Walked</title>"),
            _ => Reply::status(429).header("retry-after", "3600"),
        });
    }
}

/// Returns what a test needs to take the work up.
pub fn write(service: &mut Deployment, release: &Release) -> Value {
    service.key = service.sign_up();
    let unread = interrupted_walk(service);
    // Its first round is due two minutes from now.
    let operator = service.member();
    release.install_shop(&operator, "fading", "");
    let cursor = cursor(&operator);
    undelivered_suspicion(&operator);
    assert!(service.origin.visits("https://fading.test/p/fixture").is_empty());
    json!({"key": operator.key, "cursor": cursor, "unreadPages": unread})
}

fn pages() -> impl Iterator<Item = String> {
    (0..PAGES).map(|number| format!("https://walked.test/page/{number}"))
}

/// The site asks for a pause part of the way through. Returns the pages that are left.
fn interrupted_walk(service: &Deployment) -> Vec<String> {
    walk(service, 10);
    // The native server may be writing the pause down.
    sleep(Duration::from_secs(1));
    let read = service.listed("walked.test", 50);
    assert_eq!(read.len(), PAGES_READ);
    pages().filter(|page| !read.contains(page)).collect()
}

fn cursor(operator: &Member<'_>) -> String {
    let page = Reply::html("<main><h1>First</h1><a href=/p/second>Next</a></main>");
    operator.service.origin.serve("https://fading.test/p/first", page);
    let first = operator.extract("fading.test/p/first", "&maxPages=1");
    first.ok()["pagination"]["cursor"].as_str().unwrap().to_owned()
}

fn undelivered_suspicion(operator: &Member<'_>) {
    let origin = &operator.service.origin;
    origin.serve(WEBHOOK, Reply::status(503));
    let is_suspected = (0..30).any(|id| {
        let url = format!("https://fading.test/p/{id}");
        origin.serve(&url, Reply::html("<main><h2>Renamed</h2></main>"));
        operator.extract(&url, "").assert_failure("error", "missing_data", "name");
        !origin.visits(WEBHOOK).is_empty()
    });
    assert!(is_suspected);
}
