//! The digits and fractions of any script, in ASCII.

use std::borrow::Cow;

/// The zero of each script's decimal digits. The other nine follow it.
#[rustfmt::skip]
const ZEROS: [u32; 36] = [
    0x0660, 0x06F0, 0x07C0, 0x0966, 0x09E6, 0x0A66, 0x0AE6, 0x0B66, 0x0BE6, 0x0C66, 0x0CE6, 0x0D66,
    0x0DE6, 0x0E50, 0x0ED0, 0x0F20, 0x1040, 0x1090, 0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80, 0x1A90,
    0x1B50, 0x1BB0, 0x1C40, 0x1C50, 0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0, 0xFF10,
];
#[rustfmt::skip]
const FRACTIONS: [(char, &str); 18] = [
    ('½', "1/2"), ('⅓', "1/3"), ('⅔', "2/3"), ('¼', "1/4"), ('¾', "3/4"), ('⅕', "1/5"),
    ('⅖', "2/5"), ('⅗', "3/5"), ('⅘', "4/5"), ('⅙', "1/6"), ('⅚', "5/6"), ('⅐', "1/7"),
    ('⅛', "1/8"), ('⅜', "3/8"), ('⅝', "5/8"), ('⅞', "7/8"), ('⅑', "1/9"), ('⅒', "1/10"),
];
/// Unlike a point or a comma, it has one meaning, so it stays as it is.
pub(crate) const ARABIC_DECIMAL_MARK: char = '\u{66b}';

/// Also makes every space plain, and leaves out the marks that only set the direction of writing.
pub(crate) fn in_ascii(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut ascii = String::with_capacity(text.len());
    for c in text.chars() {
        let digit =
            ZEROS.iter().find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10));
        if let Some((_, fraction)) = FRACTIONS.iter().find(|(own, _)| *own == c) {
            let follows_digit = ascii.ends_with(|c: char| c.is_ascii_digit());
            ascii.extend([if follows_digit { " " } else { "" }, fraction]);
            continue;
        }
        ascii.push(match c {
            '\u{61c}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => continue,
            '\u{66c}' | '’' => '\'',
            '，' => ',',
            '．' => '.',
            '：' => ':',
            '⁄' => '/',
            '−' | '－' => '-',
            _ if c.is_whitespace() => ' ',
            _ => digit.unwrap_or(c),
        });
    }
    ascii.into()
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
