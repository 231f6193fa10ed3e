//! What all of an isolate's requests share, and which tenant a request is for.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sitely_kv_adapters::Platform;
use sitely_site::Registry;
use url::Url;

use crate::base::{ApiError, Journal, Settings, Stalls};
use crate::state::health::LastProbe;
use crate::state::metrics::Metrics;
use crate::state::tenant::Tenant;
use crate::state::{Snapshot, SnapshotCell};

pub(crate) struct Deployment {
    pub(crate) settings: Settings,
    /// The packages that are built in.
    pub(crate) registry: Registry,
    pub(crate) snapshot: SnapshotCell,
    pub(crate) metrics: Metrics,
    pub(crate) last_probe: LastProbe,
    stalls: Stalls,
    last_origin: Mutex<Option<Url>>,
}

/// How a request named its tenant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entrance {
    Root,
    Path,
    Hostname,
}

impl Deployment {
    pub(crate) fn new(settings: Settings, registry: Registry) -> Self {
        Self {
            settings,
            registry,
            snapshot: SnapshotCell::default(),
            metrics: Metrics::default(),
            last_probe: LastProbe::default(),
            stalls: Stalls::default(),
            last_origin: Mutex::default(),
        }
    }

    pub(crate) fn journal(&self, backends: &Platform) -> Journal {
        Journal::open(backends, &self.settings, &self.stalls)
    }

    /// The origin that a request last came in on, which background work gives as its own.
    pub(super) fn last_origin(&self) -> MutexGuard<'_, Option<Url>> {
        self.last_origin.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Finds the tenant of a request. On a tenant's own hostname there is no way to another.
    pub(super) async fn enter(
        &self,
        platform: &Platform,
        hostname: Option<&str>,
        path: &str,
    ) -> Result<(Arc<Snapshot>, Arc<Tenant>, Entrance), ApiError> {
        let mut snapshot = self.snapshot.get(platform).await?;
        let mapped =
            hostname.and_then(|hostname| snapshot.by_hostname.get(hostname.trim_end_matches('.')));
        let named = path.strip_prefix("/t/").and_then(|rest| rest.split('/').next());
        let (tenant, entrance) = match (mapped, named) {
            (Some(tenant), _) => (Arc::clone(tenant), Entrance::Hostname),
            (None, None) => (Arc::clone(&snapshot.root), Entrance::Root),
            (None, Some(name)) => {
                // It may have been made a moment ago, on another isolate.
                if !snapshot.by_name.contains_key(name) {
                    snapshot = self.snapshot.current(platform).await?;
                }
                (snapshot.tenant_named(name)?, Entrance::Path)
            }
        };
        Ok((snapshot, tenant, entrance))
    }
}
