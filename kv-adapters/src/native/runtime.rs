//! The native clock, randomness, log and background work.

use std::io::Write;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;

use crate::Runtime;

/// The system's clock and randomness, and standard error.
pub struct SystemRuntime;

#[async_trait(?Send)]
impl Runtime for SystemRuntime {
    fn now(&self) -> Timestamp {
        let now = Timestamp::try_from(SystemTime::now())
            .and_then(|now| Timestamp::from_millisecond(now.as_millisecond()));
        now.unwrap_or_default()
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }

    #[expect(
        clippy::expect_used,
        reason = "no key can be made safely without it, and no input can cause it"
    )]
    fn random(&self) -> [u8; 32] {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).expect("the system has no source of randomness");
        bytes
    }

    async fn defer(&self, work: LocalBoxFuture<'static, ()>) {
        tokio::task::spawn_local(work);
    }

    fn log(&self, line: &str) {
        // A closed log must not fail a request.
        let _ = writeln!(std::io::stderr().lock(), "{line}");
    }
}
