//! Watches, and their webhooks.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use sitely_e2e::deployment::{Deployment, Member};
use sitely_e2e::origin::{Reply, Visit};
use xtask::shell::{command, output};
use xtask::toolchain::python_program;

use super::texts;
use crate::content::BODY;
use crate::product;

/// Returns its path, and the answer.
fn watch(member: &Member<'_>, watch: &Value) -> (String, Value) {
    let made = member.call("POST", "/v1/watches", &watch.to_string());
    assert_eq!(made.status, 201, "{made:?}");
    (format!("/v1/watches/{}", made.field("id")), made.json)
}

fn check(member: &Member<'_>, path: &str) -> Value {
    member.call("POST", &format!("{path}/check"), "").ok()["change"].clone()
}

/// Serves what `page` makes of a number that differs each time.
fn serve_changing(
    service: &Deployment,
    url: &str,
    page: impl Fn(usize) -> String + Send + Sync + 'static,
) {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    service
        .origin
        .serve_with(url, move |_| Reply::html(page(COUNT.fetch_add(1, Ordering::Relaxed))));
}

/// The event's type, if the official library takes it.
fn verified(secret: &str, call: &Visit) -> Option<String> {
    let script = "import json, sys; from standardwebhooks import Webhook
print(Webhook(sys.argv[1]).verify(sys.argv[2], json.loads(sys.argv[3]))['type'])";
    let python = python_program("xtask/pins/standardwebhooks.txt", "python").unwrap();
    output(command(python).args([
        "-c",
        script,
        secret,
        &call.body,
        &json!(call.headers).to_string(),
    ]))
}

pub fn a_price_changes_once_under_changing_markup(service: &Deployment) {
    let (member, url, hook) =
        (service.member(), "https://watched.lab.test/p/1", "https://hooks.watched.test/in");
    let costs = |price: u32| {
        serve_changing(service, url, move |n| {
            format!(
                "<main class=c{n}>{}<h1>Desk</h1><p class='price x{n}'>{price}.50<p class=colour>hue {n}</main>",
                "<div>".repeat(n % 3)
            )
        })
    };
    costs(310);
    service.origin.serve(hook, Reply::status(200));
    let mut new = json!({"url": url, "reading": "extract", "every": "1d", "fields": ["prize"], "webhook": hook});
    member.call("POST", "/v1/watches", &new.to_string()).assert_error(
        400,
        "invalid_option",
        "product.price",
    );
    new["fields"] = json!(["price", "product.name"]);
    let (path, made) = watch(&member, &new);
    assert_eq!((&made["status"], check(&member, &path)), (&json!("live"), Value::Null));
    costs(289);
    let fields = json!([{"path": "product.price", "before": 310.5, "after": 289.5}]);
    assert_eq!(
        [check(&member, &path)["fields"].clone(), check(&member, &path)],
        [fields.clone(), Value::Null]
    );
    let changes = member.get(&format!("{path}/changes")).ok()["changes"].clone();
    assert_eq!((changes.as_array().unwrap().len(), &changes[0]["fields"]), (1, &fields));

    service
        .work_until(|| member.get(&path).ok()["webhook"]["deliveries"][0]["status"] == "delivered");
    let [call] = &service.origin.visits("https://hooks.watched.test")[..] else {
        panic!("not one call")
    };
    assert_eq!(
        verified(made["webhook"]["secret"].as_str().unwrap(), call).as_deref(),
        Some("watch.changed")
    );
    assert_eq!(verified(&format!("whsec_{}", "A".repeat(32)), call), None);
    assert_eq!(serde_json::from_str::<Value>(&call.body).unwrap()["data"]["fields"], fields);

    let feed =
        service.visit(made["feedUrl"].as_str().unwrap().strip_prefix(service.url()).unwrap());
    let entries = sitely_opensite::Sitemap::parse(feed.text().as_bytes());
    assert!(
        entries.problem.is_none()
            && entries.entries.len() == 1
            && feed.text().contains("product.price: 310.5 → 289.5")
    );
    assert_eq!(member.get("/v1/usage").ok()["totals"]["liveFetches"], 4);
    assert_eq!([member.call("DELETE", &path, "").status, member.get(&path).status], [204, 404]);
}

pub fn content_has_passages_and_outages_are_no_change(service: &Deployment) {
    let (member, url) = (service.member(), "https://terms.watched.test/");
    let says = |notice: &'static str| {
        serve_changing(service, url, move |n| {
            let tag = ["b", "em"][n % 2];
            format!(
                "<title>Terms</title><aside class=ad><a href=//ads.test/{n}>Offer {n}</a></aside><main><h1>Terms</h1><p>{BODY}
                 <p><img src=/banner{n}.png alt='Banner {n}'><p>You may <{tag}>cancel</{tag}> <a href='/how?t={n}'>at any time</a>, for any reason.<p>{notice}</main>"
            )
        })
    };
    says("The notice that we give you is thirty days.");
    let (path, _) = watch(&member, &json!({"url": url, "reading": "content", "every": "1h"}));
    assert_eq!(check(&member, &path), Value::Null);
    service.origin.serve(url, Reply::status(500));
    assert_eq!([check(&member, &path), check(&member, &path)], [Value::Null, Value::Null]);
    assert_eq!(member.get(&path).ok()["error"]["kind"], "transient");
    says("The notice that we give you is seven days.");
    assert_eq!(
        check(&member, &path)["fields"],
        json!([{"path": "markdown", "before": "The notice that we give you is thirty days.", "after": "The notice that we give you is seven days."}])
    );
    for (status, checks) in [(404, 2), (400, 4)] {
        service.origin.serve(url, Reply::status(status));
        (0..checks).for_each(|_| _ = check(&member, &path));
    }
    says("The notice that we give you is seven days.");
    assert_eq!(check(&member, &path)["fields"], json!([]));
    let changes = member.get(&format!("{path}/changes")).json;
    assert_eq!(
        texts(changes["changes"].as_array().unwrap(), "/kind"),
        ["restored", "unreadable", "gone", "changed"]
    );
}

pub fn the_schedule_checks_and_failed_webhooks_show(service: &Deployment) {
    let (member, url, hook) =
        (service.member(), "https://scheduled.lab.test/p/1", "https://hooks.scheduled.test/in");
    service.origin.serve(url, product("Old"));
    service.origin.serve(hook, Reply::redirect("/elsewhere"));
    let mut new =
        json!({"url": url, "reading": "extract", "every": "1s", "webhook": {"url": hook}});
    member.call("POST", "/v1/watches", &new.to_string()).assert_error(
        400,
        "invalid_option",
        "at least 2s",
    );
    new["every"] = "2s".into();
    let (path, _) = watch(&member, &new);
    service.origin.serve(url, product("New"));
    if service.host == xtask::Host::Worker {
        assert_eq!(service.visit("/cdn-cgi/handler/scheduled").status, 200);
    }
    let delivery = || member.get(&path).ok()["webhook"]["deliveries"][0].clone();
    service.work_until(|| delivery()["error"].is_object());
    assert!(delivery()["error"]["message"].as_str().unwrap().contains("no redirect is followed"));
    service.origin.serve(hook, Reply::status(200));
    service.work_until(|| delivery()["status"] == "delivered");
    let calls = service.origin.visits("https://hooks.scheduled.test");
    assert!(
        calls.len() >= 2
            && calls
                .iter()
                .all(|call| call.url == hook && call.headers["webhook-id"] == delivery()["id"])
    );
    assert_eq!(member.call("DELETE", &path, "").status, 204);
}
