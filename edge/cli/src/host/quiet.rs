//! The system's runtime for a command whose requests are its own, so that its log has only warnings.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use sitely_kv_adapters::Runtime;
use sitely_kv_adapters::native::SystemRuntime;

pub(crate) struct QuietRuntime;

#[async_trait(?Send)]
impl Runtime for QuietRuntime {
    fn now(&self) -> Timestamp {
        SystemRuntime.now()
    }

    async fn sleep(&self, duration: Duration) {
        SystemRuntime.sleep(duration).await;
    }

    fn random(&self) -> [u8; 32] {
        SystemRuntime.random()
    }

    fn log(&self, line: &str) {
        if !line.starts_with(r#"{"level":"info""#) {
            SystemRuntime.log(line);
        }
    }

    async fn defer(&self, work: LocalBoxFuture<'static, ()>) {
        SystemRuntime.defer(work).await;
    }
}
