//! Counts of a segment's text, taken from its bytes as they are written.

use super::words::{Hasher, Kind, Word};

/// The words of a segment that are told apart. The rest are only counted.
const KNOWN_WORDS: u32 = 16;
const MAX_ENTITY_BYTES: usize = 10;

#[derive(Default, Clone, Copy)]
pub(crate) struct Text {
    pub(crate) words: u32,
    pub(crate) letters: u32,
    pub(crate) capitalised: u32,
    pub(crate) numbers: u32,
    pub(crate) commas: u32,
    pub(crate) stops: u32,
    /// Bars, bullets, arrows and slashes, which set links apart.
    pub(crate) separators: u32,
    pub(crate) has_currency: bool,
    pub(crate) ending: Ending,
    /// Of its known words together.
    pub(crate) hash: u32,
    is_half_word: bool,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    #[default]
    Word,
    Colon,
    Ellipsis,
    Question,
    Stop,
}

impl Text {
    /// Counts more text, and adds its first words to `known`.
    pub(super) fn read(&mut self, raw: &str, known: &mut Vec<Word>) {
        let (bytes, mut at) = (raw.as_bytes(), 0);
        while let Some(&byte) = bytes.get(at) {
            at += match byte {
                b' ' | b'\n' | b'\t' | b'\r' => 1,
                _ if is_in_word(byte) => self.word(&bytes[at..], known),
                b'&' => {
                    let end =
                        bytes[at..].iter().take(MAX_ENTITY_BYTES).position(|byte| *byte == b';');
                    self.has_currency |=
                        ["&euro", "&pound", "&#36;"].iter().any(|sign| raw[at..].starts_with(sign));
                    end.map_or(1, |end| end + 1)
                }
                _ => {
                    let c = raw[at..].chars().next().unwrap_or_default();
                    self.sign(c, bytes[..at].ends_with(b".."), known);
                    c.len_utf8()
                }
            };
        }
    }

    fn word(&mut self, rest: &[u8], known: &mut Vec<Word>) -> usize {
        let word = &rest[..rest.iter().position(|byte| !is_in_word(*byte)).unwrap_or(rest.len())];
        if self.words < KNOWN_WORDS {
            // One number is as telling as another of its length.
            let same_digits =
                word.iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
            self.hash = word.iter().fold(Hasher(self.hash), |hasher, byte| hasher.with(*byte)).0;
            known.push(same_digits.fold(Hasher::new(Kind::Text), Hasher::with).finish());
        }
        self.words += 1;
        self.letters += word.len() as u32;
        self.capitalised += u32::from(rest[0].is_ascii_uppercase());
        self.numbers += u32::from(rest[0].is_ascii_digit());
        self.ending = Ending::Word;
        word.len()
    }

    fn sign(&mut self, c: char, follows_dots: bool, known: &mut Vec<Word>) {
        match c {
            ',' | ';' | '，' | '、' => self.commas += 1,
            '…' => self.ending = Ending::Ellipsis,
            '.' if follows_dots => self.ending = Ending::Ellipsis,
            '.' | '!' | '。' | '！' | '।' => {
                (self.stops, self.ending) = (self.stops + 1, Ending::Stop)
            }
            '?' | '？' => (self.stops, self.ending) = (self.stops + 1, Ending::Question),
            ':' | '：' => self.ending = Ending::Colon,
            '|' | '/' | '>' | '•' | '·' | '›' | '→' | '©' | '@' | '#' => {
                self.separators += 1
            }
            '$' | '€' | '£' | '¥' | '₹' | '₽' | '₩' => self.has_currency = true,
            // Scripts without spaces: about two characters make a word.
            _ if c.len_utf8() > 2 && c.is_alphabetic() => {
                self.is_half_word = !self.is_half_word;
                if self.is_half_word {
                    self.word(&c.encode_utf8(&mut [0; 4]).as_bytes()[1..], known);
                }
            }
            _ => {}
        }
    }
}

/// ASCII letters and digits, and the bytes of alphabets. `0xC2` and `0xE2` start signs, and `0xE3` and up the
/// scripts that have no spaces.
#[inline]
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, 0x80..=0xBF | 0xC3..=0xE1)
}
