//! Words as the model knows them: by a hash, without their case.

/// A word's hash. The same word is another in a class name than in a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(pub u16);

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    Element,
    Attribute,
    Address,
    Type,
}

/// FNV-1a.
#[derive(Clone, Copy)]
pub(super) struct Hasher(pub(super) u32);

impl Hasher {
    pub(super) fn new(kind: Kind) -> Self {
        Self(0x811c_9dc5).with(kind as u8)
    }

    #[inline]
    pub(super) fn with(self, byte: u8) -> Self {
        Self((self.0 ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193))
    }

    pub(super) fn finish(self) -> Word {
        Word((self.0 ^ (self.0 >> 16)) as u16)
    }
}

/// The runs of two or more ASCII letters, so `postBody_main-2` has three.
pub(super) fn words_in(kind: Kind, name: &str) -> impl Iterator<Item = Word> {
    let mut rest = name.as_bytes();
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.iter().position(u8::is_ascii_alphabetic)?..];
            let is_upper_case = rest.iter().take(2).all(u8::is_ascii_uppercase);
            let goes_on = |byte: &&u8| {
                if is_upper_case { byte.is_ascii_uppercase() } else { byte.is_ascii_lowercase() }
            };
            let word;
            (word, rest) = rest.split_at(1 + rest[1..].iter().take_while(goes_on).count());
            if word.len() > 1 {
                return Some(
                    word.iter().fold(Hasher::new(kind), |hasher, byte| hasher.with(*byte)).finish(),
                );
            }
        }
    })
}
