//! The gate in any SQL database, by compare-and-swap.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;

use super::{Gate, Kind, table};
use crate::{Advice, Database, Runtime, StoreError, elapsed};

const MAX_CONTENTION: Duration = Duration::from_secs(20);
const FIRST_BACKOFF: Duration = Duration::from_millis(4);
const MAX_BACKOFF: Duration = Duration::from_millis(256);

/// A [`Gate`] for any [`Database`], which all the processes on that database share. A step reads a
/// cell, and writes it back only if nobody else has meanwhile.
pub struct SqlGate {
    database: Rc<dyn Database>,
    runtime: Rc<dyn Runtime>,
}

impl SqlGate {
    /// Keeps its cells in a table that [`migrate`](crate::migrate) makes.
    pub fn new(database: Rc<dyn Database>, runtime: Rc<dyn Runtime>) -> Self {
        Self { database, runtime }
    }
}

#[async_trait(?Send)]
impl Gate for SqlGate {
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError> {
        let (database, runtime) = (self.database.as_ref(), &self.runtime);
        let (started, mut backoff) = (runtime.now(), FIRST_BACKOFF);
        while elapsed(started, runtime.now()) < MAX_CONTENTION {
            let (cell, version) = table::read(database, name).await?;
            let (decision, next) = kind.step(cell.as_ref(), event, runtime.now())?;
            let Some(next) = next else { return Ok(decision) };
            if table::write(database, name, next, version + 1).await? {
                return Ok(decision);
            }
            runtime.sleep(backoff * u32::from(runtime.random()[0]) / 255).await;
            backoff = (backoff * 2).min(MAX_BACKOFF);
        }
        Err(StoreError::gate(format_args!("a {kind:?} cell is too contended"))
            .with_advice(Advice::GiveUp))
    }

    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        table::sweep(self.database.as_ref(), self.runtime.now(), limit).await.map(Some)
    }

    fn is_optimistic(&self) -> bool {
        true
    }
}
