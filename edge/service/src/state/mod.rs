//! What the stores hold for every request: tenants, uploaded packages, the signing key, usage and metrics.

pub(crate) mod health;
pub(crate) mod metrics;
mod review;
mod snapshot;
pub(crate) mod tenant;
pub(crate) mod uploaded;
pub(crate) mod usage;

pub(crate) use self::review::{Review, Standing};
pub(crate) use self::snapshot::{STORED_KEY_VERSION, Snapshot, SnapshotCell, derive_mac};

/// D1 runs one query at a time, so a larger delete would hold up requests.
pub(crate) const ROWS_PER_DELETE: usize = 1000;
