//! Whose jobs and watches are, and who sees what they read.

use serde_json::json;
use sitely_e2e::deployment::{Deployment, Member};

use super::article;
use crate::titled;

pub fn jobs_are_their_consumers_and_within_quotas(service: &Deployment) {
    service.origin.serve_under("https://quota.test/page", article("Page", &[]));
    let quotas = json!({"id": "quota", "quotas": {"jobs": 3}, "consumerQuotas": {"jobs": 2, "urls": 50, "watches": 1, "bytes": 15_000}});
    let one = service.tenant(&quotas);
    let other = Member::sign_up(service, one.prefix.clone(), one.secret.clone());
    let job = |count: usize| json!({"reading": "content", "urls": (0..count).map(|page| format!("quota.test/page{page}")).collect::<Vec<_>>()});
    let refuses = |member: &Member<'_>, path, body: &serde_json::Value, mentions| {
        member.call("POST", path, &body.to_string()).assert_error(409, "quota_exceeded", mentions);
    };
    refuses(&one, "/v1/jobs", &job(51), "consumer's quota of 50 URLs");
    let watch = json!({"url": "quota.test/page", "reading": "content", "every": "1d"});
    let watch_path =
        format!("/v1/watches/{}", one.call("POST", "/v1/watches", &watch.to_string()).field("id"));
    refuses(&one, "/v1/watches", &watch, "CONSUMER_MAX_WATCHES");
    let (small, large) = (one.start_job(&job(1)), other.start_job(&job(50)));
    one.start_job(&job(1));
    refuses(&one, "/v1/jobs", &job(1), "consumer's quota of 2 jobs");
    refuses(&other, "/v1/jobs", &job(1), "quota of");

    let stopped = other.finish(&large);
    assert!(
        stopped["status"] == "cancelled"
            && stopped["error"]["message"].as_str().unwrap().contains("15000 bytes"),
        "{stopped}"
    );
    assert!((1..50).contains(&other.results(&large).len()));
    refuses(&other, "/v1/jobs", &job(1), "tenant's quota of 3 jobs");
    assert_eq!(other.call("DELETE", &large, "").status, 204);
    other.start_job(&job(1));

    for stranger in [&other, &service.member()] {
        for (method, path) in [
            ("GET", small.clone()),
            ("GET", format!("{small}/results?format=csv")),
            ("DELETE", small.clone()),
            ("GET", format!("{watch_path}/changes")),
            ("POST", format!("{watch_path}/check")),
            ("DELETE", watch_path.clone()),
        ] {
            assert_eq!(stranger.call(method, &path, "").status, 404, "{method} {path}");
        }
        assert_eq!(stranger.get("/v1/watches").ok()["watches"], json!([]));
    }
    let first = one.get("/v1/jobs?limit=1").json;
    let second =
        one.get(&format!("/v1/jobs?limit=1&cursor={}", first["cursor"].as_str().unwrap())).json;
    assert!(
        small.ends_with(second["jobs"][0]["id"].as_str().unwrap()) && second["cursor"].is_null()
    );
}

pub fn what_a_key_reads_is_not_listed_without_one(service: &Deployment) {
    let (member, at) = (service.member(), |path: &str| format!("https://unlisted.test/{path}"));
    service.origin.serve_under(&at("in"), titled("Page", ""));
    service.origin.serve(&at("in/secret"), titled("Page", "<link rel=canonical href=/plain>"));
    member.get("/api/v1/sites?url=unlisted.test/in/secret").ok();
    member.call("POST", "/api/v1/sites", r#"{"url": "unlisted.test/in/posted"}"#).ok();
    let records = member.run_job(&json!({"reading": "record", "urls": [at("in/job"), at("gone")]}));
    assert_eq!(super::texts(&records, "/status"), ["live", "gone"]);
    assert_eq!(service.listed("unlisted.test", 50), [""; 0]);
    assert!(!service.visit("/c/sites").text().contains("unlisted.test"));
    assert_eq!(service.visit("/api/v1/sites/unlisted.test/plain").status, 404);
    assert_eq!(
        member.get("/api/v1/sites/unlisted.test").ok()["records"].as_array().unwrap().len(),
        3
    );

    member.get("/api/v1/sites?url=unlisted.test/in/posted&list=true").ok();
    member
        .run_job(&json!({"reading": "record", "urls": [at("in/job")], "options": {"list": true}}));
    assert_eq!(service.listed("unlisted.test", 50), ["in/job", "in/posted"].map(at));
}
