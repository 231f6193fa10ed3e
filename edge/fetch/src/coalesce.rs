//! One piece of work per key across the whole deployment, however many ask for it.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sitely_kv_adapters::gate::{Flight, FlightEvent, FlightStatus};
use sitely_kv_adapters::{Platform, elapsed};

use crate::{Failure, FailureKind};

/// Waiters poll, because on Workers one request cannot wake another. The pause grows with the wait.
const POLL: (Duration, Duration) = (Duration::from_millis(25), Duration::from_millis(500));

/// Does `work`, unless another caller is doing it: then this is that caller's result. A waiter takes
/// over if the other dies.
///
/// A result can land between a caller's miss and its arrival here, so `work` looks in its cache once more.
///
/// # Errors
/// The work fails, `deadline` passes while waiting, or the gate is down.
#[doc(hidden)]
pub async fn coalesce<T: Serialize + DeserializeOwned>(
    platform: &Platform,
    key: &str,
    deadline: Timestamp,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let runtime = &platform.runtime;
    let (caller, started) = (runtime.random_id(), runtime.now());
    let tell = async |event| platform.ok_or_log(platform.gate.ask::<Flight>(key, &event).await);
    let mut awaiting = None;
    loop {
        match tell(FlightEvent::Join { caller: caller.clone(), awaiting: awaiting.take() })
            .await
            .ok_or_else(Failure::gate_unavailable)?
        {
            FlightStatus::Await(leader) => awaiting = Some(leader),
            FlightStatus::Landed(result) => {
                return serde_json::from_str(&result).map_err(|_| Failure::gate_unavailable())?;
            }
            _ => break,
        }
        let remaining = elapsed(runtime.now(), deadline);
        if remaining.is_zero() {
            let message = "the request's time ran out (REQUEST_TIMEOUT_MS) while another was fetching the same page";
            return Err(Failure::new(FailureKind::Timeout, message));
        }
        runtime
            .sleep((elapsed(started, runtime.now()) / 3).clamp(POLL.0, POLL.1).min(remaining))
            .await;
    }

    let result = runtime
        .renewing(work, async || _ = tell(FlightEvent::Renew { caller: caller.clone() }).await)
        .await;
    if tell(FlightEvent::Land { caller: caller.clone(), result: None }).await
        == Some(FlightStatus::ResultWanted)
    {
        tell(FlightEvent::Land { caller, result: serde_json::to_string(&result).ok() }).await;
    }
    result
}
