//! A URL's response: attempts, and the redirects within each.

use std::rc::Rc;
use std::time::Duration;

use http::Method;
use sitely_kv_adapters::elapsed;
use url::Url;

use crate::admission::Applicant;
use crate::cookies::CookieJar;
use crate::exchange::Hop;
use crate::{Failure, FailureKind, FetchPurpose, FetchRequest, Fetched, Fetcher, Terms};

/// Each is varied by a quarter either way.
const RETRY_DELAYS: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(4)];
/// The longest delay before a retry, and how long a request without a requester waits for its host.
const MAX_WAIT: Duration = Duration::from_secs(5);
/// No waiting eats into the last of the time, so that the request waited for has a chance.
const RESERVE: Duration = Duration::from_secs(1);

enum Step<T> {
    Redirect(Url, http::StatusCode),
    Read(T),
}

impl Fetcher<'_> {
    /// Fetches a URL and has `read` consume the response. `read` runs within the timeout, and its
    /// failure counts like any other: a transient one is retried, and the host gate hears of it.
    ///
    /// # Errors
    /// The URL may not be fetched, the host cannot be, or the last attempt fails.
    pub async fn fetch<T>(
        &self,
        terms: Terms<'_>,
        request: &FetchRequest<'_>,
        read: impl AsyncFn(Fetched) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        // Another method may change something at the site, each time that it is sent.
        let is_repeatable =
            !terms.once && terms.submission.is_none_or(|own| own.method == Method::GET);
        let mut result = self.attempt(request, terms, &read).await;
        for delay in RETRY_DELAYS {
            let failure = match result {
                Err(failure)
                    if failure.kind.is_transient() && !failure.is_refusal && is_repeatable =>
                {
                    failure
                }
                settled => return settled,
            };
            let jitter = 0.75 + f64::from(self.platform.runtime.random()[0]) / 510.0;
            let delay = delay.mul_f64(jitter).max(failure.retry_after.unwrap_or_default());
            if delay + RESERVE > self.remaining() || delay > MAX_WAIT {
                return Err(failure);
            }
            self.platform.runtime.sleep(delay).await;
            result = match self.attempt(request, terms, &read).await {
                // What the site did says more than that the gate then closed.
                Err(refusal) if refusal.is_refusal => {
                    return Err(failure.retry_after(refusal.retry_after));
                }
                retried => retried,
            };
        }
        result
    }

    pub(crate) async fn attempt<T>(
        &self,
        request: &FetchRequest<'_>,
        terms: Terms<'_>,
        read: &impl AsyncFn(Fetched) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let runtime = &self.platform.runtime;
        let (mut url, mut cookies, mut time_left) =
            (request.url.clone(), CookieJar::default(), self.settings.timeout);
        let (mut redirects, mut submission) = (Vec::new(), terms.submission.cloned());
        let tap = terms.tap.filter(|_| terms.purpose() == FetchPurpose::Page);
        let validators = request.validators.filter(|_| tap.is_none());
        for _ in 0..=self.settings.max_redirects {
            let public_only = self.judge(&url, terms)?;
            if !(request.within)(&url) {
                let message = format_args!(
                    "the page leads to {:.200}, outside the package's origins",
                    url.origin().ascii_serialization()
                );
                return Err(Failure::new(FailureKind::OutsideOrigins, message));
            }
            let (crawl_delay, robots_signal) = if terms.purpose().obeys_robots() {
                self.check_robots(&url, request, terms).await?
            } else {
                Default::default()
            };
            let (mut terms, max_wait) = (terms, self.max_wait(request, terms)?);
            terms.continues |= !redirects.is_empty();
            let applicant =
                Applicant { url: &url, terms, pace: request.pace, crawl_delay, max_wait };
            let (permit, connection) = self.admit(applicant).await?;

            let mut headers = request.headers.clone();
            cookies.add_to(&mut headers, &url);
            validators.inspect(|validators| validators.add_to(&mut headers, &url));
            let capacity = Rc::clone(&permit.ticket().capacity);
            let exchange = async {
                let submission =
                    submission.as_ref().filter(|_| url.origin() == request.url.origin());
                let hop = Hop { url: &url, headers, public_only, submission, terms };
                let mut fetched = self.send(hop, capacity).await?;
                drop(connection);
                let next = match terms.purpose() {
                    FetchPurpose::Webhook => None,
                    _ => fetched.redirect_target()?,
                };
                let Some(next) = next else {
                    if let Some(tap) = tap {
                        fetched.show_to(tap).await?;
                    }
                    let redirects = redirects.clone();
                    return read(Fetched { redirects, robots_signal, ..fetched })
                        .await
                        .map(Step::Read);
                };
                cookies.store(&url, &fetched.headers, runtime.now());
                Ok(Step::Redirect(next, fetched.status))
            };
            let started = runtime.now();
            // Boxed, since each future that it is passed to would hold two more copies of it.
            let exchange = self.in_time(url.authority(), time_left, Box::pin(exchange));
            let hop = permit.spend_on(terms, exchange).await;
            let took = elapsed(started, runtime.now());
            terms.requester.inspect(|requester| requester.note_fetch(took));
            match hop? {
                Step::Read(output) => return Ok(output),
                Step::Redirect(next, _) if tap.is_some_and(|tap| !tap.follows(&next)) => {
                    let message = "the page redirects to another";
                    return Err(Failure::refusal(FailureKind::OutsideOrigins, message));
                }
                Step::Redirect(next, status) => {
                    let stays = next.origin() == request.url.origin();
                    submission.iter_mut().try_for_each(|own| own.redirected(status, stays))?;
                    url = next;
                }
            }
            redirects.push(url.clone());
            time_left = time_left.saturating_sub(took);
        }
        let limit = self.settings.max_redirects;
        Err(Failure::new(
            FailureKind::TooManyRedirects,
            format_args!(
                "the page redirects more than the limit of {limit} times (FETCH_MAX_REDIRECTS)"
            ),
        ))
    }

    /// As [`AllowedHosts::judge`](crate::AllowedHosts::judge), with what only this deployment and its platform rule out.
    fn judge(&self, url: &Url, terms: Terms<'_>) -> Result<bool, Failure> {
        let public_only = self.settings.allowed_hosts.judge(url)?;
        let is_out_of_reach = self.settings.via.is_none()
            && terms.gateway.is_none()
            && !self.transport.reaches_ip_addresses();
        let why = match url.domain() {
            _ if !public_only => return Ok(false),
            None if is_out_of_reach => "this platform fetches names, and not IP addresses",
            _ if terms.requester.is_some_and(|requester| (requester.is_own)(url)) => {
                "it is this deployment's own address"
            }
            _ => return Ok(true),
        };
        let message = format_args!("{:.100} is not fetched: {why}", url.authority());
        Err(Failure::refusal(FailureKind::UrlRefused, message))
    }

    fn max_wait(&self, request: &FetchRequest<'_>, terms: Terms<'_>) -> Result<Duration, Failure> {
        let wanted = match terms.requester {
            _ if request.waits_until_deadline() => Duration::MAX,
            Some(requester) => requester.max_wait,
            None => MAX_WAIT,
        };
        match self.remaining() {
            Duration::ZERO => Err(Failure::refusal(
                FailureKind::Timeout,
                "the request's time ran out (REQUEST_TIMEOUT_MS)",
            )),
            remaining => Ok(remaining.saturating_sub(RESERVE).min(wanted)),
        }
    }

    async fn in_time<T>(
        &self,
        host: &str,
        time_left: Duration,
        exchange: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let time = time_left.min(self.remaining());
        self.platform.runtime.within(time, exchange).await.unwrap_or_else(|| {
            let limit = self.settings.timeout.as_millis();
            let message = format_args!("{host} did not finish answering in time: a fetch has {limit} ms (FETCH_TIMEOUT_MS), within REQUEST_TIMEOUT_MS");
            // A host that was given little of its time is not to blame.
            let is_refusal = time < self.settings.timeout / 2;
            Err(Failure { is_refusal, ..Failure::new(FailureKind::Timeout, message) })
        })
    }
}
