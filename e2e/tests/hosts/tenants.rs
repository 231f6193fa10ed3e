//! Tenants, and the walls between them.

use serde_json::{Value, json};
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment, Member};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::{product, titled};

pub const TESTS: crate::Shared = named![
    no_credential_of_one_tenant_works_on_any_route_of_another,
    cursors_records_and_links_stay_within_a_tenant,
    each_has_its_own_sites_limit_and_cors,
    a_mapped_hostname_is_the_tenants_alone,
    the_cache_and_the_gate_are_shared,
    a_deleted_tenant_leaves_nothing_to_its_name,
    bad_settings_are_named,
];

/// Every operation in the OpenAPI document, with its path filled in, and the pages for people.
fn every_route(service: &Deployment) -> Vec<(String, String)> {
    let document = service.visit("/openapi.json").ok().clone();
    let filled = |path: &str| {
        path.split(['{', '}'])
            .enumerate()
            .map(|(index, part)| if index % 2 == 0 { part } else { "x" })
            .collect::<String>()
    };
    let operations = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(|method| (method.to_uppercase(), filled(path)))
    });
    let others = [
        ("GET", "/"),
        ("GET", "/openapi.json"),
        ("GET", "/.well-known/opensite.json"),
        ("GET", "/c/sites"),
        ("GET", "/directory"),
        ("GET", "/directory/lab"),
        ("POST", "/c/sites/add"),
        ("GET", "/c/sites/x/y"),
    ];
    operations
        .filter(|(_, path)| path != "/healthz")
        .chain(others.map(|(method, path)| (method.to_owned(), path.to_owned())))
        .collect()
}

fn no_credential_of_one_tenant_works_on_any_route_of_another(service: &Deployment) {
    let [one, other] = ["walled-a", "walled-b"].map(|id| service.tenant(&json!({"id": id})));
    let (root, routes) = (service.member(), every_route(service));
    assert!(routes.len() > 40);
    for (method, path) in &routes {
        let is_open_at_root = ["/", "/.well-known/opensite.json"].contains(&path.as_str());
        let is_for_operator = path.starts_with("/v1/admin/tenants")
            || ["/v1/admin/maintenance", "/v1/admin/doctor"].contains(&path.as_str())
            || method == "DELETE" && path.starts_with("/v1/admin/hosts");
        let status = |member: Member<'_>| member.admin(method, path, "{}").status;
        if path != "/v1/auth/signup" {
            assert_eq!(
                service.send(method, &format!("{}{path}", one.prefix), &[], "{}").status,
                401,
                "no key: {method} {path}"
            );
            for (from, to) in [(&one, &other), (&root, &one), (&one, &root)]
                .into_iter()
                .filter(|(_, to)| !(to.prefix.is_empty() && is_open_at_root))
            {
                assert_eq!(
                    status(Member { key: from.key.clone(), ..to.clone() }),
                    401,
                    "{}'s key: {method} {}{path}",
                    from.prefix,
                    to.prefix
                );
            }
        }
        if path.starts_with("/v1/admin")
            || ["/v1/auth/signup", "/v1/usage"].contains(&path.as_str())
        {
            for to in [&other, &root] {
                assert_eq!(
                    status(Member { secret: one.secret.clone(), ..to.clone() }),
                    403,
                    "a tenant's secret: {method} {}{path}",
                    to.prefix
                );
            }
            assert_eq!(
                status(one.clone()) == 403,
                is_for_operator,
                "its own secret: {method} {path}"
            );
            assert_ne!(
                status(Member { secret: ADMIN_SECRET.to_owned(), ..one.clone() }),
                403,
                "the operator's secret: {method} {path}"
            );
        }
        let signed =
            one.call("POST", "/v1/auth/sign", &json!({"path": path, "expiresIn": 60}).to_string());
        if let Some(url) =
            signed.json["url"].as_str().map(|url| url.strip_prefix(service.url()).unwrap())
        {
            let statuses = [&one, &other, &root]
                .map(|to| service.visit(&url.replacen(&one.prefix, &to.prefix, 1)).status == 401);
            assert_eq!(statuses, [false, true, true], "a signed {path}");
        }
    }
    for stranger in [&other, &root] {
        assert_eq!(
            stranger.call("DELETE", &format!("/v1/auth/keys/{}", one.key_id), "").status,
            404
        );
        assert!(!stranger.admin("GET", "/v1/usage", "").ok().to_string().contains(&one.key_id));
    }
    for scope in ["site=lab", "url=a.lab.test/p/1"] {
        one.admin("DELETE", &format!("/v1/admin/cache?{scope}"), "").assert_error(
            403,
            "invalid_admin_secret",
            "every tenant shares",
        );
    }
    let rotated =
        service.admin("POST", "/v1/admin/tenants/walled-a/secret", "").field("adminSecret");
    assert_eq!(
        [one.clone(), Member { secret: rotated, ..one }]
            .map(|member| member.admin("GET", "/v1/usage", "").status),
        [403, 200]
    );
}

