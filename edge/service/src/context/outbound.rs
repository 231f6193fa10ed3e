//! The way out of one invocation.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use async_trait::async_trait;
use http::{Method, Response, StatusCode};
use sitely_fetch::{ByteStream, Outbound, Requester, Transport, TransportError};

/// Who a request is from, once that is known. Background work is from nobody.
#[derive(Clone)]
pub(crate) enum Sender {
    /// By its hash.
    Key(String),
    /// By a keyed digest.
    Address(String),
}

/// A Worker may make only so many requests in one invocation.
#[derive(Clone)]
pub(super) struct Counted<'c> {
    transport: &'c dyn Transport,
    pub(super) sent: Rc<Cell<usize>>,
    /// Made at the first fetch, so that a hit does not pay for it.
    pub(super) requester: Rc<OnceCell<Requester>>,
    /// The invocation's fetches that are waiting for their headers.
    pub(super) connections: Rc<Cell<usize>>,
    max_connections: usize,
}

impl<'c> Counted<'c> {
    pub(super) fn new(transport: &'c dyn Transport) -> Self {
        let (sent, requester, connections) = Default::default();
        Self {
            transport,
            sent,
            requester,
            connections,
            max_connections: transport.max_connections(),
        }
    }

    /// With a requester and a count of its own, and the invocation's connections, of which it takes at most so many.
    pub(super) fn fork(&self, max_connections: usize) -> Self {
        Self {
            connections: Rc::clone(&self.connections),
            max_connections: self.max_connections.min(max_connections),
            ..Self::new(self.transport)
        }
    }
}

#[async_trait(?Send)]
impl Transport for Counted<'_> {
    async fn send(&self, request: Outbound) -> Result<Response<ByteStream>, TransportError> {
        self.sent.update(|sent| sent + 1);
        self.transport.send(request).await
    }

    async fn submit(
        &self,
        method: Method,
        request: Outbound,
        body: Option<String>,
    ) -> Result<Response<ByteStream>, TransportError> {
        self.sent.update(|sent| sent + 1);
        self.transport.submit(method, request, body).await
    }

    async fn post(&self, request: Outbound, body: String) -> Result<StatusCode, TransportError> {
        self.sent.update(|sent| sent + 1);
        self.transport.post(request, body).await
    }

    fn blocks_private_addresses(&self) -> bool {
        self.transport.blocks_private_addresses()
    }

    fn max_connections(&self) -> usize {
        self.max_connections
    }

    fn reaches_ip_addresses(&self) -> bool {
        self.transport.reaches_ip_addresses()
    }
}
