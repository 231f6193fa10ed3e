//! Pagination and batches.

use serde_json::{Value, json};
use sitely_e2e::deployment::{Answer, Deployment};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::product;

pub const TESTS: crate::Shared = named![
    a_walk_joins_lists_and_resumes_from_its_cursor,
    a_cursor_cannot_be_altered_or_moved,
    a_walk_that_fails_midway_keeps_what_it_has,
    a_walk_ends_at_a_loop_or_the_edge_of_the_site,
    a_batch_answers_in_order_and_each_entry_fails_alone,
    a_bad_batch_is_refused,
];

fn page(number: usize, next: &str) -> Reply {
    let link = if next.is_empty() { String::new() } else { format!("<a href='{next}'>next</a>") };
    Reply::html(format!(
        "<h1>Page {number}</h1><ul><li>{number}a<li>{number}b</ul><b class=pages>4</b>{link}"
    ))
}

/// Serves pages 1 to 4 under `name`, with this link on the last, and returns the first one's URL.
fn serve_list(service: &Deployment, name: &str, last_link: &str) -> String {
    for number in 1..=4 {
        let next = if number == 4 { last_link.to_owned() } else { (number + 1).to_string() };
        service
            .origin
            .serve(&format!("https://{name}.lab.test/list/{number}"), page(number, &next));
    }
    format!("https://{name}.lab.test/list/1")
}

