//! One slice from start to end: it takes queues while it has room, keeps its leases, and waits for its turns.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::{Either, select};
use futures_util::stream::FuturesUnordered;
use jiff::Timestamp;
use serde_json::json;
use sitely_api::WalkReport;
use sitely_kv_adapters::elapsed;

use super::active::ActiveJob;
use super::leases::{self, LEASE, Lease, Wanted};
use super::slice::{Slice, SliceTerms};
use super::turn::take_turn;
use crate::base::{ApiError, sql};
use crate::context::Context;

/// How often it looks for new work, and for jobs that have been cancelled.
const TICK: Duration = Duration::from_millis(500);
/// A page spends most of its time waiting for its host, and holds no connection then.
const HOSTS_PER_CONNECTION: usize = 2;

/// The slice's dealings with the database, apart from its turns'.
struct Keeper<'k> {
    slice: &'k Slice<'k>,
    max_hosts: usize,
    max_hosts_in_all: usize,
    jobs: RefCell<HashMap<String, Option<Rc<ActiveJob<'k>>>>>,
    checked_at: Cell<Timestamp>,
    renewed_at: Cell<Timestamp>,
    has_walk: Cell<bool>,
}

/// Returns what its walks did, or `None` if it found no work.
pub(crate) async fn run_slice(
    cx: &Context<'_>,
    terms: SliceTerms<'_>,
) -> Result<Option<WalkReport>, ApiError> {
    let slice = Slice::new(cx, terms);
    let has_worked = Keeper::new(&slice).run().await;
    slice.error.into_inner().map_or(Ok(has_worked.then_some(slice.report.into_inner())), Err)
}

impl<'k> Keeper<'k> {
    fn new(slice: &'k Slice<'k>) -> Self {
        let (cx, now) = (slice.cx, slice.cx.now());
        let max_hosts_in_all =
            cx.settings.jobs.max_hosts.unwrap_or(cx.platform.runtime.job_hosts());
        let max_hosts = max_hosts_in_all
            .min(cx.fetcher().transport.max_connections().saturating_mul(HOSTS_PER_CONNECTION));
        let (jobs, has_walk) = Default::default();
        Self {
            slice,
            max_hosts,
            max_hosts_in_all,
            jobs,
            checked_at: now.into(),
            renewed_at: now.into(),
            has_walk,
        }
    }

    /// Says whether it took any queue.
    async fn run(&self) -> bool {
        let (runtime, mut turns, mut has_worked) =
            (&self.slice.cx.platform.runtime, FuturesUnordered::new(), false);
        loop {
            // The turns go on meanwhile, since one of them may be what the database is waiting for.
            let was_idle = turns.is_empty();
            let upkeep = pin!(self.keep_up(turns.len(), has_worked));
            let taken = match select(upkeep, turns.by_ref().count()).await {
                Either::Left((taken, _)) => taken,
                Either::Right((_, upkeep)) => upkeep.await,
            };
            let taken = self.slice.close_on_error(taken).unwrap_or_default();
            has_worked |= !taken.is_empty();
            turns.extend(taken.into_iter().map(|(job, lease)| self.turn(job, lease)));
            self.slice.turns.set(turns.len());
            if turns.is_empty() && was_idle {
                if !self.should_linger().await {
                    return has_worked;
                }
                runtime.sleep(TICK / 2).await;
            }
            // Queues are taken several at a time, which spares the database.
            let enough = turns.len().min(self.max_hosts.div_ceil(4));
            runtime.within(TICK, turns.by_ref().take(enough).count()).await;
        }
    }

    async fn turn(&self, job: Rc<ActiveJob<'k>>, lease: Lease) {
        let is_walk = lease.is_walk;
        self.slice.close_on_error(Box::pin(take_turn(self.slice, &job, lease)).await);
        self.has_walk.update(|has_walk| has_walk && !is_walk);
    }

    /// Returns the queues that it has taken, beside the `held` ones.
    async fn keep_up(
        &self,
        held: usize,
        has_worked: bool,
    ) -> Result<Vec<(Rc<ActiveJob<'k>>, Lease)>, ApiError> {
        let Slice { cx, holder, .. } = self.slice;
        let is_due = |last: &Cell<Timestamp>, every| {
            let is_due = elapsed(last.get(), cx.now()) >= every;
            last.update(|last| if is_due { cx.now() } else { last });
            is_due && held > 0
        };
        if is_due(&self.renewed_at, LEASE / 3) {
            cx.query(leases::renew(cx, holder)).await?;
        }
        if is_due(&self.checked_at, TICK) {
            self.drop_ended_jobs().await?;
        }
        cx.journal.clean_up().await;
        let room = self.max_hosts - held;
        if room == 0 || !self.slice.is_open() {
            return Ok(Vec::new());
        }
        let leases =
            leases::claim(cx, holder, self.wanted(), (room, self.max_hosts_in_all)).await?;
        if !has_worked && leases.len() == self.max_hosts && self.max_hosts < self.max_hosts_in_all {
            cx.platform.ok_or_log(cx.platform.runtime.request_slice(Duration::ZERO).await);
        }
        let mut taken = Vec::new();
        for lease in leases {
            match self.active(&lease.job_id).await? {
                Some(job) => {
                    self.has_walk.update(|has_walk| has_walk || lease.is_walk);
                    taken.push((job, lease));
                }
                None => self.slice.commit(lease.release(holder, cx.now()).into()).await?,
            }
        }
        Ok(taken)
    }

    /// The walks share a count of fetches, so they go one at a time.
    fn wanted(&self) -> Wanted<'k> {
        let wanted = self.slice.terms.wanted;
        let takes_a_walk = !self.has_walk.get() && self.slice.has_fetches_for_walks();
        Wanted { walks: if takes_a_walk { wanted.walks } else { &[] }, ..wanted }
    }

    async fn active(&self, id: &str) -> Result<Option<Rc<ActiveJob<'k>>>, ApiError> {
        if let Some(known) = self.jobs.borrow().get(id) {
            return Ok(known.clone().filter(|job| job.is_open()));
        }
        let job = ActiveJob::take_up(self.slice.cx, id).await?.map(Rc::new);
        self.jobs.borrow_mut().insert(id.to_owned(), job.clone());
        Ok(job)
    }

    async fn drop_ended_jobs(&self) -> Result<(), ApiError> {
        let ids = json!(self.jobs.borrow().keys().collect::<Vec<_>>()).to_string();
        let ended = "SELECT value FROM json_each(?1) WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = value AND state = 'open')";
        for row in self.slice.cx.query(sql!(ended, ids)).await? {
            self.jobs.borrow().get(row.text(0)?).into_iter().flatten().for_each(|job| job.end());
        }
        Ok(())
    }

    /// A queue that another slice holds is due when its lease runs out, and may be given back sooner.
    async fn should_linger(&self) -> bool {
        let Slice { cx, terms, closes_at, .. } = self.slice;
        if !terms.lingers || !self.slice.is_open() {
            return false;
        }
        let due_at = self
            .slice
            .close_on_error(leases::next_due(cx, self.wanted()).await.map_err(Into::into));
        due_at.flatten().is_some_and(|due_at| elapsed(*closes_at, due_at) <= LEASE)
    }
}
