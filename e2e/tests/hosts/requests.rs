//! What a package's requests carry, and what it can read from their answers.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, ZlibEncoder};
use serde_json::{Value, json};
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::{Origin, Reply};
use sitely_e2e::packages::{built, install, publish, shop};
use sitely_site::{Definition, Driver, ReadOptions, Response, parse_url};
use xtask::Host;

use crate::{product, product_html};

pub const TESTS: crate::Shared = named![
    a_redirect_keeps_a_request_only_as_far_as_it_is_meant,
    counting_ends_at_a_404_or_a_repeated_page,
    a_body_is_unpacked_though_nobody_asked_for_its_encoding,
    a_wall_that_answers_200_is_never_a_card,
];
pub const ALONE: crate::Separate = named![one_package_uses_every_key];

const ALMANAC: &str = include_str!("almanac.toml");
const TOWN: &str = r#"<title>Ayr guide</title><script>window.STATE = {mayor: 'Ada'}</script>
    <script type=application/ld+json>[{"@type": "Product", "name": "Rye guide", "url": "/town/9"},
        {"@type": "Product", "name": "Ayr guide", "offers": {"price": "£1,200"}}]</script>
    <main x-data="{open: !0}"><p class=toll>Was $5, now $4.50</p><time>400 years ago</time><img srcset="/s.png 1x, /l.png 2x">
    <dl><dt>Founded:<dd>1205</dl><table><tr><th>Day<th>Height<tr><td rowspan=2>Mon<td>1½<tr><td>2.5</table>
    <ul><li><p>Hello<ul><li><p>Hi</ul></ul><b class=inn>Bell</b><b class=inn>Anchor</b><b class=inn>Swan</b></main>"#;

fn answer(url: &str, body: &str) -> String {
    match url.rsplit('/').next().unwrap() {
        "feed" => format!("<rss xmlns:dc='urn:dc'><item><dc:title>Of {body}</dc:title></item></rss>"),
        "weather" => json!({"sky": format!("clear over {body}")}).to_string(),
        "graphql" => json!({"data": {"beds": serde_json::from_str::<Value>(body).unwrap()["variables"]["name"].as_str().unwrap().len()}}).to_string(),
        "export?from=0" => "<towns><town>Ayr</town><town>Rye</town></towns>".to_owned(),
        "export?from=2" => "<towns><town>Wick</town></towns>".to_owned(),
        "export?from=3" => "<towns/>".to_owned(),
        _ => TOWN.to_owned(),
    }
}

fn town_read_by(driver: Driver) -> Value {
    let site = Definition::from_toml(&[("site.toml", ALMANAC)]).unwrap().compile().unwrap();
    let (target, mut options) = (
        site.target(parse_url("almanac.test/town/7").unwrap(), None).unwrap(),
        ReadOptions::default(),
    );
    (options.driver, options.fetched_at) = (driver, Some(Default::default()));
    let page = target.read(&Response::ok(target.url.clone()), options).run_with(
        TOWN.as_bytes().chunks(7),
        |follow_up| {
            let mut reader = follow_up.read(&Response::ok(follow_up.url.clone()), options);
            reader
                .write(
                    answer(
                        follow_up.url.as_str(),
                        &follow_up.request.fill(&|_| None)?.body.unwrap(),
                    )
                    .as_bytes(),
                )
                .unwrap();
            Ok(reader.finish().unwrap())
        },
    );
    page.unwrap().data["town"].take()
}

