//! An answer's body.

use std::error::Error;

use bytes::Bytes;
use futures_util::stream::LocalBoxStream;
use futures_util::{StreamExt, TryStreamExt, stream};
use http_body::Frame;
use http_body_util::{Either, Full, StreamBody};

/// An answer's body.
#[doc(hidden)]
pub enum Body {
    Whole(Bytes),
    /// After an error the host has to break the connection, so that a part is not taken for the whole.
    Streamed(LocalBoxStream<'static, std::io::Result<Bytes>>),
}

impl Body {
    pub fn into_stream(self) -> LocalBoxStream<'static, std::io::Result<Bytes>> {
        match self {
            Self::Whole(bytes) => stream::iter([Ok(bytes)]).boxed_local(),
            Self::Streamed(chunks) => chunks,
        }
    }

    /// For hyper, and for Spin.
    pub fn into_http(
        self,
    ) -> impl http_body::Body<Data = Bytes, Error = Box<dyn Error + Send + Sync>> {
        match self {
            Self::Whole(bytes) => Either::Left(Full::new(bytes)),
            Self::Streamed(chunks) => Either::Right(StreamBody::new(chunks.map_ok(Frame::data))),
        }
    }

    pub(crate) async fn into_text(self) -> std::io::Result<String> {
        let bytes = match self {
            Self::Whole(bytes) => bytes.into(),
            Self::Streamed(chunks) => chunks.map_ok(Vec::from).try_concat().await?,
        };
        String::from_utf8(bytes).map_err(std::io::Error::other)
    }
}

impl Default for Body {
    fn default() -> Self {
        Self::Whole(Bytes::new())
    }
}

impl From<String> for Body {
    fn from(text: String) -> Self {
        Self::Whole(text.into())
    }
}
