//! The native host's background work, for which other hosts have a queue and a schedule.

use std::time::Duration;

use futures_util::future::{join, join3};
use sitely_service::{Host, Service};
use tokio::sync::watch::Receiver;
use tokio::time::timeout;

/// How often each kind of work is looked for, once there is none.
const JOBS_INTERVAL: Duration = Duration::from_millis(200);
const SCHEDULE_INTERVAL: Duration = Duration::from_secs(5);
const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(60);

/// All of it, until `stop` changes. Then it finishes the pages that it is reading.
pub(crate) async fn run(service: &Service, host: &Host, stop: Receiver<bool>) {
    let sweep = repeat(stop.clone(), async |_| {
        service.maintain(host).await;
        MAINTENANCE_INTERVAL
    });
    let schedule =
        repeat(stop.clone(), async |stop| match service.fetch_scheduled(host, stop).await {
            true => Duration::ZERO,
            false => SCHEDULE_INTERVAL,
        });
    join3(sweep, schedule, run_jobs(service, host, stop)).await;
}

/// Two slices at once, so that one takes up what the other gives back while it waits for its last pages.
pub(crate) async fn run_jobs(service: &Service, host: &Host, stop: Receiver<bool>) {
    let slice = async |stop: &dyn Fn() -> bool| match service.run_jobs(host, stop).await {
        Ok(true) => Duration::ZERO,
        Ok(false) => JOBS_INTERVAL,
        Err(_) => SCHEDULE_INTERVAL,
    };
    join(repeat(stop.clone(), slice), repeat(stop, slice)).await;
}

/// `work` says how long to wait before the next time.
async fn repeat(mut stop: Receiver<bool>, work: impl AsyncFn(&dyn Fn() -> bool) -> Duration) {
    while !*stop.borrow() {
        let pause = work(&|| *stop.borrow()).await;
        _ = timeout(pause, stop.changed()).await;
    }
}
