//! Spin's default SQLite database.

use std::cell::RefCell;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use spin_sdk::sqlite::{Connection, Value};

use crate::{Advice, Database, Row, Sql, Statement, StoreError};

/// One request's connections. Each runs one statement or transaction at a time.
#[derive(Default)]
pub(super) struct Sqlite {
    idle: RefCell<Vec<Connection>>,
    skips_sync: bool,
}

impl Sqlite {
    /// Its commits do not wait for the disk, so a power cut can undo the last of them. Every request writes to the
    /// gate, and a crowd would otherwise queue for seconds.
    pub(super) fn for_gate() -> Self {
        Self { skips_sync: true, ..Self::default() }
    }

    async fn connect(&self) -> Result<Connection, StoreError> {
        static IS_CHECKED: AtomicBool = AtomicBool::new(false);
        if let Some(connection) = self.idle.borrow_mut().pop() {
            return Ok(connection);
        }
        let connection = Connection::open_default().await.map_err(failed)?;
        if !IS_CHECKED.load(Ordering::Relaxed) {
            // With this mode readers pass writers. A hosted database may refuse it.
            let mode = run(&connection, Statement::new("PRAGMA journal_mode = WAL")).await;
            if mode.is_ok_and(|rows| rows.first().is_some_and(|row| row.text(0) == Ok("memory"))) {
                let cause = "Spin has it in memory, where each connection gets an empty one; start Spin with --state-dir";
                return Err(StoreError::database(cause).with_advice(Advice::GiveUp));
            }
            IS_CHECKED.store(true, Ordering::Relaxed);
        }
        if self.skips_sync {
            _ = run(&connection, Statement::new("PRAGMA synchronous = NORMAL")).await;
        }
        Ok(connection)
    }
}

/// Only a hosted database's faults may pass, and those are not SQLite's own words.
fn failed(error: impl Display) -> StoreError {
    let error = StoreError::database(error);
    let is_local = ["locked", "readonly", "is full", "constraint", "no such", "syntax"]
        .iter()
        .any(|word| error.to_string().contains(word));
    if is_local { error.in_sqlite() } else { error }
}

#[async_trait(?Send)]
impl Database for Sqlite {
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        let connection = self.connect().await?;
        let rows = run(&connection, statement).await?;
        self.idle.borrow_mut().push(connection);
        Ok(rows)
    }

    fn joins_instances(&self) -> bool {
        true
    }

    /// After a failure the connection is dropped, which rolls the transaction back.
    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        let connection = self.connect().await?;
        for statement in [Statement::new("BEGIN IMMEDIATE")]
            .into_iter()
            .chain(statements)
            .chain([Statement::new("COMMIT")])
        {
            run(&connection, statement).await?;
        }
        self.idle.borrow_mut().push(connection);
        Ok(())
    }
}

async fn run(connection: &Connection, statement: Statement) -> Result<Vec<Row>, StoreError> {
    let params = statement.params.into_iter().map(|value| match value {
        Sql::Null => Value::Null,
        Sql::Integer(integer) => Value::Integer(integer),
        Sql::Text(text) => Value::Text(text),
    });
    let started = connection.execute(statement.sql, params).await.map_err(failed)?;
    // A statement's failure shows only once its rows are read.
    let rows = started.collect().await.map_err(failed)?;
    let read = |value| match value {
        Value::Integer(integer) => Sql::Integer(integer),
        Value::Text(text) => Sql::Text(text),
        Value::Null | Value::Real(_) | Value::Blob(_) => Sql::Null,
    };
    Ok(rows.into_iter().map(|row| Row(row.values.into_iter().map(read).collect())).collect())
}
