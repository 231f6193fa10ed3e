//! One queue's turn in a slice: its items are read, and each is struck off or put back.

use std::cell::{Cell, RefCell};
use std::future::ready;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::{Either, select};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::{Statement, after, elapsed};

use super::active::ActiveJob;
use super::leases::Lease;
use super::slice::Slice;
use crate::base::{ApiError, input};
use crate::context::Context;
use crate::jobs::items::{Item, Kind};
use crate::jobs::sources::{self, Step};
use crate::jobs::spec::OpenJob;
use crate::jobs::{ending, results};
use crate::owners::usage_if;
use crate::readings::Outcome;

const ITEMS_PER_QUERY: usize = 100;
/// Of one queue, and of a slice's queues together. More would only wait for the database, ahead of single requests.
const MAX_PAGES_AT_ONCE: (usize, usize) = (9, 128);
const RETRY_DELAYS: &[Duration] =
    &[Duration::from_secs(2), Duration::from_secs(8), Duration::from_secs(30)];
/// A walk's page goes to the back of its queue, and has the next walk too.
const WALK_RETRY_DELAYS: &[Duration] = &[Duration::ZERO; 2];
/// A queue waits this long for a refusal that gives no time, and five times as long for a site's.
const PAUSE: Duration = Duration::from_secs(1);
/// An item that was under way in so many slices that died is read alone, and after the second figure not at all.
const MAX_CRASHES: (usize, usize) = (2, 5);
/// D1's 2,000,000, less the row's other columns.
const MAX_RESULT_BYTES: usize = 1_950_000;

struct Turn<'t> {
    slice: &'t Slice<'t>,
    active: &'t ActiveJob<'t>,
    lease: RefCell<Lease>,
    /// Set once the host has to be left alone.
    paused_until: Cell<Option<Timestamp>>,
    slowest_page: Cell<Duration>,
}

pub(super) async fn take_turn(
    slice: &Slice<'_>,
    active: &ActiveJob<'_>,
    lease: Lease,
) -> Result<(), ApiError> {
    let turn = Turn {
        slice,
        active,
        lease: lease.into(),
        paused_until: None.into(),
        slowest_page: Cell::default(),
    };
    let worked = turn.work().await;
    let release = turn
        .lease
        .borrow()
        .release(&slice.holder, turn.paused_until.get().unwrap_or(slice.cx.now()));
    slice
        .commit(
            release.into_iter().chain(ending::finish_if_done(slice.cx, &active.job.id)).collect(),
        )
        .await?;
    worked
}

