//! One HTTP exchange, which each host supplies.

use std::error::Error;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::LocalBoxStream;
use http::{HeaderMap, Method, Response};
use url::Url;

/// A body as it arrives. Dropping it ends the download.
pub type ByteStream = LocalBoxStream<'static, Result<Bytes, TransportError>>;

/// One request, but for its method and body.
#[derive(Debug, Clone)]
pub struct Outbound {
    /// Where to.
    pub url: Url,
    /// With which headers.
    pub headers: HeaderMap,
    /// Whether the address that the name resolves to must be public, where the host can see it.
    pub public_only: bool,
}

/// Sends requests. It follows no redirect, sets no deadline and retries nothing.
#[async_trait(?Send)]
pub trait Transport {
    /// Returns the response with its body decompressed. Dropping the future ends the request.
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError>;

    /// As [`send`](Self::send), with any method and body.
    async fn submit(
        &self,
        method: Method,
        _request: Outbound,
        _body: Option<String>,
    ) -> Result<Response<ByteStream>, TransportError> {
        Err(TransportError::Connection(format!("this host cannot {method}")))
    }

    /// Sends `body` to an address of the operator's own, and returns the status.
    async fn post(
        &self,
        request: Outbound,
        body: String,
    ) -> Result<http::StatusCode, TransportError> {
        Ok(self.submit(Method::POST, request, Some(body)).await?.status())
    }

    /// Whether a name that resolves to a private address cannot be reached through this transport.
    fn blocks_private_addresses(&self) -> bool;

    /// How many of one incoming request's fetches may be waiting for their headers at once.
    fn max_connections(&self) -> usize {
        usize::MAX
    }

    /// Whether a URL may have an IP address in place of a name.
    fn reaches_ip_addresses(&self) -> bool {
        true
    }
}

/// An exchange failed below HTTP.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TransportError {
    /// The name, the connection or TLS failed, or the connection broke.
    #[error("{0}")]
    Connection(String),
    /// The name resolves to an address that is not public.
    #[error("its name resolves to a private or local address")]
    PrivateAddress,
    /// The body is not what its `Content-Encoding` says.
    #[error("{0}")]
    Encoding(String),
}

impl TransportError {
    /// The failure at the bottom of an HTTP client's error.
    pub fn connection(error: &(dyn Error + 'static)) -> Self {
        let innermost = std::iter::successors(Some(error), |error| (*error).source()).last();
        let innermost = innermost.unwrap_or(error);
        innermost.downcast_ref().cloned().unwrap_or_else(|| Self::Connection(innermost.to_string()))
    }
}
