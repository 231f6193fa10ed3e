//! Waiting for a turn at the host, a connection, and a place among the fetches in flight.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use sitely_kv_adapters::gate::{Claim, HostEvent, HostLimits, Turn};
use sitely_kv_adapters::{after, elapsed};
use url::Url;

use crate::capacity::FetchCapacity;
use crate::permit::{Permit, Ticket};
use crate::requester::Connection;
use crate::{Failure, FailureKind, FetchPurpose, Fetcher, Pace, Terms};

/// For a host with no stated pace.
const DEFAULT_MAX_CONCURRENT: usize = 2;
const CONNECTION_POLL: Duration = Duration::from_millis(20);

/// One request to one URL, before it is admitted.
pub(crate) struct Applicant<'a, 't> {
    pub(crate) url: &'a Url,
    pub(crate) terms: Terms<'t>,
    /// Its package's, which a lane overrides.
    pub(crate) pace: Option<Pace>,
    pub(crate) crawl_delay: Option<Duration>,
    pub(crate) max_wait: Duration,
}

impl Fetcher<'_> {
    pub(crate) async fn admit<'t>(
        &self,
        applicant: Applicant<'_, 't>,
    ) -> Result<(Permit, Connection<'t>), Failure> {
        let (ticket, limits) = self.ticket(&applicant);
        let permit = Permit::new(ticket);
        let give_up_at = after(self.platform.runtime.now(), applicant.max_wait);
        match self.wait(permit.ticket(), limits, applicant.terms, give_up_at).await {
            Ok(connection) => Ok((permit, connection)),
            Err(refusal) => {
                permit.give_up().await;
                Err(refusal)
            }
        }
    }

    /// A request holds neither a connection nor a place while it sleeps in a host's queue, so it takes nothing
    /// from requests to other hosts.
    async fn wait<'t>(
        &self,
        ticket: &Ticket,
        limits: HostLimits,
        terms: Terms<'t>,
        give_up_at: Timestamp,
    ) -> Result<Connection<'t>, Failure> {
        let (runtime, host, mut queued) = (&self.platform.runtime, &ticket.host, false);
        let time_left = || elapsed(runtime.now(), give_up_at);
        loop {
            let connection = self.connection(terms, give_up_at).await?;
            ticket.claim.borrow_mut().is_bulk &= !terms.is_awaited.is_some_and(Cell::get);
            let acquire = HostEvent::Acquire {
                caller: ticket.caller(),
                limits,
                patience: time_left(),
                queued,
            };
            let (kind, why, wait) = match ticket.tell(acquire, None).await {
                Some(Turn::Granted) if ticket.capacity.enter(Duration::ZERO).await.is_ok() => {
                    return Ok(connection);
                }
                // It comes back with a place, so that it wastes only this one of the host's turns.
                Some(Turn::Granted) => {
                    drop(connection);
                    ticket
                        .tell(HostEvent::Release { caller: ticket.caller(), outcome: None }, None)
                        .await;
                    ticket.capacity.enter(time_left()).await?;
                    continue;
                }
                Some(Turn::Wait(wait)) => {
                    drop(connection);
                    runtime.sleep(wait).await;
                    queued = true;
                    continue;
                }
                Some(Turn::RateLimited(wait)) => (
                    FailureKind::RateLimited,
                    "cannot be fetched yet without exceeding its rate limit",
                    wait,
                ),
                Some(Turn::CircuitOpen(wait)) => (
                    FailureKind::CircuitOpen,
                    "has been failing, so it is left alone for a while",
                    wait,
                ),
                Some(Turn::UrlBackedOff(wait)) => (
                    FailureKind::Transient,
                    "has been failing on this URL, which is left alone for a while",
                    wait,
                ),
                _ => return Err(Failure::gate_unavailable()),
            };
            return Err(Failure::refusal(kind, format_args!("{host} {why}")).retry_after(wait));
        }
    }

    /// A fetch that queued for a connection inside the platform would use up its time unsent, and blame its host.
    async fn connection<'t>(
        &self,
        terms: Terms<'t>,
        give_up_at: Timestamp,
    ) -> Result<Connection<'t>, Failure> {
        let (runtime, limit) = (&self.platform.runtime, self.transport.max_connections());
        loop {
            match Connection::take(terms.requester, limit) {
                Some(connection) => return Ok(connection),
                None if runtime.now() < give_up_at => runtime.sleep(CONNECTION_POLL).await,
                None => {
                    return Err(Failure::overloaded(format_args!(
                        "one request can wait for {limit} sites at once, and others of its own were slow to answer"
                    )));
                }
            }
        }
    }

    /// Also returns the limits of the whole host.
    fn ticket(
        &self,
        Applicant { url, terms, pace, crawl_delay, .. }: &Applicant<'_, '_>,
    ) -> (Ticket, HostLimits) {
        let limits = |pace| self.limits(pace, terms.purpose(), *crawl_delay);
        let (host_pace, lane) = match terms.lane.map(|lane| lane(url)) {
            Some(lane) => (lane.host_pace, Some((lane.name, limits(lane.pace)))),
            None => {
                (*pace, terms.requester.map(|requester| (requester.lane.clone(), limits(*pace))))
            }
        };
        let party = terms.requester.map(|requester| requester.party.clone()).unwrap_or_default();
        let is_trusted = terms.lane.is_none() && terms.answerable.is_none();
        // Anyone can name a port or a scheme that the site does not serve.
        let is_sites_robots = terms.purpose() == FetchPurpose::Robots
            && (is_trusted || url.scheme() == "https" && url.port().is_none());
        let claim = Claim {
            party: party.clone(),
            url: Some(backoff_key(url, terms)),
            is_trusted,
            is_bulk: terms.is_bulk,
            continues: terms.continues || terms.purpose() != FetchPurpose::Page,
            should_answer: is_sites_robots || is_trusted && terms.was_good,
        };
        let host = url.host_str().unwrap_or_default().trim_end_matches('.').to_owned();
        let capacity = Rc::new(FetchCapacity::new(self.platform, self.settings, party));
        let claim = RefCell::new(claim);
        (Ticket { platform: self.platform.clone(), host, lane, claim, capacity }, limits(host_pace))
    }

    fn limits(
        &self,
        pace: Option<Pace>,
        purpose: FetchPurpose,
        crawl_delay: Option<Duration>,
    ) -> HostLimits {
        let rate = pace
            .map_or(self.settings.default_rps, |pace| pace.requests_per_second)
            .min(self.settings.max_rps);
        let interval = Duration::try_from_secs_f64(rate.recip())
            .unwrap_or(Duration::MAX)
            .max(crawl_delay.unwrap_or_default());
        HostLimits {
            interval: purpose.takes_token().then_some(interval),
            max_concurrent: pace.map_or(DEFAULT_MAX_CONCURRENT, |pace| pace.max_concurrent),
        }
    }
}

/// Requests with the same key are backed off together. One endpoint can serve many queries, and a request can fail
/// for one tenant or through one gateway alone.
fn backoff_key(url: &Url, terms: &Terms<'_>) -> String {
    let body = terms.submission.and_then(|own| own.body.as_deref());
    let gateway = terms.gateway.map(|own| own.identity.as_str());
    let parts = [Some(url.as_str()), body, gateway, terms.answerable];
    hex::encode(&Sha256::digest(parts.map(Option::unwrap_or_default).join("\n"))[..8])
}
