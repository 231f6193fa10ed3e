//! A Bloom filter of an element's features, so that most selectors reject it with one AND.

use std::ops::BitOrAssign;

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
    pub(crate) fn of(feature: Feature, text: &str) -> Self {
        let bytes = text.as_bytes();
        let at = |index: usize| bytes.get(index).map_or(0, |byte| byte | 0x20);
        let len = bytes.len();
        let sample = [
            feature as u8,
            len as u8,
            at(0),
            at(1),
            at(len / 2),
            at(len / 4 * 3),
            at(len.wrapping_sub(2)),
            at(len.wrapping_sub(1)),
        ];
        let mixed = u64::from_le_bytes(sample).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = (mixed ^ (mixed >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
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
