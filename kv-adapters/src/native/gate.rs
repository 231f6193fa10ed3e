//! The gate in process memory. Hosts are written through to the database, to outlive a restart.

use std::rc::Rc;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;

use super::database::Sqlite;
use super::lock::lock;
use crate::gate::memory::MemoryCells;
use crate::gate::{Gate, Kind, table};
use crate::{Runtime, StoreError};

#[derive(Default)]
pub(super) struct Cells {
    memory: MemoryCells,
    /// Grows with every write, so that of two that overtake each other the later stands.
    version: i64,
}

pub(super) struct ProcessGate {
    pub(super) cells: Arc<Mutex<Cells>>,
    pub(super) database: Sqlite,
    pub(super) runtime: Rc<dyn Runtime>,
}

#[async_trait(?Send)]
impl Gate for ProcessGate {
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError> {
        if kind == Kind::Host && !lock(&self.cells).memory.0.contains_key(name) {
            let (stored, version) = table::read(&self.database, name).await?;
            let mut cells = lock(&self.cells);
            cells.version = cells.version.max(version);
            if let Some(stored) = stored {
                cells.memory.0.entry(name.to_owned()).or_insert(stored);
            }
        }
        let (decision, to_store) = {
            let mut cells = lock(&self.cells);
            let (decision, changed) = cells.memory.step(kind, name, event, self.runtime.now())?;
            cells.version += 1;
            (
                decision,
                cells
                    .memory
                    .0
                    .get(name)
                    .filter(|_| changed && kind == Kind::Host)
                    .map(|cell| (cell.clone(), cells.version)),
            )
        };
        if let Some((cell, version)) = to_store {
            let database = self.database.clone();
            let name = name.to_owned();
            // Memory decides. Waiting for the disk would only make a granted request late.
            self.runtime
                .defer(Box::pin(
                    async move { _ = table::write(&database, &name, cell, version).await },
                ))
                .await;
        }
        Ok(decision)
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        let now = self.runtime.now();
        let in_memory =
            lock(&self.cells).memory.0.extract_if(|_, cell| cell.expires_at <= now).count();
        Ok(Some(in_memory.max(table::sweep(&self.database, now, limit).await?)))
    }
}
