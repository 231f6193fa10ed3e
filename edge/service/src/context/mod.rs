//! What a piece of work runs in: its tenant, its packages, its backends and its deadline. It knows no HTTP.

mod current;
mod deployment;
mod fetching;
mod grants;
mod outbound;
mod packages;
mod seal;
mod secrets;

pub(crate) use self::current::Context;
pub(crate) use self::deployment::{Deployment, Entrance};
pub(crate) use self::outbound::Sender;
pub(crate) use self::packages::{no_package, pace_of};
pub(crate) use self::seal::Seal;
