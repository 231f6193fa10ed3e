//! The database, as a SQLite file.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode, TransactionBehavior, params_from_iter};
use tokio::sync::oneshot;

use super::lock::lock;
use crate::{Advice, Database, Row, Sql, Statement, StoreError};

/// How long a statement waits for another process's lock.
pub(super) const MAX_LOCK_WAIT: Duration = Duration::from_secs(1);
const READERS: usize = 2;

/// Reads have connections of their own, so that they go on while a write waits.
#[derive(Clone)]
pub(super) struct Sqlite {
    writer: Arc<Mutex<Pool>>,
    readers: Option<Arc<Mutex<Pool>>>,
}

/// Connections, and the calls that wait for one. A connection goes from call to call on its own thread, so an
/// executor that is busy with pages holds up nobody else's.
struct Pool {
    idle: Vec<Channel>,
    waiting: VecDeque<Call>,
}

type Call = Box<dyn FnOnce(&mut Channel) + Send>;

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
        let channel = |_| {
            let connection = connect(file.unwrap_or(":memory:".as_ref())).map_err(failed)?;
            Ok(Channel { connection, locked_out: None })
        };
        let pool = |size: usize| {
            let idle = (0..size).map(channel).collect::<Result<_, StoreError>>()?;
            Ok::<_, StoreError>(Arc::new(Mutex::new(Pool { idle, waiting: VecDeque::new() })))
        };
        Ok(Self { writer: pool(1)?, readers: file.map(|_| pool(READERS)).transpose()? })
    }

    /// Runs off the executor's thread, since a commit waits for the disk.
    async fn with_connection<T: Send + 'static>(
        &self,
        is_read: bool,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (asked, (answer, answered)) = (Instant::now(), oneshot::channel());
        let call = move |channel: &mut Channel| {
            let outcome = match channel.locked_out.as_ref().filter(|(when, _)| asked < *when) {
                _ if answer.is_closed() => return,
                // It has waited for that lock already, behind the call that gave up.
                Some((_, error)) => Err(error.clone()),
                None => work(&mut channel.connection).map_err(failed).inspect_err(|error| {
                    if error.advice() == Advice::LeaveAlone {
                        channel.locked_out = Some((Instant::now(), error.clone()));
                    }
                }),
            };
            _ = answer.send(outcome);
        };
        let pool = Arc::clone(self.readers.as_ref().filter(|_| is_read).unwrap_or(&self.writer));
        lock(&pool).waiting.push_back(Box::new(call));
        tokio::task::spawn_blocking(move || work_off(&pool));
        answered.await.map_err(StoreError::database)?
    }
}

/// Returns at once if every connection is at work, since one of those will take the calls that wait.
fn work_off(pool: &Mutex<Pool>) {
    let Some(mut channel) = lock(pool).idle.pop() else { return };
    loop {
        let mut pool = lock(pool);
        let Some(call) = pool.waiting.pop_front() else { return pool.idle.push(channel) };
        drop(pool);
        call(&mut channel);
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
        self.readers.is_some()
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
