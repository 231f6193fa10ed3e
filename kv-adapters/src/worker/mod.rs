//! The Cloudflare Workers backends: KV and D1.

mod d1;
mod kv;

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use worker::js_sys::Uint8Array;
use worker::wasm_bindgen::prelude::wasm_bindgen;
use worker::{Context, Date, Delay, Env, console_log, wasm_bindgen};

use crate::{Platform, Runtime};

/// The backends behind the bindings `CACHE` and `DB`. A missing binding fails when it is used.
pub fn platform(env: &Env, context: Option<Context>) -> Platform {
    Platform {
        hot_cache: Rc::new(kv::Kv(env.clone())),
        database: Rc::new(d1::D1(env.clone())),
        runtime: Rc::new(WorkerRuntime(context)),
    }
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
        Timestamp::from_millisecond(Date::now().as_millis() as i64).unwrap_or_default()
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
