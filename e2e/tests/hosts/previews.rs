//! What an app that unfurls links needs: icons, players, the picture proxy, batches and `fields`.

use serde_json::{Value, json};
use sitely_e2e::deployment::{Deployment, encode};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::titled;

pub const TESTS: crate::Shared = named![
    a_record_has_its_icon_and_player_and_no_body,
    records_come_in_a_batch_with_the_fields_asked_for,
    the_proxy_serves_a_signed_raster_and_keeps_it,
    the_proxy_refuses_all_else,
];

fn a_record_has_its_icon_and_player_and_no_body(service: &Deployment) {
    let tags = r#"<link rel=alternate type=application/json+oembed href=/oembed><meta property=og:type content=video.other>
        <script type=application/ld+json>{"@type": "Article", "headline": "Tides", "articleBody": "The whole text"}</script>"#;
    let html = "<iframe src='https://clips.test/embed/7' onload='alert(1)'></iframe>";
    service.origin.serve("https://clips.test/7", titled("Tides", tags));
    service.origin.serve("https://clips.test/8", titled("Other", ""));
    service.origin.serve("https://clips.test/favicon.ico", Reply::gif(32, 32));
    service.origin.serve("https://clips.test/oembed", Reply::json(json!({"type": "video", "html": html, "width": 640, "height": 360, "provider_name": "Clips"})));
    let record = service.record("clips.test/7").ok().clone();
    assert_eq!(
        record["sitely"]["player"],
        json!({"url": "https://clips.test/embed/7", "width": 640, "height": 360, "provider": "Clips"})
    );
    assert_eq!(record["jsonld"], json!([{"@type": "Article", "headline": "Tides"}]));
    assert!(
        !record.to_string().contains("onload") && !record.to_string().contains("The whole text")
    );
    let icon = json!({"url": "https://clips.test/favicon.ico", "width": 32, "height": 32});
    assert_eq!(
        [&record["sitely"]["icon"], &service.record("clips.test/8").ok()["sitely"]["icon"]],
        [&icon, &icon]
    );
    assert_eq!(service.origin.visits("https://clips.test/favicon.ico").len(), 1);

    service.origin.serve_under("https://iconless.test/", titled("Every path is this page", ""));
    assert_eq!(service.record("iconless.test").ok()["sitely"].get("icon"), None);

    service.origin.serve("https://vimeo.com/123", titled("Listed", ""));
    let listed = json!({"type": "video", "html": "<iframe src=\"https://player.vimeo.com/video/123\"></iframe>"});
    service.origin.serve_under("https://vimeo.com/api/oembed.json", Reply::json(listed));
    assert_eq!(
        service.record("vimeo.com/123").ok()["sitely"]["player"]["url"],
        "https://player.vimeo.com/video/123"
    );
}

fn records_come_in_a_batch_with_the_fields_asked_for(service: &Deployment) {
    let tags = "<meta name=description content=About><link rel=icon href=/i.png>";
    service.origin.serve("https://several.test/a", titled("A", tags));
    let batch = json!({"urls": ["several.test/a", "not a url", "several.test/gone"], "fields": ["sitely.icon"]});
    let results =
        service.call("POST", "/v1/records", &[], &batch.to_string()).ok()["results"].clone();
    let keys =
        |record: &Value| record.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(
        keys(&results[0]["record"]),
        "opensite url canonical site kind title fetched_at status source sitely"
    );
    assert_eq!(
        results[0]["record"]["sitely"],
        json!({"icon": {"url": "https://several.test/i.png"}})
    );
    assert_eq!(
        [&results[1]["error"]["kind"], &results[2]["record"]["status"]],
        ["invalid_url", "gone"]
    );

    let asked =
        |fields: &str| service.visit(&format!("/api/v1/sites?url=several.test/a&fields={fields}"));
    assert_eq!(
        keys(asked("title,+description").ok()),
        "opensite url canonical site kind title description fetched_at status source"
    );
    asked("picture").assert_error(400, "invalid_option", "no field \"picture\"");
    let schemas = service.visit("/openapi.json").ok()["components"]["schemas"].clone();
    let [own, details] = ["Record", "RecordDetails"].map(|name| keys(&schemas[name]["properties"]));
    let every_field = format!("{own} sitely.{}", details.replace(' ', " sitely."));
    assert_eq!(asked(&encode(&every_field)).ok(), service.record("several.test/a").ok());

    let too_many = json!({"urls": vec!["several.test/a"; 21]}).to_string();
    service.call("POST", "/v1/records", &[], &too_many).assert_error(400, "batch_too_large", "20");
    assert_eq!(service.send("POST", "/v1/records", &[], &batch.to_string()).status, 401);
}

