//! Whom a piece of work is for, so that the gate can be fair.

use serde::{Deserialize, Serialize};

/// The group of all callers without a key.
const KEYLESS: &str = "keyless";

/// Turns and capacity are shared out between groups first, and then between a group's members.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Party {
    pub(super) group: String,
    pub(super) member: String,
}

impl Party {
    /// One of a tenant's keys, or its background work.
    pub fn of_tenant(tenant: &str, key: &str) -> Self {
        Self { group: format!("{tenant:.12}"), member: format!("{key:.12}") }
    }

    /// A caller without a key, known by a digest of its address.
    pub fn keyless(address: &str) -> Self {
        Self::of_tenant(KEYLESS, address)
    }

    /// Whether the caller has no key.
    pub fn is_keyless(&self) -> bool {
        self.group == KEYLESS
    }
}
