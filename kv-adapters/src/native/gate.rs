//! The gate, in the file that all the servers on one state folder share. Capacity is each process's own.

use std::rc::Rc;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use super::lock::lock;
use super::shared_file::SharedFile;
use crate::gate::memory::MemoryCells;
use crate::gate::{Cell, Gate, Kind};
use crate::{Runtime, StoreError};

pub(super) struct FileGate {
    pub(super) file: SharedFile,
    pub(super) own_cells: Arc<Mutex<MemoryCells>>,
    pub(super) runtime: Rc<dyn Runtime>,
}

#[async_trait(?Send)]
impl Gate for FileGate {
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError> {
        let runtime = self.runtime.as_ref();
        if kind == Kind::Capacity {
            return lock(&self.own_cells).step(kind, name, event, runtime.now());
        }
        let step = |connection: &mut Connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let stepped = kind.step(read(&transaction, name)?.as_ref(), event, runtime.now());
            if let Ok((_, Some(cell))) = &stepped {
                let upsert = "INSERT INTO cells VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET expires_at = ?2, state = ?3";
                let values = (name, cell.expires_at.as_millisecond(), &cell.state);
                transaction.prepare_cached(upsert)?.execute(values)?;
            }
            transaction.commit().map(|()| stepped)
        };
        Ok(self.file.write(runtime, step).await??.0)
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        let now = self.runtime.now();
        let own = lock(&self.own_cells).sweep(now);
        let delete = "DELETE FROM cells WHERE rowid IN (SELECT rowid FROM cells WHERE expires_at <= ?1 LIMIT ?2)";
        let sweep = |connection: &mut Connection| {
            connection.execute(delete, (now.as_millisecond(), limit as i64))
        };
        Ok(Some(own + self.file.write(self.runtime.as_ref(), sweep).await?))
    }
}

fn read(connection: &Connection, name: &str) -> rusqlite::Result<Option<Cell>> {
    let cell = |row: &rusqlite::Row<'_>| {
        let expires_at = Timestamp::from_millisecond(row.get(1)?).unwrap_or_default();
        Ok(Cell { state: row.get(0)?, expires_at, is_urgent: false })
    };
    let select = "SELECT state, expires_at FROM cells WHERE name = ?1";
    connection.prepare_cached(select)?.query_row([name], cell).optional()
}