fn one_package_uses_every_key(host: Host) {
    let relay = Origin::start();
    relay.serve_under_with("https://almanac.test/", |visit| {
        Reply::status(200).body(answer(&visit.url, &visit.body))
    });
    let gateways = json!({"relay": {"proxy": relay.via}}).to_string();
    let service = Deployment::start(
        host,
        &[("GATEWAYS", &gateways), ("SECRETS_KEY", &"k".repeat(32)), ("FETCH_DEFAULT_RPS", "20")],
    );
    let tenant = service.tenant(&json!({"id": "readers", "gateways": ["relay"]}));
    publish(&tenant, ALMANAC).assert_error(400, "invalid_package", "`anyMethod`");
    service.admin("PATCH", "/v1/admin/tenants/readers", r#"{"anyMethod": true}"#).ok();
    let (path, package) = built(ALMANAC);
    tenant.admin("PUT", &format!("{path}?commit=main"), &package).assert_error(
        400,
        "invalid_option",
        "hex digits",
    );
    let version = tenant.admin("PUT", &format!("{path}?commit=0A1b2c3"), &package);
    assert_eq!(
        (version.field("sourceCommit"), version.field("identityBucket")),
        ("0a1b2c3".into(), "gray".into())
    );
    assert_eq!(tenant.get("/v1/sites/almanac.test").field("identityBucket"), "gray");
    tenant
        .admin(
            "PUT",
            "/v1/admin/secrets/key",
            r#"{"value": "open sesame", "origins": ["almanac.test"]}"#,
        )
        .ok();

    let expected = json!({
        "name": "Ayr guide", "guide": 1200.0, "toll": {"amount": 4.5, "currency": "CAD"}, "updated": "1570-01-01",
        "photo": "https://almanac.test/l.png", "founded": 1205, "tides": [{"day": "Mon", "height": 1.5}, {"day": "Mon", "height": 2.5}],
        "mayor": "Ada", "open": true, "talk": [{"text": "Hello", "replies": [{"text": "Hi"}]}], "news": ["Of town 7"],
        "weather": r#"clear over {"town":7}"#, "inns": [{"name": "Bell", "beds": 4}, {"name": "Anchor", "beds": 6}, {"name": "Swan"}],
    });
    assert_eq!(
        [Driver::Stream, Driver::Tree].map(town_read_by),
        [expected.clone(), expected.clone()]
    );
    for is_cached in [false, true] {
        let found = tenant.extract("almanac.test/town/7", "");
        let mut town = found.data()["town"].clone();
        assert!(
            std::mem::replace(&mut town["updated"], expected["updated"].clone())
                .as_str()
                .unwrap()
                .starts_with("16")
        );
        assert_eq!((town, found.cached()), (expected.clone(), is_cached));
        assert_eq!(
            (&found.json["warnings"][0]["kind"], &found.json["warnings"][0]["field"]),
            (&json!("follow_up_limit"), &json!("town.inns[].beds"))
        );
    }
    let [page, feed] = ["town/7?view=full", "feed"]
        .map(|path| relay.visits(&format!("https://almanac.test/{path}")).remove(0));
    assert_eq!(
        [&page.method, &page.body, &page.headers["x-key"], &page.headers["cookie"]],
        ["PUT", "town=7", "open sesame", "units=metric"]
    );
    assert!(feed.method == "POST" && !feed.headers.contains_key("x-key"));
    assert_eq!(
        tenant.extract("almanac.test/towns", "&paginate=true").data()["towns"],
        json!(["Ayr", "Rye", "Wick"])
    );

    service.admin("PATCH", "/v1/admin/tenants/readers", r#"{"anyMethod": false}"#).ok();
    tenant.extract("almanac.test/town/7", "").assert_failure("error", "not_granted", "`anyMethod`");
}

fn a_redirect_keeps_a_request_only_as_far_as_it_is_meant(service: &Deployment) {
    let request = "request = { headers.x-key = 'k', cookies.own = '1', form.q = '{id}' }\nvalidate";
    let package = shop("posted", "1.0.0", "")
        .replace("validate", request)
        .replace("\"posted.test\"", "'posted.test', 'www.posted.test'");
    install(&service.member(), &package);
    for (status, host, expected) in [
        (307, "", "POST q=307 k own=1; jar=2"),
        (303, "", "GET  k own=1; jar=2"),
        (302, "www.", "GET  - -"),
    ] {
        let (url, landing) = (
            format!("https://posted.test/p/{status}"),
            format!("https://{host}posted.test/p/to{status}"),
        );
        service.origin.serve(
            &url,
            Reply::status(status).header("location", &landing).header("set-cookie", "jar=2"),
        );
        service.origin.serve(&landing, product("Landed"));
        service.extract(&url, "").data();
        let visit = service.origin.visits(&landing).remove(0);
        let [key, cookie] =
            ["x-key", "cookie"].map(|name| visit.headers.get(name).map_or("-", String::as_str));
        assert_eq!(format!("{} {} {key} {cookie}", visit.method, visit.body), expected);
    }
    service.origin.serve(
        "https://posted.test/p/308",
        Reply::status(308).header("location", "https://www.posted.test/p/1"),
    );
    service.extract("posted.test/p/308", "").assert_failure(
        "error",
        "outside_origins",
        "another origin",
    );
    service.origin.serve("https://posted.test/p/500", Reply::status(500));
    service.extract("posted.test/p/500", "").assert_failure("error", "transient", "500");
    assert_eq!(
        service.origin.visits("https://posted.test/p/500").len(),
        1,
        "a POST is not sent twice"
    );
}

fn counting_ends_at_a_404_or_a_repeated_page(service: &Deployment) {
    let package = shop("counted", "1.0.0", "each = 'main'\ndefault = []")
        .replace(r#"{ css = "a", attr = "href" }"#, "{ count = 'page' }");
    install(&service.member(), &package);
    service.origin.serve_under("https://counted.test/p/clamped", product("Second"));
    for (id, stopped_by) in [("ending", "last_page"), ("clamped", "loop")] {
        let url = format!("https://counted.test/p/{id}");
        service.origin.serve(&url, product("First"));
        service.origin.serve(&format!("{url}?page=2"), product("Second"));
        let walk = service.extract(&url, "&paginate=true");
        assert_eq!(
            (&walk.data()["item"], &walk.json["pagination"]["stoppedBy"]),
            (&json!([{"name": "First"}, {"name": "Second"}]), &json!(stopped_by))
        );
        let both = service.extract(&url, "&paginate=true&maxPages=2");
        let cursor = both.json["pagination"]["cursor"].as_str().unwrap();
        let rest = service.extract(&url, &format!("&cursor={cursor}"));
        assert_eq!(
            (&rest.data()["item"], &rest.json["pagination"]["stoppedBy"]),
            (&json!([]), &json!(stopped_by))
        );
    }
}

/// One frame, of one block that is stored as it is.
fn zstd_frame(content: &[u8]) -> Vec<u8> {
    [
        &[0x28, 0xB5, 0x2F, 0xFD, 0, 0],
        &(1 | (content.len() as u32) << 3).to_le_bytes()[..3],
        content,
    ]
    .concat()
}

fn a_body_is_unpacked_though_nobody_asked_for_its_encoding(service: &Deployment) {
    let page = product_html("Packed").into_bytes();
    let (mut zlib, mut raw) = (
        ZlibEncoder::new(Vec::new(), Compression::fast()),
        DeflateEncoder::new(Vec::new(), Compression::fast()),
    );
    zlib.write_all(&page).and(raw.write_all(&page)).unwrap();
    let frames = page.chunks(30).flat_map(zstd_frame).collect();
    let serve = |id: &str, encoding: &str, body: Vec<u8>| {
        let url = format!("https://packed.lab.test/p/{id}");
        service.origin.serve(&url, Reply::html(body).header("content-encoding", encoding));
        service.extract(&url, "")
    };
    for (id, encoding, body) in [
        ("zlib", "deflate", zlib.finish().unwrap()),
        ("raw", "Deflate", raw.finish().unwrap()),
        ("zstd", "zstd", frames),
    ] {
        assert_eq!(serve(id, encoding, body).data()["product"]["price"], 1299.5, "{id}");
    }
    let huge_window = [&[0x28, 0xB5, 0x2F, 0xFD, 0, 0xA0], &zstd_frame(&page)[6..]].concat();
    serve("window", "zstd", huge_window).assert_failure("error", "bad_response", "decompressed");
}

fn a_wall_that_answers_200_is_never_a_card(service: &Deployment) {
    for (id, page, status) in [
        (
            1,
            r#"<title>Making sure you're not a bot!</title><script id="anubis_challenge">{}</script>"#,
            "blocked",
        ),
        (
            2,
            "<title>Shop</title><p>Please confirm that you are human<div class=h-captcha></div>",
            "blocked",
        ),
        (3, "<title>Robot Check</title><form action=/check></form>", "blocked"),
        (
            4,
            "<title>Contact</title><textarea></textarea>I'm not a robot<div class=g-recaptcha></div>",
            "live",
        ),
        (5, "<title>Are you a robot?</title><article>An essay</article><script></script>", "live"),
    ] {
        let url = format!("https://wall{id}.test/page");
        service.origin.serve(&url, Reply::html(page));
        let record = service.record(&url).ok().clone();
        assert_eq!(
            (&record["status"], record["title"] == ""),
            (&json!(status), status == "blocked"),
            "{page}"
        );
    }
}
