use std::path::Path;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, TransactionBehavior, params_from_iter};

use super::lock::lock;
use crate::{Database, Row, Sql, Statement, StoreError};

#[derive(Clone)]
pub(super) struct Sqlite(Arc<Mutex<Connection>>);

impl Sqlite {
    pub(super) fn open(file: &Path) -> Result<Self, StoreError> {
        let connection = Connection::open(file).map_err(StoreError::database)?;
        connection.execute_batch("PRAGMA journal_mode = WAL").map_err(StoreError::database)?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Runs off the executor's thread, since a commit waits for the disk.
    async fn with_connection<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let connection = Arc::clone(&self.0);
        let done = tokio::task::spawn_blocking(move || work(&mut lock(&connection))).await;
        done.map_err(StoreError::database)?.map_err(StoreError::database)
    }
}

#[async_trait(?Send)]
impl Database for Sqlite {
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        self.with_connection(move |connection| run(connection, statement)).await
    }

    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        self.with_connection(move |connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            statements
                .into_iter()
                .try_for_each(|statement| run(&transaction, statement).map(drop))?;
            transaction.commit()
        })
        .await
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
