//! A job for a list of URLs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::Reply;

use super::{article, texts};
use crate::product;

pub fn each_entry_has_one_result(service: &Deployment) {
    let (member, origin) = (service.member(), &service.origin);
    origin.serve_under("https://listed.lab.test/p/", product("Kettle"));
    origin.serve("https://listed.lab.test/p/gone", Reply::status(404));
    let tries = AtomicUsize::new(0);
    origin.serve_with("https://listed.lab.test/p/flaky", move |_| {
        match tries.fetch_add(1, Ordering::Relaxed) {
            0 => Reply::status(503),
            _ => product("Late"),
        }
    });
    origin.serve("https://hooks.listed.test/end", Reply::status(204));
    let urls = json!([
        "listed.lab.test/p/flaky",
        "listed.lab.test/p/1",
        "not a url",
        7,
        "listed.lab.test/p/gone",
        "nowhere.test",
        "listed.lab.test/p/1#again"
    ]);
    let body = json!({"reading": "extract", "options": {"resources": ["product"]}, "urls": urls, "webhook": "hooks.listed.test/end"});
    let send = |body: &Value| {
        let headers =
            [("authorization", &*format!("Bearer {}", member.key)), ("idempotency-key", "once")];
        service.send("POST", "/v1/jobs", &headers, &body.to_string())
    };
    let (made, again) = (send(&body), send(&body));
    assert_eq!(
        (made.status, again.status, &made.json["id"]),
        (201, 201, &again.json["id"]),
        "{made:?}"
    );
    assert!(made.json["webhook"]["secret"].as_str().unwrap().starts_with("whsec_"));
    send(&json!({"reading": "record", "urls": urls})).assert_error(
        409,
        "idempotency_key_reused",
        "another request",
    );

    let path = format!("/v1/jobs/{}", made.field("id"));
    let job = member.finish(&path);
    assert_eq!(
        ["status", "total", "succeeded", "failed", "secondsLeft"].map(|key| job[key].to_string()),
        [r#""done""#, "7", "3", "4", "0"]
    );
    let results = member.results(&path);
    assert_eq!(
        texts(&results, "/data/product/name"),
        ["Late", "Kettle", "-", "-", "-", "-", "Kettle"]
    );
    assert_eq!(
        texts(&results, "/error/kind"),
        ["-", "-", "invalid_url", "invalid_url", "not_found", "no_matching_site", "-"]
    );
    assert_eq!((&results[2]["number"], &results[2]["input"]), (&json!(3), &json!("not a url")));
    assert!(
        texts(&results, "/error/message")[2].starts_with("entry 3: ")
            && results[1]["data"].get("stock").is_none()
    );
    assert_eq!(origin.visits("https://listed.lab.test/p/1").len(), 1);

    let (mut numbers, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(next) = cursor.filter(|_| numbers.len() < 20) {
        let page = member.get(&format!("{path}/results?limit=3&cursor={next}")).ok().clone();
        numbers.extend(
            page["results"]
                .as_array()
                .unwrap()
                .iter()
                .map(|result| result["number"].as_u64().unwrap()),
        );
        cursor = page["cursor"].as_str().map(str::to_owned);
    }
    assert_eq!(
        (numbers.len(), &numbers[..2], numbers[6]),
        (7, &[3, 4][..], 1),
        "in the order that they came"
    );

    service
        .work_until(|| member.get(&path).ok()["webhook"]["deliveries"][0]["status"] == "delivered");
    let [call] = &origin.visits("https://hooks.listed.test")[..] else { panic!("not one call") };
    let event: Value = serde_json::from_str(&call.body).unwrap();
    assert_eq!(
        (&event["type"], &event["data"]["id"], &event["data"]["failed"]),
        (&json!("job.done"), &job["id"], &json!(4))
    );
    assert!(job["webhook"].get("secret").is_none());
    assert_eq!(member.get("/v1/jobs").ok()["jobs"].as_array().unwrap().len(), 1);
    assert_eq!(member.get("/v1/usage").ok()["totals"]["liveFetches"], 4);
}

pub fn a_file_becomes_a_spreadsheet(service: &Deployment) {
    let member = service.member();
    let at = |path: &str| format!("https://sheet.lab.test/{path}");
    service.origin.serve(&at("p/1"), product("=HYPERLINK(\"x\"), Käse"));
    service.origin.serve(&at("list/1"), Reply::html("<h1>-Two</h1><ul><li>a<li>@b</ul>"));
    let file =
        format!("\u{feff}Name;URL\r\nOne;{}\r\n\r\nTwo;{}\r\nThree;\r\n", at("p/1"), at("list/1"));
    let made = member.call("POST", "/v1/jobs?reading=extract", &file);
    let path = format!("/v1/jobs/{}", made.field("id"));
    member.finish(&path);
    let sheet = service.visit(&member.sign(&format!("{path}/results?format=csv"), 60));
    let (product, list) = (at("p/1"), at("list/1"));
    let expected = [
        "\u{feff}number,input,url,status,error,message,entries,heading,product.name,product.price,product.colour,stock.tags".to_owned(),
        format!(r#"1,{product},{product},success,,,,,"'=HYPERLINK(""x""), Käse",1299.5,,"[""new"",""steel""]""#),
        format!("2,{list},{list},success,,,a,'-Two,,,,"),
        format!("2,{list},{list},success,,,'@b,'-Two,,,,"),
        r#"3,,,error,invalid_url,"entry 3, on line 5: """" cannot be read: its cell for the URL is empty",,,,,,"#.to_owned(),
    ];
    assert_eq!(sheet.text().split_terminator("\r\n").collect::<Vec<_>>(), expected);
    assert!(sheet.header("content-disposition").ends_with(".csv\""));

    service.origin.serve(
        "https://sheet.test/long",
        Reply::html(format!("<title>Long</title><p>{}", "Words and words. ".repeat(3000))),
    );
    let path = member.start_job(&json!({"reading": "content", "urls": "sheet.test/long"}));
    member.finish(&path);
    let sheet = member.get(&format!("{path}/results?format=csv"));
    assert!(
        sheet.text().contains(",pageType,markdown\r\n")
            && sheet.text().ends_with("NDJSON has the rest]\"\r\n")
    );
}

pub fn a_job_is_cancelled_and_then_deleted(service: &Deployment) {
    let (member, origin) = (service.member(), &service.origin);
    origin.serve_under(
        "https://cancelled.test/page/",
        article("Page", &[]).after(Duration::from_millis(300)),
    );
    let urls: Vec<_> = (0..400).map(|number| format!("cancelled.test/page/{number}")).collect();
    let path = member.start_job(&json!({"reading": "content", "urls": urls}));
    std::thread::scope(|scope| {
        scope.spawn(|| member.finish(&path));
        sitely_e2e::timing::wait_until(|| member.get(&path).ok()["succeeded"].as_u64() > Some(2));
        let (job, so_far) =
            (member.get(&path).json, member.get(&format!("{path}/results?limit=2")).json);
        assert!(job["status"] == "running" && job["secondsLeft"].as_u64() > Some(15), "{job}");
        assert!(so_far["results"][1]["data"]["title"] == "Page" && so_far["cursor"].is_string());
        assert_eq!(member.call("DELETE", &path, "").ok()["status"], "cancelled");
    });
    let count = member.results(&path).len();
    std::thread::sleep(Duration::from_secs(2));
    let visits = origin.visits("https://cancelled.test/page/").len();
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(
        (member.results(&path).len(), origin.visits("https://cancelled.test/page/").len()),
        (count, visits)
    );
    assert!((3..200).contains(&count));
    assert_eq!(member.call("DELETE", &path, "").status, 204);
    member.get(&path).assert_error(404, "unknown_job", "no job");
}

pub fn bad_requests_name_their_cause(service: &Deployment) {
    let member = service.member();
    let crawl = |more: Value| {
        let mut crawl = json!({"url": "bad.test", "limit": 5});
        crawl.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"reading": "content", "crawl": crawl})
    };
    for (job, status, kind, mentions) in [
        (json!({"reading": "content"}), 400, "invalid_body", "either"),
        (json!({"reading": "content", "urls": []}), 400, "invalid_body", "no URLs"),
        (json!({"reading": "prose", "urls": ["a.test"]}), 400, "invalid_body", "prose"),
        (
            json!({"reading": "content", "urls": ["a.test"], "options": {"format": "text"}}),
            400,
            "invalid_option",
            "format",
        ),
        (
            json!({"reading": "content", "urls": "a.test,1\nb.test,2"}),
            400,
            "invalid_list",
            "names each column",
        ),
        (
            json!({"reading": "content", "urls": ["a.test"], "webhook": "http://hooks.internal/"}),
            400,
            "url_refused",
            "private",
        ),
        (
            json!({"reading": "content", "urls": vec!["a.test"; 100_001]}),
            400,
            "job_too_large",
            "JOB_MAX_URLS",
        ),
        (crawl(json!({"limit": 0})), 400, "invalid_body", "limit"),
        (crawl(json!({"include": "^("})), 400, "invalid_option", "unclosed"),
        (crawl(json!({"url": "crawl.internal"})), 400, "url_refused", "private"),
        (
            json!({"reading": "extract", "crawl": {"url": "bad.test", "limit": 5}}),
            404,
            "no_matching_site",
            "bad.test",
        ),
    ] {
        member.call("POST", "/v1/jobs", &job.to_string()).assert_error(status, kind, mentions);
    }
    member.call("POST", "/v1/jobs", "a.test").assert_error(
        400,
        "invalid_option",
        "`reading` in the query",
    );
    assert_eq!(member.get("/v1/jobs").ok()["jobs"], json!([]));
}
