//! Jobs and webhooks over hours and days, on a clock that jumps ahead whenever everything is waiting.

use std::rc::Rc;
use std::time::Duration;

use http::Request;
use serde_json::{Value, json};
use sitely_service::{Host, Service};
use tokio::time::{Instant, sleep, timeout};

use crate::world::{World, body, world};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

struct Deployment {
    world: Rc<World>,
    host: Host,
    service: Service,
}

/// A tenant's route, and a key there.
struct Caller(String, String);

impl Deployment {
    async fn start(settings: &[(&str, &str)]) -> (Self, Caller) {
        let (world, host) = world();
        let all =
            [settings, &[("ADMIN_SECRET", "secret"), ("RATE_LIMIT_PER_KEY_PER_MINUTE", "1000000")]]
                .concat();
        let service = Service::new(
            |name| Some(all.iter().find(|own| own.0 == name)?.1.to_owned()),
            Vec::new(),
        )
        .unwrap();
        let deployment = Self { world, host, service };
        let caller = deployment.sign_up("").await;
        (deployment, caller)
    }

    async fn sign_up(&self, route: &str) -> Caller {
        let made = self
            .call(
                &Caller(route.into(), String::new()),
                "POST",
                "/v1/auth/signup",
                json!({"email": "a@b.test"}),
            )
            .await;
        Caller(route.into(), made["apiKey"].as_str().unwrap().to_owned())
    }

    async fn call(
        &self,
        Caller(route, key): &Caller,
        method: &str,
        path: &str,
        json: Value,
    ) -> Value {
        let request = Request::builder().method(method).uri(format!("{route}{path}"));
        let request = request
            .header("authorization", format!("Bearer {key}"))
            .header("x-admin-secret", "secret");
        let answer =
            self.service.handle(&self.host, request.body(body(json.to_string())).unwrap()).await;
        serde_json::from_str(answer.body()).unwrap_or_default()
    }

    /// Returns its path.
    async fn start_job(
        &self,
        caller: &Caller,
        urls: impl Iterator<Item = String>,
        webhook: Option<&str>,
    ) -> String {
        let job =
            json!({"reading": "content", "urls": urls.collect::<Vec<_>>(), "webhook": webhook});
        format!(
            "/v1/jobs/{}",
            self.call(caller, "POST", "/v1/jobs", job).await["id"].as_str().unwrap()
        )
    }

    /// Looks for work `every` so often until the job at `path` is as wanted, and says how long that took.
    async fn work_until(
        &self,
        caller: &Caller,
        path: &str,
        every: Duration,
        is_done: impl Fn(&Value) -> bool,
    ) -> Duration {
        let started = Instant::now();
        while !is_done(&self.call(caller, "GET", path, Value::Null).await) {
            assert!(started.elapsed() < 2 * DAY);
            if !self.service.run_jobs(&self.host, &|| false).await.unwrap() {
                sleep(every).await;
            }
        }
        started.elapsed()
    }

    /// Also gives each result's status or kind of error.
    async fn finish(&self, caller: &Caller, path: &str) -> (Duration, Vec<String>) {
        let took = self
            .work_until(caller, path, Duration::from_secs(1), |job| job["status"] == "done")
            .await;
        let page =
            self.call(caller, "GET", &format!("{path}/results?limit=1000"), Value::Null).await;
        let word = |result: &Value| {
            result["error"]["kind"].as_str().or(result["status"].as_str()).unwrap().to_owned()
        };
        (took, page["results"].as_array().unwrap().iter().map(word).collect())
    }
}

fn pages(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| format!("site.test/{number}"))
}

