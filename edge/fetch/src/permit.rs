//! One request's standing with a host's gate: in its queue, then in a slot, and then giving that back.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::{LocalBoxFuture, join};
use sitely_kv_adapters::Platform;
use sitely_kv_adapters::gate::{
    Claim, Counters, CountersEvent, HostCall, HostEvent, HostLimits, LanedEvent, Outcome,
    SharedHost, Turn, UrlOutcome,
};

use crate::capacity::FetchCapacity;
use crate::{Failure, FailureKind, FetchPurpose, Terms};

/// For a site that throttles without saying for how long.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);

/// Dropping it gives back what it holds. If its holder dies, that expires by itself.
pub(crate) struct Permit {
    ticket: Rc<Ticket>,
    is_held: bool,
}

/// What each call to the gate needs.
pub(crate) struct Ticket {
    pub(crate) platform: Platform,
    pub(crate) host: String,
    pub(crate) lane: Option<(String, HostLimits)>,
    pub(crate) claim: RefCell<Claim>,
    pub(crate) capacity: Rc<FetchCapacity>,
}

impl Permit {
    pub(crate) fn new(ticket: Ticket) -> Self {
        Self { ticket: Rc::new(ticket), is_held: true }
    }

    pub(crate) fn ticket(&self) -> &Ticket {
        &self.ticket
    }

    /// For a request that was refused, and so is out of the queue already.
    pub(crate) async fn give_up(mut self) {
        self.is_held = false;
        self.ticket.capacity.leave().await;
    }

    /// Holds the permit while `request` runs, then gives it back with the outcome.
    pub(crate) async fn spend_on<T>(
        mut self,
        terms: Terms<'_>,
        request: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let (runtime, purpose) = (Rc::clone(&self.ticket.platform.runtime), terms.purpose());
        let result =
            runtime.renewing_while(request, async || self.ticket.renew().await).await.flatten();
        let failure = result.as_ref().err();
        let harm = failure.filter(|failure| failure.kind.harms_host() && !failure.is_refusal);
        let pause = harm
            .filter(|harm| harm.kind == FailureKind::RateLimited)
            .map(|harm| harm.retry_after.unwrap_or(DEFAULT_PAUSE));
        let url_outcome = match harm {
            _ if failure.is_some_and(|failure| failure.is_refusal) => None,
            None => Some(UrlOutcome::Answered),
            // robots.txt takes no token, so nothing else would slow the requests for one that is challenged.
            Some(harm)
                if pause.is_none()
                    && (harm.kind.is_transient()
                        || harm.retry_after.is_some()
                        || purpose == FetchPurpose::Robots) =>
            {
                Some(UrlOutcome::Failed(harm.retry_after))
            }
            Some(_) => Some(UrlOutcome::Refused),
        };
        let is_old_news = terms.is_retry && harm.is_some();
        let counts = url_outcome.is_some()
            && (purpose.counts_for_breaker() && !is_old_news || pause.is_some());
        let outcome = counts.then_some(Outcome { failed: harm.is_some(), pause });
        let release = self.release(outcome, url_outcome);
        // A retry must find the gate knowing of the failure. An answer need not wait to report a success.
        if failure.is_some() {
            release.await
        } else {
            runtime.defer(release).await
        }
        result.map_err(|failure| match pause {
            Some(pause) => failure.retry_after(pause),
            None => failure,
        })
    }

    fn release(
        &mut self,
        outcome: Option<Outcome>,
        url_outcome: Option<UrlOutcome>,
    ) -> LocalBoxFuture<'static, ()> {
        self.is_held = false;
        let ticket = Rc::clone(&self.ticket);
        Box::pin(async move {
            let Ticket { platform, host, capacity, .. } = &*ticket;
            let release = HostEvent::Release { caller: ticket.caller(), outcome };
            if let (Some(Turn::Opened(cooldown)), ()) =
                join(ticket.tell(release, url_outcome), capacity.leave()).await
            {
                let opened = CountersEvent::Breaker(host.clone(), cooldown);
                platform
                    .ok_or_log(platform.gate.ask::<Counters>(Counters::CELLS[0], &opened).await);
            }
        })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        if self.is_held {
            let release = self.release(None, None);
            self.ticket.platform.runtime.clean_up(release);
        }
    }
}

impl Ticket {
    pub(crate) async fn tell(
        &self,
        event: HostEvent,
        url_outcome: Option<UrlOutcome>,
    ) -> Option<Turn> {
        let event = LanedEvent { event, lane: self.lane.clone() };
        let call = HostCall { event, claim: self.claim.borrow().clone(), url_outcome };
        self.platform.ok_or_log(self.platform.gate.ask::<SharedHost>(&self.host, &call).await)
    }

    pub(crate) fn caller(&self) -> String {
        self.capacity.caller.clone()
    }

    async fn renew(&self) -> Result<(), Failure> {
        let renew = HostEvent::Renew { caller: self.caller() };
        match join(self.tell(renew, None), self.capacity.renew()).await {
            (Some(Turn::GiveWay), _) => {
                let message = format_args!(
                    "{} was slow to answer, and this fetch gave its slot to another caller",
                    self.host
                );
                Err(Failure::refusal(FailureKind::RateLimited, message)
                    .retry_after(Duration::from_secs(5)))
            }
            (_, capacity) => capacity,
        }
    }
}
