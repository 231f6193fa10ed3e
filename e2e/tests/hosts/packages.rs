//! Packages that are installed while the service runs.

use std::process::Command;
use std::thread;
use std::time::Duration;

use serde_json::json;
use sitely_e2e::deployment::{Answer, Deployment, build};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use sitely_e2e::packages::{install, publish, review, shop};
use xtask::Host;

use crate::product;

pub const TESTS: crate::Shared = named![
    publish_upgrade_roll_back_and_remove,
    two_tenants_read_one_url_each_by_its_own_package,
    a_tenants_package_cannot_trip_or_hurry_a_shared_host,
    an_upload_is_held_to_its_limits,
    a_review_is_recorded_for_each_origin,
    the_command_publishes_and_rotates_the_baseline,
];

fn publish_upgrade_roll_back_and_remove(service: &Deployment) {
    let (operator, tenant) = (service.member(), service.tenant(&json!({"id": "bystander"})));
    let url = "https://cycle.test/p/1";
    service.origin.serve(url, Reply::html("<main><h1>Kettle</h1><p>Steel</p><a href=/p/2></a>"));
    service.origin.serve("https://cycle.test/p/2", product("Pan"));
    let follow = |answer: &Answer| {
        let cursor = answer.json["pagination"]["cursor"].as_str().unwrap();
        operator.extract(url, &format!("&cursor={cursor}"))
    };
    operator.extract(url, "").assert_failure("no_matching_site", "no_matching_site", "cycle.test");

    let first = shop("cycle", "1.0.0", "");
    install(&operator, &first);
    let old = operator.extract(url, "");
    assert_eq!(old.data()["item"], json!({"name": "Kettle"}));
    assert!(tenant.extract(url, "").cached(), "the operator's packages are open to all");
    assert_eq!(follow(&old).data()["item"]["name"], "Pan");

    let made_of = "fields.material = { css = 'p', presence = 0.9 }";
    assert_eq!(publish(&operator, &first).status, 200);
    publish(&operator, &shop("cycle", "1.0.0", made_of)).assert_error(
        409,
        "version_exists",
        "raise it",
    );
    publish(&operator, &shop("cycle", "1.0.1", made_of)).assert_error(
        409,
        "semver_violation",
        "material",
    );
    install(&operator, &shop("cycle", "1.1.0", made_of));
    let new = operator.extract(url, "");
    assert_eq!(
        (new.cached(), &new.data()["item"]),
        (false, &json!({"name": "Kettle", "material": "Steel"}))
    );
    assert_eq!(follow(&old).json["error"]["kind"], "invalid_cursor");

    review(&operator, "cycle/1.0.0", &json!({"active": true})).ok();
    let back = operator.extract(url, "");
    assert_eq!(back.data(), old.data());
    assert_eq!(follow(&new).json["error"]["kind"], "invalid_cursor");

    let removal = json!({"status": "removed", "reason": "The site asked"});
    assert_eq!(review(&tenant, "cycle/1.0.0", &removal).status, 404);
    review(&operator, "cycle/1.0.0", &removal).ok();
    for caller in [&operator, &tenant] {
        assert_eq!(caller.extract(url, "").json["status"], "no_matching_site");
        assert!(!caller.get("/v1/sites").ok().to_string().contains("cycle.test"));
    }
    let versions = operator.admin("GET", "/v1/admin/packages/cycle", "").ok()["versions"].clone();
    assert_eq!([&versions[1]["status"], &versions[1]["reason"]], ["removed", "The site asked"]);
}

fn two_tenants_read_one_url_each_by_its_own_package(service: &Deployment) {
    let url = "https://twins.test/p/1";
    service.origin.serve(url, product("Kettle").after(Duration::from_millis(700)));
    let tenants =
        [("twin-a", ".price", "1,299.50"), ("twin-b", ".tag", "new")].map(|(id, css, value)| {
            let tenant = service.tenant(&json!({"id": id}));
            install(&tenant, &shop("twins", "1.0.0", &format!("fields.own = '{css}'")));
            (tenant, value)
        });
    thread::scope(|scope| {
        for (tenant, value) in tenants.iter().cycle().take(8) {
            scope.spawn(move || assert_eq!(tenant.extract(url, "").data()["item"]["own"], *value));
        }
    });
    assert_eq!(service.origin.visits(url).len(), 2);
    assert_eq!(service.extract(url, "").json["status"], "no_matching_site");

    // Even the same definition shares no row.
    let copy = service.tenant(&json!({"id": "twin-c"}));
    install(&copy, &shop("twins", "1.0.0", "fields.own = '.tag'"));
    assert!(!copy.extract(url, "").cached());
}

