//! A site changes under a running deployment.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use sitely_e2e::deployment::{Answer, Deployment};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use xtask::Host;

use crate::product;
use sitely_e2e::packages::{install, shop};

pub const TESTS: crate::Separate = named![drift_is_noticed_named_and_cleared];

const WEBHOOK: &str = "https://hooks.test/drift";
const SECRET: &str = "a secret for the webhook";

fn drift_is_noticed_named_and_cleared(host: Host) {
    let mut service = Deployment::start(host, &[]);
    let webhook = service.origin.via.replace("{url}", WEBHOOK);
    service.restart(&[("DRIFT_WEBHOOK_URL", &webhook), ("DRIFT_WEBHOOK_SECRET", SECRET)]);
    service.origin.serve(WEBHOOK, Reply::status(200));
    a_field_vanishes(&service);
    reports_prompt_a_round_and_only_the_round_decides(&service);
    odd_urls_raise_no_suspicion_and_a_real_one_lapses(&service);
}

fn read(service: &Deployment, url: &str, reply: Reply) -> Answer {
    service.origin.serve(url, reply);
    service.extract(url, "")
}

fn state(service: &Deployment, id: &str) -> Value {
    service.admin("GET", &format!("/v1/admin/drift?site={id}"), "").ok()["packages"][0].clone()
}

fn a_field_vanishes(service: &Deployment) {
    let priced = |version, css| {
        shop("fading", version, &format!("fields.price = {{ css = '{css}', presence = 0.9 }}"))
    };
    let url = |id| format!("https://fading.test/p/{id}");
    let redesigned = || Reply::html("<main><h1>Pan</h1><p class=cost>12</main>");
    install(&service.member(), &priced("1.0.0", ".price"));
    for id in 0..20 {
        read(service, &url(id), product("Kettle")).data();
    }
    // One URL is one sample, however often it is read, and a refusal is none.
    service.origin.serve(&url(20), redesigned());
    for _ in 0..30 {
        assert!(!service.extract(&url(20), "&fresh=true").cached());
    }
    assert_eq!(read(service, &url(21), Reply::status(404)).json["status"], "error");
    let before = state(service, "fading");
    assert_eq!((&before["status"], &before["samples"]), (&json!("unverified"), &json!(21)));

    let needed = (2..=30).find(|id| {
        read(service, &url(100 + id), redesigned()).data();
        service.get("/v1/sites/fading").ok()["status"] == "drift_suspected"
    });
    println!("flagged after {} live extractions", needed.expect("30 were not enough"));
    let hit = service.extract(&url(0), "");
    assert!(hit.cached());
    assert_eq!(
        [&hit.json["warnings"][0]["kind"], &hit.json["warnings"][0]["field"]],
        ["drift_suspected", "item.price"]
    );

    let [call] = &service.origin.visits(WEBHOOK)[..] else { panic!("not one call of the webhook") };
    let (time, tag) = call.headers["x-sitely-signature"].split_once(",v1=").unwrap();
    let mac = Hmac::<Sha256>::new_from_slice(SECRET.as_bytes()).unwrap();
    mac.chain_update(format!("{}.{}", &time[2..], call.body))
        .verify_slice(&hex::decode(tag).unwrap())
        .unwrap();
    let event: Value = serde_json::from_str(&call.body).unwrap();
    assert_eq!([&event["package"], &event["field"]], ["fading", "item.price"]);

    install(&service.member(), &priced("1.0.1", ".cost"));
    let mended = service.extract(&url(20), "");
    assert_eq!(
        (&mended.data()["item"]["price"], mended.json.get("warnings")),
        (&json!("12"), None)
    );
    assert_eq!(state(service, "fading")["status"], "unverified");
}

fn odd_urls_raise_no_suspicion_and_a_real_one_lapses(service: &Deployment) {
    install(&service.member(), &shop("shared", "1.0.0", ""));
    let (tenant, url) =
        (service.tenant(&json!({"id": "odd"})), |id: &str| format!("https://shared.test/p/{id}"));
    let status_after = |id: String| {
        tenant.extract(&url(&id), "");
        service.get("/v1/sites/shared").field("status")
    };
    let nameless = Reply::html("<main><h2>Not a product</h2></main>");
    service.origin.serve_under(&url(""), product("Kettle"));
    service.origin.serve_under(&url("odd"), nameless.clone());
    assert!((0..40).all(|id| status_after(format!("odd{id}")) == "unverified"));

    // Now the fixture's page agrees.
    service.origin.serve_under(&url(""), nameless);
    assert!((0..30).any(|id| status_after(format!("broken{id}")) == "drift_suspected"));
    service.origin.serve_under(&url(""), product("Kettle"));
    let needed = (1..30).find(|id| status_after(format!("mended{id}")) == "unverified");
    assert!(needed.is_some_and(|pages| pages > 3), "it lapsed after {needed:?} good pages");
}

fn reports_prompt_a_round_and_only_the_round_decides(service: &Deployment) {
    for (id, page, status) in [
        ("sound", product("Kettle"), "unverified"),
        ("blocking", Reply::status(403), "unverified"),
        ("rebuilt", Reply::html("<main><h2>Kettle</h2></main>"), "drift_suspected"),
    ] {
        let fixture = format!("https://{id}.test/p/fixture");
        service.origin.serve(&fixture, page);
        install(&service.member(), &shop(id, "1.0.0", ""));
        let report =
            json!({"url": format!("{id}.test/p/1"), "field": "name", "note": "It is wrong"})
                .to_string();
        for _ in 0..25 {
            assert_eq!(
                service.call("POST", &format!("/v1/sites/{id}/reports"), &[], &report).status,
                202
            );
        }
        // The native host may be doing the round by itself.
        let is_done = || {
            service.admin("POST", "/v1/admin/maintenance", "").ok();
            std::thread::sleep(std::time::Duration::from_millis(200));
            !service.origin.visits(&fixture).is_empty() && state(service, id)["status"] == status
        };
        assert!((0..20).any(|_| is_done()), "{}", state(service, id));
        assert_eq!(state(service, id)["reports"].as_array().unwrap().len(), 20);
        assert_eq!(service.origin.visits(&fixture).len(), 1, "{id}");
    }
    assert_eq!(state(service, "rebuilt")["suspicions"][0]["field"], "item.name");
}
