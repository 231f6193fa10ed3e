//! The context of one request, or of one slice of background work.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use sitely_fetch::{Tap, Terms, Transport};
use sitely_kv_adapters::gate::Usage;
use sitely_kv_adapters::{Platform, Row, Statement, StoreError, after};
use sitely_opensite::Picture;
use url::Url;

use super::outbound::{Counted, Sender};
use super::{Deployment, Entrance};
use crate::base::{ApiError, Journal, Settings};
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
    pub(crate) sender: OnceCell<Sender>,
    /// What the request has amounted to so far.
    pub(crate) usage: Cell<Usage>,
    /// A key of the hot cache that was read while the caller was being admitted, its value, and how long that took.
    pub(crate) read_ahead: Cell<Option<(String, Option<String>, Duration)>>,
    pub(crate) started: Timestamp,
    /// When fetching and waiting must be over.
    pub(crate) deadline: Timestamp,
    /// What the terms of its fetches start from.
    pub(crate) base_terms: Terms<'c>,
    /// Those that have been measured. The pages of a job often share one.
    pub(crate) pictures: Rc<RefCell<HashMap<Url, Picture>>>,
    pub(super) outbound: Counted<'c>,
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
            sender: OnceCell::new(),
            usage: Cell::default(),
            read_ahead: Cell::default(),
            started: journal.started,
            deadline: after(journal.started, timeout - TIME_TO_ANSWER.min(timeout / 10)),
            base_terms: Terms::default(),
            pictures: Rc::default(),
            outbound: Counted::new(transport),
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
        Ok(tenant.map(|tenant| Self { snapshot, tenant, ..self.as_background() }))
    }

    /// The same, for work that is not the sender's.
    pub(crate) fn as_background(&self) -> Self {
        Self {
            snapshot: Arc::clone(&self.snapshot),
            tenant: Arc::clone(&self.tenant),
            platform: self.platform.clone(),
            origin: self.origin.clone(),
            sender: OnceCell::new(),
            usage: Cell::default(),
            read_ahead: Cell::default(),
            pictures: Rc::default(),
            outbound: self.outbound.clone(),
            ..*self
        }
    }

    /// For one of several pieces of work side by side, which counts its own usage and fetches. Its fetches are
    /// for the holder of this key, and get one attempt each, since such work comes back to what failed.
    pub(crate) fn fork<'f>(&'f self, journal: &'f Journal, key_hash: Option<&str>) -> Context<'f> {
        let mut base_terms = self.base_terms;
        base_terms.once = true;
        Context {
            journal,
            platform: journal.platform.clone(),
            started: journal.started,
            sender: key_hash.map_or_else(OnceCell::new, |hash| Sender::Key(hash.to_owned()).into()),
            base_terms,
            pictures: Rc::clone(&self.pictures),
            // Half of the places are left to requests.
            outbound: self.outbound.fork(self.settings.fetch.max_in_flight.div_ceil(2)),
            ..self.as_background()
        }
    }

    /// Runs `work` with a tap on its fetches.
    pub(crate) async fn with_tap<T>(
        &self,
        tap: &dyn Tap,
        work: impl AsyncFnOnce(&Context<'_>) -> T,
    ) -> T {
        let mut tapped = Context {
            sender: self.sender.clone(),
            usage: self.usage.clone(),
            pictures: Rc::clone(&self.pictures),
            ..self.as_background()
        };
        tapped.base_terms.tap = Some(tap);
        let output = work(&tapped).await;
        self.usage.set(tapped.usage.get());
        output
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

    pub(crate) fn count(&self, change: impl FnOnce(&mut Usage)) {
        let mut usage = self.usage.get();
        change(&mut usage);
        self.usage.set(usage);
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
