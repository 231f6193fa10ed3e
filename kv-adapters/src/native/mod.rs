//! The native backends: two SQLite files and process memory. They need a Tokio `LocalSet`, and can be
//! cloned to any thread.

mod database;
mod gate;
mod hot_cache;
mod lock;
mod runtime;
mod shared_file;

use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use self::database::Sqlite;
use self::gate::FileGate;
use self::hot_cache::{Entries, MemoryCache};
pub use self::runtime::SystemRuntime;
use self::shared_file::SharedFile;
use crate::gate::memory::MemoryCells;
use crate::{Platform, Runtime, StoreError};

/// The state that all the threads of one server share.
#[derive(Clone)]
pub struct Stores {
    database: Sqlite,
    hot_entries: Arc<Mutex<Entries>>,
    shared_file: SharedFile,
    own_cells: Arc<Mutex<MemoryCells>>,
}

// A panic cannot leave a connection half used: SQLite rolls back whatever was not committed.
impl std::panic::UnwindSafe for Stores {}
impl std::panic::RefUnwindSafe for Stores {}

impl Stores {
    /// Opens the database in `folder`, and creates both if need be.
    ///
    /// # Errors
    /// The folder or the file cannot be used.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        std::fs::create_dir_all(folder).map_err(StoreError::database)?;
        Self::on(Some(folder))
    }

    /// Stores that end with the process.
    ///
    /// # Errors
    /// SQLite cannot start.
    pub fn in_memory() -> Result<Self, StoreError> {
        Self::on(None)
    }

    fn on(folder: Option<&Path>) -> Result<Self, StoreError> {
        Ok(Self {
            database: Sqlite::open(folder.map(|folder| folder.join("sitely.db")).as_deref())?,
            hot_entries: Arc::default(),
            shared_file: SharedFile::open(folder),
            own_cells: Arc::default(),
        })
    }

    /// The backends, on `runtime`'s clock.
    pub fn platform(&self, runtime: Rc<dyn Runtime>) -> Platform {
        Platform {
            hot_cache: Rc::new(MemoryCache {
                entries: Arc::clone(&self.hot_entries),
                file: self.shared_file.clone(),
                runtime: Rc::clone(&runtime),
            }),
            database: Rc::new(self.database.clone()),
            gate: Rc::new(FileGate {
                file: self.shared_file.clone(),
                own_cells: Arc::clone(&self.own_cells),
                runtime: Rc::clone(&runtime),
            }),
            runtime,
            request_id: Rc::default(),
        }
    }
}
