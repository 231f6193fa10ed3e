use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;

pub const TESTS: crate::Shared = named![
    lists_the_sites,
    describes_one_site,
    finds_sites_by_schema,
    names_unknown_routes_and_methods
];

fn lists_the_sites(service: &Deployment) {
    let answer = service.get("/v1/sites");
    let domains: Vec<_> = answer.json["sites"]
        .as_array()
        .unwrap()
        .iter()
        .map(|site| site["domain"].as_str().unwrap())
        .collect();
    for domain in ["en.wikipedia.org", "news.ycombinator.com", "*.lab.test"] {
        assert!(domains.contains(&domain), "{domains:?}");
    }
}

fn describes_one_site(service: &Deployment) {
    let site = service.get("/v1/sites/he.wikipedia.org").json;
    assert_eq!(
        (&site["name"], &site["version"], &site["status"]),
        (&json!("Wikipedia"), &json!("1.0.0"), &json!("unverified"))
    );
    assert!(site["origins"].as_array().unwrap().contains(&json!("https://zh.wikipedia.org")));
    assert_eq!(
        (&site["locales"]["source"], &site["locales"]["default"]),
        (&json!("host"), &json!("en"))
    );
    let article = &site["resources"][0];
    assert_eq!(
        (&article["name"], &article["params"]["required"]),
        (&json!("article"), &json!(["title"]))
    );
    assert_eq!(article["ttl"], json!({"default": "1d", "min": "1h", "max": "7d"}));
    assert_eq!(site["schemas"]["Article"]["properties"]["image"]["x-sitely-asset"], "image");
    assert_eq!(service.get("/v1/sites/wikipedia").json, site);
    service.get("/v1/sites/nowhere.example").assert_error(
        404,
        "no_matching_site",
        "nowhere.example",
    );
}

fn finds_sites_by_schema(service: &Deployment) {
    let schemas = service.get("/v1/schemas").json["schemas"].take();
    let products =
        schemas.as_array().unwrap().iter().find(|schema| schema["name"] == "Product").unwrap();
    assert!(products["sites"].as_array().unwrap().contains(&json!("*.lab.test")), "{products}");
    let sites = json!({"sites": [{"domain": "en.wikipedia.org", "name": "Wikipedia", "resource": "article"}]});
    assert_eq!(service.get("/v1/schemas/Article/sites").json, sites);
    assert_eq!(service.get("/v1/schemas/Nothing/sites").json, json!({"sites": []}));
}

fn names_unknown_routes_and_methods(service: &Deployment) {
    service.get("/v2/extract").assert_error(404, "unknown_route", "/v2/extract");
    let answer = service.call("DELETE", "/v1/sites", &[], "");
    answer.assert_error(405, "method_not_allowed", "GET");
    assert_eq!(answer.header("allow"), "GET, HEAD");
    assert_eq!(service.call("HEAD", "/v1/sites", &[], "").status, 200);
}
