//! Whose a job or a watch is, what they may have, and what their work counts as.

mod paging;
mod quotas;

use serde::{Deserialize, Serialize};
use sitely_kv_adapters::Statement;
use url::Url;

pub(crate) use self::paging::Page;
pub(crate) use self::quotas::{Holdings, Quota};
use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::state::usage;

/// The consumer of a command that runs without a server, and so without a key.
const LOCAL_CONSUMER: &str = "local";

/// Who made a job or a watch. It stays their consumer's even if the key is removed.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Owner {
    pub(crate) consumer_id: String,
    key_id: String,
    pub(crate) key_hash: String,
    /// The origin that they called, which their work gives as the deployment's own.
    origin: Option<Url>,
}

/// SQL for [`Owner::count_usage`]. Its condition has to end with the transaction, so that a repeat counts nothing.
macro_rules! usage_if {
    ($condition:literal) => {
        concat!(
            "INSERT INTO usage (tenant_id, day, key_id, consumer_id, requests, cache_hits, live_fetches, errors)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 WHERE ",
            $condition,
            " ON CONFLICT DO UPDATE SET requests = requests + excluded.requests, cache_hits = cache_hits + excluded.cache_hits,
                 live_fetches = live_fetches + excluded.live_fetches, errors = errors + excluded.errors"
        )
    };
}

pub(crate) use usage_if;

impl Owner {
    /// The caller.
    pub(crate) async fn of(cx: &Context<'_>) -> Result<Self, ApiError> {
        let Some(hash) = cx.key_hash() else {
            return Ok(Self { consumer_id: LOCAL_CONSUMER.to_owned(), ..Self::default() });
        };
        let rows =
            cx.query(sql!("SELECT consumer_id, id FROM api_keys WHERE hash = ?1", hash)).await?;
        let row = rows.first().ok_or_else(ApiError::invalid_key)?;
        let [consumer_id, key_id, key_hash] = [row.text(0)?, row.text(1)?, hash].map(str::to_owned);
        Ok(Self { consumer_id, key_id, key_hash, origin: cx.origin.clone() })
    }

    /// The context of their work, unless their tenant has been deleted.
    pub(crate) async fn context<'c>(
        &self,
        cx: &Context<'c>,
        tenant: &str,
    ) -> Result<Option<Context<'c>>, ApiError> {
        let Some(mut own) = cx.as_tenant(tenant).await? else { return Ok(None) };
        own.origin = self.origin.clone().or(own.origin);
        Ok(Some(own))
    }

    /// Adds the context's usage to their key's. `text` is from [`usage_if`], and the caller binds `?9` and on.
    pub(crate) fn count_usage(&self, cx: &Context<'_>, text: &'static str) -> Statement {
        let (day, counts) = (usage::day(cx.started), cx.usage.get());
        let key = sql!(text, &cx.tenant.id, day, &self.key_id, &self.consumer_id);
        key.bind(counts.requests)
            .bind(counts.cache_hits)
            .bind(counts.live_fetches)
            .bind(counts.errors)
    }
}
