//! The one way out: every request that sitely makes to another site goes through a [`Fetcher`].

mod body;
#[cfg(feature = "decompress")]
mod decompress;
mod failure;
mod fetcher;
mod transport;

pub use body::Body;
#[cfg(feature = "decompress")]
pub use decompress::decompressed;
pub use failure::{Failure, FailureKind};
pub use fetcher::{FetchRequest, FetchSettings, Fetched, Fetcher, Via};
pub use transport::{ByteStream, Outbound, Transport, TransportError};
