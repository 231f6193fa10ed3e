//! The native backends: a SQLite file and process memory. They need a Tokio `LocalSet`, and can be
//! cloned to any thread.

mod database;
mod gate;
mod hot_cache;
mod lock;
mod runtime;

use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use self::database::Sqlite;
use self::gate::{Cells, ProcessGate};
use self::hot_cache::{Entries, MemoryCache};
pub use self::runtime::SystemRuntime;
use crate::{Platform, Runtime, StoreError};

/// The state that all the threads of one server share.
#[derive(Clone)]
pub struct Stores {
    database: Sqlite,
    hot_entries: Arc<Mutex<Entries>>,
    gate_cells: Arc<Mutex<Cells>>,
}

impl Stores {
    /// Opens the database in `folder`, and creates both if need be.
    ///
    /// # Errors
    /// The folder or the file cannot be used.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        std::fs::create_dir_all(folder).map_err(StoreError::database)?;
        Self::on(&folder.join("sitely.db"))
    }

    /// Stores that end with the process.
    ///
    /// # Errors
    /// SQLite cannot start.
    pub fn in_memory() -> Result<Self, StoreError> {
        Self::on(Path::new(":memory:"))
    }

    fn on(file: &Path) -> Result<Self, StoreError> {
        Ok(Self {
            database: Sqlite::open(file)?,
            hot_entries: Arc::default(),
            gate_cells: Arc::default(),
        })
    }

    /// The backends, on `runtime`'s clock.
    pub fn platform(&self, runtime: Rc<dyn Runtime>) -> Platform {
        Platform {
            hot_cache: Rc::new(MemoryCache {
                entries: Arc::clone(&self.hot_entries),
                runtime: Rc::clone(&runtime),
            }),
            database: Rc::new(self.database.clone()),
            gate: Rc::new(ProcessGate {
                cells: Arc::clone(&self.gate_cells),
                database: self.database.clone(),
                runtime: Rc::clone(&runtime),
            }),
            runtime,
            request_id: Rc::default(),
        }
    }
}
