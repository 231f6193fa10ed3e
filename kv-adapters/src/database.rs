//! SQL, within what D1, Spin's SQLite and SQLite itself all accept.
//!
//! That means at most 100 parameters, rows under 2 MB, integers under 2^53, no `LIKE` on long text,
//! and no `BEGIN`: a [batch](Database::batch) is the only transaction. D1 binds an integer as a real, so
//! one that is divided needs a `CAST`.
//!
//! A call can take effect and yet fail, and is then made again. So a write must do no harm when it runs twice.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::de::DeserializeOwned;

use crate::StoreError;

/// A SQLite database.
#[async_trait(?Send)]
pub trait Database {
    /// Runs one statement, and returns its rows.
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError>;

    /// Runs all of the statements or none.
    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError>;

    /// Whether several instances of the service share it on one machine. Then a query is cheap, and
    /// the only way for one of them to hear of another's change.
    fn joins_instances(&self) -> bool {
        false
    }
}

/// SQL and its parameters. The SQL is `'static`, so no input can end up in it.
#[derive(Debug, Clone)]
pub struct Statement {
    /// The text, with `?1`, `?2` and so on for parameters.
    pub sql: &'static str,
    /// The parameters, in order.
    pub params: Vec<Sql>,
}

impl Statement {
    /// A statement with no parameters bound yet.
    pub fn new(sql: &'static str) -> Self {
        Self { sql, params: Vec::new() }
    }

    /// Binds the next parameter.
    #[must_use]
    pub fn bind(mut self, value: impl Into<Sql>) -> Self {
        self.params.push(value.into());
        self
    }

    /// Whether it surely writes nothing.
    #[doc(hidden)]
    pub fn is_read(&self) -> bool {
        self.sql.starts_with("SELECT")
    }
}

/// A value in a column.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sql {
    /// `NULL`.
    Null,
    /// An integer, or a time in milliseconds since the epoch.
    Integer(i64),
    /// Text.
    Text(String),
}

impl From<i64> for Sql {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<bool> for Sql {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl From<Timestamp> for Sql {
    fn from(time: Timestamp) -> Self {
        Self::Integer(time.as_millisecond())
    }
}

impl From<String> for Sql {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Sql {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Sql {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl<T: Into<Sql>> From<Option<T>> for Sql {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// The columns of one row, in the statement's order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row(pub Vec<Sql>);

impl Row {
    /// # Errors
    /// The column is missing or holds something else.
    pub fn text(&self, column: usize) -> Result<&str, StoreError> {
        match self.0.get(column) {
            Some(Sql::Text(text)) => Ok(text),
            _ => Err(StoreError::database(format_args!("column {column} holds no text"))),
        }
    }

    /// # Errors
    /// The column is missing or holds something else.
    pub fn integer(&self, column: usize) -> Result<i64, StoreError> {
        match self.0.get(column) {
            Some(Sql::Integer(integer)) => Ok(*integer),
            _ => Err(StoreError::database(format_args!("column {column} holds no integer"))),
        }
    }

    /// # Errors
    /// The column is missing, or holds something other than this type's JSON.
    pub fn json<T: DeserializeOwned>(&self, column: usize) -> Result<T, StoreError> {
        serde_json::from_str(self.text(column)?).map_err(StoreError::database)
    }

    /// A time, unless the column holds none.
    #[doc(hidden)]
    pub fn time(&self, column: usize) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.integer(column).ok()?).ok()
    }

    /// As [`json`](Self::json), for a column that may be `NULL`.
    #[doc(hidden)]
    pub fn optional_json<T: DeserializeOwned>(
        &self,
        column: usize,
    ) -> Result<Option<T>, StoreError> {
        self.text(column).ok().map(|_| self.json(column)).transpose()
    }
}
