//! sitely as a Spin component.
#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "the component's exports are generated as unsafe functions")]

use std::collections::HashMap;
use std::future::pending;
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::OnceLock;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError, decompressed};
use sitely_service::{Body, ClientAddress, Host, Service, Settings, StartError};
use spin_sdk::http::body::IncomingBodyExt;
use spin_sdk::http::{EmptyBody, FullBody, IncomingMessage, IntoResponse, Request};
use spin_sdk::http_service;
use spin_sdk::wasip3::http::types::ErrorCode;
use spin_sdk::wasip3::http_compat::IncomingBody;

#[http_service]
async fn handle(mut request: Request) -> impl IntoResponse {
    // Spin adds its own after any that the client sent.
    let peer = request.headers().get_all("spin-client-addr").iter().next_back();
    let peer = peer.and_then(|peer| peer.to_str().ok()?.parse::<SocketAddr>().ok());
    peer.map(|peer| request.extensions_mut().insert(ClientAddress(peer.ip())));
    let transport = SpinHttp { blocks_private_addresses: blocks_private_networks().await };
    let host =
        Host { platform: sitely_kv_adapters::spin::platform(), transport: Rc::new(transport) };
    let answer = match service().await {
        Ok(service) => service.respond(&host, request.map(chunks), pending()).await,
        Err(error) => error.answer().map(Body::from),
    };
    answer.map(Body::into_http)
}

/// The instance's service. Spin reuses an instance for many requests.
async fn service() -> &'static Result<Service, StartError> {
    static SERVICE: OnceLock<Result<Service, StartError>> = OnceLock::new();
    if let Some(service) = SERVICE.get() {
        return service;
    }
    let mut settings = HashMap::new();
    for &name in Settings::NAMES {
        settings.extend(
            spin_sdk::variables::get(name.to_ascii_lowercase())
                .await
                .ok()
                .map(|value| (name, value)),
        );
    }
    SERVICE.get_or_init(|| {
        Service::new(|name| settings.get(name).cloned(), sitely_bundled::packages())
    })
}

/// Only Spin's runtime configuration can judge a resolved address. `spin-runtime.toml` does, and says so here.
async fn blocks_private_networks() -> bool {
    static BLOCKS: OnceLock<bool> = OnceLock::new();
    if let Some(blocks) = BLOCKS.get() {
        return *blocks;
    }
    let said = spin_sdk::variables::get("private_networks_blocked").await;
    *BLOCKS.get_or_init(|| said.is_ok_and(|said| said == "true"))
}

struct SpinHttp {
    blocks_private_addresses: bool,
}

#[async_trait(?Send)]
impl Transport for SpinHttp {
    async fn send(&self, request: Outbound) -> Result<http::Response<ByteStream>, TransportError> {
        let mut outgoing = http::Request::get(request.url.as_str())
            .body(EmptyBody::new())
            .map_err(|error| TransportError::connection(&error))?;
        *outgoing.headers_mut() = request.headers;
        Ok(decompressed(spin_sdk::http::send(outgoing).await.map_err(transport_error)?.map(chunks)))
    }

    async fn submit(
        &self,
        method: http::Method,
        request: Outbound,
        body: Option<String>,
    ) -> Result<http::Response<ByteStream>, TransportError> {
        let body = Bytes::from(body.unwrap_or_default());
        let length = body.len().into();
        let outgoing = http::Request::builder()
            .method(method)
            .uri(request.url.as_str())
            .body(FullBody::new(body));
        let mut outgoing = outgoing.map_err(|error| TransportError::connection(&error))?;
        *outgoing.headers_mut() = request.headers;
        // Without it Spin sends the body in chunks, which some servers refuse.
        outgoing.headers_mut().insert(http::header::CONTENT_LENGTH, length);
        Ok(decompressed(spin_sdk::http::send(outgoing).await.map_err(transport_error)?.map(chunks)))
    }

    fn blocks_private_addresses(&self) -> bool {
        self.blocks_private_addresses
    }
}

fn chunks<T: IncomingMessage + 'static>(body: IncomingBody<T>) -> ByteStream {
    body.stream().map_err(transport_error).boxed_local()
}

fn transport_error(code: ErrorCode) -> TransportError {
    match code {
        ErrorCode::DestinationIpProhibited => TransportError::PrivateAddress,
        code => TransportError::connection(&code),
    }
}
