//! Origins that misbehave end in the right status, in time, and leave nothing behind.

use std::io::Write;
use std::time::{Duration, Instant};

use flate2::write::GzEncoder;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::{Delivery, Reply};
use sitely_e2e::{at_once, named};
use xtask::Host;

use crate::{product, product_html};

pub const TESTS: crate::Separate =
    named![each_fault_ends_in_time_frees_its_slot_and_caches_nothing];

const DEADLINE: Duration = Duration::from_secs(6);

struct Case {
    name: &'static str,
    reply: Reply,
    status: &'static str,
    kind: &'static str,
    mentions: &'static str,
    fetches: std::ops::RangeInclusive<usize>,
}

fn each_fault_ends_in_time_frees_its_slot_and_caches_nothing(host: Host) {
    let service = Deployment::start(
        host,
        &[("FETCH_TIMEOUT_MS", "2500"), ("REQUEST_TIMEOUT_MS", &DEADLINE.as_millis().to_string())],
    );
    let cases = cases();
    // A few at a time, so that the times are the service's and not the machine's.
    for group in cases.chunks(4) {
        at_once(group.len(), |index| check(&service, &group[index]));
    }
    for (name, reply) in healthy_pages() {
        let url = format!("https://healthy-{name}.narrow.test/p/1");
        service.origin.serve(&url, reply);
        assert_eq!(service.extract(&url, "").data()["product"]["name"], "Healthy", "{name}");
    }
    retry_after_pauses_the_host(&service);
}

fn check(service: &Deployment, Case { name, reply, status, kind, mentions, fetches }: &Case) {
    let url = format!("https://{}.narrow.test/p/1", name.replace('_', "-"));
    // Enough healthy calls first that this one request cannot open the breaker.
    (2..7).for_each(|id| {
        service.extract(&url.replace("/p/1", &format!("/p/{id}")), "").assert_failure(
            "error",
            "not_found",
            "404",
        )
    });
    service.origin.serve(&url, reply.clone());
    let started = Instant::now();
    let answer = service.extract(&url, "");
    assert!(
        started.elapsed() < DEADLINE + Duration::from_millis(500),
        "{name} took {:?}",
        started.elapsed()
    );
    answer.assert_failure(status, kind, mentions);
    assert_eq!(answer.json["error"]["service"].as_str(), (*kind == "captcha").then_some(*name));
    assert!(
        fetches.contains(&service.origin.visits(&url).len()),
        "{name} was fetched {} times",
        service.origin.visits(&url).len()
    );

    service.origin.serve(&url, product("Mended"));
    let started = Instant::now();
    assert!(!service.extract(&url, "").cached(), "{name}");
    assert!(
        started.elapsed() < Duration::from_millis(2500),
        "{name} kept its slot until the lease ran out"
    );
}

fn cases() -> Vec<Case> {
    let case = |name, reply, kind, mentions, fetches| Case {
        name,
        reply,
        status: "error",
        kind,
        mentions,
        fetches,
    };
    let challenge = |name, status, body: &str| {
        let reply = Reply::status(status)
            .header("content-type", "text/html")
            .body(format!("<main><h1>Wall</h1>{body}</main>"));
        Case {
            name,
            reply,
            status: "blocked",
            kind: "captcha",
            mentions: "challenge",
            fetches: 1..=1,
        }
    };
    let with_header =
        |case: Case, name, value| Case { reply: case.reply.clone().header(name, value), ..case };
    let mut bomb = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(b"<main>").unwrap();
    (0..256).for_each(|_| bomb.write_all(&[b' '; 1 << 20]).unwrap());
    let endless = Reply::html(format!("<main>{}", " ".repeat(1000)))
        .delivered(Delivery::Paced(1, Duration::from_millis(100)));
    vec![
        case(
            "reset",
            product("Cut").delivered(Delivery::ResetAfter(25)),
            "truncated_body",
            "cut off",
            3..=4,
        ),
        case(
            "cut",
            product("Cut").delivered(Delivery::CutAfter(25)),
            "truncated_body",
            "cut off",
            3..=4,
        ),
        case(
            "hangup",
            Reply::status(200).delivered(Delivery::Hangup),
            "connection_failed",
            "could not be reached",
            3..=4,
        ),
        case("trickle", endless, "timeout", "FETCH_TIMEOUT_MS", 1..=2),
        case("cloudflare-525", Reply::status(525), "transient", "525", 3..=4),
        case("loop", Reply::redirect("/p/1"), "too_many_redirects", "5 times", 6..=6),
        with_header(challenge("cloudflare", 403, ""), "cf-mitigated", "challenge"),
        challenge("datadome", 403, "<script>var dd={'host':'geo.captcha-delivery.com'}</script>"),
        challenge("perimeterx", 403, "<div id=\"px-captcha\"></div>"),
        challenge(
            "incapsula",
            200,
            "<iframe src='/_Incapsula_Resource?CWUDNSAI=1'>Incapsula incident ID: 1</iframe>",
        ),
        challenge("akamai", 200, "<div id=sec-if-cpt-container></div>"),
        with_header(challenge("aws_waf", 202, ""), "x-amzn-waf-action", "challenge"),
        case(
            "compress",
            product("Packed").header("content-encoding", "compress"),
            "bad_response",
            "compress",
            1..=1,
        ),
        case(
            "bomb",
            Reply::html(bomb.finish().unwrap()).header("content-encoding", "gzip"),
            "response_too_large",
            "8388608",
            1..=1,
        ),
    ]
}

