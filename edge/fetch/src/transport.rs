//! One HTTP exchange, which each host supplies.

use std::error::Error;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::LocalBoxStream;
use http::{HeaderMap, Response};
use url::Url;

/// A body as it arrives. Dropping it ends the download.
pub type ByteStream = LocalBoxStream<'static, Result<Bytes, TransportError>>;

/// One GET.
#[derive(Debug, Clone)]
pub struct Outbound {
    /// Where to.
    pub url: Url,
    /// With which headers.
    pub headers: HeaderMap,
}

/// Sends requests. It follows no redirect, sets no deadline and retries nothing.
#[async_trait(?Send)]
pub trait Transport {
    /// Returns the response with its body decompressed. Dropping the future ends the request.
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError>;
}

/// An exchange failed below HTTP.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TransportError {
    /// The name, the connection or TLS failed, or the connection broke.
    #[error("{0}")]
    Connection(String),
    /// The body is not what its `Content-Encoding` says.
    #[error("{0}")]
    Encoding(String),
}

impl TransportError {
    /// A connection failure, described by its innermost cause.
    pub fn connection(error: &(dyn Error + 'static)) -> Self {
        let innermost = std::iter::successors(Some(error), |error| (*error).source()).last();
        Self::Connection(innermost.unwrap_or(error).to_string())
    }
}
