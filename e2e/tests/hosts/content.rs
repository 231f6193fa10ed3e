//! Any page's content.

use std::time::Duration;

use serde_json::json;
use sitely_e2e::deployment::{Answer, Deployment, encode};
use sitely_e2e::origin::Reply;
use sitely_e2e::packages::{install, shop};
use sitely_e2e::{at_once, named};
use xtask::Host;

pub const TESTS: crate::Shared = named![
    a_page_gives_each_format,
    markdown_can_be_had_alone,
    bad_options_name_their_cause,
    rows_are_cached_for_one_tenant_alone,
    an_old_row_stands_in_for_a_page_that_fails,
    what_is_not_content_says_why,
    a_selector_without_effect_is_a_warning,
    a_batch_fails_entry_by_entry,
    files_have_content_too,
    a_page_of_eight_mebibytes_is_read_whole,
    a_package_can_take_markdown,
];

pub const BODY: &str = "The harbour was dredged last winter, and since then the ferries have been able to dock at any state of the tide.";

pub fn story() -> Reply {
    Reply::html(format!(
        "<!doctype html><html lang=en><title>Harbour reopens | Quay</title><nav><a href=/>Home</a></nav>
        <article><h1>Harbour reopens</h1><p>{BODY}</article><footer>© Quay</footer>"
    ))
}

pub fn path(url: &str, options: &str) -> String {
    format!("/v1/content?url={}{options}", encode(url))
}

fn content(service: &Deployment, url: &str, options: &str) -> Answer {
    service.get(&path(url, options))
}

fn a_page_gives_each_format(service: &Deployment) {
    let url = "https://formats.content.test/story";
    service.origin.serve(url, story());
    service.origin.serve(
        "https://formats.content.test/old",
        Reply::html("<meta http-equiv=refresh content='0;url=/story'>"),
    );
    service.visit(&path(url, "")).assert_error(401, "missing_api_key", "API key");

    let (plain, markdown) =
        (content(service, "formats.content.test/old", ""), format!("# Harbour reopens\n\n{BODY}"));
    assert_eq!(
        (&plain.data()["markdown"], plain.data().get("text"), plain.field("url")),
        (&json!(markdown), None, url.to_owned())
    );
    assert_eq!(
        (&plain.data()["title"], &plain.data()["sources"]["language"]),
        (&json!("Harbour reopens"), &json!("declared"))
    );
    let all = content(
        service,
        url,
        "&formats=text,html&formats=links, chunks,entities".replace(' ', "+").as_str(),
    );
    assert_eq!(
        json!(["text", "html", "links", "chunks", "entities"].map(|format| &all.data()[format])),
        json!([
            BODY,
            format!("<h1>Harbour reopens</h1>\n<p>{BODY}</p>"),
            [{"url": "https://formats.content.test/", "text": "Home"}],
            [{"headings": ["Harbour reopens"], "markdown": markdown}],
            [],
        ])
    );
    assert_eq!(
        content(service, url, "&formats=text&scope=all&exclude=article").data()["text"],
        "Home\n\n© Quay"
    );
    assert!(!service.origin.visits(url)[0].headers["accept"].contains("markdown"));
}

fn markdown_can_be_had_alone(service: &Deployment) {
    let url = "https://alone.content.test/story";
    service.origin.serve(url, story().header("content-signal", "ai-input=yes, ai-train=yes"));
    service.origin.serve(
        "https://alone.content.test/robots.txt",
        Reply::html("User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /"),
    );
    let ask =
        |url: &str, accept: &str| service.call("GET", &path(url, ""), &[("accept", accept)], "");
    let answer = ask(url, "text/markdown, */*;q=0.1");
    assert_eq!(
        (answer.text(), answer.header("content-type")),
        (&*format!("# Harbour reopens\n\n{BODY}\n"), "text/markdown; charset=utf-8")
    );
    assert_eq!(answer.header("content-signal"), "ai-input=yes, ai-train=no, search=yes");
    let envelope = ask(url, "application/json, text/markdown;q=0.5");
    assert_eq!(
        (envelope.cached(), &envelope.data()["contentSignal"]["ai-train"]),
        (true, &json!("no"))
    );
    let gone = ask("https://alone.content.test/gone", "text/markdown");
    assert_eq!((gone.status, &gone.json["error"]["kind"]), (502, &json!("not_found")));
}

