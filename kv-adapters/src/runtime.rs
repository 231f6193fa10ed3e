//! Time, randomness, background work and the log. They are passed in, so tests never sleep.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{Either, LocalBoxFuture, select};
use jiff::Timestamp;

use crate::StoreError;

/// How long a lease lasts unless it is renewed, and so how long a dead caller holds others up.
pub const LEASE: Duration = Duration::from_secs(4);

/// The services of a platform that are not storage.
#[async_trait(?Send)]
pub trait Runtime {
    /// The time, to the millisecond. On Workers it moves only across I/O.
    fn now(&self) -> Timestamp;

    /// Waits.
    async fn sleep(&self, duration: Duration);

    /// Bytes fit for keys.
    fn random(&self) -> [u8; 32];

    /// Writes one line to the platform's log.
    fn log(&self, line: &str);

    /// Does work that the answer need not wait for: after it where the platform can promise that,
    /// and otherwise now.
    async fn defer(&self, work: LocalBoxFuture<'static, ()>) {
        work.await;
    }

    /// Takes the work of giving back what a dropped future held. If it is never done, the leases expire.
    #[doc(hidden)]
    fn clean_up(&self, _work: LocalBoxFuture<'static, ()>) {}

    /// Whether the isolate's memory may be gone after any request.
    #[doc(hidden)]
    fn is_short_lived(&self) -> bool {
        false
    }

    /// Has the platform run a slice of the jobs after `delay`, where nothing looks for work by itself.
    #[doc(hidden)]
    async fn request_slice(&self, _delay: Duration) -> Result<(), StoreError> {
        Ok(())
    }

    /// Whether this invocation has made so many calls to its stores that it should begin nothing more.
    #[doc(hidden)]
    fn is_near_call_limit(&self) -> bool {
        false
    }

    /// How many hosts the jobs may read at once, unless the operator says otherwise.
    #[doc(hidden)]
    fn job_hosts(&self) -> usize {
        256
    }
}

impl dyn Runtime + '_ {
    /// 24 random hex digits.
    pub fn random_id(&self) -> String {
        hex::encode(&self.random()[..12])
    }

    /// The output of `work`, with `renew` run beside it often enough to keep a [lease](LEASE).
    pub async fn renewing<T>(&self, work: impl Future<Output = T>, renew: impl AsyncFn()) -> T {
        let renew = async || {
            renew().await;
            Ok::<(), Infallible>(())
        };
        let Ok(output) = self.renewing_while(work, renew).await;
        output
    }

    /// The same, but `work` is dropped once `renew` fails.
    #[doc(hidden)]
    pub async fn renewing_while<T, E>(
        &self,
        work: impl Future<Output = T>,
        renew: impl AsyncFn() -> Result<(), E>,
    ) -> Result<T, E> {
        let mut work = pin!(work);
        loop {
            if let Some(output) = self.within(LEASE / 3, &mut work).await {
                return Ok(output);
            }
            match select(&mut work, pin!(renew())).await {
                // A renewal is always seen through, so that it cannot overtake the release that follows.
                Either::Left((output, renewal)) => {
                    _ = renewal.await;
                    return Ok(output);
                }
                Either::Right((renewed, _)) => renewed?,
            }
        }
    }

    /// The output of `work`, unless `limit` passes first. Then `work` is dropped.
    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        match select(pin!(work), self.sleep(limit)).await {
            Either::Left((output, _)) => Some(output),
            Either::Right(_) => None,
        }
    }
}

/// `duration` after `start`, or the end of time.
pub fn after(start: Timestamp, duration: Duration) -> Timestamp {
    start.checked_add(duration).unwrap_or(Timestamp::MAX)
}

/// The time from `start` to `end`, or zero if `end` comes first, as it can between two clocks.
pub fn elapsed(start: Timestamp, end: Timestamp) -> Duration {
    Duration::try_from(end.duration_since(start)).unwrap_or_default()
}
