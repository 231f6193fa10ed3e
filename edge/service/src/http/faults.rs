//! Injected faults, for the end-to-end tests. Compiled only with the `faults` feature.
//!
//! A request that carries the admin secret and `X-Sitely-Fault: hot_cache, database, gate` finds
//! the backends that it names failing.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use http::request::Parts;
use sitely_kv_adapters::gate::{Gate, Kind};
use sitely_kv_adapters::{Database, HotCache, Row, Statement, StoreError};

use super::request::header;
use crate::context::Context;
use crate::operations::auth::Authority;

pub(super) async fn inject<'c>(mut cx: Context<'c>, head: &Parts) -> Context<'c> {
    let Some(names) = header(head, "x-sitely-fault") else { return cx };
    if !matches!(Authority::of(&cx, header(head, "x-admin-secret")).await, Ok(Authority::Operator))
    {
        return cx;
    }
    for name in names.split(',').map(str::trim) {
        match name {
            "hot_cache" => cx.platform.hot_cache = Rc::new(Down),
            "database" => cx.platform.database = Rc::new(Down),
            "gate" => cx.platform.gate = Rc::new(Down),
            _ => {}
        }
    }
    cx
}

struct Down;

const CAUSE: &str = "an injected fault";

#[async_trait(?Send)]
impl HotCache for Down {
    async fn get(&self, _: &str) -> Result<Option<String>, StoreError> {
        Err(StoreError::hot_cache(CAUSE))
    }

    async fn put(&self, _: &str, _: &str, _: Duration) -> Result<(), StoreError> {
        Err(StoreError::hot_cache(CAUSE))
    }

    async fn delete(&self, _: &str) -> Result<(), StoreError> {
        Err(StoreError::hot_cache(CAUSE))
    }

    async fn sweep(&self, _: usize) -> Result<Option<usize>, StoreError> {
        Err(StoreError::hot_cache(CAUSE))
    }
}

#[async_trait(?Send)]
impl Database for Down {
    async fn query(&self, _: Statement) -> Result<Vec<Row>, StoreError> {
        Err(StoreError::database(CAUSE))
    }

    async fn batch(&self, _: Vec<Statement>) -> Result<(), StoreError> {
        Err(StoreError::database(CAUSE))
    }
}

#[async_trait(?Send)]
impl Gate for Down {
    async fn step(&self, _: Kind, _: &str, _: &str) -> Result<String, StoreError> {
        Err(StoreError::gate(CAUSE))
    }

    async fn sweep(&self, _: usize) -> Result<Option<usize>, StoreError> {
        Err(StoreError::gate(CAUSE))
    }
}
