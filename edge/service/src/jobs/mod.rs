//! Jobs: many URLs, read in the background at each host's rate. All of a job's state is in the database.
//!
//! ```text
//! job ─▶ a queue for each host ─▶ items ─▶ one result each
//! ```
//!
//! A slice leases queues and reads their items side by side. An item leaves its queue in the transaction that stores
//! its result, and a result's number is unique. So whatever dies or runs twice, each URL has exactly one.

mod create;
mod ending;
mod engine;
mod items;
mod manage;
mod map;
mod order;
pub(crate) mod results;
mod sources;
mod spec;
mod sweep;

pub(crate) use self::create::create;
pub(crate) use self::engine::{SliceTerms, Wanted, next_due, run_slice};
pub(crate) use self::manage::{cancel, cancel_or_delete, list, show, unfinished_crawls};
pub(crate) use self::map::{MapOrder, map};
pub(crate) use self::order::{Entry, Order, OrderedSource, entries_in};
pub(crate) use self::sources::walk::begin_due as begin_due_walks;
pub(crate) use self::spec::{Crawl, Sitemaps};
pub(crate) use self::sweep::sweep;
