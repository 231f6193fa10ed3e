//! Cells in this process's memory.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Cell, Kind};
use crate::StoreError;

#[derive(Default)]
pub(crate) struct MemoryCells(HashMap<String, Cell>);

impl MemoryCells {
    pub(crate) fn step(
        &mut self,
        kind: Kind,
        name: &str,
        event: &str,
        now: Timestamp,
    ) -> Result<String, StoreError> {
        let (decision, next) = kind.step(self.0.get(name), event, now)?;
        match next {
            Some(cell) if now < cell.expires_at => drop(self.0.insert(name.to_owned(), cell)),
            Some(_) => drop(self.0.remove(name)),
            None => {}
        }
        Ok(decision)
    }

    /// Deletes the idle cells, and says how many.
    pub(crate) fn sweep(&mut self, now: Timestamp) -> usize {
        self.0.extract_if(|_, cell| cell.expires_at <= now).count()
    }
}
