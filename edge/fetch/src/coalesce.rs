//! One piece of work per key across the whole deployment, however many ask for it.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sitely_kv_adapters::gate::{
    FlightCall, FlightEvent, FlightReport, FlightStatus, Party, WatchedFlight,
};
use sitely_kv_adapters::{Platform, elapsed};

use crate::{Failure, FailureKind};

/// Waiters poll, because on Workers one request cannot wake another. The pause grows with the wait.
const POLL: (Duration, Duration) = (Duration::from_millis(25), Duration::from_millis(500));
/// It grows with the crowd too, which so makes 250 calls a second at most.
const POLL_PER_WAITER: Duration = Duration::from_millis(4);
const MAX_CROWDED_POLL: Duration = Duration::from_secs(4);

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
    let seat = Seat::take(platform, key.to_owned(), Party::default()).await;
    seat.result(deadline, |_, _| true, async |_, _| work.await).await
}

/// A caller's place in a flight, as its leader or as a waiter. A leader that is dropped hands over at once.
#[doc(hidden)]
pub struct Seat {
    flight: Caller,
    party: Party,
    /// `None` if the gate is down.
    report: Option<FlightReport>,
}

#[derive(Clone)]
struct Caller {
    platform: Platform,
    key: String,
    id: String,
}

/// What a leader hands to those who waited.
#[derive(Serialize, Deserialize)]
struct Landing<R> {
    began: Timestamp,
    party: Party,
    result: R,
}

impl Seat {
    pub async fn take(platform: &Platform, key: String, party: Party) -> Self {
        let flight = Caller { platform: platform.clone(), key, id: platform.runtime.random_id() };
        let report = flight.tell(FlightCall::Arrive { caller: flight.id.clone() }).await;
        Self { flight, party, report }
    }

    pub fn leads(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.status == FlightStatus::Lead)
    }

    /// For a caller that needs no result after all.
    pub async fn leave(mut self) {
        if let Some(hand_over) = self.hand_over() {
            self.flight.platform.runtime.defer(hand_over).await;
        }
    }

    /// The first result of another's that this caller `accepts`, given when its work began; or else the result
    /// of `work`, which is told whether another leader may just have stored one, and whether anyone is
    /// waiting for it by now.
    ///
    /// # Errors
    /// The work fails, `deadline` passes while waiting, or the gate is down.
    pub async fn result<T: Serialize + DeserializeOwned>(
        mut self,
        deadline: Timestamp,
        accepts: impl Fn(&Result<T, Failure>, Timestamp) -> bool,
        work: impl AsyncFnOnce(bool, &Cell<bool>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (flight, runtime) = (self.flight.clone(), self.flight.platform.runtime.clone());
        let started = runtime.now();
        loop {
            let report = self.report.as_ref().ok_or_else(Failure::gate_unavailable)?;
            match &report.status {
                FlightStatus::Landed(json) => {
                    if let Ok(Landing { began, party, result }) = serde_json::from_str(json)
                        && accepts(&result, began)
                        && result.as_ref().err().is_none_or(|failure| self.shares(failure, &party))
                    {
                        return result;
                    }
                }
                FlightStatus::Await(_) => {
                    let remaining = elapsed(runtime.now(), deadline);
                    if remaining.is_zero() {
                        let message = "the request's time ran out (REQUEST_TIMEOUT_MS) while another was fetching the same page";
                        return Err(Failure::refusal(FailureKind::Timeout, message));
                    }
                    let pause = (elapsed(started, runtime.now()) / 3).clamp(POLL.0, POLL.1);
                    let crowded = (POLL_PER_WAITER * report.waiters).min(MAX_CROWDED_POLL);
                    runtime.sleep(pause.max(crowded).min(remaining)).await;
                }
                _ => break,
            }
            let poll = FlightCall::Poll { caller: flight.id.clone(), seen: report.latest.clone() };
            self.report = flight.tell(poll).await;
        }

        let follows_another = self.report.as_ref().is_some_and(|report| report.follows_another);
        let (began, renew) = (runtime.now(), FlightEvent::Renew { caller: flight.id.clone() });
        let is_awaited = Cell::new(false);
        let renew = async || {
            let report = flight.tell(FlightCall::Report(renew.clone())).await;
            is_awaited.set(report.is_some_and(|report| report.waiters > 0));
        };
        let result = runtime.renewing(work(follows_another, &is_awaited), renew).await;
        let landing = Landing { began, party: self.party.clone(), result: &result };
        let json = serde_json::to_string(&landing).unwrap_or_default();
        self.report = None;
        let land = async move {
            if flight.land(None).await == Some(FlightStatus::ResultWanted) {
                flight.land(Some(json)).await;
            }
        };
        // A failure is stored nowhere, so a caller that asks again at once must not find it still in the air.
        if result.is_ok() {
            runtime.defer(Box::pin(land)).await
        } else {
            land.await
        }
        result
    }

    /// Whether a leader's failure would have been this caller's too.
    fn shares(&self, failure: &Failure, leader: &Party) -> bool {
        !failure.is_refusal || *leader == self.party && failure.kind != FailureKind::Timeout
    }

    /// Lands a result that nobody can read, so that a waiter takes the lead.
    fn hand_over(&mut self) -> Option<LocalBoxFuture<'static, ()>> {
        let flight = self.leads().then(|| self.flight.clone())?;
        self.report = None;
        Some(Box::pin(async move { _ = flight.land(Some(String::new())).await }))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.hand_over().into_iter().for_each(|work| self.flight.platform.runtime.clean_up(work));
    }
}

impl Caller {
    async fn tell(&self, call: FlightCall) -> Option<FlightReport> {
        self.platform.ok_or_log(self.platform.gate.ask::<WatchedFlight>(&self.key, &call).await)
    }

    async fn land(&self, result: Option<String>) -> Option<FlightStatus> {
        let land = FlightEvent::Land { caller: self.id.clone(), result };
        Some(self.tell(FlightCall::Report(land)).await?.status)
    }
}
