//! Version 2 of Firecrawl's API, as its official clients speak it. Each route translates, and calls what sitely's own
//! route calls. An option that sitely cannot honour is refused by name.

mod answers;
mod options;
mod routes;

pub(super) use self::answers::error;
pub(super) use self::routes::{active_crawls, batch, cancel, crawl, errors, map, scrape, status};

pub(super) const PREFIX: &str = "/v2/";
