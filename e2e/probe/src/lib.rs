//! A test program for the wasm hosts. `/contract/<case>` runs one case of the storage contract on the
//! host's real stores, and answers `passed` or the failure. It is never deployed.
#![cfg(all(target_family = "wasm", any(feature = "worker", feature = "spin")))]
#![cfg_attr(
    feature = "spin",
    allow(unsafe_code, reason = "the component's exports are generated as unsafe functions")
)]

#[cfg(feature = "worker")]
pub use sitely_kv_adapters::worker::GateCell;
use sitely_kv_adapters::{Platform, contract};

#[cfg_attr(not(feature = "bench"), expect(unused_variables))]
async fn answer(path: &str, body: &[u8], platform: &Platform) -> String {
    #[cfg(feature = "bench")]
    if let Some(command) = path.strip_prefix("/bench/") {
        let clock = || platform.runtime.now().as_microsecond() as f64 / 1e6;
        return sitely_workloads::run(command, body, &clock)
            .unwrap_or_else(|error| error.to_string());
    }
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
    mut request: worker::Request,
    env: worker::Env,
    context: worker::Context,
) -> worker::Result<worker::Response> {
    let platform = sitely_kv_adapters::worker::platform(&env, Some(context));
    let body = request.bytes().await?;
    worker::Response::ok(answer(&request.path(), &body, &platform).await)
}

#[cfg(feature = "spin")]
#[spin_sdk::http_service]
async fn handle(request: spin_sdk::http::Request) -> impl spin_sdk::http::IntoResponse {
    let (head, body) = request.into_parts();
    let body = http_body_util::BodyExt::collect(body).await.unwrap_or_default().to_bytes();
    answer(head.uri.path(), &body, &sitely_kv_adapters::spin::platform()).await
}
