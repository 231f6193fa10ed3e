//! Who may call a route.

/// In a tenant that is not public, `Open`, `Listing` and `Index` need a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// No key needed in any tenant, and no rate limit.
    Free,
    /// No key needed, and no rate limit: the answer costs no more than counting it would.
    Open,
    /// No key needed; rate-limited per IP address.
    Listing,
    /// As `Listing` while `OPENSITE_ACCESS` is public. Otherwise a key, or a URL that it signed.
    Index,
    /// Rate-limited per IP address while `SIGNUP` is open. Otherwise an admin secret.
    Signup,
    /// A key, or for a GET a URL that it signed.
    KeyOrSignature,
    Key,
    /// A key and an admin secret.
    Admin,
    /// A key and the operator's admin secret.
    Operator,
}

impl Access {
    /// Whether a signed URL can stand in for the key of a GET.
    pub fn takes_signature(self) -> bool {
        matches!(self, Self::KeyOrSignature | Self::Index)
    }
}
