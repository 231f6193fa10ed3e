//! Outbound HTTP, natively.

use std::net::SocketAddr;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryStreamExt};
use http::{Method, Response};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use sitely_fetch::{
    ByteStream, Outbound, Transport, TransportError, decompressed, public_addresses,
};

type Lookup =
    Arc<dyn Fn(String) -> BoxFuture<'static, std::io::Result<Vec<SocketAddr>>> + Send + Sync>;

/// Several clients, so that a connection made without the guard is never reused behind it.
pub(crate) struct HttpClient {
    guarded: reqwest::Client,
    open: reqwest::Client,
    proxied: reqwest::Client,
    /// `HTTPS_PROXY`, `NO_PROXY` and their kind.
    proxies: Matcher,
    lookup: Lookup,
}

impl HttpClient {
    pub(crate) fn new() -> anyhow::Result<Self> {
        let lookup =
            |name| async move { Ok(tokio::net::lookup_host((name, 0)).await?.collect()) }.boxed();
        Self::with(Arc::new(lookup), Matcher::from_env())
    }

    fn with(lookup: Lookup, proxies: Matcher) -> anyhow::Result<Self> {
        // It fails only if a provider is installed already.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, and builds minutes sooner than aws-lc"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = |public_only| {
            let resolver = Resolver { lookup: Arc::clone(&lookup), public_only };
            let builder = reqwest::Client::builder().dns_resolver(resolver);
            builder.redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never())
        };
        Ok(Self {
            guarded: builder(true).no_proxy().build()?,
            open: builder(false).no_proxy().build()?,
            // It reads the same variables.
            proxied: builder(false).build()?,
            proxies,
            lookup,
        })
    }

    /// For an address that the person has typed.
    pub(crate) fn unguarded(self, has_tls: bool) -> reqwest::Client {
        if has_tls { self.proxied } else { self.open }
    }

    /// A proxy resolves a name itself, so the name is judged here first.
    async fn client_for(
        &self,
        Outbound { url, public_only, .. }: &Outbound,
    ) -> Result<&reqwest::Client, TransportError> {
        // What is exempt from the guard and has no TLS is on this network, where a proxy would not find it.
        let may_be_proxied = *public_only || url.scheme() == "https";
        if !may_be_proxied
            || url.as_str().parse().is_ok_and(|uri| self.proxies.intercept(&uri).is_none())
        {
            return Ok(if *public_only { &self.guarded } else { &self.open });
        }
        if let Some(name) = url.domain().filter(|_| *public_only) {
            public_addresses(
                (self.lookup)(name.to_owned())
                    .await
                    .map_err(|error| TransportError::connection(&error))?,
            )?;
        }
        Ok(&self.proxied)
    }
}

/// The client connects to the very addresses that were judged, so a name cannot change in between.
struct Resolver {
    lookup: Lookup,
    public_only: bool,
}

impl Resolve for Resolver {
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
        self.submit(Method::GET, request, None).await
    }

    async fn submit(
        &self,
        method: Method,
        request: Outbound,
        body: Option<String>,
    ) -> Result<Response<ByteStream>, TransportError> {
        let failed = |error: reqwest::Error| TransportError::connection(&error.without_url());
        let built =
            self.client_for(&request).await?.request(method, request.url).headers(request.headers);
        let mut sent = body
            .into_iter()
            .fold(built, reqwest::RequestBuilder::body)
            .send()
            .await
            .map_err(failed)?;
        let mut response = Response::new(());
        (*response.status_mut(), *response.headers_mut()) =
            (sent.status(), std::mem::take(sent.headers_mut()));
        Ok(decompressed(response.map(|()| sent.bytes_stream().map_err(failed).boxed_local())))
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, TcpListener};

    use super::*;

    fn resolving_to(address: Ipv4Addr) -> Lookup {
        Arc::new(move |_| async move { Ok(vec![(address, 0).into()]) }.boxed())
    }

    /// Nothing is sent.
    #[tokio::test]
    async fn a_proxy_gets_only_names_that_resolve_outward() {
        for (address, host, expected) in [
            (Ipv4Addr::new(1, 2, 3, 4), "site.test", Ok(true)),
            (Ipv4Addr::new(1, 2, 3, 4), "direct.test", Ok(false)),
            (Ipv4Addr::new(10, 0, 0, 1), "site.test", Err(TransportError::PrivateAddress)),
        ] {
            let proxies =
                Matcher::builder().https("http://proxy.test:3128").no("direct.test").build();
            let client = HttpClient::with(resolving_to(address), proxies).unwrap();
            let request = Outbound {
                url: format!("https://{host}/").parse().unwrap(),
                headers: Default::default(),
                public_only: true,
            };
            let chosen = client.client_for(&request).await;
            assert_eq!(
                chosen.map(|chosen| std::ptr::eq(chosen, &client.proxied)),
                expected,
                "{host}"
            );
        }
    }

    /// Every name leads to this test's own listener, so a broken guard can reach nothing else.
    #[tokio::test]
    async fn a_name_that_resolves_inward_is_refused_before_any_connection() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let client =
            HttpClient::with(resolving_to(Ipv4Addr::LOCALHOST), Matcher::builder().build())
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
