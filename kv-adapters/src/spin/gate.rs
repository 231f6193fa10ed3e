//! The gate in SQLite. A step reads a cell, and writes it back only if nobody else has meanwhile.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;

use super::SpinRuntime;
use crate::gate::{Gate, Kind, table};
use crate::{Database, Runtime, StoreError, elapsed};

const MAX_CONTENTION: Duration = Duration::from_secs(20);
const MAX_BACKOFF_MS: u64 = 256;

pub(super) struct TableGate(pub(super) Rc<dyn Database>);

#[async_trait(?Send)]
impl Gate for TableGate {
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError> {
        let (started, mut backoff_ms) = (SpinRuntime.now(), 4);
        while elapsed(started, SpinRuntime.now()) < MAX_CONTENTION {
            let (cell, version) = table::read(self.0.as_ref(), name).await?;
            let (decision, next) = kind.step(cell.as_ref(), event, SpinRuntime.now())?;
            let Some(next) = next else { return Ok(decision) };
            if table::write(self.0.as_ref(), name, next, version + 1).await? {
                return Ok(decision);
            }
            SpinRuntime
                .sleep(Duration::from_millis(backoff_ms * u64::from(SpinRuntime.random()[0]) / 255))
                .await;
            backoff_ms = (backoff_ms * 2).min(MAX_BACKOFF_MS);
        }
        Err(StoreError::gate(format_args!("a {kind:?} cell is too contended")))
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        table::sweep(self.0.as_ref(), SpinRuntime.now(), limit).await.map(Some)
    }
}
