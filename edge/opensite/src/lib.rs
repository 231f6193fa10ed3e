//! [OpenSite](https://logicsrc.com/opensite) 0.1: a response in, its record out. No I/O.
//!
//! ```
//! use sitely_opensite::{Reader, Visit};
//!
//! let visit = Visit::new("https://example.com/a".parse()?, "2026-01-02T03:04:05Z".parse()?);
//! let mut reader = Reader::new(visit);
//! let _ = reader.write(b"<title>Plain</title><meta property=og:title content='Fish &amp; chips'>");
//! let record = reader.finish().record;
//! assert_eq!(record.title, "Fish & chips");
//! assert_eq!(record.sitely.sources["title"], "og:title");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod cards;
mod changes;
mod conclusion;
mod descriptor;
mod display;
mod finding;
mod media;
mod oembed;
mod picture;
mod read;
mod record;
mod sitemap;
mod tag;
mod text;
mod visit;

pub use cards::{Card, Layout, Preview};
pub use changes::{Change, Changes};
pub use descriptor::Descriptor;
pub use finding::{Finding, Level};
pub use media::{Media, Player};
pub use picture::{Image, Picture};
#[doc(hidden)]
pub use read::Declaration;
pub use read::{MAX_PAGE_BYTES, Reader, Reading};
pub use record::{Author, Details, Kind, Record, Site, Source, Status};
pub use sitemap::{Sitemap, SitemapEntry};
pub use tag::{Tag, TagKind};
pub use visit::Visit;

/// The JSON Schema of a record.
pub const RECORD_SCHEMA: &str = include_str!("../record.schema.json");
