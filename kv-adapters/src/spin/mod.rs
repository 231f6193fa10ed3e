//! The Spin backends: its default key-value store and SQLite database.

mod key_value;
mod runtime;
mod sqlite;

use std::rc::Rc;

use self::runtime::SpinRuntime;
use crate::Platform;
use crate::gate::SqlGate;

/// The backends for one request.
pub fn platform() -> Platform {
    let database = Rc::new(sqlite::Sqlite::default());
    Platform {
        hot_cache: Rc::new(key_value::KeyValue),
        gate: Rc::new(SqlGate::new(Rc::clone(&database) as _, Rc::new(SpinRuntime))),
        database,
        runtime: Rc::new(SpinRuntime),
        request_id: Rc::default(),
    }
}
