use std::thread::sleep;
use std::time::Duration;

use serde_json::json;
use sitely_e2e::deployment::{Answer, Deployment, encode};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use sitely_e2e::timing::wait_until;
use xtask::Host;

use crate::product;

pub const TESTS: crate::Shared = named![
    answers_from_the_cache_the_second_time,
    spellings_of_one_url_share_a_row,
    fresh_extracts_again,
    hits_go_on_during_maintenance,
    max_age_is_clamped_to_the_ttl,
    serves_stale_data_when_extraction_fails,
    a_page_that_is_gone_is_evicted_and_remembered,
    an_etag_saves_the_body,
];

fn answers_from_the_cache_the_second_time(service: &Deployment) {
    let url = "https://twice.lab.test/p/1";
    service.origin.serve(url, product("Once"));
    let (first, second) = (service.extract(url, ""), service.extract(url, ""));
    assert_eq!((first.cached(), second.cached(), first.data()), (false, true, second.data()));
    assert_eq!(
        (first.json.get("cachedAt"), &second.json["cachedAt"]),
        (None, &first.json["extractedAt"])
    );
    assert_eq!(second.json["extractedAt"], first.json["extractedAt"]);
    // On Workers a row goes to the hot cache only once it has been asked for again.
    let is_hot = |answer: &Answer| !answer.header("server-timing").contains("cold");
    assert!(is_hot(&second) || service.host == Host::Worker);
    wait_until(|| is_hot(&service.extract(url, "")));
    assert_eq!(service.origin.visits(url).len(), 1);
}

fn spellings_of_one_url_share_a_row(service: &Deployment) {
    let url = "https://spelling.lab.test/p/a?x=1";
    service.origin.serve(url, product("Same"));
    assert!(
        !service.extract("https://spelling.lab.test/p/a?utm_source=mail&x=1#reviews", "").cached()
    );
    for spelling in
        [url, " spelling.lab.test/p/a?x=1\n", "HTTP://Spelling.Lab.Test./p/%61?x=1&fbclid=2"]
    {
        assert!(service.extract(spelling, "").cached(), "{spelling}");
    }
    assert_eq!(service.origin.visits("https://spelling.lab.test/p").len(), 1);
    service.extract("https://spelling.lab.test/p/a?x=2", "").assert_failure(
        "error",
        "not_found",
        "404",
    );
}

fn fresh_extracts_again(service: &Deployment) {
    let url = "https://fresh.lab.test/p/1";
    for name in ["Before", "After"] {
        service.origin.serve(url, product(name));
        let (fresh, kept) = (service.extract(url, "&fresh=true"), service.extract(url, ""));
        assert_eq!(
            (fresh.cached(), kept.cached(), &kept.data()["product"]["name"]),
            (false, true, &json!(name))
        );
    }
}

fn max_age_is_clamped_to_the_ttl(service: &Deployment) {
    let url = "https://age.lab.test/p/1";
    service.origin.serve(url, product("Ageing"));
    assert!(!service.extract(url, "").cached());
    sleep(Duration::from_millis(1100));
    assert!(service.extract(url, "&maxAge=1s&resources=product").cached(), "its floor is an hour");
    assert!(!service.extract(url, "&maxAge=1s").cached(), "the shorter TTL of the two decides");
}

fn serves_stale_data_when_extraction_fails(service: &Deployment) {
    let url = "https://stale.lab.test/p/1";
    service.origin.serve(url, product("Kept"));
    let first = service.extract(url, "");
    service.origin.serve(url, Reply::html("<p>A redesign"));
    sleep(Duration::from_millis(1100));
    for options in ["&fresh=true", "&maxAge=1s"] {
        let stale = service.extract(url, options);
        stale.assert_error(200, "unexpected_page", "`main`");
        assert_eq!(
            (&stale.json["status"], &stale.json["cached"], &stale.json["data"]),
            (&json!("stale"), &json!(true), first.data())
        );
        assert_eq!(stale.json["extractedAt"], first.json["extractedAt"]);
        service.extract(url, &format!("{options}&acceptStale=false")).assert_failure(
            "error",
            "unexpected_page",
            "`main`",
        );
    }
    assert_eq!(service.extract(url, "").data(), first.data(), "a failure leaves the row alone");
}

fn a_page_that_is_gone_is_evicted_and_remembered(service: &Deployment) {
    let url = "https://gone.lab.test/p/1";
    service.origin.serve(url, product("Going"));
    assert!(!service.extract(url, "").cached());
    service.origin.serve(url, Reply::status(410));
    for options in ["&fresh=true", ""] {
        service.extract(url, options).assert_failure("error", "not_found", "410");
    }
    assert_eq!(service.origin.visits(url).len(), 2);
}

fn an_etag_saves_the_body(service: &Deployment) {
    let url = "https://etag.lab.test/p/1";
    service.origin.serve(url, product("Tagged"));
    let etag = service.extract(url, "").header("etag").to_owned();
    let again = |options| {
        service.call(
            "GET",
            &format!("/v1/extract?url={}{options}", encode(url)),
            &[("if-none-match", &etag)],
            "",
        )
    };
    assert_eq!((again("").status, again("&resources=stock").status), (304, 200));
    service.origin.serve(url, product("Changed"));
    assert_eq!(again("&fresh=true").data()["product"]["name"], "Changed");
}

fn hits_go_on_during_maintenance(service: &Deployment) {
    let url = |id: usize| format!("https://swept.lab.test/p/{id}");
    service.origin.serve_under("https://swept.lab.test/p/", product("Swept"));
    (0..20).for_each(|id| _ = service.extract(&url(id), "").data());
    let member = service.member();
    sitely_e2e::at_once(4, |thread| {
        for id in 0..if thread == 0 { 5 } else { 20 } {
            match thread {
                0 => _ = service.admin("POST", "/v1/admin/maintenance", "").ok(),
                _ => assert!(member.extract(&url(id), "").cached()),
            }
        }
    });
}
