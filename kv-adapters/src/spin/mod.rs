//! The Spin backends: its default key-value store and SQLite database.

mod key_value;
mod listing_lock;
mod runtime;
mod sqlite;

use std::rc::Rc;

use self::runtime::SpinRuntime;
use self::sqlite::Sqlite;
use crate::Platform;
use crate::gate::SqlGate;

/// The backends for one request.
pub fn platform() -> Platform {
    Platform {
        hot_cache: Rc::new(key_value::KeyValue),
        gate: Rc::new(SqlGate::new(Rc::new(Sqlite::for_gate()), Rc::new(SpinRuntime))),
        database: Rc::new(Sqlite::default()),
        runtime: Rc::new(SpinRuntime),
        request_id: Rc::default(),
    }
}