fn the_proxy_serves_a_signed_raster_and_keeps_it(service: &Deployment) {
    let (tenant, picture) =
        (service.tenant(&json!({"id": "unfurler"})), "https://cdn.proxied.test/a.png");
    service.origin.serve(
        "https://proxied.test/",
        titled("A", &format!("<meta property=og:image content={picture}>")),
    );
    service.origin.serve(
        picture,
        Reply::gif(100, 100).header("content-type", "text/html").header("set-cookie", "a=b"),
    );
    let record = tenant.get("/api/v1/sites?url=proxied.test&proxy=true").ok().clone();
    let path =
        record["sitely"]["proxied"]["image"].as_str().unwrap().strip_prefix(service.url()).unwrap();
    for _ in 0..3 {
        let answer = service.visit(path);
        assert!(answer.status == 200 && answer.text().starts_with("GIF89a"), "{answer:?}");
        assert_eq!(
            ["content-type", "x-content-type-options", "set-cookie"]
                .map(|name| answer.header(name)),
            ["image/gif", "nosniff", ""]
        );
    }
    assert_eq!(
        service.origin.visits(picture).len(),
        2,
        "once to measure it, and once for the proxy"
    );
    service.visit(path.strip_prefix("/t/unfurler").unwrap()).assert_error(
        401,
        "invalid_signature",
        "another tenant",
    );
    service.visit(&path.replace("a.png", "b.png")).assert_error(
        401,
        "invalid_signature",
        "altered",
    );
    assert_eq!(tenant.call("DELETE", &format!("/v1/auth/keys/{}", tenant.key_id), "").status, 204);
    assert_eq!(service.visit(path).status, 401);
}

fn the_proxy_refuses_all_else(service: &Deployment) {
    let (member, path) = (service.member(), |url: &str| format!("/v1/picture?url={}", encode(url)));
    service.origin.serve("https://refused.test/good", Reply::gif(100, 100));
    service.visit(&path("refused.test/good")).assert_error(401, "missing_api_key", "key");
    let brief = member.sign(&path("refused.test/good"), 1);
    let signed = |url: &str| service.visit(&member.sign(&path(url), 60));
    signed("http://10.0.0.1/a.png").assert_error(400, "url_refused", "private");
    let as_png = |body: &str| Reply::status(200).header("content-type", "image/png").body(body);
    for (name, reply, kind) in [
        (
            "svg",
            as_png(
                "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><script>alert(1)</script></svg>",
            ),
            "unsupported_content_type",
        ),
        ("html", as_png("<!doctype html><script>alert(1)</script>"), "unsupported_content_type"),
        ("huge", as_png(&format!("GIF89a{}", "x".repeat(6 << 20))), "response_too_large"),
        ("inward", Reply::redirect("http://10.0.0.1/a.png"), "url_refused"),
    ] {
        service.origin.serve(&format!("https://refused.test/{name}"), reply);
        assert_eq!(signed(&format!("refused.test/{name}")).json["error"]["kind"], kind, "{name}");
    }
    std::thread::sleep(std::time::Duration::from_secs(2));
    service.visit(&brief).assert_error(401, "expired_signature", "expired");
    assert_eq!(
        service.origin.visits("https://refused.test/good").len()
            + service.origin.visits("http://10.0.0.1").len(),
        0
    );
}
