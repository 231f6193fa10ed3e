//! All of a job's results as one file, which is made as it is sent.

use std::io;
use std::rc::Rc;

use bytes::Bytes;
use futures_util::stream::LocalBoxStream;
use futures_util::{StreamExt, stream};
use sitely_api::ResultFormat;
use sitely_kv_adapters::Platform;

use super::csv::Sheet;
use super::rows;
use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::jobs::manage;
use crate::readings::columns::Column;

const ROWS_PER_QUERY: usize = 1000;

struct Export {
    platform: Platform,
    job_id: String,
    /// The last result that had come when it began.
    latest: i64,
    /// It has this many at least.
    expected: u64,
    /// Without one, it is NDJSON.
    sheet: Option<Sheet>,
}

/// Those that have come so far, in the order of their numbers.
pub(crate) async fn export(
    cx: &Context<'_>,
    id: &str,
    format: ResultFormat,
) -> Result<LocalBoxStream<'static, io::Result<Bytes>>, ApiError> {
    let (job, spec) = manage::find(cx, id).await?;
    let latest = cx
        .query(sql!("SELECT coalesce(max(rowid), 0) FROM job_results WHERE job_id = ?1", id))
        .await?;
    let mut columns = spec.reading.columns();
    for row in cx
        .query(sql!("SELECT columns FROM job_columns WHERE job_id = ?1 ORDER BY columns", id))
        .await?
    {
        columns.extend(row.json::<Vec<Column>>(0)?);
    }
    let export = Rc::new(Export {
        platform: cx.platform.clone(),
        job_id: job.id,
        latest: latest.first().map_or(Ok(0), |row| row.integer(0))?,
        expected: job.succeeded + job.failed,
        sheet: (format == ResultFormat::Csv).then(|| Sheet::new(columns)),
    });
    let header = export.sheet.as_ref().map(|sheet| sheet.header().map(Bytes::from));
    let parts =
        stream::try_unfold((0, 0), move |(after, sent)| Rc::clone(&export).part(after, sent));
    Ok(stream::iter(header).chain(parts).boxed_local())
}

impl Export {
    /// Also returns the last number in it, and how many results have then been sent.
    async fn part(
        self: Rc<Self>,
        after: i64,
        sent: u64,
    ) -> io::Result<Option<(Bytes, (i64, u64))>> {
        let read = self.platform.database.query(rows::by_number(
            &self.job_id,
            after,
            self.latest,
            ROWS_PER_QUERY,
        ));
        let rows = self
            .platform
            .ok_or_log(read.await)
            .ok_or_else(|| io::Error::other("the database failed"))?;
        let Some(last) = rows.last() else {
            let is_whole = sent >= self.expected;
            return if is_whole {
                Ok(None)
            } else {
                Err(io::Error::other("the job has been deleted"))
            };
        };
        let mut part = Vec::new();
        for row in &rows {
            let result = row.text(1).map_err(io::Error::other)?;
            match &self.sheet {
                Some(sheet) => sheet.write(&serde_json::from_str(result)?, &mut part)?,
                None => part.extend(result.bytes().chain([b'\n'])),
            }
        }
        Ok(Some((
            part.into(),
            (last.integer(0).map_err(io::Error::other)?, sent + rows.len() as u64),
        )))
    }
}
