//! The OpenAPI 3.1 document. The service's build script makes it from the route table, and
//! [`for_sites`] adds a typed route for each resource of a deployment.

mod builder;
mod schemas;
mod sites;

pub use self::builder::{Builder, Operation};
pub(crate) use self::schemas::is_listed;
pub use self::sites::for_sites;
