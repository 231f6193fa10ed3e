//! A consumer's jobs or watches, newest first, a page at a time.

use sitely_api::{MAX_LISTED_RECORDS, Paging};
use sitely_kv_adapters::Row;

use super::Owner;
use crate::base::{ApiError, input, sql};
use crate::context::{Context, Seal};

const DEFAULT_LIMIT: usize = 50;

pub(crate) struct Page {
    pub(crate) rows: Vec<Row>,
    pub(crate) cursor: Option<String>,
}

impl Page {
    /// `select` has the tenant, the consumer and the time as `?1` to `?3`, the `(created_at, id)` to start below as
    /// `?4` and `?5`, and a limit. Its first two columns are `id` and `created_at`.
    pub(crate) async fn read(
        cx: &Context<'_>,
        select: &'static str,
        paging: Paging,
    ) -> Result<Self, ApiError> {
        let limit = input::limit(paging.limit, DEFAULT_LIMIT, MAX_LISTED_RECORDS)?;
        let consumer = Owner::of(cx).await?.consumer_id;
        let seal = Seal::new(cx, "owned", &[consumer.as_bytes()]);
        let (time, id) =
            seal.position(paging.cursor.as_deref())?.unwrap_or((1_i64 << 52, String::new()));
        let mut rows = cx
            .query(sql!(select, &cx.tenant.id, consumer, cx.now(), time, id, limit as i64 + 1))
            .await?;
        let has_more = rows.drain(rows.len().min(limit)..).len() > 0;
        let cursor = match rows.last().filter(|_| has_more) {
            Some(last) => Some(seal.cursor(&(last.integer(1)?, last.text(0)?))),
            None => None,
        };
        Ok(Self { rows, cursor })
    }
}
