//! The native backends: a SQLite file and process memory. They need a Tokio `LocalSet`, and can be
//! cloned to any thread.

mod database;
mod gate;
mod hot_cache;

use std::io::Write;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;

use self::database::Sqlite;
use self::gate::{Cells, ProcessGate};
use self::hot_cache::{Entries, MemoryCache};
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

/// The system's clock and randomness, and standard error.
pub struct SystemRuntime;

#[async_trait(?Send)]
impl Runtime for SystemRuntime {
    fn now(&self) -> Timestamp {
        let now = Timestamp::try_from(SystemTime::now())
            .and_then(|now| Timestamp::from_millisecond(now.as_millisecond()));
        now.unwrap_or_default()
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }

    #[expect(
        clippy::expect_used,
        reason = "no key can be made safely without it, and no input can cause it"
    )]
    fn random(&self) -> [u8; 32] {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).expect("the system has no source of randomness");
        bytes
    }

    async fn defer(&self, work: LocalBoxFuture<'static, ()>) {
        tokio::task::spawn_local(work);
    }

    fn log(&self, line: &str) {
        // A closed log must not fail a request.
        let _ = writeln!(std::io::stderr().lock(), "{line}");
    }
}

/// No update of these stores can be left half done, so a poisoned lock is still good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
