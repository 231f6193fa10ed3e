//! The one way out: every request that sitely makes to another site goes through a [`Fetcher`].
//!
//! ```text
//! each attempt ─▶ each hop ─▶ URL guard ─▶ robots.txt ─▶ host gate ─▶ request ─▶ outcome to the gate
//! ```

mod admission;
mod body;
mod capacity;
mod challenge;
mod coalesce;
mod cookies;
#[cfg(feature = "decompress")]
mod decompress;
mod failure;
mod fetcher;
mod guard;
mod permit;
mod request;
mod requester;
mod response;
mod robots;
mod settings;
mod site_file;
mod terms;
mod transport;

pub use body::Body;
pub use coalesce::{Seat, coalesce};
#[cfg(feature = "decompress")]
pub use decompress::decompressed;
pub use failure::{Failure, FailureKind};
pub use fetcher::Fetcher;
pub use guard::{AllowedHosts, public_addresses};
pub use request::{FetchRequest, Pace, Validators};
pub use requester::Requester;
pub use response::Fetched;
pub use robots::robots_key;
pub use settings::{FetchSettings, Via};
pub use site_file::SiteFile;
#[doc(hidden)]
pub use terms::FetchPurpose as Errand;
pub use terms::{FetchPurpose, Lane, Terms};
pub use transport::{ByteStream, Outbound, Transport, TransportError};
