//! Site definitions: which URLs a site has, and how each becomes typed, validated data.
//!
//! A [`Definition`] is data. It compiles to a [`Site`], which turns a URL into a [`Target`], whose
//! [`Reading`] turns the response's bytes into [`PageData`]. Only the `authoring` feature does I/O.
//!
//! ```
//! use sitely_site::{Definition, ReadOptions, Response, parse_url};
//!
//! let site = Definition::from_toml(&[("site.toml", r#"
//!     site = { id = "shop", name = "Shop", version = "1.0.0", origins = ["shop.example"] }
//!     pages.product = { url = "/p/:id", validate = "h1" }
//!
//!     [resources.product]
//!     page = "product"
//!     ttl = "daily"
//!     fields = { name = "h1", stock = { css = ".stock", type = "integer" } }
//! "#)])?.compile()?;
//!
//! let target = site.target(parse_url("shop.example/p/7")?, None)?;
//! let response = Response::ok(target.url.clone());
//! let page = target.read(&response, ReadOptions::default()).run(b"<h1>Kettle</h1><p class=stock>1.2k")?;
//! assert_eq!(page.data["product"], serde_json::json!({"name": "Kettle", "stock": 1200}));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod check;
mod compile;
mod definition;
mod document;
mod entry;
mod error;
mod field;
#[cfg(feature = "authoring")]
pub mod folder;
mod follow_up;
mod framework;
mod manifest;
mod next;
mod options;
mod origin;
mod pattern;
mod quote;
mod reading;
mod registry;
mod request;
mod scalar;
mod site;
mod target;
mod ttl;

pub use address::{MAX_URL_BYTES, UrlError, parse_url};
pub use check::{CHECKED_BYTES, Rejection, ResponseFault};
pub use definition::builder::{self, define_segment, define_site};
pub use definition::{Definition, Mistake, Mistakes};
pub use document::{Document, DocumentReader, Response};
pub use error::ReadError;
pub use field::{FieldReport, Needs};
pub use follow_up::FollowUp;
pub use manifest::{BuiltPackage, Bump, Change, Manifest, PackageError};
pub use options::ReadOptions;
pub use origin::{LocaleSource, Locales};
pub use pattern::Params;
#[doc(hidden)]
pub use quote::quoted;
pub use reading::{Ended, PageData, Progress, Reading};
pub use registry::{HostnameTaken, Package, Registry, claims_on};
pub use request::{Filled, Request, is_secret_name};
pub use site::{Fixture, Page, RateLimit, Resource, Site};
pub use sitely_extract::{Driver, LimitError, Limits};
pub use target::{Target, TargetError};
pub use ttl::{DurationError, Ttl, parse_duration};

/// The JSON Schema of `site.toml` and its segments, for editors.
pub const DEFINITION_SCHEMA: &str = include_str!("../site.schema.json");

/// The presence of a field that a base schema supplies. It promises nothing.
pub const INHERITED_PRESENCE: f64 = 0.01;

/// The options of an extract request. A URL pattern's param cannot bear one of these names.
pub const OPTION_NAMES: [&str; 8] =
    ["fresh", "maxAge", "acceptStale", "resources", "paginate", "maxPages", "cursor", "explain"];
