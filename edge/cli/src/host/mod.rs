//! The native host: the service with its packages, its HTTP client and its listener.

pub(crate) mod background;
pub(crate) mod executors;
pub(crate) mod folders;
pub(crate) mod listen;
pub(crate) mod local;
pub(crate) mod packages;
pub(crate) mod quiet;
pub(crate) mod remote;
pub(crate) mod saved_page;
mod signal;
pub(crate) mod transport;

pub(crate) use self::signal::stop_signal;
