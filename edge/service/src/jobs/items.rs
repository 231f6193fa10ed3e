//! The items of a job's queues: how they are added, taken, put back and struck off.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sitely_crawl::Lineage;
use sitely_kv_adapters::{Row, Statement, StoreError};
use url::Url;

use crate::base::sql;
use crate::context::Context;

/// D1 runs one query at a time, so a larger one would hold up requests. It also takes at most 2 MB.
const ROWS_PER_STATEMENT: usize = 2000;
const BYTES_PER_STATEMENT: usize = 500_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    /// It is read for a result.
    Page,
    /// It is read only for its links.
    Links,
    /// A site, whose sitemaps are yet to be found.
    Site,
    Sitemap,
    /// A site's own file of records.
    Records,
}

pub(super) struct Item {
    pub(super) job_id: String,
    pub(super) host: String,
    pub(super) due_at: i64,
    pub(super) number: i64,
    pub(super) kind: Kind,
    pub(super) failures: usize,
    /// How often a slice has died while this was the first of its queue.
    pub(super) crashes: usize,
    pub(super) lineage: Lineage,
    /// As it was given.
    pub(super) url: String,
}

/// An item that a crawl has found.
pub(super) struct Found {
    /// Of those with one key, only the first is read.
    pub(super) key: String,
    pub(super) url: Url,
    pub(super) kind: Kind,
    pub(super) lineage: Lineage,
    /// The lowest are read first.
    pub(super) rank: u32,
    /// It is left out if the crawl has had so many items.
    pub(super) max_found: usize,
}

impl Item {
    /// The first that are due.
    pub(super) async fn next(
        cx: &Context<'_>,
        job_id: &str,
        host: &str,
        limit: usize,
    ) -> Result<Vec<Self>, StoreError> {
        let read = "SELECT due_at, number, json_quote(kind), failures, crashes, lineage, url FROM job_items
             WHERE job_id = ?1 AND host = ?2 AND due_at <= ?3 ORDER BY due_at, number LIMIT ?4";
        let item = |row: &Row| {
            Ok(Self {
                job_id: job_id.to_owned(),
                host: host.to_owned(),
                due_at: row.integer(0)?,
                number: row.integer(1)?,
                kind: row.json(2)?,
                failures: row.integer(3)? as usize,
                crashes: row.integer(4)? as usize,
                lineage: row.optional_json(5)?.unwrap_or_default(),
                url: row.text(6)?.to_owned(),
            })
        };
        cx.query(sql!(read, job_id, host, cx.now(), limit as i64)).await?.iter().map(item).collect()
    }

    /// Binds its primary key to the statement's next four parameters.
    pub(super) fn bind_to(&self, statement: Statement) -> Statement {
        statement.bind(&self.job_id).bind(&self.host).bind(self.due_at).bind(self.number)
    }

    pub(super) fn strike_off(&self) -> Statement {
        self.bind_to(sql!(
            "DELETE FROM job_items WHERE (job_id, host, due_at, number) = (?1, ?2, ?3, ?4)"
        ))
    }

    pub(super) fn put_back(&self, due_at: Timestamp, failures: usize) -> Statement {
        let update = "UPDATE job_items SET due_at = ?1, failures = ?2 WHERE (job_id, host, due_at, number) = (?3, ?4, ?5, ?6)";
        self.bind_to(sql!(update, due_at, failures as i64))
    }

    pub(super) fn note_crash(&self) -> Statement {
        let update = "UPDATE job_items SET crashes = ?1 WHERE (job_id, host, due_at, number) = (?2, ?3, ?4, ?5)";
        self.bind_to(sql!(update, self.crashes as i64 + 1))
    }

    /// For a page that has turned out to be none, and for another item that has a result after all.
    pub(super) fn change_total(&self, by: i64) -> Statement {
        self.bind_to(sql!(
            "UPDATE jobs SET total = total + ?1 WHERE id = ?2 AND state = 'open'
             AND EXISTS (SELECT 1 FROM job_items WHERE (job_id, host, due_at, number) = (?2, ?3, ?4, ?5))",
            by
        ))
    }

    /// Notes that it has met these keys, and returns those that another item met first.
    pub(super) async fn meet(
        &self,
        cx: &Context<'_>,
        keys: &[&String],
    ) -> Result<HashSet<String>, StoreError> {
        let meet = sql!(
            "INSERT INTO job_seen SELECT ?1, value, ?2 FROM json_each(?3) WHERE true
             ON CONFLICT DO UPDATE SET number = number WHERE number != excluded.number RETURNING key, number",
            &self.job_id, self.number, json!(keys).to_string()
        );
        let rows = cx.query(meet).await?;
        let others = rows.iter().filter(|row| row.integer(1) != Ok(self.number));
        others.map(|row| row.text(0).map(str::to_owned)).collect()
    }
}

/// Adds to a crawl's queue those that it has not met.
pub(super) async fn add_found(
    cx: &Context<'_>,
    job_id: &str,
    found: impl IntoIterator<Item = Found>,
) -> Result<(), StoreError> {
    let mut keys = HashSet::new();
    let rows = found.into_iter().filter(|own| keys.insert(own.key.clone()));
    let rows =
        rows.map(|own| json!([own.key, own.url, own.kind, own.lineage, own.rank, own.max_found]));
    for rows in in_chunks(rows) {
        let add = "INSERT INTO job_items (job_id, host, number, key, url, kind, lineage, due_at)
             SELECT ?1, '', number, value ->> 0, value ->> 1, value ->> 2, value -> 3, value ->> 4 FROM (
                 SELECT value, (SELECT found FROM jobs WHERE id = ?1) + row_number() OVER (ORDER BY new.key) AS number
                 FROM json_each(?2) AS new
                 WHERE NOT EXISTS (SELECT 1 FROM job_seen WHERE job_id = ?1 AND job_seen.key = new.value ->> 0))
             WHERE number <= value ->> 5";
        cx.query(sql!(add, job_id, rows)).await?;
    }
    Ok(())
}

/// JSON arrays of the rows, each small enough for one statement.
pub(super) fn in_chunks(rows: impl Iterator<Item = Value>) -> impl Iterator<Item = String> {
    let mut rows = rows.peekable();
    std::iter::from_fn(move || {
        let mut chunk = format!("[{}", rows.next()?);
        for _ in 1..ROWS_PER_STATEMENT {
            let Some(row) = rows.next_if(|_| chunk.len() < BYTES_PER_STATEMENT) else { break };
            chunk.extend([",", &row.to_string()]);
        }
        Some(chunk + "]")
    })
}