fn entries(answer: &Answer) -> String {
    answer.data()["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry.as_str().unwrap())
        .collect()
}

fn cursor(answer: &Answer) -> &str {
    answer.json["pagination"]["cursor"].as_str().unwrap()
}

fn a_walk_joins_lists_and_resumes_from_its_cursor(service: &Deployment) {
    let url = serve_list(service, "walk", "");
    let one = service.extract(&url, "");
    assert_eq!(
        (entries(&one).as_str(), &one.json["pagination"]["hasMore"]),
        ("1a1b", &json!(true))
    );
    let two = service.extract(&url, &format!("&cursor={}&paginate=true&maxPages=2", cursor(&one)));
    assert_eq!(
        (entries(&two).as_str(), &two.data()["heading"], two.cached()),
        ("2a2b3a3b", &json!("Page 2"), false)
    );
    let rest = service.get(&format!("/v1/sites/walk.lab.test/entries?n=1&cursor={}", cursor(&two)));
    assert_eq!(rest.data(), &json!({"entries": ["4a", "4b"]}));

    let all = service.extract(&url, "&paginate=true");
    assert_eq!((entries(&all).as_str(), all.cached()), ("1a1b2a2b3a3b4a4b", true));
    assert_eq!(
        all.json["pagination"],
        json!({"pagesReturned": 4, "hasMore": false, "totalPages": 4, "stoppedBy": "last_page"})
    );
    assert_eq!(service.origin.visits("https://walk.lab.test/list").len(), 4);
    service.extract(&url, "&paginate=true&maxPages=21").assert_error(
        400,
        "invalid_option",
        "limit of 20",
    );
    service.extract(&url, "&maxPages=0").assert_error(400, "invalid_option", "maxPages");
}

fn a_cursor_cannot_be_altered_or_moved(service: &Deployment) {
    let (url, other) = (serve_list(service, "cursor", ""), serve_list(service, "cursor-other", ""));
    let first = service.extract(&url, "");
    let cursor = cursor(&first);
    let altered = |at: usize| {
        format!(
            "{}{}{}",
            &cursor[..at],
            if &cursor[at..=at] == "A" { "B" } else { "A" },
            &cursor[at + 1..]
        )
    };
    for (url, cursor) in [
        (&other, cursor),
        (&url, &altered(0)),
        (&url, &altered(9)),
        (&url, &altered(cursor.len() - 3)),
        (&url, &cursor[..20]),
        (&url, "%C3%A9"),
    ] {
        service.extract(url, &format!("&cursor={cursor}")).assert_failure(
            "error",
            "invalid_cursor",
            "cursor",
        );
    }
    assert_eq!(service.origin.visits("https://cursor").len(), 2, "robots.txt and the first page");
}

fn a_walk_that_fails_midway_keeps_what_it_has(service: &Deployment) {
    let url = serve_list(service, "midway", "");
    service.origin.serve("https://midway.lab.test/list/3", Reply::status(403));
    let partial = service.extract(&url, "&paginate=true");
    let pagination = &partial.json["pagination"];
    assert_eq!(
        (entries(&partial).as_str(), &pagination["hasMore"], &pagination["error"]["kind"]),
        ("1a1b2a2b", &json!(true), &json!("blocked"))
    );
    serve_list(service, "midway", "");
    assert_eq!(
        entries(&service.extract(&url, &format!("&paginate=true&cursor={}", cursor(&partial)))),
        "3a3b4a4b"
    );
}

fn a_walk_ends_at_a_loop_or_the_edge_of_the_site(service: &Deployment) {
    service.origin.serve("https://end2.lab.test/list/5", Reply::redirect("1"));
    let ends = [
        ("2#again", "loop", None),
        ("4", "loop", None),
        ("5", "loop", None),
        ("https://away.test/list/5", "error", Some("outside_origins")),
        ("/p/1", "error", Some("no_matching_page")),
    ];
    for (index, (link, stopped_by, kind)) in ends.into_iter().enumerate() {
        let url = serve_list(service, &format!("end{index}"), link);
        // In two parts, so that what the walk has seen has to come through its cursor.
        let start = service.extract(&url, "&maxPages=3");
        let end = service.extract(&url, &format!("&paginate=true&cursor={}", cursor(&start)));
        let pagination = &end.json["pagination"];
        assert_eq!(
            (entries(&end).as_str(), &pagination["hasMore"]),
            ("4a4b", &json!(false)),
            "{link}"
        );
        assert_eq!(
            (pagination["stoppedBy"].as_str(), pagination["error"]["kind"].as_str()),
            (Some(stopped_by), kind)
        );
    }
}

fn batch(service: &Deployment, requests: Value) -> Answer {
    service.call("POST", "/v1/extract", &[], &json!({ "requests": requests }).to_string())
}

fn a_batch_answers_in_order_and_each_entry_fails_alone(service: &Deployment) {
    let url = "https://batch.lab.test/p/1";
    service.origin.serve(url, product("Batched"));
    let answer = batch(
        service,
        json!([
            {"url": url, "resources": ["stock"]},
            {"url": "https://batch.lab.test/p/2"},
            {"site": "batch.lab.test", "resource": "product", "params": {"id": 1}, "version": "2.0.0"},
            {"url": "not a url"},
            {"url": "https://unknown.test/"},
            {"url": url, "maxAge": "soon"},
            {"site": "batch.lab.test", "resource": "product", "params": {"id": 1}, "version": 1},
            {"url": serve_list(service, "batch", ""), "options": {"paginate": true, "maxPages": 2}},
            7,
        ]),
    );
    let results = answer.json["results"].as_array().unwrap();
    let outcomes: Vec<_> = results
        .iter()
        .map(|result| result["error"]["kind"].as_str().or(result["status"].as_str()).unwrap())
        .collect();
    let expected = [
        "success",
        "not_found",
        "success",
        "invalid_url",
        "no_matching_site",
        "invalid_option",
        "version_mismatch",
        "success",
        "invalid_entry",
    ];
    assert_eq!((answer.status, outcomes), (200, expected.to_vec()));
    assert_eq!(
        (&results[0]["data"], &results[2]["data"]["product"]["name"]),
        (&json!({"stock": {"tags": ["new", "steel"]}}), &json!("Batched"))
    );
    assert_eq!(results[7]["pagination"]["pagesReturned"], 2);
    assert_eq!(service.origin.visits(url).len(), 1, "two entries share one fetch");
}

fn a_bad_batch_is_refused(service: &Deployment) {
    batch(service, json!(vec![json!({"url": "https://big.lab.test/p/1"}); 21])).assert_error(
        400,
        "batch_too_large",
        "20",
    );
    batch(service, json!({})).assert_error(400, "invalid_body", "JSON");
    assert_eq!(batch(service, json!([])).json, json!({"results": []}));
}
