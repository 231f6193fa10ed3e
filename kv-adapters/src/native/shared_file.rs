//! `gate.db`, through which the servers on one state folder agree. It is apart from the database, so that
//! hits go on while that is locked or full.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

use super::database::{MAX_LOCK_WAIT, connect};
use super::lock::lock;
use crate::{Runtime, StoreError, elapsed};

const RETRY: Duration = Duration::from_millis(1);

/// A commit does not wait for the disk, so it outlives the process but perhaps not a power cut.
const SCHEMA: &str = "
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS cells (name TEXT PRIMARY KEY, expires_at INTEGER NOT NULL, state TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS changes (number INTEGER PRIMARY KEY, key TEXT NOT NULL, digest INTEGER);";

/// A file that cannot be opened fails each call instead, and the service does without its gate.
#[derive(Clone)]
pub(super) struct SharedFile(Arc<Result<Mutex<Connection>, StoreError>>);

impl SharedFile {
    pub(super) fn open(folder: Option<&Path>) -> Self {
        let open = || {
            let connection = connect(&folder.map_or(":memory:".into(), |own| own.join("gate.db")))?;
            connection.execute_batch(SCHEMA)?;
            // A new database has no such table, and one that cannot be written is tried again at the next start.
            _ = folder.map(|folder| take_over_cells(&connection, &folder.join("sitely.db")));
            // Calls run on an executor's thread, which must not sleep.
            connection.busy_timeout(Duration::ZERO)?;
            Ok(Mutex::new(connection))
        };
        Self(Arc::new(open().map_err(failed)))
    }

    /// Runs on the caller's thread, since it takes microseconds. It fails at once if the file is locked.
    pub(super) fn run<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<rusqlite::Result<T>, StoreError> {
        let connection = self.0.as_ref().as_ref().map_err(Clone::clone)?;
        Ok(work(&mut lock(connection)))
    }

    /// The same, but it waits a while for another process's lock.
    pub(super) async fn write<T>(
        &self,
        runtime: &dyn Runtime,
        work: impl Fn(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let started = runtime.now();
        loop {
            match self.run(&work)? {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && elapsed(started, runtime.now()) < MAX_LOCK_WAIT =>
                {
                    runtime.sleep(RETRY).await;
                }
                done => return done.map_err(failed),
            }
        }
    }
}

/// Format 1 kept the hosts' cells in the database.
fn take_over_cells(connection: &Connection, database: &Path) -> rusqlite::Result<()> {
    let database = connect(database)?;
    let mut read = database.prepare("SELECT name, expires_at, state FROM gate_cells")?;
    let cells = read.query_map((), |row| <(String, i64, String)>::try_from(row))?;
    let cells = cells.collect::<rusqlite::Result<Vec<_>>>()?;
    if cells.is_empty() {
        return Ok(());
    }
    for cell in cells {
        connection.execute("INSERT OR IGNORE INTO cells VALUES (?1, ?2, ?3)", cell)?;
    }
    database.execute_batch("DELETE FROM gate_cells")
}

fn failed(error: rusqlite::Error) -> StoreError {
    StoreError::gate(format_args!("gate.db: {error}")).in_sqlite()
}
