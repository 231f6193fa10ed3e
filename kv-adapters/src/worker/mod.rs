//! The Cloudflare Workers backends: KV, D1 and Durable Objects.

mod advice;
mod calls;
mod d1;
mod gate;
mod kv;
#[expect(missing_docs, reason = "`durable_object` makes public methods without any")]
mod object;
mod runtime;

use std::rc::Rc;

use worker::{Context, Env};

pub use self::object::GateCell;
use self::runtime::WorkerRuntime;
use crate::Platform;

/// The backends behind the bindings `CACHE`, `DB`, `GATE` and `JOBS`. A missing binding fails when it is used.
pub fn platform(env: &Env, context: Option<Context>) -> Platform {
    let calls = Rc::default();
    Platform {
        hot_cache: Rc::new(kv::Kv(env.clone(), Rc::clone(&calls))),
        database: Rc::new(d1::D1(env.clone(), Rc::clone(&calls))),
        gate: Rc::new(gate::ObjectGate(env.clone())),
        runtime: Rc::new(WorkerRuntime { env: env.clone(), context, calls }),
        request_id: Rc::default(),
    }
}
