//! One request's context: for which tenant, on what, and until when.

use std::cell::{Cell, OnceCell};
use std::net::IpAddr;
use std::rc::Rc;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Response, StatusCode, header};
use jiff::Timestamp;
use sitely_fetch::{ByteStream, Fetcher, Outbound, Transport, TransportError};
use sitely_kv_adapters::gate::Usage;
use sitely_kv_adapters::{Platform, Row, Statement, StoreError, after};
use url::Url;

use crate::answer::ApiError;
use crate::auth::Caller;
use crate::extract::ReadAhead;
use crate::journal::Journal;
use crate::snapshot::Snapshot;
use crate::tenant::{Entrance, Tenant};
use crate::{ClientAddress, Host, Service, Settings, VERSION};

/// The part of a request's time that is kept for storing its result and answering.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);

pub(crate) struct Call<'c> {
    pub(crate) service: &'c Service,
    pub(crate) settings: &'c Settings,
    pub(crate) journal: &'c Journal,
    pub(crate) platform: Platform,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) tenant: Arc<Tenant>,
    pub(crate) entrance: Entrance,
    /// Set once a key has been admitted.
    pub(crate) caller: OnceCell<Caller>,
    /// What the request has amounted to so far.
    pub(crate) usage: Cell<Usage>,
    pub(crate) read_ahead: ReadAhead,
    pub(crate) started: Timestamp,
    /// When fetching and waiting must be over.
    pub(crate) deadline: Timestamp,
    transport: Counted<'c>,
    client: Option<IpAddr>,
    headers: HeaderMap,
    /// The origin that the request came in on, or for scheduled work the last one did.
    pub(crate) origin: Option<Url>,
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

impl<'c> Call<'c> {
    /// Without a request, it is the root tenant's.
    pub(crate) async fn begin(
        service: &'c Service,
        host: &'c Host,
        journal: &'c Journal,
        request: Option<&Parts>,
    ) -> Result<Self, ApiError> {
        let (platform, timeout) = (journal.platform.clone(), service.settings.request_timeout);
        let last_origin = || service.last_origin.lock().unwrap_or_else(PoisonError::into_inner);
        let origin = request.map_or_else(|| last_origin().clone(), origin_of);
        let hostname = origin.as_ref().and_then(Url::host_str).filter(|_| request.is_some());
        let path = request.map_or("", |request| request.uri.path());
        let (snapshot, tenant, entrance) =
            crate::tenant::enter(service, &platform, hostname, path).await?;
        if entrance != Entrance::Hostname {
            last_origin().clone_from(&origin);
        }
        Ok(Self {
            service,
            settings: &service.settings,
            journal,
            platform,
            snapshot,
            tenant,
            entrance,
            caller: OnceCell::new(),
            usage: Cell::default(),
            read_ahead: ReadAhead::default(),
            started: journal.started,
            deadline: after(journal.started, timeout - TIME_TO_ANSWER.min(timeout / 10)),
            transport: Counted { transport: host.transport.as_ref(), sent: Rc::default() },
            client: request
                .and_then(|request| request.extensions.get())
                .map(|ClientAddress(address)| *address),
            headers: request.map(|request| request.headers.clone()).unwrap_or_default(),
            origin,
        })
    }

    /// The same call for the tenant with this id, if there still is one, on the database's own snapshot.
    pub(crate) async fn as_tenant(&self, id: &str) -> Result<Option<Self>, ApiError> {
        let snapshot = self.service.snapshot.current(&self.platform).await?;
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
            caller: OnceCell::new(),
            usage: Cell::default(),
            read_ahead: ReadAhead::default(),
            transport: self.transport.clone(),
            headers: self.headers.clone(),
            origin: self.origin.clone(),
            ..*self
        }))
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.platform.runtime.now()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// The last entry of the header that a trusted proxy sets, else the connection's peer.
    pub(crate) fn client_address(&self) -> Option<IpAddr> {
        let forwarded = self.settings.client_address_header.as_ref().and_then(|name| {
            self.headers
                .get_all(name)
                .iter()
                .next_back()?
                .to_str()
                .ok()?
                .rsplit(',')
                .next()?
                .trim()
                .parse()
                .ok()
        });
        forwarded.or(self.client)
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

    /// A query without which the request cannot be answered.
    pub(crate) async fn query(&self, statement: Statement) -> Result<Vec<Row>, ApiError> {
        Ok(self.platform.database.query(statement).await?)
    }
}

/// The detail is for the operator's log, not for the caller.
impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "storage_unavailable",
            "the service's storage is not answering; try again",
        )
        .caused_by(error)
    }
}

/// Parsed and written again, because the `Host` header is the caller's text.
fn origin_of(request: &Parts) -> Option<Url> {
    let host = request.uri.authority().map(|authority| authority.as_str());
    let host = host.or_else(|| request.headers.get(header::HOST)?.to_str().ok())?;
    let url =
        Url::parse(&format!("{}://{host}", request.uri.scheme_str().unwrap_or("http"))).ok()?;
    url.origin().ascii_serialization().parse().ok()
}
