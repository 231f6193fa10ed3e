//! The OpenSite index: when a kept record will do, and when its page is read again.

mod aside;
mod declared;
mod listing;
mod live;
mod store;
pub(crate) mod walker;

use std::cell::RefCell;
use std::collections::HashMap;

use http::StatusCode;
use sitely_fetch::{Failure, FailureKind, coalesce};
use sitely_opensite::{Picture, Record};
use url::Url;

pub(crate) use self::store::{Kept, sweep};
use crate::answer::ApiError;
use crate::call::Call;

/// One tenant's index, for the length of a request.
pub(crate) struct Index<'i> {
    call: &'i Call<'i>,
    tenant: &'i str,
    is_walking: bool,
    /// The pages of a walk often share one picture.
    pictures: RefCell<HashMap<Url, Picture>>,
}

/// Which kept record will do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    /// One within its site's `refresh`.
    Fresh,
    /// The same, if it has the page's tags.
    FreshTags,
    /// None.
    Now,
}

pub(crate) struct Served {
    pub(crate) kept: Kept,
    /// Why the page could not be read again, if the record is past its `refresh`.
    pub(crate) stale: Option<Failure>,
}

impl<'i> Index<'i> {
    pub(crate) fn of(call: &'i Call<'i>) -> Self {
        Self { call, tenant: &call.tenant.id, is_walking: false, pictures: RefCell::default() }
    }

    pub(crate) async fn serve(&self, url: &Url, want: Want) -> Result<Served, ApiError> {
        let call = self.call;
        let will_do = |kept: &Kept| {
            kept.is_fresh(call.now())
                && (want == Want::Fresh || want == Want::FreshTags && kept.has_tags)
        };
        let served = |kept, cached: bool| {
            call.journal.log("cached", cached);
            call.count(|usage| usage.cache_hits += i64::from(cached));
            Ok(Served { kept, stale: None })
        };
        if want != Want::Now
            && let Some(kept) = call.journal.timed("hot", self.hot(url)).await.filter(will_do)
        {
            return served(kept, true);
        }
        let last = match call
            .platform
            .forgive(call.journal.timed("cold", self.stored(url)).await)
            .flatten()
        {
            Some(kept) if will_do(&kept) => {
                call.platform.runtime.defer(Box::pin(self.keep_hot(url, &kept))).await;
                return served(kept, true);
            }
            last => last,
        };
        may_read_any_url(call)?;
        let renew = async {
            let landed = call.platform.forgive(self.stored(url).await).flatten();
            if let Some(kept) =
                landed.filter(|kept| will_do(kept) || kept.checked_at > call.started)
            {
                return Ok(kept);
            }
            let kept = self.read_live(url, last.as_ref(), want == Want::Now).await?;
            call.platform.forgive(call.journal.timed("store", self.keep(&kept)).await);
            Ok(kept.kept)
        };
        let flight = format!("record:{}", self.key(url));
        let renewal = coalesce(&call.platform, &flight, call.deadline, Box::pin(renew));
        match (call.journal.timed("live", renewal).await, last) {
            (Ok(kept), _) => served(kept, false),
            (Err(failure), Some(kept))
                if want == Want::Fresh || want == Want::FreshTags && kept.has_tags =>
            {
                Ok(Served { kept, stale: Some(failure) })
            }
            (Err(failure), _) => Err(failure.into()),
        }
    }

    /// Reads a page, and keeps nothing.
    pub(crate) async fn read_once(&self, url: &Url) -> Result<Record, Failure> {
        Ok(self.read_live(url, None, false).await?.record)
    }
}

/// A stranger's URL may name a host that resolves inward, which only the transport can see.
pub(crate) fn may_read_any_url(call: &Call<'_>) -> Result<(), ApiError> {
    let fetcher = call.fetcher();
    if fetcher.settings.via.is_some() || fetcher.transport.blocks_private_addresses() {
        return Ok(());
    }
    let message = "this deployment could be led into its own network, so it reads no URL but its own packages'; \
        start Spin with `--runtime-config-file spin-runtime.toml`, or set FETCH_VIA";
    Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "private_networks_open", message))
}

/// A page that could not be read has no record to answer with.
impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        let status = match failure.kind {
            FailureKind::UrlRefused => StatusCode::BAD_REQUEST,
            FailureKind::RateLimited | FailureKind::Overloaded => StatusCode::TOO_MANY_REQUESTS,
            FailureKind::GateUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            FailureKind::Timeout => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::BAD_GATEWAY,
        };
        Self::of_failure(status, failure)
    }
}