fn bad_options_name_their_cause(service: &Deployment) {
    for (options, mentions) in [
        ("&formats=pdf", "`formats` are markdown"),
        ("&scope=some", "main or all"),
        ("&include=p[", "`include`"),
        ("&chunkSize=5", "from 100"),
        ("&infer=maybe", "`infer`"),
        ("&format=text", "no option"),
    ] {
        content(service, "https://options.content.test/", options).assert_error(
            400,
            "invalid_option",
            mentions,
        );
    }
    content(service, "", "").assert_error(400, "invalid_url", "missing");
    content(service, "http://10.0.0.1/", "").assert_failure("error", "url_refused", "10.0.0.1");
    content(service, "https://options.content.test/", "&via=none").assert_failure(
        "error",
        "gateway_failed",
        "GATEWAYS",
    );
    assert!(service.origin.visits("https://options.content.test").is_empty());
}

fn rows_are_cached_for_one_tenant_alone(service: &Deployment) {
    let (url, tenant) =
        ("https://cached.content.test/story", service.tenant(&json!({"id": "content-reader"})));
    service.origin.serve(url, story().after(Duration::from_millis(300)));
    at_once(8, |_| assert!(content(service, url, "").data()["markdown"].is_string()));
    assert_eq!((content(service, url, "").cached(), service.origin.visits(url).len()), (true, 1));
    assert_eq!((tenant.get(&path(url, "")).cached(), service.origin.visits(url).len()), (false, 2));
    tenant.get(&path(url, "&via=browser")).assert_failure("error", "not_granted", "browser");

    assert_eq!(
        service.admin("DELETE", &format!("/v1/admin/cache?url={url}"), "").ok()["deleted"],
        1
    );
    assert_eq!(
        (content(service, url, "").cached(), tenant.get(&path(url, "")).cached()),
        (false, true)
    );
}

fn an_old_row_stands_in_for_a_page_that_fails(service: &Deployment) {
    let url = "https://stale.content.test/story";
    service.origin.serve(url, story().header("etag", "\"1\""));
    let first = content(service, url, "");
    service.origin.serve(url, Reply::status(304));
    assert_eq!(content(service, url, "&fresh").data(), first.data());
    assert_eq!(service.origin.visits(url)[1].headers["if-none-match"], "\"1\"");
    service.origin.serve(url, Reply::status(304).header("content-signal", "ai-train=no"));
    let first = content(service, url, "&fresh");
    assert_eq!(first.data()["contentSignal"], json!({"ai-train": "no"}));
    service.origin.serve(url, Reply::status(400));
    let stale = content(service, url, "&fresh");
    assert_eq!((&stale.json["status"], &stale.json["data"]), (&json!("stale"), first.data()));
    content(service, url, "&fresh&acceptStale=false").assert_failure(
        "error",
        "bad_response",
        "400",
    );
}

fn what_is_not_content_says_why(service: &Deployment) {
    let at = |path: &str| format!("https://walls.content.test/{path}");
    for (path, reply) in [
        ("robots.txt", Reply::html("User-agent: *\nDisallow: /private")),
        ("members", Reply::redirect(&at("login"))),
        ("login", story()),
        ("app", Reply::html("<div id=root></div><script src=app.js></script>")),
        ("photo", Reply::html("GIF89a").header("content-type", "image/gif")),
    ] {
        service.origin.serve(&at(path), reply);
    }
    content(service, &at("private"), "").assert_failure(
        "forbidden_by_robots",
        "forbidden_by_robots",
        "/private",
    );
    content(service, &at("app"), "").assert_failure("error", "needs_javascript", "`via`");
    content(service, &at("photo"), "").assert_failure(
        "error",
        "unsupported_content_type",
        "image/gif",
    );
    content(service, &at("members"), "").assert_failure("blocked", "blocked", "login");
}