impl Turn<'_> {
    async fn work(&self) -> Result<(), ApiError> {
        let (cx, host) = (&self.active.cx, self.lease.borrow().host.clone());
        while self.may_go_on() {
            // What a crawl has found, and how many more results it may have, change as it goes.
            let job = match &self.active.job {
                job if job.is_list() => Rc::clone(job),
                job => match OpenJob::load(cx, &job.id).await? {
                    Some(job) => Rc::new(job),
                    None => break,
                },
            };
            let limit = if job.is_walk() {
                ITEMS_PER_QUERY
            } else {
                ITEMS_PER_QUERY.min(job.max_results - job.results)
            };
            let mut items = Item::next(cx, &job.id, &host, limit).await?;
            let Some(first) = items.first() else { break };
            if std::mem::take(&mut self.lease.borrow_mut().had_lapsed) {
                self.slice.commit(vec![first.note_crash()]).await?;
            }
            let (is_last, at_once) =
                (job.is_list() && items.len() < limit, self.pages_at_once(&job, first));
            let count = items.len();
            items.truncate(Self::batch_length(&job, &items));
            let is_last = is_last && items.len() == count;
            let read =
                async |item| _ = self.slice.close_on_error(Box::pin(self.read(&job, item)).await);
            stream::iter(&items)
                .take_while(|_| ready(self.may_go_on()))
                .for_each_concurrent(at_once, read)
                .await;
            if is_last {
                break;
            }
        }
        Ok(())
    }

    fn may_go_on(&self) -> bool {
        self.active.is_open()
            && self.paused_until.get().is_none()
            && self.slice.has_time_for(self.slowest_page.get())
            && (!self.active.job.is_walk() || self.slice.has_fetches_for_walks())
    }

    /// One more than the host allows, so that its next turn is never missed.
    fn pages_at_once(&self, job: &OpenJob, first: &Item) -> usize {
        let cx = &self.active.cx;
        let pace = input::url(&first.url)
            .ok()
            .filter(|_| !job.is_walk())
            .map(|url| job.spec.reading.pace(cx, &url));
        let share =
            (MAX_PAGES_AT_ONCE.1 / self.slice.turns.get().max(1)).clamp(1, MAX_PAGES_AT_ONCE.0);
        let most = share.min(cx.fetcher().transport.max_connections());
        pace.map_or(1, |pace| (pace.max_concurrent + 1).min(most))
    }

    /// A crawl reads one rank at a time, so that each page is found by its shortest path.
    fn batch_length(job: &OpenJob, items: &[Item]) -> usize {
        match items.first() {
            Some(first)
                if first.crashes >= MAX_CRASHES.0
                    || !matches!(first.kind, Kind::Page | Kind::Links) =>
            {
                1
            }
            Some(first) if !job.is_list() && first.failures == 0 => {
                items.iter().take_while(|item| item.due_at == first.due_at).count()
            }
            _ => items.len(),
        }
    }

    async fn read(&self, job: &OpenJob, item: &Item) -> Result<(), ApiError> {
        let journal = self.active.cx.journal.fork();
        let mut cx =
            self.active.cx.fork(&journal, job.owner.as_ref().map(|owner| &*owner.key_hash));
        cx.base_terms.is_retry = item.failures > 0;
        if let Some(failure) = self.reason_to_give_up(item) {
            let step = match item.kind {
                Kind::Page if !job.is_walk() => {
                    Outcome::failed(&item.url, failure, cx.now()).into()
                }
                _ => Step::from(failure),
            };
            return Ok(self.slice.commit(self.settle(&cx, job, item, step)).await?);
        }
        let early_pages = Some(&self.slice.early_pages).filter(|_| cx.now() < self.slice.closes_at);
        early_pages.inspect(|count| count.update(|count| count + 1));
        let read = select(self.active.ended(), Box::pin(sources::read(&cx, job, item))).await;
        early_pages.inspect(|count| count.update(|count| count - 1));
        self.slowest_page.update(|slowest| slowest.max(elapsed(cx.started, cx.now())));
        self.slice
            .walk_fetches
            .update(|count| count + if job.is_walk() { cx.fetches() } else { 0 });
        cx.count_in_metrics();
        let Either::Right((step, _)) = read else { return Ok(()) };
        let step = step?;
        if cx.fetches() > 0 || step.failure.as_ref().is_some_and(Failure::is_passing) {
            self.lease.borrow_mut().health.note(step.failure.as_ref(), cx.now());
        }
        let statements =
            match step.failure.as_ref().and_then(|failure| self.put_off(&cx, job, item, failure)) {
                Some(statements) => statements,
                None => self.settle(&cx, job, item, step),
            };
        if !statements.is_empty() {
            self.slice.commit(statements).await?;
        }
        Ok(())
    }

    fn reason_to_give_up(&self, item: &Item) -> Option<Failure> {
        let message = format_args!(
            "the service stopped {} times while it was reading this page",
            item.crashes
        );
        let crashed = (item.crashes >= MAX_CRASHES.1)
            .then(|| Failure::new(FailureKind::LimitExceeded, message));
        crashed.or_else(|| self.lease.borrow().health.given_up.clone())
    }

    /// The statements that leave the item for later, unless its failure is final.
    fn put_off(
        &self,
        cx: &Context<'_>,
        job: &OpenJob,
        item: &Item,
        failure: &Failure,
    ) -> Option<Vec<Statement>> {
        if !failure.is_passing() {
            return None;
        }
        let (was_sent, wait) = (cx.fetches() > 0, failure.retry_after.unwrap_or_default());
        let pause = |least: Duration| {
            let until = after(cx.now(), wait.max(least));
            self.paused_until.update(|paused| paused.max(Some(until)));
            until
        };
        // A page that uses up its time would do so again, so that counts even where the gate does not blame its host.
        if failure.is_refusal() && !(was_sent && failure.kind == FailureKind::Timeout) {
            // Only this URL is being left alone.
            let is_of_url = failure.kind == FailureKind::Transient;
            let until = if is_of_url { after(cx.now(), wait.max(PAUSE)) } else { pause(PAUSE) };
            return Some(
                (is_of_url || was_sent)
                    .then(|| item.put_back(until, item.failures))
                    .into_iter()
                    .collect(),
            );
        }
        if matches!(failure.kind, FailureKind::RateLimited | FailureKind::RobotsUnreachable) {
            pause(5 * PAUSE);
        }
        let delay =
            if job.is_walk() { WALK_RETRY_DELAYS } else { RETRY_DELAYS }.get(item.failures)?;
        let put_back = item.put_back(after(cx.now(), wait.max(*delay)), item.failures + 1);
        cx.count(|usage| usage.errors = 0);
        Some(count_usage(cx, job, item).into_iter().chain([put_back]).collect())
    }

    /// The statements that store what came of the item, and strike it off.
    fn settle(&self, cx: &Context<'_>, job: &OpenJob, item: &Item, step: Step) -> Vec<Statement> {
        let Step { result, failure, mut statements, report } = step;
        if job.is_walk() {
            let mut whole = self.slice.report.borrow_mut();
            whole.pages_read += report.pages_read;
            whole.records_declared += report.records_declared;
            let problems =
                report.problems.into_iter().chain(failure.map(|failure| failure.message));
            problems.for_each(|problem| whole.note(format!("{}: {problem}", item.url)));
        }
        match result {
            Some(mut outcome) => {
                statements.extend(self.active.store_columns(std::mem::take(&mut outcome.columns)));
                let (is_success, result) = result_of(cx, item, outcome);
                if let Err(refusal) = self.active.take_bytes(result.len()) {
                    self.active.end();
                    return ending::cancel(cx, &job.id, Some(&refusal.body)).into();
                }
                statements.extend((item.kind != Kind::Page).then(|| item.change_total(1)));
                statements.push(results::add(&job.id, item.number, is_success, result));
            }
            None => statements
                .extend((item.kind == Kind::Page && !job.is_walk()).then(|| item.change_total(-1))),
        }
        cx.count(|usage| {
            usage.requests = i64::from(usage.live_fetches + usage.cache_hits + usage.errors > 0)
        });
        statements
            .into_iter()
            .chain(count_usage(cx, job, item))
            .chain([item.strike_off()])
            .collect()
    }
}

/// Whether it is a success, and its JSON.
fn result_of(cx: &Context<'_>, item: &Item, mut outcome: Outcome) -> (bool, String) {
    let bytes = outcome.answer.len();
    if bytes > MAX_RESULT_BYTES {
        let message = format_args!(
            "the result has {bytes} bytes, more than a job's limit of {MAX_RESULT_BYTES}; ask for it alone"
        );
        outcome =
            Outcome::failed(&item.url, Failure::new(FailureKind::LimitExceeded, message), cx.now());
    }
    (outcome.is_success, results::numbered(item.number, &item.url, &outcome.answer))
}

fn count_usage(cx: &Context<'_>, job: &OpenJob, item: &Item) -> Option<Statement> {
    let text = usage_if!(
        "EXISTS (SELECT 1 FROM job_items WHERE (job_id, host, due_at, number) = (?9, ?10, ?11, ?12))"
    );
    Some(item.bind_to(job.owner.as_ref()?.count_usage(cx, text)))
}
