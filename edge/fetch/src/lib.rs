//! The one way out: every request that sitely makes to another site goes through a [`Fetcher`].
//!
//! ```text
//! each attempt ─▶ each hop ─▶ URL guard ─▶ robots.txt ─▶ host gate ─▶ request ─▶ outcome to the gate
//! ```

mod admission;
mod attempts;
mod body;
mod capacity;
mod challenge;
mod coalesce;
mod cookies;
#[cfg(feature = "decompress")]
mod decompress;
mod exchange;
mod failure;
mod fetcher;
mod gateway;
mod guard;
mod permit;
mod redact;
mod request;
mod requester;
mod response;
mod robots;
mod settings;
mod signal;
mod site_file;
mod submission;
mod tap;
mod terms;
mod transport;
mod unpack;

pub use body::Body;
pub use challenge::challenge_in;
pub use coalesce::{Seat, coalesce};
#[cfg(feature = "decompress")]
pub use decompress::decompressed;
pub use failure::{Failure, FailureKind};
pub use fetcher::Fetcher;
pub use gateway::{Gateway, Gateways};
pub use guard::{AllowedHosts, public_addresses};
pub use request::{FetchRequest, Pace, Validators};
pub use requester::Requester;
pub use response::Fetched;
pub use robots::{RobotsRules, product_token, robots_key};
pub use settings::{FetchSettings, Via};
pub use signal::ContentSignal;
pub use site_file::SiteFile;
pub use submission::Submission;
pub use tap::Tap;
#[doc(hidden)]
pub use terms::FetchPurpose as Errand;
pub use terms::{FetchPurpose, Lane, Terms};
pub use transport::{ByteStream, Outbound, Transport, TransportError};
