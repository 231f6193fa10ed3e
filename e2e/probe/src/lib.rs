//! A test program for the wasm hosts. `/contract/<case>` runs one case of the storage contract on the
//! host's real stores, and answers `passed` or the failure. It is never deployed.
#![cfg(all(target_family = "wasm", any(feature = "worker", feature = "spin")))]
#![cfg_attr(
    feature = "spin",
    allow(unsafe_code, reason = "the component's exports are generated as unsafe functions")
)]

#[cfg(feature = "bench")]
mod bench;

#[cfg(feature = "worker")]
pub use sitely_kv_adapters::worker::GateCell;
use sitely_kv_adapters::{Platform, contract};

async fn run_case(path: &str, platform: &Platform) -> String {
    match contract::CASES.iter().find(|(name, _)| path.strip_prefix("/contract/") == Some(name)) {
        Some((_, case)) => case(platform)
            .await
            .map_or_else(|failure| failure.to_string(), |()| "passed".to_owned()),
        None => format!("there is no case at {path}"),
    }
}

#[cfg(feature = "worker")]
#[worker::event(fetch)]
async fn fetch(
    request: worker::Request,
    env: worker::Env,
    context: worker::Context,
) -> worker::Result<worker::Response> {
    let path = request.path();
    #[cfg(feature = "bench")]
    if let Some(command) = path.strip_prefix("/bench/") {
        return worker::Response::ok(
            bench::run(command, &{ request }.bytes().await?).map_err(|error| error.to_string())?,
        );
    }
    worker::Response::ok(
        run_case(&path, &sitely_kv_adapters::worker::platform(&env, Some(context))).await,
    )
}

#[cfg(feature = "spin")]
#[spin_sdk::http_service]
async fn handle(request: spin_sdk::http::Request) -> impl spin_sdk::http::IntoResponse {
    run_case(request.uri().path(), &sitely_kv_adapters::spin::platform()).await
}
