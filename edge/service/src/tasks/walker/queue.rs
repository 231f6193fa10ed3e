//! What each walk has yet to read, and when it is due.

use jiff::Timestamp;
use serde_json::{Value, json};
use sitely_kv_adapters::{Row, Statement, StoreError};
use url::Url;

use crate::base::sql;
use crate::context::Context;
use crate::readings::record::store::horizon;

const MAX_SITEMAPS: i64 = 1000;
/// Pages beyond these are left to the next walk, which skips those that this one has read.
const MAX_QUEUED: i64 = 100_000;
const MAX_FAILURES: i64 = 3;
/// A sitemap's URLs have at most 6 KiB once they are escaped, and a D1 parameter 2 MB.
const ROWS_PER_STATEMENT: usize = 250;
const ITEMS_PER_QUERY: i64 = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Records = 0,
    Sitemap = 1,
    Page = 2,
}

pub(super) struct Item {
    key: String,
    pub(super) url: Url,
    pub(super) stage: Stage,
    /// Whether the index has an earlier record.
    pub(super) is_stored: bool,
}

/// The origins that can be walked now, the longest waiting first, and whether each walk is under way.
pub(super) async fn due<'c>(cx: &Context<'c>) -> Result<Vec<(&'c Url, bool)>, StoreError> {
    let origins = &cx.settings.opensite.walked_origins;
    let read = sql!(
        "SELECT wanted.key, coalesce(under_way, 0) FROM json_each(?1) AS wanted LEFT JOIN walks ON origin = wanted.value
         WHERE coalesce(due_at, 0) <= ?2 ORDER BY due_at",
    );
    let rows = cx.query(read.bind(json!(origins).to_string()).bind(cx.now())).await?;
    let walk =
        |row: &Row| Ok(origins.get(row.integer(0)? as usize).zip(Some(row.integer(1)? != 0)));
    rows.iter().filter_map(|row| walk(row).transpose()).collect()
}

pub(super) struct Queue<'q> {
    pub(super) cx: &'q Context<'q>,
    pub(super) origin: &'q Url,
}

impl Queue<'_> {
    /// A statement whose `?1` is the origin.
    fn statement(&self, text: &'static str) -> Statement {
        sql!(text, self.origin.as_str())
    }

    fn schedule(&self, under_way: bool, due_at: Timestamp) -> Statement {
        self.statement(
            "INSERT OR REPLACE INTO walks (origin, under_way, due_at) VALUES (?1, ?2, ?3)",
        )
        .bind(under_way)
        .bind(due_at)
    }

    pub(super) async fn resume_at(
        &self,
        time: Timestamp,
        under_way: bool,
    ) -> Result<(), StoreError> {
        self.cx.query(self.schedule(under_way, time)).await.map(drop)
    }

    pub(super) async fn finish(&self, next_walk: Timestamp) -> Result<(), StoreError> {
        let clear = self.statement("DELETE FROM walk_queue WHERE origin = ?1");
        self.cx.batch(vec![clear, self.schedule(false, next_walk)]).await
    }

    pub(super) async fn add_files(&self, stage: Stage, urls: &[Url]) -> Result<(), StoreError> {
        let add = |urls: &[Url]| {
            let add = self.statement(
                "INSERT OR IGNORE INTO walk_queue (origin, key, url, stage, failures) SELECT ?1, ?2 || value, value, CAST(?2 AS INTEGER), 0 FROM json_each(?3)
                 LIMIT max(0, ?4 - (SELECT count(*) FROM walk_queue WHERE origin = ?1 AND stage IN (1, 3)))",
            );
            add.bind(stage as i64).bind(json!(urls).to_string()).bind(MAX_SITEMAPS)
        };
        let statements =
            urls[..urls.len().min(MAX_SITEMAPS as usize)].chunks(ROWS_PER_STATEMENT).map(add);
        self.cx.batch(statements.chain([self.schedule(true, self.cx.now())]).collect()).await
    }

    /// Each page is its record's key, its URL, and the time before which a reading of it is out of date.
    pub(super) async fn add_pages(
        &self,
        pages: &[(String, Url, Timestamp)],
    ) -> Result<(), StoreError> {
        let queued = self
            .cx
            .query(self.statement("SELECT count(*) FROM walk_queue WHERE origin = ?1"))
            .await?;
        if queued.first().map_or(Ok(0), |row| row.integer(0))? >= MAX_QUEUED {
            return Ok(());
        }
        let add = |pages: &[(String, Url, Timestamp)]| {
            let rows =
                pages.iter().map(|(key, url, since)| json!([key, url, since.as_millisecond()]));
            let add = self.statement(
                "INSERT OR IGNORE INTO walk_queue (origin, key, url, stage, failures) SELECT ?1, page.value ->> 0, page.value ->> 1, 2, 0 FROM json_each(?2) AS page
                 WHERE NOT EXISTS (SELECT 1 FROM records WHERE key = page.value ->> 0 AND in_sitemap AND fetched_at >= page.value ->> 2 AND written_at > ?3)",
            );
            add.bind(rows.collect::<Value>().to_string()).bind(horizon(self.cx))
        };
        for pages in pages.chunks(40 * ROWS_PER_STATEMENT) {
            self.cx.batch(pages.chunks(ROWS_PER_STATEMENT).map(add).collect()).await?;
        }
        Ok(())
    }

    /// The next items, all of one stage: every sitemap is read before any page, so no page is queued twice.
    pub(super) async fn next(&self) -> Result<Vec<Item>, StoreError> {
        let read = self.statement(
            "SELECT key, url, stage, EXISTS (SELECT 1 FROM records WHERE records.key = walk_queue.key) FROM walk_queue
             WHERE origin = ?1 AND stage = (SELECT min(stage) FROM walk_queue WHERE origin = ?1) AND stage < 3 ORDER BY failures LIMIT ?2",
        );
        let item = |row: &Row| {
            Ok(Item {
                key: row.text(0)?.to_owned(),
                url: row.text(1)?.parse().map_err(StoreError::database)?,
                stage: match row.integer(2)? {
                    0 => Stage::Records,
                    1 => Stage::Sitemap,
                    _ => Stage::Page,
                },
                is_stored: row.integer(3)? != 0,
            })
        };
        self.cx.query(read.bind(ITEMS_PER_QUERY)).await?.iter().map(item).collect()
    }

    /// Strikes an item off, together with what came of it.
    pub(super) async fn complete(
        &self,
        item: &Item,
        mut results: Vec<Statement>,
    ) -> Result<(), StoreError> {
        let strike = self.statement(match item.stage {
            Stage::Page => "DELETE FROM walk_queue WHERE origin = ?1 AND key = ?2",
            _ => "UPDATE walk_queue SET stage = 3 WHERE origin = ?1 AND key = ?2",
        });
        results.push(strike.bind(item.key.as_str()));
        self.cx.batch(results).await
    }

    /// Sends an item to the back of its stage, or gives it up until the next walk.
    pub(super) async fn fail(&self, item: &Item, may_pass: bool) -> Result<(), StoreError> {
        let fail = self.statement(
            "UPDATE walk_queue SET failures = failures + 1, stage = CASE WHEN failures + 1 < ?3 THEN stage ELSE 3 END WHERE origin = ?1 AND key = ?2",
        );
        let fail = fail.bind(item.key.as_str()).bind(if may_pass { MAX_FAILURES } else { 0 });
        self.cx.query(fail).await.map(drop)
    }
}
