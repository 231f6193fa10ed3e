//! A file in place of the network.

use std::cell::Cell;
use std::path::Path;

use anyhow::Result;
use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderValue, Response, StatusCode, header};
use sitely_fetch::{ByteStream, Outbound, Transport, TransportError};
use sitely_site::parse_url;

use crate::base::saved;

/// Answers the first request for a page with the file, and robots.txt and any follow-up with 404.
pub(crate) struct SavedPage {
    body: Cell<Option<Bytes>>,
    content_type: Option<HeaderValue>,
}

impl SavedPage {
    pub(crate) fn read(file: &Path, content_type: Option<HeaderValue>) -> Result<Self> {
        Ok(Self { body: Cell::new(Some(saved::read(file)?.into())), content_type })
    }

    /// A file needs no gateway, and nothing that it leads to is reached.
    pub(crate) fn setting(url: &str, name: &str) -> Option<String> {
        match name {
            "FETCH_VIA" => None,
            "FETCH_ALLOW_HOSTS" => parse_url(url)
                .ok()
                .and_then(|url| Some(format!("{}:{}", url.host()?, url.port_or_known_default()?))),
            _ => std::env::var(name).ok(),
        }
    }
}

#[async_trait(?Send)]
impl Transport for SavedPage {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        let body = if request.url.path() == "/robots.txt" { None } else { self.body.take() };
        let status = if body.is_some() { StatusCode::OK } else { StatusCode::NOT_FOUND };
        let mut response = Response::new(stream::iter(body.map(Ok)).boxed_local());
        *response.status_mut() = status;
        response
            .headers_mut()
            .extend(self.content_type.clone().map(|own| (header::CONTENT_TYPE, own)));
        Ok(response)
    }

    async fn submit(
        &self,
        _: http::Method,
        request: Outbound,
        _: Option<String>,
    ) -> Result<Response<ByteStream>, TransportError> {
        self.send(request).await
    }

    fn blocks_private_addresses(&self) -> bool {
        true
    }
}
