//! A response's body, under the size cap.

use std::rc::Rc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};

use crate::capacity::FetchCapacity;
use crate::{ByteStream, Failure, FailureKind, TransportError};

/// A decompressed body, read chunk by chunk. Dropping it ends the download.
pub struct Body {
    chunks: ByteStream,
    received: usize,
    max_bytes: usize,
    capacity: Rc<FetchCapacity>,
}

impl Body {
    pub(crate) fn new(chunks: ByteStream, max_bytes: usize, capacity: Rc<FetchCapacity>) -> Self {
        Self { chunks, received: 0, max_bytes, capacity }
    }

    /// Has it start again, with other chunks made from these.
    pub(crate) fn replace(&mut self, make: impl FnOnce(ByteStream) -> ByteStream) {
        let chunks = std::mem::replace(&mut self.chunks, stream::empty().boxed_local());
        (self.chunks, self.received) = (make(chunks), 0);
    }

    /// The first `limit` bytes, or the whole body if it is shorter.
    ///
    /// # Errors
    /// As for [`next`](Self::next).
    pub async fn first(&mut self, limit: usize) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        while bytes.len() < limit
            && let Some(chunk) = self.next().await?
        {
            bytes.extend_from_slice(&chunk[..chunk.len().min(limit - bytes.len())]);
        }
        Ok(bytes)
    }

    /// The next chunk, or `None` at the end.
    ///
    /// # Errors
    /// The connection broke, there is no capacity for more, or the body goes on past the cap. Everything up to the cap comes first.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Failure> {
        let Self { received, max_bytes, .. } = *self;
        if received > max_bytes {
            let message = format_args!(
                "the body is larger than the limit of {max_bytes} bytes (FETCH_MAX_BYTES)"
            );
            return Err(Failure::new(FailureKind::ResponseTooLarge, message));
        }
        self.capacity.grow_past(received).await?;
        let chunk = self.chunks.next().await.transpose().map_err(|error| match error {
            TransportError::Encoding(cause) => Failure::new(
                FailureKind::BadResponse,
                format_args!("the body cannot be decompressed: {cause}"),
            ),
            cause => Failure::new(
                FailureKind::TruncatedBody,
                format_args!("the body was cut off after {received} bytes: {cause}"),
            ),
        })?;
        Ok(chunk.map(|mut chunk| {
            self.received += chunk.len();
            chunk.truncate(max_bytes - received);
            chunk
        }))
    }
}
