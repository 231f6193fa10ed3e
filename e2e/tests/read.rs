//! `sitely read` and `sitely cards` on live pages, and the reader on the saved real ones.

use std::process::Command;

use serde_json::{Value, json};
use sitely_e2e::origin::{Origin, Reply};
use sitely_e2e::{corpus, deployment, trial};
use sitely_opensite::{RECORD_SCHEMA, Reader, Visit};
use xtask::Host;

fn main() {
    let live: [(&str, fn()); 5] = [
        (
            "follows_redirects_and_refreshes_and_makes_side_fetches",
            follows_redirects_and_refreshes_and_makes_side_fetches,
        ),
        ("a_failed_side_fetch_never_costs_the_card", a_failed_side_fetch_never_costs_the_card),
        ("what_cannot_be_read_says_why", what_cannot_be_read_says_why),
        ("a_file_is_told_by_its_headers", a_file_is_told_by_its_headers),
        (
            "only_the_loopback_address_that_was_typed_is_read",
            only_the_loopback_address_that_was_typed_is_read,
        ),
    ];
    let mut trials: Vec<_> = live.map(|(name, test)| trial(name.to_owned(), None, test)).into();
    trials.push(trial(
        "real_pages_have_records".to_owned(),
        corpus::obstacle(),
        real_pages_have_records,
    ));
    sitely_e2e::run(trials).exit();
}

/// The exit code, standard output and standard error.
fn sitely(origin: &Origin, arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(deployment::build(Host::Native));
    let output = command
        .args(arguments)
        .env("FETCH_VIA", &origin.via)
        .env("FETCH_DEFAULT_RPS", "20")
        .output()
        .unwrap();
    let [out, error] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, error)
}

fn read(origin: &Origin, url: &str) -> Value {
    let (_, printed, error) = sitely(origin, &["read", url]);
    serde_json::from_str(&printed).expect(&error)
}

fn typed(content_type: &str, body: impl Into<Vec<u8>>) -> Reply {
    Reply::status(200).header("content-type", content_type).body(body)
}

