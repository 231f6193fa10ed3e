//! Outbound HTTP, natively.

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt};
use http::Response;
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError, decompressed};

pub(crate) struct HttpClient(reqwest::Client);

impl HttpClient {
    pub(crate) fn new() -> anyhow::Result<Self> {
        // It fails only if a provider is installed already.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, and builds minutes sooner than aws-lc"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // FETCH_VIA is the one way to name a proxy, as on the other hosts.
        let builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy();
        Ok(Self(builder.build()?))
    }
}

#[async_trait(?Send)]
impl Transport for HttpClient {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        let failed = |error: reqwest::Error| TransportError::connection(&error.without_url());
        let mut sent =
            self.0.get(request.url).headers(request.headers).send().await.map_err(failed)?;
        let mut response = Response::new(());
        (*response.status_mut(), *response.headers_mut()) =
            (sent.status(), std::mem::take(sent.headers_mut()));
        Ok(decompressed(response.map(|()| sent.bytes_stream().map_err(failed).boxed_local())))
    }
}
