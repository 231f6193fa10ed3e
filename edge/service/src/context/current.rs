//! The context of one request, or of one slice of background work.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use http::{HeaderValue, Response, StatusCode};
use jiff::Timestamp;
use sitely_fetch::{ByteStream, Fetcher, Outbound, Transport, TransportError};
use sitely_kv_adapters::gate::Usage;
use sitely_kv_adapters::{Platform, Row, Statement, StoreError, after};
use url::Url;

use super::{Deployment, Entrance};
use crate::base::{ApiError, Journal, Settings, VERSION};
use crate::state::Snapshot;
use crate::state::tenant::Tenant;

/// The part of a request's time that is kept for storing its result and answering.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);

pub(crate) struct Context<'c> {
    pub(crate) deployment: &'c Deployment,
    pub(crate) settings: &'c Settings,
    pub(crate) journal: &'c Journal,
    pub(crate) platform: Platform,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) tenant: Arc<Tenant>,
    pub(crate) entrance: Entrance,
    /// The origin that the request came in on, or for background work the last one did.
    pub(crate) origin: Option<Url>,
    /// What the request has amounted to so far.
    pub(crate) usage: Cell<Usage>,
    /// A key of the hot cache that was read while the caller was being admitted, its value, and how long that took.
    pub(crate) read_ahead: Cell<Option<(String, Option<String>, Duration)>>,
    pub(crate) started: Timestamp,
    /// When fetching and waiting must be over.
    pub(crate) deadline: Timestamp,
    transport: Counted<'c>,
}

/// A Worker may make only so many requests in one invocation.
#[derive(Clone)]
struct Counted<'c> {
    transport: &'c dyn Transport,
    sent: Rc<Cell<usize>>,
}

#[async_trait(?Send)]
impl Transport for Counted<'_> {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        self.sent.update(|sent| sent + 1);
        self.transport.send(request).await
    }

    async fn post(&self, request: Outbound, body: String) -> Result<StatusCode, TransportError> {
        self.sent.update(|sent| sent + 1);
        self.transport.post(request, body).await
    }

    fn blocks_private_addresses(&self) -> bool {
        self.transport.blocks_private_addresses()
    }
}

impl<'c> Context<'c> {
    /// `arrival` is a request's origin and path. Without one, the context is the root tenant's.
    pub(crate) async fn begin(
        deployment: &'c Deployment,
        transport: &'c dyn Transport,
        journal: &'c Journal,
        arrival: Option<(Option<Url>, &str)>,
    ) -> Result<Self, ApiError> {
        let (platform, timeout) = (journal.platform.clone(), deployment.settings.request_timeout);
        let hostname = arrival.as_ref().and_then(|(origin, _)| origin.as_ref()?.host_str());
        let path = arrival.as_ref().map_or("", |(_, path)| path);
        let (snapshot, tenant, entrance) = deployment.enter(&platform, hostname, path).await?;
        let origin = arrival.map_or_else(|| deployment.last_origin().clone(), |(origin, _)| origin);
        if entrance != Entrance::Hostname {
            deployment.last_origin().clone_from(&origin);
        }
        Ok(Self {
            deployment,
            settings: &deployment.settings,
            journal,
            platform,
            snapshot,
            tenant,
            entrance,
            origin,
            usage: Cell::default(),
            read_ahead: Cell::default(),
            started: journal.started,
            deadline: after(journal.started, timeout - TIME_TO_ANSWER.min(timeout / 10)),
            transport: Counted { transport, sent: Rc::default() },
        })
    }

    /// The same for the tenant with this id, if there still is one, on the database's own snapshot.
    pub(crate) async fn as_tenant(&self, id: &str) -> Result<Option<Self>, ApiError> {
        let snapshot = self.current_snapshot().await?;
        let tenant = snapshot
            .by_name
            .values()
            .chain([&snapshot.root])
            .find(|tenant| tenant.id == id)
            .cloned();
        Ok(tenant.map(|tenant| Self {
            snapshot,
            tenant,
            platform: self.platform.clone(),
            origin: self.origin.clone(),
            usage: Cell::default(),
            read_ahead: Cell::default(),
            transport: self.transport.clone(),
            ..*self
        }))
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.platform.runtime.now()
    }

    pub(crate) fn ago(&self, duration: Duration) -> Timestamp {
        self.now().checked_sub(duration).unwrap_or_default()
    }

    /// Where this deployment is, without a trailing slash. On a tenant's own hostname, it is there.
    pub(crate) fn public_url(&self) -> Option<String> {
        match (&self.settings.public_url, &self.origin) {
            (Some(set), Some(own)) if self.entrance == Entrance::Hostname => {
                Some(format!("{}://{}", set.scheme(), own.authority()))
            }
            (Some(url), _) | (None, Some(url)) => {
                Some(url.as_str().trim_end_matches('/').to_owned())
            }
            (None, None) => None,
        }
    }

    /// The address of one of the service's own paths, within the tenant's route.
    pub(crate) fn link(&self, path: &str) -> String {
        if self.entrance == Entrance::Path {
            format!("/t/{}{path}", self.tenant.name)
        } else {
            path.to_owned()
        }
    }

    /// The same, as a whole URL.
    pub(crate) fn url(&self, path: &str) -> String {
        self.public_url().unwrap_or_default() + &self.link(path)
    }

    /// The requests sent to other sites so far.
    pub(crate) fn fetches(&self) -> usize {
        self.transport.sent.get()
    }

    pub(crate) fn fetcher(&self) -> Fetcher<'_> {
        let user_agent = self.settings.user_agent.clone().unwrap_or_else(|| {
            let contact = self.public_url().map(|origin| format!(" (+{origin}/bot)"));
            let text = format!("sitely/{VERSION} OpenSite/0.1{}", contact.unwrap_or_default());
            text.parse().unwrap_or(HeaderValue::from_static("sitely"))
        });
        Fetcher {
            settings: &self.settings.fetch,
            user_agent,
            platform: &self.platform,
            transport: &self.transport,
            deadline: self.deadline,
        }
    }

    pub(crate) fn count(&self, change: impl FnOnce(&mut Usage)) {
        let mut usage = self.usage.get();
        change(&mut usage);
        self.usage.set(usage);
    }

    /// A stranger's URL may name a host that resolves inward, which only the transport can see.
    pub(crate) fn may_read_any_url(&self) -> Result<(), ApiError> {
        if self.settings.fetch.via.is_some() || self.transport.blocks_private_addresses() {
            return Ok(());
        }
        let message = "this deployment could be led into its own network, so it reads no URL but its own packages'; \
        start Spin with `--runtime-config-file spin-runtime.toml`, or set FETCH_VIA";
        Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "private_networks_open", message))
    }

    pub(crate) async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        self.platform.database.query(statement).await
    }

    pub(crate) async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        self.platform.database.batch(statements).await
    }

    /// The database's own, where [`snapshot`](Self::snapshot) may be a minute old.
    pub(crate) async fn current_snapshot(&self) -> Result<Arc<Snapshot>, StoreError> {
        self.deployment.snapshot.current(&self.platform).await
    }

    /// Runs statements that change what a snapshot holds, and returns the new one.
    pub(crate) async fn change_snapshot(
        &self,
        statements: Vec<Statement>,
    ) -> Result<Arc<Snapshot>, StoreError> {
        self.deployment.snapshot.change(&self.platform, statements).await
    }
}
