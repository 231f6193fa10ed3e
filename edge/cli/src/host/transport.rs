//! Outbound HTTP, natively.

use std::net::SocketAddr;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt};
use http::Response;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use sitely_fetch::{
    ByteStream, Outbound, Transport, TransportError, decompressed, public_addresses,
};

/// Two clients, so that a connection made without the guard is never reused behind it.
pub(crate) struct HttpClient {
    guarded: reqwest::Client,
    pub(crate) open: reqwest::Client,
}

impl HttpClient {
    pub(crate) fn new() -> anyhow::Result<Self> {
        Self::with_lookup(
            |name| async move { Ok(tokio::net::lookup_host((name, 0)).await?.collect()) },
        )
    }

    fn with_lookup<F>(lookup: fn(String) -> F) -> anyhow::Result<Self>
    where
        F: Future<Output = std::io::Result<Vec<SocketAddr>>> + Send + 'static,
    {
        // It fails only if a provider is installed already.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, and builds minutes sooner than aws-lc"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = |public_only| {
            // A proxy would resolve names itself, past the guard. FETCH_VIA is the one way to name one.
            let builder = reqwest::Client::builder()
                .no_proxy()
                .dns_resolver(Resolver { lookup, public_only });
            builder
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                .build()
        };
        Ok(Self { guarded: client(true)?, open: client(false)? })
    }
}

/// The client connects to the very addresses that were judged, so a name cannot change in between.
struct Resolver<F> {
    lookup: fn(String) -> F,
    public_only: bool,
}

impl<F: Future<Output = std::io::Result<Vec<SocketAddr>>> + Send + 'static> Resolve
    for Resolver<F>
{
    fn resolve(&self, name: Name) -> Resolving {
        let (lookup, public_only) = ((self.lookup)(name.as_str().to_owned()), self.public_only);
        Box::pin(async move {
            let addresses =
                if public_only { public_addresses(lookup.await?)? } else { lookup.await? };
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

#[async_trait(?Send)]
impl Transport for HttpClient {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        let failed = |error: reqwest::Error| TransportError::connection(&error.without_url());
        let client = if request.public_only { &self.guarded } else { &self.open };
        let mut sent =
            client.get(request.url).headers(request.headers).send().await.map_err(failed)?;
        let mut response = Response::new(());
        (*response.status_mut(), *response.headers_mut()) =
            (sent.status(), std::mem::take(sent.headers_mut()));
        Ok(decompressed(response.map(|()| sent.bytes_stream().map_err(failed).boxed_local())))
    }

    async fn post(
        &self,
        request: Outbound,
        body: String,
    ) -> Result<http::StatusCode, TransportError> {
        let sent = self.open.post(request.url).headers(request.headers).body(body).send().await;
        Ok(sent.map_err(|error| TransportError::connection(&error.without_url()))?.status())
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, TcpListener};

    use super::*;

    /// Every name leads to this test's own listener, so a broken guard can reach nothing else.
    #[tokio::test]
    async fn a_name_that_resolves_inward_is_refused_before_any_connection() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let client =
            HttpClient::with_lookup(|_| async { Ok(vec![(Ipv4Addr::LOCALHOST, 0).into()]) })
                .unwrap();
        let url: url::Url =
            format!("http://rebound.test:{}/", listener.local_addr().unwrap().port())
                .parse()
                .unwrap();
        let send = |public_only| {
            let sent = client.send(Outbound {
                url: url.clone(),
                headers: Default::default(),
                public_only,
            });
            tokio::time::timeout(std::time::Duration::from_millis(500), sent)
        };
        assert_eq!(send(true).await.unwrap().err(), Some(TransportError::PrivateAddress));
        assert!(listener.accept().is_err());
        assert!(
            send(false).await.is_err() && listener.accept().is_ok(),
            "an exempt host is connected to"
        );
    }
}