/// What each service adds to the pages that it lets through, and an article about the walls.
fn healthy_pages() -> Vec<(&'static str, Reply)> {
    let page = |extra: &str| Reply::html(format!("{extra}{}", product_html("Healthy")));
    let script = |source: &str| page(&format!("<script src='{source}'></script>"));
    vec![
        (
            "cloudflare",
            script("/cdn-cgi/challenge-platform/scripts/jsd/main.js")
                .header("cf-ray", "1-AMS")
                .header("set-cookie", "__cf_bm=1"),
        ),
        (
            "datadome",
            script("https://js.datadome.co/tags.js")
                .header("x-datadome", "protected")
                .header("set-cookie", "datadome=1"),
        ),
        (
            "perimeterx",
            page("<script>window._pxAppId='PX1'</script>").header("set-cookie", "_pxhd=1"),
        ),
        (
            "incapsula",
            script("/_Incapsula_Resource?SWJIYLWA=1")
                .header("x-iinfo", "1")
                .header("set-cookie", "incap_ses_1=1"),
        ),
        (
            "akamai",
            script("/akam/13/1").header("server", "AkamaiGHost").header("set-cookie", "_abck=1"),
        ),
        (
            "aws",
            script("https://1.token.awswaf.com/1/challenge.js")
                .header("set-cookie", "aws-waf-token=1"),
        ),
        ("article", page(&"<p>It says Incapsula incident ID, or window._cf_chl_opt. ".repeat(400))),
    ]
}

fn retry_after_pauses_the_host(service: &Deployment) {
    let throttled = |name, value| Reply::status(429).header(name, value);
    let dated = throttled("retry-after", "Fri, 02 Jan 2026 03:06:05 GMT")
        .header("date", "Fri, 02 Jan 2026 03:04:05 GMT");
    let replies = [
        (throttled("retry-after", "90"), 90),
        (dated, 120),
        (throttled("retry-after", "soon"), 60),
        (throttled("retry-after", "999999"), 3600),
    ];
    for (index, (reply, seconds)) in replies.into_iter().enumerate() {
        let url = |id| format!("https://throttled{index}.narrow.test/p/{id}");
        service.origin.serve(&url(1), reply);
        for (id, mentions) in [(1, "429"), (2, "rate limit")] {
            let answer = service.extract(&url(id), "");
            answer.assert_failure("rate_limited", "rate_limited", mentions);
            assert!(
                (seconds - 3..=seconds).contains(&answer.header("retry-after").parse().unwrap()),
                "{answer:?}"
            );
        }
        assert_eq!(
            (service.origin.visits(&url(1)).len(), service.origin.visits(&url(2)).len()),
            (1, 0)
        );
    }
    let url = "https://brief.narrow.test/p/1";
    service.origin.serve(url, throttled("retry-after", "1"));
    service.extract(url, "").assert_failure("rate_limited", "rate_limited", "429");
    service.origin.serve(url, product("Mended"));
    assert!(!service.extract(url, "").cached());
    let visits = service.origin.visits(url);
    assert!(visits[1].started - visits[0].started >= Duration::from_secs(1));
}
