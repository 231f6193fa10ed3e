//! The Cloudflare Workers backends: KV, D1 and Durable Objects.

mod d1;
#[expect(missing_docs, reason = "`durable_object` makes public methods without any")]
mod gate;
mod kv;

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use worker::js_sys::Uint8Array;
use worker::wasm_bindgen::prelude::wasm_bindgen;
use worker::{Context, Date, Delay, Env, console_log, wasm_bindgen};

pub use self::gate::GateCell;
use crate::{Platform, Runtime};

/// The backends behind the bindings `CACHE`, `DB` and `GATE`. A missing binding fails when it is used.
pub fn platform(env: &Env, context: Option<Context>) -> Platform {
    Platform {
        hot_cache: Rc::new(kv::Kv(env.clone())),
        database: Rc::new(d1::D1(env.clone())),
        gate: Rc::new(gate::ObjectGate(env.clone())),
        runtime: Rc::new(WorkerRuntime(context)),
        request_id: Rc::default(),
    }
}

fn now() -> Timestamp {
    Timestamp::from_millisecond(Date::now().as_millis() as i64).unwrap_or_default()
}

#[wasm_bindgen(wasm_bindgen = wasm_bindgen)]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &Uint8Array);
}

struct WorkerRuntime(Option<Context>);

#[async_trait(?Send)]
impl Runtime for WorkerRuntime {
    fn now(&self) -> Timestamp {
        now()
    }

    async fn sleep(&self, duration: Duration) {
        Delay::from(duration).await;
    }

    fn random(&self) -> [u8; 32] {
        let mut bytes = [0; 32];
        let array = Uint8Array::new_with_length(32);
        get_random_values(&array);
        array.copy_to(&mut bytes);
        bytes
    }

    fn log(&self, line: &str) {
        console_log!("{line}");
    }

    async fn defer(&self, work: LocalBoxFuture<'static, ()>) {
        match &self.0 {
            Some(context) => context.wait_until(work),
            None => work.await,
        }
    }
}
