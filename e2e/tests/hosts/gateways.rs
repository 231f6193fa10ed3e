//! A package's own gateway.

use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::{Origin, Reply};
use sitely_e2e::packages::{install, publish, shop};
use sitely_e2e::renderer::{Renderer, TOKEN};
use xtask::Host;

use crate::product;

pub const TESTS: crate::Separate = named![a_proxy_serves_only_its_package_and_its_tenants];
pub const IN_CHROMIUM: crate::Separate =
    named![a_renderer_runs_scripts_and_reaches_nothing_private];

fn through(gateway: &str, id: &str) -> String {
    shop(id, "1.0.0", "").replace("[pages.item]", &format!("gateway = '{gateway}'\n[pages.item]"))
}

fn a_proxy_serves_only_its_package_and_its_tenants(host: Host) {
    let (proxy, url) = (Origin::start(), "https://far.test/p/1");
    let gateways = |path: &str| {
        json!({"abroad": {"proxy": format!("{}{path}", proxy.via), "headers": {"x-token": "t"}}})
            .to_string()
    };
    let mut service =
        Deployment::start(host, &[("GATEWAYS", &gateways("")), ("CONTENT_USES", "ai-train")]);
    proxy.serve_under("https://far.test/", product("Proxied"));
    service
        .origin
        .serve("https://far.test/robots.txt", Reply::html("User-agent: *\nDisallow: /p/no"));
    service.origin.serve("https://near.lab.test/p/1", product("Direct"));
    install(&service.member(), &through("abroad", "far"));
    publish(&service.member(), &through("unknown", "lost")).assert_error(
        400,
        "invalid_package",
        "GATEWAYS",
    );

    assert_eq!(service.extract(url, "").data()["item"]["name"], "Proxied");
    service.extract("near.lab.test/p/1", "").data();
    assert_eq!(service.extract("far.test/p/no", "").json["status"], "forbidden_by_robots");
    let visits = proxy.visits("");
    assert_eq!((visits.len(), visits[0].headers["x-token"].as_str()), (1, "t"));

    let content = |url: &str| service.get(&crate::content::path(url, "&via=abroad"));
    assert_eq!(content(url).data()["title"], "Proxied");
    proxy
        .serve("https://far.test/p/2", product("Reserved").header("content-signal", "ai-train=no"));
    content("far.test/p/2").assert_failure(
        "forbidden_by_robots",
        "forbidden_by_signal",
        "CONTENT_USES",
    );

    let tenant = service.tenant(&json!({"id": "guest"}));
    tenant.extract(url, "").assert_failure("error", "not_granted", "abroad");
    publish(&tenant, &through("abroad", "own")).assert_error(400, "invalid_package", "`gateways`");
    service.admin("PATCH", "/v1/admin/tenants/guest", r#"{"gateways": ["abroad"]}"#).ok();
    assert!(tenant.extract(url, "").cached());

    service.restart(&[("GATEWAYS", &gateways("&country=de"))]);
    assert!(!service.extract(url, "").cached(), "another gateway's rows are not served");
}

fn a_renderer_runs_scripts_and_reaches_nothing_private(host: Host) {
    let (mut service, private) = (Deployment::stopped(host), Origin::start());
    let renderer = Renderer::start(&service.origin);
    let gateway =
        |token| json!({"renderer": renderer.endpoint, "headers": {"authorization": token}});
    let gateways = json!({"browser": gateway(TOKEN), "expired": gateway("Bearer old")}).to_string();
    service.restart(&[("GATEWAYS", &gateways), ("FETCH_TIMEOUT_MS", "28000")]);
    service.key = service.sign_up();
    for (gateway, id) in [("browser", "app"), ("expired", "old")] {
        install(
            &service.member(),
            &through(gateway, id).replace("origins = [\"", "origins = [\"http://"),
        );
    }
    let inside = format!("http://{}", private.address);
    let script = "fetch('/name').then(answer => answer.text()).then(name => document.body.innerHTML = `<main><h1>${name}</h1></main>`)";
    service.origin.serve(
        "http://app.test/p/1",
        Reply::html(format!("<body><img src={inside}/picture><script>{script}</script>")),
    );
    service.origin.serve("http://app.test/name", Reply::html("Drawn by a script: é"));
    service.origin.serve("http://app.test/p/2", Reply::redirect(&format!("{inside}/page")));

    assert_eq!(
        service.extract("http://app.test/p/1", "").data()["item"]["name"],
        "Drawn by a script: é"
    );
    assert!(
        service.origin.visits("http://app.test/p/1")[0].headers["user-agent"]
            .starts_with("sitely/")
    );
    let content = |options| service.get(&crate::content::path("http://app.test/p/1", options));
    content("").assert_failure("error", "needs_javascript", "`via`");
    assert_eq!(content("&via=browser").data()["markdown"], "# Drawn by a script: é");
    service.extract("http://app.test/p/2", "").assert_failure("error", "unexpected_page", "main");
    assert!(
        ["picture", "page"]
            .iter()
            .all(|path| !renderer.proxy.visits(&format!("{inside}/{path}")).is_empty())
    );
    assert!(private.visits("").is_empty());
    service.extract("http://old.test/p/1", "").assert_failure(
        "error",
        "gateway_failed",
        "`expired` answered 401",
    );
}
