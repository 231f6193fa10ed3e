//! `deflate` and `zstd`, which are not asked for because Workers do not decode them, and which some sites send anyway.

use std::io::{self, Cursor, Read};

use bytes::Bytes;
use flate2::read::{DeflateDecoder, ZlibDecoder};
use futures_util::{StreamExt, stream};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::{ByteStream, Failure, FailureKind, TransportError};

/// Output comes in pieces of this size, on demand, so a compression bomb is never held whole.
pub(crate) const PIECE_BYTES: usize = 32 * 1024;
/// RFC 9659's limit for HTTP. A decoder holds that much of its output.
const MAX_ZSTD_WINDOW: u64 = 8 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Packing {
    Deflate,
    Zstd,
}

impl Packing {
    /// `None` for a `Content-Encoding` that the transport has decoded, or that names no compression.
    pub(crate) fn of(encoding: &str) -> Result<Option<Self>, Failure> {
        match encoding.trim().to_ascii_lowercase().as_str() {
            "deflate" => Ok(Some(Self::Deflate)),
            "zstd" => Ok(Some(Self::Zstd)),
            other if other.contains("compress") || other.contains(',') => {
                let message =
                    format_args!("the body is encoded as `{other:.40}`, which was not asked for");
                Err(Failure::new(FailureKind::BadResponse, message))
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn unpacked(self, packed: Vec<u8>) -> ByteStream {
        let mut reader: Box<dyn Read> = match (self, &packed[..]) {
            (_, []) => Box::new(io::empty()),
            // RFC 9110 asks for zlib's wrapper, and notes that some servers leave it out.
            (Self::Deflate, &[method, flags, ..])
                if method & 0xF == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31) =>
            {
                Box::new(ZlibDecoder::new(Cursor::new(packed)))
            }
            (Self::Deflate, _) => Box::new(DeflateDecoder::new(Cursor::new(packed))),
            (Self::Zstd, _) => {
                Box::new(ZstdFrames { next: Some(Cursor::new(packed)), frame: None })
            }
        };
        let next = move || {
            let mut piece = vec![0; PIECE_BYTES];
            match reader.read(&mut piece) {
                Ok(0) => None,
                Ok(length) => Some(Ok(Bytes::from(piece).slice(..length))),
                Err(error) => Some(Err(TransportError::Encoding(error.to_string()))),
            }
        };
        stream::iter(std::iter::from_fn(next)).boxed_local()
    }
}

/// A server that flushes may end a frame each time, and the decoder reads only one.
struct ZstdFrames {
    next: Option<Cursor<Vec<u8>>>,
    frame: Option<StreamingDecoder<Cursor<Vec<u8>>, FrameDecoder>>,
}

impl Read for ZstdFrames {
    fn read(&mut self, piece: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(source) =
                self.next.take().filter(|source| source.position() < source.get_ref().len() as u64)
            {
                let frame = StreamingDecoder::new_with_max_window_size(source, MAX_ZSTD_WINDOW);
                self.frame = Some(frame.map_err(io::Error::other)?);
            }
            let Some(frame) = &mut self.frame else { return Ok(0) };
            match frame.read(piece)? {
                0 => self.next = self.frame.take().map(StreamingDecoder::into_inner),
                length => return Ok(length),
            }
        }
    }
}
