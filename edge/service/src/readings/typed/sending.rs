//! Sends one of a package's requests: within its origins, at its pace, and with all that it has the request carry.

use http::{HeaderValue, Method, header};
use sitely_fetch::{Failure, FailureKind, FetchRequest, Fetched, Submission, Terms, Validators};
use sitely_site::{Filled, Request, Target};
use url::Url;

use crate::context::{Context, pace_of};

pub(crate) struct Sending<'s> {
    pub(crate) target: &'s Target<'s>,
    pub(crate) request: &'s Request,
    pub(crate) validators: Option<&'s Validators>,
    pub(crate) terms: Terms<'s>,
}

pub(super) fn bad_request(why: String) -> Failure {
    Failure::new(FailureKind::UrlRefused, format_args!("the request cannot be made: {why}"))
}

impl Sending<'_> {
    /// A tenant's package has a lane of its own, so it can slow or block only that tenant. A platform's has the
    /// lane of any other read of a URL that the caller chose.
    pub(crate) async fn send<T>(
        self,
        cx: &Context<'_>,
        read: impl AsyncFn(Fetched) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let Self { target: Target { site, locale, .. }, request, .. } = self;
        let secrets = cx.secrets_for(request).await?;
        let Filled { method, headers, query, body } =
            request.fill(&|name| secrets.get(name).cloned()).map_err(bad_request)?;
        let is_get = method == Method::GET;
        let is_plain = is_get && headers.is_empty() && query.is_empty();
        let gateway = cx.gateway_of(site)?;
        if !is_plain && gateway.is_some_and(|gateway| gateway.takes_only_a_url()) {
            return Err(bad_request(
                "its gateway is a renderer, which takes no headers, cookies, secrets or body"
                    .to_owned(),
            ));
        }
        let (owner, pace) = (cx.owner_of(site), pace_of(site.rate_limit));
        let [_, strangers] = cx.record_lanes();
        let lane =
            |url: &Url| cx.lane(if site.platform { &strangers } else { &owner.id }, url, pace);
        let submission =
            Submission { method, headers, query, body, secrets: secrets.into_values().collect() };
        let mut terms =
            if owner.is_root() && !site.platform { self.terms } else { self.terms.in_lane(&lane) };
        (terms.submission, terms.gateway) = ((!is_plain).then_some(&submission), gateway);
        let is_tenants_own = !owner.is_root() || !submission.secrets.is_empty();
        terms.answerable = is_tenants_own.then_some(&cx.tenant.id);

        let within = |url: &Url| site.may_fetch(url);
        let validators = self.validators.filter(|_| is_get);
        // Giving up on a follow-up would waste the page's fetch.
        let mut fetch = FetchRequest {
            within: &within,
            pace,
            validators,
            ..FetchRequest::new(&request.url, request.accept)
        }
        .wait_until_deadline(terms.is_bulk || terms.continues);
        let language = locale.and_then(|locale| locale.parse::<HeaderValue>().ok());
        fetch.headers.extend(language.map(|language| (header::ACCEPT_LANGUAGE, language)));
        cx.fetcher().fetch(terms, &fetch, read).await
    }
}