fn cursors_records_and_links_stay_within_a_tenant(service: &Deployment) {
    let [one, other] =
        ["indexed-a", "indexed-b"].map(|id| service.tenant(&json!({"id": id, "public": true})));
    for number in 1..=2 {
        let page = format!("<h1>List</h1><ul><li>{number}</ul><a href={}>next</a>", number + 1);
        service.origin.serve(&format!("https://indexed.lab.test/list/{number}"), Reply::html(page));
        let read = service.send(
            "POST",
            "/t/indexed-a/c/sites/add",
            &[],
            &format!("url=indexed.lab.test/list/{number}"),
        );
        assert_eq!(
            read.header("location"),
            format!("/t/indexed-a/c/sites/indexed.lab.test/list/{number}")
        );
    }
    let walk = format!(
        "&cursor={}",
        one.extract("indexed.lab.test/list/1", "").json["pagination"]["cursor"].as_str().unwrap()
    );
    let listing = format!(
        "/api/v1/sites/indexed.lab.test?cursor={}",
        one.get("/api/v1/sites/indexed.lab.test?limit=1").field("cursor")
    );
    assert_eq!(
        (
            &one.extract("indexed.lab.test/list/1", &walk).data()["entries"],
            one.get(&listing).status
        ),
        (&json!(["2"]), 200)
    );
    for stranger in [other, service.member()] {
        stranger.extract("indexed.lab.test/list/1", &walk).assert_failure(
            "error",
            "invalid_cursor",
            "another walk",
        );
        stranger.get(&listing).assert_error(400, "invalid_cursor", "another listing");
        assert_eq!(stranger.get("/api/v1/sites/indexed.lab.test/list/1").status, 404);
        assert!(!stranger.get("/c/sites").text().contains("indexed.lab.test"));
        assert_eq!(
            stranger.admin("DELETE", "/v1/admin/records?site=indexed.lab.test", "").ok()["deleted"],
            0
        );
    }
    for path in
        ["", "/", "/c/sites", "/c/sites/add", "/c/sites/indexed.lab.test/list/1", "/c/nothing"]
    {
        let page = service.visit(&format!("/t/indexed-a{path}"));
        let links: Vec<_> = page.text().split("=\"/").skip(1).collect();
        assert!(
            links.len() > 5 && links.iter().all(|link| link.starts_with("t/indexed-a/")),
            "{path}"
        );
    }
    assert_eq!(
        one.get("/openapi.json").ok()["servers"][0]["url"],
        format!("{}/t/indexed-a", service.url())
    );
}

fn each_has_its_own_sites_limit_and_cors(service: &Deployment) {
    let member = service.tenant(&json!({"id": "narrowed", "sites": ["de.wikipedia.org"], "corsOrigins": ["https://app.test"], "rateLimitPerMinute": 5}));
    let ids = || {
        member.get("/v1/sites").ok()["sites"]
            .as_array()
            .unwrap()
            .iter()
            .map(|site| site["id"].clone())
            .collect::<Value>()
    };
    assert_eq!(ids(), json!(["wikipedia"]));
    member.extract("a.lab.test/p/1", "").assert_failure(
        "no_matching_site",
        "no_matching_site",
        "a.lab.test",
    );
    assert_eq!(
        [
            member.get("/v1/sites/lab").status,
            member.get("/v1/sites/a.lab.test/product?id=1").status
        ],
        [404; 2]
    );
    assert!(!member.get("/openapi.json").ok().to_string().contains("lab.test"));
    assert_eq!(member.get("/v1/sites").status, 429);
    let allowed = |prefix: &str, origin| {
        service
            .send("OPTIONS", &format!("{prefix}/v1/sites"), &[("origin", origin)], "")
            .header("access-control-allow-origin")
            .to_owned()
    };
    assert_eq!(
        [
            allowed(&member.prefix, "https://app.test"),
            allowed(&member.prefix, "https://b.test"),
            allowed("", "https://b.test")
        ],
        ["https://app.test", "", "*"]
    );

    let changed = service.admin(
        "PATCH",
        "/v1/admin/tenants/narrowed",
        r#"{"sites": ["lab"], "rateLimitPerMinute": null}"#,
    );
    assert_eq!(
        (&changed.ok()["corsOrigins"], ids()),
        (&json!(["https://app.test"]), json!(["lab"]))
    );
    assert_eq!(service.admin("GET", "/v1/admin/tenants/narrowed", "").json, changed.json);
    assert!(
        service.admin("GET", "/v1/admin/tenants", "").ok()["tenants"]
            .as_array()
            .unwrap()
            .contains(&changed.json)
    );
}

