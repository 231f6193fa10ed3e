//! The site packages under `sites/`, and under the folders that `SITELY_EXTRA_SITES` names at build time.

use sitely_site::Package;

/// The packages built into this program. None is compiled until it is used.
pub fn packages() -> Vec<Package> {
    include!(concat!(env!("OUT_DIR"), "/packages.rs"))
}
