//! Waiting for the host gate, and telling it how the request went.

use std::rc::Rc;
use std::time::Duration;

use futures_util::future::join;
use sitely_kv_adapters::gate::{Admission, HostEvent, HostLimits, LanedEvent, LanedHost, Outcome};
use sitely_kv_adapters::{Platform, after, elapsed};

use crate::capacity::FetchCapacity;
use crate::{Failure, FailureKind, FetchPurpose, Fetcher};

/// For a site that throttles without saying for how long.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);
const CAPACITY_POLL: Duration = Duration::from_millis(100);

/// The right to send one request to a host. It expires by itself if its holder dies.
pub(crate) struct Permit<'p> {
    platform: &'p Platform,
    host: &'p str,
    lane: Option<(String, HostLimits)>,
    pub(crate) capacity: Rc<FetchCapacity>,
}

impl Fetcher<'_> {
    /// A place in flight is taken only once the host has granted its turn, so callers that queue for
    /// one host take nothing from the others.
    pub(crate) async fn admit<'p>(
        &'p self,
        host: &'p str,
        limits: HostLimits,
        lane: Option<(String, HostLimits)>,
        max_wait: Duration,
    ) -> Result<Permit<'p>, Failure> {
        let runtime = &self.platform.runtime;
        let capacity = Rc::new(FetchCapacity::new(self.platform, self.settings));
        let permit = Permit { platform: self.platform, host, lane, capacity };
        let (give_up_at, mut queued) = (after(runtime.now(), max_wait), false);
        loop {
            let max_wait = elapsed(runtime.now(), give_up_at);
            let acquire =
                HostEvent::Acquire { caller: permit.caller(), limits, patience: max_wait, queued };
            let wait = match permit.tell(acquire).await.ok_or_else(Failure::gate_unavailable)? {
                Admission::Wait(wait) => wait,
                Admission::RateLimited(wait) => {
                    let message = format_args!(
                        "{host} cannot be fetched yet without exceeding its rate limit"
                    );
                    return Err(Failure::new(FailureKind::RateLimited, message).retry_after(wait));
                }
                Admission::CircuitOpen(wait) => {
                    let message =
                        format_args!("{host} has been failing, so it is left alone for a while");
                    return Err(Failure::new(FailureKind::CircuitOpen, message).retry_after(wait));
                }
                Admission::Granted => {
                    let placed = permit.capacity.enter().await;
                    if placed == Some(true) {
                        return Ok(permit);
                    }
                    permit
                        .tell(HostEvent::Release { caller: permit.caller(), outcome: None })
                        .await;
                    placed.ok_or_else(Failure::gate_unavailable)?;
                    if max_wait.is_zero() {
                        let limit = self.settings.max_in_flight;
                        let message = format_args!(
                            "the service is at its limit of {limit} extractions at once (SERVER_MAX_INFLIGHT_EXTRACTIONS)"
                        );
                        return Err(Failure::new(FailureKind::Overloaded, message)
                            .retry_after(Duration::from_secs(1)));
                    }
                    CAPACITY_POLL.min(max_wait)
                }
            };
            runtime.sleep(wait).await;
            queued = true;
        }
    }
}

impl Permit<'_> {
    /// Holds the permit while `request` runs, then gives it back with the outcome.
    pub(crate) async fn spend_on<T>(
        self,
        purpose: FetchPurpose,
        request: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let result = self
            .platform
            .runtime
            .renewing(request, async || {
                _ = self.tell(HostEvent::Renew { caller: self.caller() }).await
            })
            .await;
        let outcome =
            result.as_ref().err().filter(|failure| failure.kind.harms_host()).map(|failure| {
                Outcome {
                    failed: true,
                    pause: failure
                        .retry_after
                        .or((failure.kind == FailureKind::RateLimited).then_some(DEFAULT_PAUSE)),
                }
            });
        let told = if purpose.counts_for_breaker() {
            Some(outcome.unwrap_or_default())
        } else {
            outcome.filter(|outcome| outcome.pause.is_some())
        };
        let release = HostEvent::Release { caller: self.caller(), outcome: told };
        join(self.tell(release), self.capacity.leave()).await;
        result.map_err(|failure| failure.retry_after(outcome.and_then(|outcome| outcome.pause)))
    }

    async fn tell(&self, event: HostEvent) -> Option<Admission> {
        let event = LanedEvent { event, lane: self.lane.clone() };
        self.platform.ok_or_log(self.platform.gate.ask::<LanedHost>(self.host, &event).await)
    }

    fn caller(&self) -> String {
        self.capacity.caller.clone()
    }
}