fn follows_redirects_and_refreshes_and_makes_side_fetches() {
    let origin = Origin::start();
    let page = "<title>Landed</title><meta property=og:image content=https://cdn.test/a.png>
        <link rel=alternate type=application/json+oembed href=/oembed>";
    origin.serve("https://xn--bcher-kva.test/x", Reply::redirect("/y"));
    origin.serve(
        "https://xn--bcher-kva.test/y",
        Reply::html("<meta http-equiv=refresh content='0;url=//site.test/page'>"),
    );
    origin.serve("https://site.test/page", Reply::html(page));
    origin.serve(
        "https://site.test/oembed",
        typed("application/json", r#"{"author_name": "The Desk"}"#),
    );
    origin.serve(
        "https://site.test/.well-known/opensite.json",
        typed("application/json", r#"{"site": {"name": "Named"}}"#),
    );
    origin.serve(
        "https://cdn.test/a.png",
        typed("image/png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x04\0\0\0\x02\0"),
    );
    let record = read(&origin, " BÜCHER.test/x#top ");
    assert_eq!(
        json!([
            record["title"],
            record["status"],
            record["site"]["name"],
            record["author"]["name"],
            record["image"]["width"]
        ]),
        json!(["Landed", "moved", "Named", "The Desk", 1024])
    );
    assert_eq!(
        record["sitely"]["redirects"],
        json!(["https://xn--bcher-kva.test/y", "https://site.test/page"])
    );
}

fn a_failed_side_fetch_never_costs_the_card() {
    let (origin, url) = (Origin::start(), "https://site.test/page");
    let page = "<meta property=og:title content=Kept><meta property=og:image content=https://site.test/gone.png>
        <link rel=alternate type=application/json+oembed href=/oembed><link rel=opensite href=/own.json>";
    origin.serve(url, Reply::html(page));
    origin.serve("https://site.test/oembed", Reply::status(500));
    origin.serve("https://site.test/own.json", Reply::redirect("https://other.test/own.json"));
    let record = read(&origin, url);
    assert_eq!(
        (&record["title"], record["sitely"]["problems"].as_array().unwrap().len()),
        (&json!("Kept"), 2)
    );
    assert_eq!(origin.visits("https://site.test/oembed").len(), 1, "it is not retried");
    assert!(origin.visits("https://other.test").is_empty());
    let (code, report, _) = sitely(&origin, &["cards", url]);
    assert!(
        code == 1 && report.contains("The picture cannot be fetched: site.test answered 404"),
        "{report}"
    );

    origin.serve(url, Reply::html("<meta property=og:title content=Mended>"));
    let (code, report, _) = sitely(&origin, &["cards", url]);
    assert!(code == 0 && report.contains("Mended") && report.contains("warning"), "{report}");
}

fn what_cannot_be_read_says_why() {
    let origin = Origin::start();
    let refusal = r#"{"site": {"name": "Shy"}, "index": {"allow": false}}"#;
    origin.serve("https://shy.test/.well-known/opensite.json", typed("application/json", refusal));
    origin
        .serve("https://robots.test/robots.txt", typed("text/plain", "User-agent: *\nDisallow: /"));
    origin.serve(
        "https://wall.test/",
        Reply::html("<title>Just a moment...</title>").header("cf-mitigated", "challenge"),
    );
    for (host, status, reason) in [
        ("shy", "blocked", "index.allow"),
        ("robots", "blocked", "robots.txt"),
        ("wall", "blocked", "challenge"),
        ("none", "gone", "404"),
    ] {
        let (code, printed, error) = sitely(&origin, &["read", &format!("{host}.test")]);
        let record: Value = serde_json::from_str(&printed).unwrap();
        assert!(code == 1 && error.contains(reason), "{error}");
        assert_eq!(json!([record["status"], record["title"]]), json!([status, ""]));
    }
    assert_eq!(origin.visits("https://shy.test/").len(), 2, "robots.txt and the descriptor");

    for (from, to) in [("a", "b"), ("b", "a")] {
        origin.serve(
            &format!("https://loop.test/{from}"),
            Reply::html(format!("<meta http-equiv=refresh content='0;url={to}'>")),
        );
    }
    assert!(sitely(&origin, &["read", "loop.test/a"]).2.contains("FETCH_MAX_REDIRECTS"));
    assert_eq!(sitely(&origin, &["read", "ftp://site.test/"]).0, 2);
}

fn a_file_is_told_by_its_headers() {
    let origin = Origin::start();
    origin.serve("https://site.test/big.pdf", typed("application/pdf", vec![0; 9 << 20]));
    let record = read(&origin, "site.test/big.pdf");
    assert_eq!(json!([record["kind"], record["title"]]), json!(["other", "big.pdf"]));
}

/// Every request goes to the suite's origin through `FETCH_VIA`, whatever the guard says.
fn only_the_loopback_address_that_was_typed_is_read() {
    let origin = Origin::start();
    origin.serve(
        "http://localhost:3000/",
        Reply::html(
            "<title>Draft</title><meta property=og:image content=http://localhost:3001/a.png>",
        ),
    );
    let record = read(&origin, "localhost:3000");
    assert_eq!(record["title"], "Draft");
    assert!(
        record["sitely"]["pictures"][0]["unreachable"]
            .as_str()
            .unwrap()
            .contains("private or local")
    );
    assert!(origin.visits("http://localhost:3001").is_empty());
    assert!(sitely(&origin, &["read", "http://wiki.internal/"]).2.contains("private or local"));
}

fn real_pages_have_records() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:record", serde_json::from_str(RECORD_SCHEMA).unwrap()).unwrap();
    let schema = compiler.compile("urn:record", &mut schemas).unwrap();
    let record = |page: &corpus::Page| {
        let mut reader = Reader::new(Visit::new(page.url.parse().unwrap(), Default::default()));
        let _ = reader.write(&page.bytes());
        let record = reader.finish().record;
        assert_eq!(record.preview().cards.len(), 8);
        let json = json!(record);
        schemas.validate(&json, schema).unwrap_or_else(|error| panic!("{}: {error:#}", page.file));
        assert!(
            !format!("{}{}", json["title"], json["description"]).contains('\u{fffd}'),
            "{}",
            page.file
        );
    };
    corpus::pages("cards", "").iter().for_each(record);
}
