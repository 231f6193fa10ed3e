//! Cells in the `gate_cells` table.

use jiff::Timestamp;

use super::Cell;
use crate::{Database, Statement, StoreError};

/// A cell and its version, which is 0 where there is none.
pub(super) async fn read(
    database: &dyn Database,
    name: &str,
) -> Result<(Option<Cell>, i64), StoreError> {
    let rows = database
        .query(
            Statement::new("SELECT state, expires_at, version FROM gate_cells WHERE name = ?1")
                .bind(name),
        )
        .await?;
    let Some(row) = rows.first() else { return Ok((None, 0)) };
    let expires_at = Timestamp::from_millisecond(row.integer(1)?).map_err(StoreError::gate)?;
    Ok((
        Some(Cell { state: row.text(0)?.to_owned(), expires_at, is_urgent: false }),
        row.integer(2)?,
    ))
}

/// Writes `version` of a cell, unless that one or a later is there already. Says whether it did.
pub(super) async fn write(
    database: &dyn Database,
    name: &str,
    cell: Cell,
    version: i64,
) -> Result<bool, StoreError> {
    let upsert = Statement::new(
        "INSERT INTO gate_cells (name, version, expires_at, state) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (name) DO UPDATE SET version = ?2, expires_at = ?3, state = ?4 WHERE version < ?2 RETURNING 1",
    );
    Ok(!database
        .query(upsert.bind(name).bind(version).bind(cell.expires_at).bind(cell.state))
        .await?
        .is_empty())
}

pub(super) async fn sweep(
    database: &dyn Database,
    now: Timestamp,
    limit: usize,
) -> Result<usize, StoreError> {
    let delete = "DELETE FROM gate_cells WHERE name IN (SELECT name FROM gate_cells WHERE expires_at <= ?1 LIMIT ?2) RETURNING 1";
    Ok(database.query(Statement::new(delete).bind(now).bind(limit as i64)).await?.len())
}