fn a_tenants_package_cannot_trip_or_hurry_a_shared_host(service: &Deployment) {
    let tenant = service.tenant(&json!({"id": "rough"}));
    let refusal =
        "[[check_response]]\nincludes = 'Kettle'\nerror = 'rate_limited'\nretry_after = '1h'";
    install(&tenant, &shop("rough", "1.0.0", refusal).replace("rough.test", "rough.lab.test"));
    service.origin.serve("https://rough.lab.test/p/1", product("Kettle"));
    assert_eq!(tenant.extract("rough.lab.test/p/1", "").json["status"], "rate_limited");
    assert_eq!(service.extract("rough.lab.test/p/1", "").data()["product"]["name"], "Kettle");

    // No package of the operator's says that this host takes more than two requests a second.
    install(&tenant, &shop("hurried", "1.0.0", ""));
    for id in 0..4 {
        let url = format!("https://hurried.test/p/{id}");
        service.origin.serve(&url, product("Pan"));
        tenant.extract(&url, "").data();
    }
    let visits = service.origin.visits("https://hurried.test/p/");
    assert!(visits[3].started - visits[0].started > Duration::from_millis(1300));
}

fn an_upload_is_held_to_its_limits(service: &Deployment) {
    let tenant = service.tenant(&json!({"id": "uploads"}));
    let many = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    for (toml, mentions) in [
        (shop("limits", "1.0.0", "").replace("= 20", "= 900"), "FETCH_MAX_RPS"),
        (shop("limits", "1.0.0", &many(501, |n| format!("fields.f{n} = '.c{n}'\n"))), "500"),
        (
            shop("limits", "1.0.0", &many(1001, |n| format!("fields.f{n} = {{ param = 'id' }}\n"))),
            "1000",
        ),
        (
            shop(
                "limits",
                "1.0.0",
                &many(101, |n| format!("fields.f{n} = {{ css = 'p', regex = '(a{n})' }}\n")),
            ),
            "100",
        ),
        (shop("limits", "1.0.0", r"fields.f = { css = 'p', regex = '(\w{9})' }"), "regex"),
    ] {
        publish(&tenant, &toml).assert_error(400, "invalid_package", mentions);
    }
    let put = |body: &str| tenant.admin("PUT", "/v1/admin/packages/limits", body);
    assert!(
        put(&" ".repeat((1 << 20) + 1)).json["error"]["message"]
            .to_string()
            .contains("PACKAGE_MAX_BYTES")
    );
    for broken in ["", "{}", "[1]", &"[".repeat(5000)] {
        put(broken).assert_error(400, "invalid_package", "");
    }

    let away = "fields.away = { fetch = { url = '/away' }, css = 'h1', presence = 0.5 }";
    install(&tenant, &shop("limits", "1.0.0", away));
    service.origin.serve("https://limits.test/p/1", product("Pan"));
    service.origin.serve("https://limits.test/away", Reply::redirect("https://elsewhere.test/"));
    assert_eq!(tenant.extract("limits.test/p/1", "").data()["item"], json!({"name": "Pan"}));
    assert_eq!(
        ["https://limits.test/away", "https://elsewhere.test"]
            .map(|url| service.origin.visits(url).len()),
        [1, 0]
    );
    publish(&tenant, &shop("rival", "1.0.0", "").replace("rival.test", "limits.test"))
        .assert_error(409, "hostname_taken", "limits");
}

fn a_review_is_recorded_for_each_origin(service: &Deployment) {
    let tenant = service.tenant(&json!({"id": "reviews"}));
    install(
        &tenant,
        &shop("kin", "1.0.0", "")
            .replace(r#"["kin.test"]"#, "['a.kin.test', 'b.kin.test']\nfamily = true"),
    );
    let described = || tenant.get("/v1/sites/kin").ok().clone();
    assert_eq!(described()["status"], "unverified");
    review(&tenant, "kin/1.0.0", &json!({"status": "verified"})).assert_error(
        400,
        "invalid_review",
        "identityBucket",
    );
    review(
        &tenant,
        "kin/1.0.0",
        &json!({"status": "verified", "identityBucket": "gray", "origin": "a.kin.test"}),
    )
    .ok();
    assert_eq!(
        described()["originStatus"],
        json!({"https://a.kin.test": "verified", "https://b.kin.test": "unverified"})
    );
    review(&tenant, "kin/1.0.0", &json!({"status": "verified"})).ok();
    assert_eq!([&described()["status"], &described()["identityBucket"]], ["verified", "gray"]);
}

fn the_command_publishes_and_rotates_the_baseline(service: &Deployment) {
    let (tenant, folder) = (service.tenant(&json!({"id": "author"})), tempfile::tempdir().unwrap());
    let to = format!("{}{}", service.url(), tenant.prefix);
    let run = |arguments: &[&str], secret: &str| {
        let mut command = Command::new(build(Host::Native));
        command.current_dir(&folder).args(arguments).env("SITELY_KEY", &tenant.key);
        let output = command.env("ADMIN_SECRET", secret).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let baseline = folder.path().join("mine/dist/baseline-manifest.json");
    assert!(run(&["init", "mine"], "").0);
    let (published, said) = run(&["publish", "--to", &to, "mine"], "wrong");
    assert!(!published && said.contains("403") && !baseline.exists(), "{said}");
    let (published, said) = run(&["publish", "--to", &to, "mine"], &tenant.secret);
    assert!(published && baseline.exists(), "{said}");
    assert_eq!(tenant.get("/v1/sites/example.com").ok()["id"], "mine");
}
