//! The database, on D1.

use std::rc::Rc;

use async_trait::async_trait;
use worker::js_sys::Array;
use worker::wasm_bindgen::JsValue;
use worker::{D1Database, D1PreparedStatement, Env};

use super::advice::d1_failed;
use super::calls::Calls;
use crate::{Database, Row, Sql, Statement, StoreError};

pub(super) struct D1(pub(super) Env, pub(super) Rc<Calls>);

impl D1 {
    fn database(&self) -> Result<D1Database, StoreError> {
        self.1.d1.update(|calls| calls + 1);
        self.0.d1("DB").map_err(d1_failed)
    }
}

#[async_trait(?Send)]
impl Database for D1 {
    async fn query(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        let rows =
            prepare(&self.database()?, &statement)?.raw_js_value().await.map_err(d1_failed)?;
        let read = |value: JsValue| match value.as_f64() {
            Some(number) => Sql::Integer(number as i64),
            None => value.as_string().into(),
        };
        Ok(rows.iter().map(|row| Row(Array::from(row).iter().map(read).collect())).collect())
    }

    async fn batch(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        let database = self.database()?;
        let prepared = statements
            .iter()
            .map(|statement| prepare(&database, statement))
            .collect::<Result<_, _>>()?;
        database.batch(prepared).await.map(drop).map_err(d1_failed)
    }
}

fn prepare(
    database: &D1Database,
    statement: &Statement,
) -> Result<D1PreparedStatement, StoreError> {
    let param = |value: &Sql| match value {
        Sql::Null => JsValue::NULL,
        // An `i64` would become a BigInt, which D1 refuses.
        Sql::Integer(integer) => JsValue::from_f64(*integer as f64),
        Sql::Text(text) => JsValue::from_str(text),
    };
    let params: Vec<_> = statement.params.iter().map(param).collect();
    database.prepare(statement.sql).bind(&params).map_err(d1_failed)
}
