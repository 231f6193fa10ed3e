//! Cells in this process's memory.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Cell, Kind};
use crate::StoreError;

#[derive(Default)]
pub(crate) struct MemoryCells(pub(crate) HashMap<String, Cell>);

impl MemoryCells {
    /// Returns the decision, and whether the cell changed.
    pub(crate) fn step(
        &mut self,
        kind: Kind,
        name: &str,
        event: &str,
        now: Timestamp,
    ) -> Result<(String, bool), StoreError> {
        let (decision, next) = kind.step(self.0.get(name), event, now)?;
        let changed = next.is_some();
        match next {
            Some(cell) if now < cell.expires_at => drop(self.0.insert(name.to_owned(), cell)),
            Some(_) => drop(self.0.remove(name)),
            None => {}
        }
        Ok((decision, changed))
    }
}
