//! The Workers runtime's clock, randomness, log and background work.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::LocalBoxFuture;
use jiff::Timestamp;
use worker::js_sys::Uint8Array;
use worker::wasm_bindgen::prelude::wasm_bindgen;
use worker::{Context, Date, Delay, Env, MessageBuilder, console_log, wasm_bindgen};

use super::calls::Calls;
use crate::{Runtime, StoreError};

pub(super) fn now() -> Timestamp {
    Timestamp::from_millisecond(Date::now().as_millis() as i64).unwrap_or_default()
}

#[wasm_bindgen(wasm_bindgen = wasm_bindgen)]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &Uint8Array);
}

pub(super) struct WorkerRuntime {
    pub(super) env: Env,
    pub(super) context: Option<Context>,
    pub(super) calls: Rc<Calls>,
}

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
        match &self.context {
            Some(context) => context.wait_until(work),
            None => work.await,
        }
    }

    /// The message says nothing, since the work is in the database. So one that comes twice does no harm.
    async fn request_slice(&self, delay: Duration) -> Result<(), StoreError> {
        let message = MessageBuilder::new(0).delay_seconds(delay.as_millis().div_ceil(1000) as u32);
        let sent = async { self.env.queue("JOBS")?.send(message.build()).await };
        sent.await.map_err(StoreError::queue)
    }

    fn is_near_call_limit(&self) -> bool {
        self.calls.are_near_the_limit()
    }

    /// D1 runs one query at a time, and has to be left some for requests.
    fn job_hosts(&self) -> usize {
        32
    }
}