#[tokio::test(start_paused = true)]
async fn a_host_that_never_answers_is_given_up_with_its_own_failure() {
    for (robots, page, kind) in
        [(503, 200, "robots_unreachable"), (200, 500, "transient"), (200, 403, "blocked")]
    {
        let (deployment, caller) = Deployment::start(&[]).await;
        deployment.world.robots_status.set(robots);
        deployment.world.page_status.set(page);
        let (took, words) = deployment
            .finish(&caller, &deployment.start_job(&caller, pages(100), None).await)
            .await;
        assert_eq!(words, [kind; 100]);
        assert!(
            took < 4 * MINUTE && deployment.world.fetches.borrow().len() < 15,
            "{kind}: {took:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_or_a_429_is_waited_out() {
    for status in [503, 429] {
        let (deployment, caller) = Deployment::start(&[]).await;
        let path = deployment.start_job(&caller, pages(100), None).await;
        let outage = async {
            sleep(Duration::from_secs(5)).await;
            deployment.world.page_status.set(status);
            sleep(5 * MINUTE).await;
            deployment.world.page_status.set(200);
        };
        assert_eq!(
            tokio::join!(deployment.finish(&caller, &path), outage).0.1,
            ["success"; 100],
            "{status}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_dead_slice_is_replaced_and_a_page_that_kills_each_one_is_given_up() {
    let (deployment, caller) = Deployment::start(&[]).await;
    let path = deployment.start_job(&caller, pages(10), None).await;
    deployment.world.page_delay.set(Duration::from_secs(5));
    for _ in 0..6 {
        assert!(
            timeout(
                Duration::from_secs(2),
                deployment.service.run_jobs(&deployment.host, &|| false)
            )
            .await
            .is_err()
        );
        sleep(Duration::from_secs(10)).await;
    }
    let words = deployment.finish(&caller, &path).await.1;
    assert_eq!(
        (&*words[0], &words[1..]),
        ("limit_exceeded", &["success"; 9].map(String::from)[..])
    );
}

#[tokio::test(start_paused = true)]
async fn slices_at_once_give_each_url_one_result() {
    let (deployment, caller) = Deployment::start(&[]).await;
    let path = deployment
        .start_job(&caller, (0..90).map(|number| format!("site{}.test/{number}", number % 3)), None)
        .await;
    let finish = || deployment.finish(&caller, &path);
    assert_eq!(tokio::join!(finish(), finish(), finish()).0.1, ["success"; 90]);
    assert_eq!(deployment.world.fetches.borrow().len(), 90);
}

#[tokio::test(start_paused = true)]
async fn tenants_take_turns_when_there_is_room_for_few_hosts() {
    let (deployment, root) = Deployment::start(&[("JOB_MAX_HOSTS", "2")]).await;
    deployment.call(&root, "POST", "/v1/admin/tenants", json!({"id": "small"})).await;
    let small = deployment.sign_up("/t/small").await;
    for job in 0..5 {
        deployment
            .start_job(
                &root,
                (0..200).map(|number| format!("large{job}-{}.test/{number}", number % 4)),
                None,
            )
            .await;
    }
    deployment.service.run_jobs(&deployment.host, &|| false).await.unwrap();
    let took =
        deployment.finish(&small, &deployment.start_job(&small, pages(10), None).await).await.0;
    assert!(took < Duration::from_secs(15), "{took:?}");
}

#[tokio::test(start_paused = true)]
async fn a_webhook_is_tried_for_a_day_and_a_job_kept_for_a_week() {
    let (deployment, caller) = Deployment::start(&[]).await;
    let path = deployment.start_job(&caller, pages(1), Some("hooks.test")).await;
    let has_failed = |job: &Value| job["webhook"]["deliveries"][0]["status"] == "failed";
    let took = deployment.work_until(&caller, &path, 2 * MINUTE, has_failed).await;
    let delivery =
        deployment.call(&caller, "GET", &path, Value::Null).await["webhook"]["deliveries"][0]
            .clone();
    assert!((DAY..DAY + 30 * MINUTE).contains(&took), "{took:?}");
    assert_eq!(
        (&delivery["attempts"], &delivery["error"]["kind"]),
        (&json!(12), &json!("connection_failed"))
    );

    sleep(6 * DAY).await;
    assert_eq!(
        deployment.call(&caller, "GET", &path, Value::Null).await["error"]["kind"],
        "unknown_job"
    );
    deployment.service.maintain(&deployment.host).await;
    let count = "SELECT (SELECT count(*) FROM jobs) + (SELECT count(*) FROM job_results) + (SELECT count(*) FROM deliveries)";
    let rows = deployment
        .host
        .platform
        .database
        .query(sitely_kv_adapters::Statement::new(count))
        .await
        .unwrap();
    assert_eq!(rows[0].integer(0), Ok(0));
}
