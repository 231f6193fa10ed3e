//! Shows how far a job has got, until it ends.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use sitely_api::Job;
use tokio::sync::watch::Receiver;
use tokio::time::timeout;

use super::engine::Engine;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Where there is no terminal for a bar.
const LINE_EVERY: Duration = Duration::from_secs(5);

/// Returns sooner if `stop` changes.
pub(super) async fn follow(engine: &Engine, mut job: Job, mut stop: Receiver<bool>) -> Result<Job> {
    // A key's usual budget is 60 requests a minute.
    let longest_pause =
        Duration::from_millis(if matches!(engine, Engine::Remote(_)) { 2000 } else { 250 });
    let bar =
        ProgressBar::new(job.total).with_style(ProgressStyle::with_template("{bar:30} {msg}")?);
    let (mut pause, mut last_line) = (FIRST_PAUSE, None::<Instant>);
    while !job.status.has_ended() {
        let (done, left) =
            (job.succeeded + job.failed, HumanDuration(Duration::from_secs(job.seconds_left)));
        let progress = format!("{done} of {}, {} failed, about {left} left", job.total, job.failed);
        if bar.is_hidden() && last_line.is_none_or(|last| last.elapsed() >= LINE_EVERY) {
            eprintln!("{progress}");
            last_line = Some(Instant::now());
        }
        bar.set_length(job.total);
        bar.set_position(done);
        bar.set_message(progress);
        if timeout(pause, stop.wait_for(|is_stopped| *is_stopped)).await.is_ok() {
            break;
        }
        (job, pause) = (engine.job(&job.id).await?, (pause * 2).min(longest_pause));
    }
    bar.finish_and_clear();
    Ok(job)
}
