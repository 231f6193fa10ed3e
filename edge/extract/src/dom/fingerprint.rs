//! A Bloom filter of an element's features, so that most selectors reject it with one AND.

use std::ops::BitOrAssign;

/// In each byte, the bit in which an ASCII letter's cases differ.
const CASE: u64 = 0x2020_2020_2020_2020;
/// 2^64 over the golden ratio.
const SCATTER: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy)]
pub(crate) enum Feature {
    Name,
    Id,
    Class,
    Attribute,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Fingerprint(u128);

impl Fingerprint {
    pub(crate) const EVERYTHING: Self = Self(u128::MAX);

    /// Ignores ASCII case, because ids and classes do in quirks mode. Samples a few bytes, because
    /// this runs for every class on the page and a collision only costs a full match.
    #[inline]
    pub(crate) fn of(feature: Feature, text: impl AsRef<[u8]>) -> Self {
        let bytes = text.as_ref();
        let sample = match bytes.first_chunk().zip(bytes.last_chunk()) {
            Some((&first, &last)) => {
                u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
            }
            None => bytes.iter().fold(0, |sample, &byte| sample << 8 | u64::from(byte)),
        };
        let salt = (bytes.len() as u64) << 8 | feature as u64;
        let mixed = (sample | CASE).wrapping_mul(SCATTER);
        let hash = (mixed ^ (mixed >> 32) ^ salt).wrapping_mul(SCATTER);
        Self(u128::from(1_u64 << (hash >> 58)) << 64 | u128::from(1_u64 << ((hash >> 52) & 63)))
    }

    pub(crate) fn contains(self, required: Self) -> bool {
        self.0 & required.0 == required.0
    }
}

impl BitOrAssign for Fingerprint {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
