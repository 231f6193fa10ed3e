//! What a tenant and each of its consumers may have.

use sitely_api::Quotas;

use crate::base::{ApiError, sql};
use crate::context::Context;

#[derive(Clone, Copy)]
pub(crate) enum Quota {
    Jobs,
    Watches,
    Urls,
    Bytes,
}

/// What a consumer has, and what its whole tenant has.
pub(crate) struct Holdings([Share; 2]);

/// Each list is in the order of [`Quota`].
struct Share {
    /// `consumer` or `tenant`, and the tenant's setting for it.
    names: [&'static str; 2],
    used: [u64; 4],
    limits: [u64; 4],
}

impl Holdings {
    pub(crate) async fn of(cx: &Context<'_>, consumer: &str) -> Result<Self, ApiError> {
        let read = sql!(
            "SELECT sum(jobs), sum(watches), sum(urls), sum(bytes), consumer_id = ?2 FROM (
                 SELECT consumer_id, coalesce(expires_at > ?3, 1) AS jobs, 0 AS watches, bytes,
                     iif(state IN ('loading', 'open'), max_results - succeeded - failed, 0) AS urls
                 FROM jobs WHERE tenant_id = ?1 AND consumer_id != ''
                 UNION ALL SELECT consumer_id, 0, 1, bytes, 0 FROM watches WHERE tenant_id = ?1)
             GROUP BY 5",
            &cx.tenant.id,
            consumer,
            cx.now()
        );
        let (own, defaults) = (&cx.tenant.settings, &cx.settings.jobs);
        let mut consumer = Share::new(
            ["consumer", "consumerQuotas"],
            own.consumer_quotas,
            defaults.consumer_quotas,
        );
        let mut tenant = Share::new(["tenant", "quotas"], own.quotas, defaults.tenant_quotas);
        for row in cx.query(read).await? {
            for column in 0..4 {
                let used = row.integer(column)?.unsigned_abs();
                tenant.used[column] += used;
                consumer.used[column] += used * row.integer(4)?.unsigned_abs();
            }
        }
        Ok(Self([consumer, tenant]))
    }

    /// Fails if `more` would pass the consumer's quota or the tenant's.
    pub(crate) fn check(&self, quota: Quota, more: u64) -> Result<(), ApiError> {
        let index = quota as usize;
        let Some(Share { names: [holder, setting], limits, .. }) =
            self.0.iter().find(|share| share.used[index] + more > share.limits[index])
        else {
            return Ok(());
        };
        let (name, things, advice) = match quota {
            Quota::Jobs => ("jobs", "jobs", "delete some that have ended"),
            Quota::Watches => ("watches", "watches", "delete some"),
            Quota::Urls => ("urls", "URLs in unfinished jobs", "wait for those, or cancel some"),
            Quota::Bytes => ("bytes", "bytes of results", "delete some jobs or watches"),
        };
        let message = format_args!(
            "this would pass the {holder}'s quota of {} {things} ({}_MAX_{}, or the tenant's `{setting}.{name}`); {advice}",
            limits[index],
            holder.to_uppercase(),
            name.to_uppercase()
        );
        Err(ApiError::conflict("quota_exceeded", message))
    }
}

impl Share {
    fn new(names: [&'static str; 2], own: Option<Quotas>, defaults: [u64; 4]) -> Self {
        let Quotas { jobs, watches, urls, bytes } = own.unwrap_or_default();
        let own = [jobs.map(u64::from), watches.map(u64::from), urls.map(u64::from), bytes];
        Self {
            names,
            used: [0; 4],
            limits: std::array::from_fn(|index| own[index].unwrap_or(defaults[index])),
        }
    }
}
