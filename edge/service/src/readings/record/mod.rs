//! OpenSite records: what any page says about itself. A tenant's stored records are its index.

mod declared;
mod fetch;
mod listing;
mod live;
mod reading;
pub(crate) mod store;

pub(crate) use self::declared::lines;
pub(crate) use self::fetch::{LiveReader, Reach};
pub(crate) use self::listing::list;
pub(crate) use self::reading::{Want, read, serve};
pub(crate) use self::store::StoredRecord;
