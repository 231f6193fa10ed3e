//! sitely on Cloudflare Workers.
#![cfg(target_family = "wasm")]

mod convert;
mod transport;

use std::rc::Rc;
use std::sync::OnceLock;

pub use sitely_kv_adapters::worker::GateCell;
use sitely_service::{Host, Service, StartError};
use worker::js_sys::{JSON, Reflect};
use worker::{Context, Env, Request, Response, Result, ScheduleContext, ScheduledEvent, event};

/// Answers a request.
#[event(fetch)]
async fn fetch(request: Request, env: Env, context: Context) -> Result<Response> {
    let answer = match service(&env) {
        Ok(service) => {
            service.handle(&host(&env, Some(context)), convert::incoming_request(&request)?).await
        }
        Err(error) => error.answer(),
    };
    #[cfg(feature = "faults")]
    let answer = with_memory_size(answer);
    convert::outgoing_response(answer)
}

/// For the tests. Wasm memory never shrinks, so this is its peak.
#[cfg(feature = "faults")]
fn with_memory_size(mut answer: http::Response<String>) -> http::Response<String> {
    let bytes = core::arch::wasm32::memory_size(0) << 16;
    answer.headers_mut().insert("x-sitely-wasm-bytes", bytes.into());
    answer
}

/// Does the scheduled work.
#[event(scheduled)]
async fn scheduled(_: ScheduledEvent, env: Env, _: ScheduleContext) {
    if let Ok(service) = service(&env) {
        let host = host(&env, None);
        service.maintain(&host).await;
        service.fetch_scheduled(&host, &|| false).await;
    }
}

/// The isolate's service. A change of settings starts new isolates.
fn service(env: &Env) -> &'static std::result::Result<Service, StartError> {
    static SERVICE: OnceLock<std::result::Result<Service, StartError>> = OnceLock::new();
    SERVICE.get_or_init(|| Service::new(|name| setting(env, name), sitely_bundled::packages()))
}

fn host(env: &Env, context: Option<Context>) -> Host {
    Host {
        platform: sitely_kv_adapters::worker::platform(env, context),
        transport: Rc::new(transport::WorkerFetch),
    }
}

/// A var that `wrangler.toml` gives as a number arrives as one.
fn setting(env: &Env, name: &str) -> Option<String> {
    let value = Reflect::get(env, &name.into()).ok().filter(|value| !value.is_undefined())?;
    value.as_string().or_else(|| JSON::stringify(&value).ok()?.as_string())
}
