//! sitely on Cloudflare Workers.
#![cfg(target_family = "wasm")]

mod convert;
mod hang_up;
#[cfg(feature = "faults")]
mod production_limits;
mod transport;

use std::rc::Rc;
use std::sync::OnceLock;

use futures_channel::oneshot;
use futures_util::FutureExt;
pub use sitely_kv_adapters::worker::GateCell;
use sitely_service::{Body, Host, Service, StartError};
use worker::js_sys::{JSON, Reflect};
use worker::wasm_bindgen::prelude::{JsError, JsValue, wasm_bindgen};
use worker::{Context, Env, Request, Response, Result, event};

use crate::hang_up::hang_up;

/// Answers a request.
#[event(fetch)]
async fn fetch(request: Request, env: Env, context: Context) -> Result<Response> {
    // The runtime may abandon a request whose caller has gone, and its future would then never be dropped.
    let (_is_running, ended) = oneshot::channel::<()>();
    context.wait_until(ended.map(drop));
    let answer = match service(&env) {
        Ok(service) => {
            let (host, incoming) =
                (host(&env, Some(context)), convert::incoming_request(&request)?);
            service.respond(&host, incoming, hang_up(&request)).await
        }
        Err(error) => error.answer().map(Body::from),
    };
    #[cfg(feature = "faults")]
    let answer = with_memory_size(answer);
    convert::outgoing_response(answer)
}

/// For the tests. Wasm memory never shrinks, so this is its peak.
#[cfg(feature = "faults")]
fn with_memory_size(mut answer: http::Response<Body>) -> http::Response<Body> {
    let bytes = core::arch::wasm32::memory_size(0) << 16;
    answer.headers_mut().insert("x-sitely-wasm-bytes", bytes.into());
    answer
}

/// Does the scheduled work. It is exported by hand, because `#[event(scheduled)]` cannot fail a run.
///
/// # Errors
/// The service cannot start, or some of the work failed.
#[wasm_bindgen(wasm_bindgen = worker::wasm_bindgen, wasm_bindgen_futures = worker::wasm_bindgen_futures, js_sys = worker::js_sys)]
pub async fn scheduled(_: JsValue, env: Env, _: JsValue) -> std::result::Result<(), JsError> {
    let service = service(&env).as_ref().map_err(JsError::from)?;
    Ok(service.run_schedule(&host(&env, None)).await?)
}

/// Does a slice of the jobs, the watches and the webhooks. A failure has the queue send its message again.
///
/// # Errors
/// The service cannot start, or a store failed.
#[wasm_bindgen(wasm_bindgen = worker::wasm_bindgen, wasm_bindgen_futures = worker::wasm_bindgen_futures, js_sys = worker::js_sys)]
pub async fn queue(_: JsValue, env: Env, _: JsValue) -> std::result::Result<(), JsError> {
    let service = service(&env).as_ref().map_err(JsError::from)?;
    Ok(service.run_jobs(&host(&env, None), &|| false).await.map(drop)?)
}

/// The isolate's service. A change of settings starts new isolates.
fn service(env: &Env) -> &'static std::result::Result<Service, StartError> {
    static SERVICE: OnceLock<std::result::Result<Service, StartError>> = OnceLock::new();
    SERVICE.get_or_init(|| Service::new(|name| setting(env, name), sitely_bundled::packages()))
}

fn host(env: &Env, context: Option<Context>) -> Host {
    let platform = sitely_kv_adapters::worker::platform(env, context);
    let host = Host { platform, transport: Rc::new(transport::WorkerFetch) };
    #[cfg(feature = "faults")]
    let host = production_limits::enforce(host);
    host
}

/// A var that `wrangler.toml` gives as a number arrives as one.
fn setting(env: &Env, name: &str) -> Option<String> {
    let value = Reflect::get(env, &name.into()).ok().filter(|value| !value.is_undefined())?;
    value.as_string().or_else(|| JSON::stringify(&value).ok()?.as_string())
}
