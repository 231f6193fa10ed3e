//! What all the queues of one job share within a slice.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::Shared;
use sitely_kv_adapters::Statement;

use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::jobs::results;
use crate::jobs::spec::OpenJob;
use crate::owners::{Holdings, Quota};
use crate::readings::columns::Column;

pub(super) struct ActiveJob<'a> {
    /// As it was when the slice took it up.
    pub(super) job: Rc<OpenJob>,
    /// Its tenant's.
    pub(super) cx: Context<'a>,
    /// A walk has no quota.
    holdings: Option<Holdings>,
    bytes_added: Cell<u64>,
    stored_columns: RefCell<Vec<Vec<Column>>>,
    /// Dropping it wakes whoever waits for `ended`.
    is_open: RefCell<Option<oneshot::Sender<()>>>,
    ended: Shared<oneshot::Receiver<()>>,
}

impl<'a> ActiveJob<'a> {
    /// `None` if it has ended, or its tenant is gone.
    pub(super) async fn take_up(cx: &Context<'a>, id: &str) -> Result<Option<Self>, ApiError> {
        let Some(job) = OpenJob::load(cx, id).await? else { return Ok(None) };
        let Some(mut own) =
            job.owner.clone().unwrap_or_default().context(cx, &job.tenant_id).await?
        else {
            cx.query(sql!("UPDATE jobs SET state = 'deleted', expires_at = 0 WHERE id = ?1", id))
                .await?;
            return Ok(None);
        };
        own.base_terms.is_bulk = true;
        let holdings = match &job.owner {
            Some(owner) => Some(Holdings::of(&own, &owner.consumer_id).await?),
            None => None,
        };
        cx.query(sql!(
            "UPDATE jobs SET served_at = ?2, started_at = coalesce(started_at, ?2) WHERE id = ?1",
            id,
            cx.now()
        ))
        .await?;
        let ((sender, receiver), (bytes_added, stored_columns)) =
            (oneshot::channel(), Default::default());
        let (job, is_open, ended) = (Rc::new(job), Some(sender).into(), receiver.shared());
        Ok(Some(Self { job, cx: own, holdings, bytes_added, stored_columns, is_open, ended }))
    }

    pub(super) fn is_open(&self) -> bool {
        self.is_open.borrow().is_some()
    }

    /// Its pages that are under way are dropped.
    pub(super) fn end(&self) {
        self.is_open.take();
    }

    pub(super) fn ended(&self) -> impl Future<Output = ()> + Unpin + use<> {
        self.ended.clone().map(drop)
    }

    /// Fails if a result of this size would pass a quota.
    pub(super) fn take_bytes(&self, bytes: usize) -> Result<(), ApiError> {
        self.bytes_added.update(|added| added + bytes as u64);
        self.holdings
            .iter()
            .try_for_each(|holdings| holdings.check(Quota::Bytes, self.bytes_added.get()))
    }

    /// Stores a page's columns, unless this slice has.
    pub(super) fn store_columns(&self, columns: Vec<Column>) -> Option<Statement> {
        let mut stored = self.stored_columns.borrow_mut();
        (!columns.is_empty() && !stored.contains(&columns)).then(|| {
            let add = results::add_columns(&self.job.id, &columns);
            stored.push(columns);
            add
        })
    }
}
