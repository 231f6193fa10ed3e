use std::ops::ControlFlow;
use std::time::Duration;

use sitely_site::{
    CHECKED_BYTES, ReadOptions, Response, ResponseFault, Site, parse_duration, parse_url,
};

use crate::{assert_mentions, read, site_with};

/// How many bytes of `body` are read, a few at a time, before the outcome is known.
fn bytes_needed(site: &Site, body: &str) -> usize {
    let target = site.target(parse_url("site.test/dir/7").unwrap(), None).unwrap();
    let response = Response::ok(target.url.clone());
    let mut reading = target.read(&response, ReadOptions::default());
    let stop = body.as_bytes().chunks(10).position(|chunk| match reading.write(chunk) {
        ControlFlow::Break(outcome) => {
            outcome.unwrap().data == read(site, body).unwrap().data
                || panic!("stopping changed the data")
        }
        ControlFlow::Continue(()) => false,
    });
    stop.map_or(body.len(), |index| (index + 1) * 10)
}

#[test]
fn reading_stops_once_every_field_is_settled() {
    let top = r#"<title>T</title><script type=application/ld+json>{"@type": "Thing", "name": "N"}</script><a href=x>link</a>"#;
    let body = format!("{top}{}<h1>Late</h1>{}", "<p>filler".repeat(100), "<p>filler".repeat(100));
    let needed = |fields: &str| bytes_needed(&site_with("validate = 'title'", fields), &body);
    let early = "t = ['title', '.never']\nn = { json_ld = 'Thing', property = 'name' }\nu = { css = 'a', attr = 'href', type = 'url' }";
    assert!(needed(early) < top.len() + 10);
    assert!(
        (1000..1100).contains(&needed("t = ['h1', 'title']")),
        "a better source may still come"
    );
    assert_eq!(
        needed("t = { each = 'title' }"),
        body.len(),
        "a list is never complete before the end"
    );
}

#[test]
fn a_page_must_validate_and_be_whole() {
    let site = site_with(
        "validate = ['main', { css = 'h1', regex = '^Item' }]\nends_with = '</html>'",
        "t = 'h1'",
    );
    assert!(read(&site, "<main><h1>Item 1</h1></HTML>\n<!-- served -->").is_ok());
    assert_mentions(read(&site, "<main><h1>Log in</h1></html>"), "not the expected `main` page");
    assert_mentions(read(&site, "<main><h1>Item 1</h1>"), "cut off");
    assert_mentions(read(&site, "<html><head>"), "cut off");
    assert_mentions(read(&site, "%PDF-1.4\n<</Type /Catalog>>"), "starts with \"%PDF");
    assert_mentions(read(&site, ""), "empty");
}

#[test]
fn next_is_resolved() {
    let site = site_with("validate = 'a'\nnext = { css = 'a', attr = 'href' }", "t = 'a'");
    assert_eq!(
        read(&site, "<a href='8#top'>more").unwrap().next.unwrap().as_str(),
        "https://site.test/dir/8"
    );
    assert_eq!(read(&site, "<a>no more").unwrap().next, None);
}

#[test]
fn checks_see_the_status_the_headers_and_the_start_of_the_body() {
    let checks = r#"
        t = "h1"
        [[check_response]]
        status = [200, 202]
        has = ".captcha"
        error = "captcha"
        [[check_response]]
        header = "X-Wall: on"
        error = "blocked"
        [[check_response]]
        includes = "später"
        error = "transient"
        retry_after = "2m"
    "#;
    let site = site_with("validate = 'h1'", checks);
    let check = |status: u16, wall: &str, body: &[u8]| {
        let mut response = Response::ok(parse_url("site.test").unwrap());
        response.status = status.try_into().unwrap();
        response.headers.insert("x-wall", wall.parse().unwrap());
        site.check_response(&response, body)
            .err()
            .map(|rejection| (rejection.fault, rejection.retry_after))
    };
    assert_eq!(check(202, "off", b"<p class=captcha>"), Some((ResponseFault::Captcha, None)));
    assert_eq!(check(500, "off", b"<p class=captcha>"), None);
    assert_eq!(check(200, "on", b""), Some((ResponseFault::Blocked, None)));
    assert_eq!(
        check(200, "off", b"<meta charset=latin1>sp\xe4ter"),
        Some((ResponseFault::Transient, Some(Duration::from_secs(120))))
    );
    assert_eq!(check(200, "off", format!("{}später", " ".repeat(CHECKED_BYTES)).as_bytes()), None);
}

#[test]
fn max_age_is_clamped_to_the_ttl() {
    let ttl = site_with("validate = 'h1'", "t = 'h1'").pages[0].resources[0].ttl;
    let fresh_for = |asked: Option<&str>| {
        ttl.fresh_for(asked.map(|text| parse_duration(text).unwrap())).as_secs()
    };
    assert_eq!([None, Some("0s"), Some("90s"), Some("1d")].map(fresh_for), [300, 60, 90, 3600]);
}

#[test]
fn json_is_held_to_the_limit_of_nodes() {
    let json = format!("[{}0]", "0,".repeat(400_000));
    let as_body =
        site_with("format = 'json'\nvalidate = { json = '$[0]' }", "a = { json = '$[0]' }");
    assert_mentions(read(&as_body, &json), "limit of 400000");
    let in_page = site_with("validate = 'p'", "a = { css = 'p', json = '$[0]' }");
    assert_mentions(read(&in_page, &format!("<p>{json}")), "limit of 400000");
}
