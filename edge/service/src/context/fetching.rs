//! What a context's fetches share: whom they are for, and the way out.

use std::rc::Rc;
use std::sync::Arc;

use http::{HeaderValue, StatusCode};
use sitely_fetch::{Fetcher, Requester, Terms, Transport};
use sitely_kv_adapters::gate::Party;
use url::Url;

use super::current::Context;
use super::outbound::Sender;
use crate::base::{ApiError, VERSION};
use crate::state::metrics::{CACHE_HITS, LIVE_FETCHES};

/// Stands for background work, as a party's member and as a lane.
const BACKGROUND: &str = "background";

impl Context<'_> {
    pub(crate) fn key_hash(&self) -> Option<&str> {
        match self.sender.get()? {
            Sender::Key(hash) => Some(hash),
            Sender::Address(_) => None,
        }
    }

    /// The lane of this tenant's fetches for the operator's packages. Its own packages' has the tenant's id.
    pub(crate) fn shared_lane(&self) -> String {
        format!("shared:{}", self.tenant.id)
    }

    /// The lanes of reads without a package: for all callers without a key, and for this tenant's others.
    pub(crate) fn record_lanes(&self) -> [String; 2] {
        ["records".to_owned(), format!("records:{}", self.tenant.id)]
    }

    pub(crate) fn requester(&self) -> &Requester {
        self.outbound.requester.get_or_init(|| {
            let (party, lane) = match self.sender.get() {
                Some(Sender::Key(hash)) => {
                    (Party::of_tenant(&self.tenant.id, hash), self.shared_lane())
                }
                Some(Sender::Address(digest)) => (Party::keyless(digest), self.shared_lane()),
                None => (Party::of_tenant(BACKGROUND, BACKGROUND), BACKGROUND.to_owned()),
            };
            let mut requester = Requester::new(party, lane, self.settings.max_wait);
            requester.connections = Rc::clone(&self.outbound.connections);
            let (snapshot, own) = (
                Arc::clone(&self.snapshot),
                [self.origin.clone(), self.settings.public_url.clone()],
            );
            requester.is_own = Box::new(move |url: &Url| {
                let host = url.host_str().unwrap_or_default().trim_end_matches('.');
                snapshot.by_hostname.contains_key(host)
                    || own.iter().flatten().any(|own| own.host_str() == Some(host))
            });
            requester
        })
    }

    /// The terms of a page's fetch, before any lane.
    pub(crate) fn terms(&self) -> Terms<'_> {
        let mut terms = self.base_terms;
        terms.requester = Some(self.requester());
        terms.is_bulk |= self.sender.get().is_none();
        terms
    }

    /// Adds what the work has done to the isolate's metrics.
    pub(crate) fn count_in_metrics(&self) {
        let (metrics, usage) = (&self.deployment.metrics, self.usage.get());
        metrics.add(CACHE_HITS, usage.cache_hits.unsigned_abs());
        metrics.add(LIVE_FETCHES, usage.live_fetches.unsigned_abs());
        let times = self.outbound.requester.get().map(Requester::take_fetch_times);
        times.into_iter().flatten().for_each(|took| metrics.add_fetch(took));
    }

    /// The requests sent to other sites so far.
    pub(crate) fn fetches(&self) -> usize {
        self.outbound.sent.get()
    }

    pub(crate) fn user_agent(&self) -> HeaderValue {
        self.settings.user_agent.clone().unwrap_or_else(|| {
            let contact = self.public_url().map(|origin| format!(" (+{origin}/bot)"));
            let text = format!("sitely/{VERSION} OpenSite/0.1{}", contact.unwrap_or_default());
            text.parse().unwrap_or(HeaderValue::from_static("sitely"))
        })
    }

    pub(crate) fn fetcher(&self) -> Fetcher<'_> {
        Fetcher {
            settings: &self.settings.fetch,
            user_agent: self.user_agent(),
            platform: &self.platform,
            transport: &self.outbound,
            deadline: self.deadline,
        }
    }

    /// A stranger's URL may name a host that resolves inward, which only the transport can see.
    pub(crate) fn may_read_any_url(&self) -> Result<(), ApiError> {
        if self.settings.fetch.via.is_some() || self.outbound.blocks_private_addresses() {
            return Ok(());
        }
        let message = "this deployment could be led into its own network, so it reads no URL but its own packages'; \
        start Spin with `--runtime-config-file spin-runtime.toml`, or set FETCH_VIA";
        Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "private_networks_open", message))
    }
}
