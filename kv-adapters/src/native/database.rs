//! The database, as a SQLite file.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode, TransactionBehavior, params_from_iter};
use tokio::sync::Mutex;

use crate::{Advice, Database, Row, Sql, Statement, StoreError};

/// How long a statement waits for another process's lock.
pub(super) const MAX_LOCK_WAIT: Duration = Duration::from_secs(1);
const READERS: usize = 2;

/// Reads have connections of their own, so that they go on while a write waits.
#[derive(Clone)]
pub(super) struct Sqlite {
    writer: Arc<Mutex<Channel>>,
    readers: Arc<[Arc<Mutex<Channel>>]>,
}

struct Channel {
    connection: Connection,
    /// When it last gave up on a lock, and with what error.
    locked_out: Option<(Instant, StoreError)>,
}

/// A file that cannot be written now can still be read, so only one that is no database is an error.
pub(super) fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(file)?;
    connection.busy_timeout(MAX_LOCK_WAIT)?;
    connection.set_prepared_statement_cache_capacity(64);
    match connection.execute_batch("PRAGMA journal_mode = WAL") {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Err(error),
        _ => Ok(connection),
    }
}

impl Sqlite {
    /// Without a file, the database ends with the process.
    pub(super) fn open(file: Option<&Path>) -> Result<Self, StoreError> {
        let channel = || {
            let connection = connect(file.unwrap_or(":memory:".as_ref())).map_err(failed)?;
            Ok(Arc::new(Mutex::new(Channel { connection, locked_out: None })))
        };
        let readers = if file.is_some() { READERS } else { 0 };
        Ok(Self {
            writer: channel()?,
            readers: (0..readers).map(|_| channel()).collect::<Result<_, _>>()?,
        })
    }

    /// Runs off the executor's thread, since a commit waits for the disk. Calls wait for their connection
    /// here, so there is one thread for each connection, however many calls there are.
    async fn with_connection<T: Send + 'static>(
        &self,
        is_read: bool,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (asked, readers) = (Instant::now(), if is_read { &self.readers[..] } else { &[] });
        let mut channel = match readers.iter().find_map(|own| Arc::clone(own).try_lock_owned().ok())
        {
            Some(free) => free,
            None => Arc::clone(readers.first().unwrap_or(&self.writer)).lock_owned().await,
        };
        // It has waited for that lock already, behind the call that gave up.
        if let Some((_, error)) = channel.locked_out.as_ref().filter(|(when, _)| asked < *when) {
            return Err(error.clone());
        }
        let done = tokio::task::spawn_blocking(move || {
            work(&mut channel.connection).map_err(failed).inspect_err(|error| {
                if error.advice() == Advice::LeaveAlone {
                    channel.locked_out = Some((Instant::now(), error.clone()));
                }
            })
        });
        done.await.map_err(StoreError::database)?
    }
}

fn failed(error: rusqlite::Error) -> StoreError {
    StoreError::database(error).in_sqlite()
}

#[async_trait(?Send)]
impl Database for Sqlite {
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        self.with_connection(statement.is_read(), move |connection| run(connection, statement))
            .await
    }

    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        self.with_connection(false, move |connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            statements
                .into_iter()
                .try_for_each(|statement| run(&transaction, statement).map(drop))?;
            transaction.commit()
        })
        .await
    }

    /// Another server may be using the same file.
    fn joins_instances(&self) -> bool {
        !self.readers.is_empty()
    }
}

fn run(connection: &Connection, statement: Statement) -> rusqlite::Result<Vec<Row>> {
    let mut prepared = connection.prepare_cached(statement.sql)?;
    let columns = prepared.column_count();
    let read = |row: &rusqlite::Row<'_>, column| {
        Ok(match row.get_ref(column)? {
            ValueRef::Null => Sql::Null,
            ValueRef::Integer(integer) => Sql::Integer(integer),
            _ => Sql::Text(row.get(column)?),
        })
    };
    let params = statement.params.into_iter().map(|value| match value {
        Sql::Null => Value::Null,
        Sql::Integer(integer) => Value::Integer(integer),
        Sql::Text(text) => Value::Text(text),
    });
    let rows = prepared.query_map(params_from_iter(params), |row| {
        (0..columns).map(|column| read(row, column)).collect::<rusqlite::Result<_>>().map(Row)
    })?;
    rows.collect()
}
