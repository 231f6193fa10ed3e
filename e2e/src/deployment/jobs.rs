//! Starting jobs, and waiting for background work.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;
use xtask::Host;

use super::{Deployment, Member};

const MAX_WAIT: Duration = Duration::from_secs(120);

impl Deployment {
    /// On Spin, where nothing else does background work, it makes the maintenance call meanwhile.
    #[track_caller]
    pub fn work_until(&self, is_done: impl Fn() -> bool) {
        let started = Instant::now();
        while !is_done() {
            assert!(started.elapsed() < MAX_WAIT, "it never happened");
            if self.host != Host::Spin
                || self.admin("POST", "/v1/admin/maintenance", "").ok()["more"] == false
            {
                sleep(Duration::from_millis(200));
            }
        }
    }
}

impl Member<'_> {
    /// Returns the job's path.
    #[track_caller]
    pub fn start_job(&self, job: &Value) -> String {
        let made = self.call("POST", "/v1/jobs", &job.to_string());
        assert_eq!(made.status, 201, "{made:?}");
        format!("/v1/jobs/{}", made.field("id"))
    }

    /// Returns the job, once it has ended.
    #[track_caller]
    pub fn finish(&self, job: &str) -> Value {
        self.service.work_until(|| self.get(job).ok()["endedAt"].is_string());
        self.get(job).json
    }

    /// Those so far, in the order of their numbers.
    pub fn results(&self, job: &str) -> Vec<Value> {
        let answer = self.get(&format!("{job}/results?format=ndjson"));
        assert_eq!(answer.header("content-type"), "application/x-ndjson", "{answer:?}");
        answer.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Runs a job to its end, and returns its results.
    #[track_caller]
    pub fn run_job(&self, job: &Value) -> Vec<Value> {
        let path = self.start_job(job);
        let (job, results) = (self.finish(&path), self.results(&path));
        assert_eq!(
            (&job["status"], &job["total"]),
            (&"done".into(), &results.len().into()),
            "{job}"
        );
        results
    }
}
