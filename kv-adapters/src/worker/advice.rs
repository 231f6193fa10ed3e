//! Which of the platform's failures are worth another try, by Cloudflare's own guidance.

use std::time::Duration;

use worker::js_sys::Reflect;
use worker::wasm_bindgen::JsValue;

use crate::{Advice, StoreError};

const NOW: Advice = Advice::Retry(Duration::ZERO);

/// D1 tells its errors apart only by their words.
pub(super) fn d1_failed(error: worker::Error) -> StoreError {
    let cause = error.to_string();
    let lasts = ["SQLITE_", "exceeded", "Exceeded", "Too many", "Binding"];
    let advice = match cause {
        _ if cause.contains("overloaded") => Advice::LeaveAlone,
        _ if lasts.iter().any(|word| cause.contains(word)) => Advice::GiveUp,
        _ => NOW,
    };
    StoreError::database(cause).with_advice(advice)
}

/// KV takes one write a second to a key. Its other refusals, such as a spent quota, last.
pub(super) fn kv_failed(error: impl std::fmt::Debug) -> StoreError {
    let cause = format!("{error:?}");
    let advice = match cause {
        _ if cause.contains("limit exceeded") => Advice::GiveUp,
        _ if cause.contains("429") => Advice::Retry(Duration::from_secs(1)),
        _ => NOW,
    };
    StoreError::hot_cache(cause).with_advice(advice)
}

pub(super) fn object_failed(thrown: JsValue) -> StoreError {
    let says = |flag: &str| Reflect::get(&thrown, &flag.into()).is_ok_and(|flag| flag.is_truthy());
    let advice = if says("overloaded") { Advice::GiveUp } else { NOW };
    StoreError::gate(worker::Error::from(thrown)).with_advice(advice)
}