fn a_mapped_hostname_is_the_tenants_alone(service: &Deployment) {
    let member = service.tenant(&json!({"id": "mapped", "hostnames": [" Data.Mapped.test "]}));
    let on_host = |key: &str, path| {
        service.send(
            "GET",
            path,
            &[("host", "data.mapped.test"), ("authorization", &format!("Bearer {key}"))],
            "",
        )
    };
    assert_eq!(
        [
            on_host(&member.key, "/v1/sites").status,
            on_host(&service.key, "/v1/sites").status,
            on_host(&member.key, "/t/mapped/v1/sites").status
        ],
        [200, 401, 404]
    );
    assert_eq!(
        on_host(&member.key, "/openapi.json").ok()["servers"][0]["url"],
        "http://data.mapped.test"
    );
    assert!(on_host(&member.key, "/c/sites").text().contains("href=\"/c/sites/add\""));
    service
        .admin(
            "POST",
            "/v1/admin/tenants",
            r#"{"id": "squatter", "hostnames": ["data.mapped.test"]}"#,
        )
        .assert_error(409, "hostname_taken", "data.mapped.test");
    service.visit("/t/squatter/healthz").assert_error(404, "unknown_tenant", "squatter");
}

fn the_cache_and_the_gate_are_shared(service: &Deployment) {
    let member = service.tenant(&json!({"id": "sharing"}));
    service.origin.serve("https://sharing.lab.test/p/1", product("Shared"));
    service.origin.serve("https://sharing.lab.test/p/2", Reply::status(429));
    assert_eq!(
        [
            member.extract("sharing.lab.test/p/1", "").cached(),
            service.extract("sharing.lab.test/p/1", "").cached()
        ],
        [false, true]
    );
    assert_eq!(
        [
            member.extract("sharing.lab.test/p/2", "").status,
            service.extract("sharing.lab.test/p/3", "").status
        ],
        [429; 2]
    );
    assert!(service.origin.visits("https://sharing.lab.test/p/3").is_empty());
}

fn a_deleted_tenant_leaves_nothing_to_its_name(service: &Deployment) {
    let settings = json!({"id": "short-lived", "hostnames": ["short.test"]});
    let old = service.tenant(&settings);
    service.origin.serve("https://short.lab.test/", titled("Short", ""));
    old.get("/api/v1/sites?url=short.lab.test").ok();
    let signed = old.sign("/v1/sites", 60);
    assert_eq!(service.admin("DELETE", "/v1/admin/tenants/short-lived", "").status, 204);
    old.get("/v1/sites").assert_error(404, "unknown_tenant", "short-lived");

    let new = service.tenant(&settings);
    assert_eq!(
        [
            old.get("/v1/sites").status,
            service.visit(&signed).status,
            new.get("/api/v1/sites/short.lab.test/").status
        ],
        [401, 401, 404]
    );
    assert_eq!(
        Member { secret: old.secret, ..new.clone() }.admin("GET", "/v1/usage", "").status,
        403
    );
    assert_eq!(new.admin("GET", "/v1/usage", "").ok()["usage"].as_array().unwrap().len(), 1);
}

fn bad_settings_are_named(service: &Deployment) {
    service.tenant(&json!({"id": "twice"}));
    for (body, status, says) in [
        (json!({"id": "twice"}), 409, "already"),
        (json!({"id": "No/Slash"}), 400, "`id`"),
        (json!({"id": "a", "pubic": true}), 400, "pubic"),
        (json!({"id": "a", "hostnames": ["a.test/path"]}), 400, "a.test/path"),
        (json!({"id": "a", "corsOrigins": ["not an origin"]}), 400, "corsOrigins"),
        (json!({"id": "a", "rateLimitPerMinute": 0}), 400, "at least 1"),
        (json!({"id": "a", "sites": "lab"}), 400, "sequence"),
    ] {
        let answer = service.admin("POST", "/v1/admin/tenants", &body.to_string());
        assert!(
            answer.status == status && answer.json.to_string().contains(says),
            "{body}: {answer:?}"
        );
    }
}
