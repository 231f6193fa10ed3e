//! Spin's clock, randomness and log.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use spin_sdk::wasip3::{cli, clocks, random, wit_bindgen, wit_stream};

use crate::Runtime;

pub(super) struct SpinRuntime;

#[async_trait(?Send)]
impl Runtime for SpinRuntime {
    fn now(&self) -> Timestamp {
        let now = clocks::system_clock::now();
        Timestamp::from_millisecond(now.seconds * 1000 + i64::from(now.nanoseconds / 1_000_000))
            .unwrap_or_default()
    }

    async fn sleep(&self, duration: Duration) {
        spin_sdk::time::sleep(duration).await;
    }

    fn random(&self) -> [u8; 32] {
        let mut bytes = [0; 32];
        // One call may return fewer bytes than were asked for.
        let drawn = std::iter::repeat_with(|| random::random::get_random_bytes(32)).flatten();
        bytes.iter_mut().zip(drawn).for_each(|(byte, random)| *byte = random);
        bytes
    }

    fn is_short_lived(&self) -> bool {
        true
    }

    /// Each query under way takes a connection, of which an instance has 256.
    fn job_hosts(&self) -> usize {
        16
    }

    /// `wasm32-unknown-unknown` has no standard error of its own.
    fn log(&self, line: &str) {
        let line = format!("{line}\n").into_bytes();
        wit_bindgen::spawn(async move {
            let (mut writer, reader) = wit_stream::new();
            let written = cli::stderr::write_via_stream(reader);
            writer.write_all(line).await;
            drop(writer);
            // A closed log must not fail a request.
            let _ = written.await;
        });
    }
}
