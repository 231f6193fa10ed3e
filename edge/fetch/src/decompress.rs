//! `Content-Encoding`, for hosts that leave it to the caller.

use std::io;
use std::pin::Pin;

use async_compression::futures::bufread::{BrotliDecoder, GzipDecoder};
use bytes::Bytes;
use futures_util::{AsyncRead, AsyncReadExt, StreamExt, TryStreamExt, stream};
use http::{Response, header};

use crate::unpack::PIECE_BYTES;
use crate::{ByteStream, TransportError};

/// Decodes a gzip or brotli body as it arrives.
pub fn decompressed(response: Response<ByteStream>) -> Response<ByteStream> {
    let encoding = response
        .headers()
        .get(header::CONTENT_ENCODING)
        .map(|name| name.as_bytes().to_ascii_lowercase());
    response.map(|body| {
        let reader = |body: ByteStream| body.map_err(io::Error::other).into_async_read();
        match encoding.as_deref() {
            Some(b"gzip" | b"x-gzip") => pieces(Box::pin(GzipDecoder::new(reader(body)))),
            Some(b"br") => pieces(Box::pin(BrotliDecoder::new(reader(body)))),
            _ => body,
        }
    })
}

fn pieces(decoder: Pin<Box<dyn AsyncRead>>) -> ByteStream {
    let next = |mut decoder: Pin<Box<dyn AsyncRead>>| async move {
        let mut piece = vec![0; PIECE_BYTES];
        let length = decoder.read(&mut piece).await.map_err(|error| {
            error
                .downcast::<TransportError>()
                .unwrap_or_else(|error| TransportError::Encoding(error.to_string()))
        })?;
        piece.truncate(length);
        Ok((length > 0).then(|| (Bytes::from(piece), decoder)))
    };
    stream::try_unfold(decoder, next).boxed_local()
}