fn a_selector_without_effect_is_a_warning(service: &Deployment) {
    let at = |path: &str| format!("https://selectors.content.test/{path}");
    service.origin.serve(&at("page"), story());
    service.origin.serve(&at("notes"), Reply::html("Tides").header("content-type", "text/plain"));
    for (path, options, kind) in [
        ("page", "&include=.absent", Some("no_match")),
        ("page", "&include=p", None),
        ("notes", "&exclude=p", Some("no_match")),
    ] {
        let answer = content(service, &at(path), options);
        assert_eq!(answer.ok()["warnings"][0]["kind"].as_str(), kind, "{path} {options}");
    }
}

fn a_batch_fails_entry_by_entry(service: &Deployment) {
    let url = "https://batch.content.test/story";
    service.origin.serve(url, story());
    let requests =
        json!([{"url": url, "formats": ["text"]}, {"url": url, "options": {"scope": 1}}, 7]);
    let answer =
        service.call("POST", "/v1/content", &[], &json!({"requests": requests}).to_string());
    let results = &answer.ok()["results"];
    assert_eq!(
        json!([
            results[0]["data"]["text"],
            results[1]["error"]["kind"],
            results[2]["error"]["kind"]
        ]),
        json!([BODY, "invalid_option", "invalid_entry"])
    );
}

fn files_have_content_too(service: &Deployment) {
    let serve = |name: &str, content_type: &str, body: &[u8]| {
        let url = format!("https://files.content.test/{name}");
        service.origin.serve(&url, Reply::html(body).header("content-type", content_type));
        content(service, &url, "")
    };
    assert_eq!(
        serve("a.md", "text/markdown", b"Tides\n===\n<script>x</script>\n\n* one").data()["markdown"],
        "# Tides\n\n- one"
    );
    let pdf = serve(
        "a.pdf",
        "application/pdf",
        include_bytes!("../../../edge/content/tests/content/tides.pdf"),
    );
    match service.host {
        Host::Worker => pdf.assert_failure("error", "unsupported_content_type", "PDF"),
        _ => assert_eq!(pdf.data()["title"], "Tide tables"),
    }
}

fn a_page_of_eight_mebibytes_is_read_whole(service: &Deployment) {
    let (url, mut page) =
        ("https://large.content.test/", "<!doctype html><title>Log</title><article>".to_owned());
    while page.len() < (8 << 20) - 1000 {
        page += &format!("<p class=entry>{BODY} <a href=/day>Day {}</a> {BODY}</p>\n", page.len());
    }
    service.origin.serve(
        url,
        Reply::html(page + "<p>That was the last of all the entries, and the log ends with it."),
    );
    let answer = content(service, url, "");
    let markdown = answer.data()["markdown"].as_str().unwrap();
    assert!(
        markdown.len() > 7 << 20
            && markdown.ends_with("ends with it.")
            && answer.json.get("warnings").is_none()
    );
    // An isolate has 128 MB, of which JavaScript holds the answer once more.
    let wasm_bytes = answer.header("x-sitely-wasm-bytes").parse::<usize>();
    assert!(
        service.host != Host::Worker || wasm_bytes.is_ok_and(|bytes| bytes < 110_000_000),
        "{:?}",
        answer.headers
    );
}

fn a_package_can_take_markdown(service: &Deployment) {
    let package =
        shop("marked", "1.0.0", "fields.body = { css = 'main', take = 'markdown', drop = 'h1' }");
    install(&service.member(), &package);
    service.origin.serve(
        "https://marked.test/p/1",
        Reply::html(
            "<base href=/docs/><main><h1>Desk</h1><ul><li><a href=oak>Oak</a><li>1*2</ul></main>",
        ),
    );
    assert_eq!(
        service.extract("marked.test/p/1", "").data()["item"]["body"],
        "- [Oak](https://marked.test/docs/oak)\n- 1\\*2"
    );
}
