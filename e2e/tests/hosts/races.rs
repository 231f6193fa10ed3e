//! What arrives while a page is being fetched.

use std::thread;
use std::time::Duration;

use serde_json::Value;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use sitely_e2e::timing::wait_until;

use crate::{product, titled};

pub const TESTS: crate::Shared = named![
    a_fetch_under_way_does_not_undo_a_purge,
    a_read_under_way_does_not_undo_a_records_deletion,
    a_fresh_request_is_not_answered_by_an_earlier_fetch,
];

/// Does `meanwhile` while `first` waits for the `old` page, which has been replaced by then.
fn during_fetch(
    service: &Deployment,
    url: &str,
    [old, new]: [Reply; 2],
    first: impl Fn() + Send,
    meanwhile: impl Fn(),
) {
    service.origin.serve(url, old.after(Duration::from_secs(3)));
    thread::scope(|scope| {
        scope.spawn(first);
        wait_until(|| !service.origin.visits(url).is_empty());
        service.origin.serve(url, new);
        meanwhile();
    });
}

fn name(service: &Deployment, url: &str, options: &str) -> Value {
    service.extract(url, options).data()["product"]["name"].clone()
}

fn a_fetch_under_way_does_not_undo_a_purge(service: &Deployment) {
    let url = "https://purged-early.lab.test/p/1";
    let purge = || _ = service.admin("DELETE", &format!("/v1/admin/cache?url={url}"), "").ok();
    during_fetch(
        service,
        url,
        ["Old", "New"].map(product),
        || assert_eq!(name(service, url, ""), "Old"),
        purge,
    );
    assert_eq!(name(service, url, ""), "New");
}

fn a_read_under_way_does_not_undo_a_records_deletion(service: &Deployment) {
    let url = "https://deleted-early.test/page";
    let delete =
        || _ = service.admin("DELETE", "/v1/admin/records?site=deleted-early.test", "").ok();
    let pages = ["Old", "New"].map(|title| titled(title, ""));
    during_fetch(
        service,
        url,
        pages,
        || assert_eq!(service.record(url).ok()["title"], "Old"),
        delete,
    );
    assert_eq!(service.record(url).ok()["title"], "New");
}

fn a_fresh_request_is_not_answered_by_an_earlier_fetch(service: &Deployment) {
    let url = "https://overtaken.lab.test/p/1";
    let fresh = || assert_eq!(name(service, url, "&fresh=true"), "New");
    during_fetch(
        service,
        url,
        ["Old", "New"].map(product),
        || assert_eq!(name(service, url, ""), "Old"),
        fresh,
    );
    assert_eq!(name(service, url, ""), "New");
}
