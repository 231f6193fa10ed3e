//! What a font's codes mean, and how wide they are.

use foldhash::HashMap;
use lopdf::{Dictionary, Document, Encoding, Object};

/// What one stream may unpack to, a font's or a page's.
pub(super) const MAX_STREAM_BYTES: usize = 4 << 20;
/// In thousandths of the font's size, for a font that does not say.
const USUAL_WIDTH: f32 = 500.0;
const MAX_WIDTHS: usize = 1 << 16;

pub(super) struct Font<'d> {
    encoding: Encoding<'d>,
    /// A composite font's codes have two.
    code_bytes: usize,
    widths: HashMap<usize, f32>,
    other_width: f32,
}

impl<'d> Font<'d> {
    pub(super) fn of(document: &'d Document, font: &'d Dictionary) -> Option<Self> {
        let list = |owner: &'d Dictionary, key: &[u8]| {
            owner.get_deref(key, document).and_then(Object::as_array).ok()
        };
        let number =
            |owner: &Dictionary, key: &[u8]| owner.get(key).and_then(Object::as_float).ok();
        let inner = list(font, b"DescendantFonts")
            .and_then(|fonts| document.dereference(fonts.first()?).ok()?.1.as_dict().ok());
        let (code_bytes, widths, other_width) = match inner {
            Some(inner) => (
                2,
                ranges(list(inner, b"W").map_or(&[], Vec::as_slice)),
                number(inner, b"DW").unwrap_or(1000.0),
            ),
            None => (
                1,
                from(
                    number(font, b"FirstChar").unwrap_or(0.0),
                    list(font, b"Widths").map_or(&[], Vec::as_slice),
                )
                .collect(),
                USUAL_WIDTH,
            ),
        };
        Some(Self {
            encoding: font.get_font_encoding_with_limit(document, MAX_STREAM_BYTES).ok()?,
            code_bytes,
            widths,
            other_width,
        })
    }

    pub(super) fn text(&self, codes: &[u8]) -> String {
        Document::decode_text(&self.encoding, codes).unwrap_or_default()
    }

    /// As a multiple of the font's size.
    pub(super) fn width(&self, codes: &[u8]) -> f32 {
        let codes = codes
            .chunks(self.code_bytes)
            .map(|code| code.iter().fold(0, |all, byte| all << 8 | usize::from(*byte)));
        codes.map(|code| self.widths.get(&code).copied().unwrap_or(self.other_width)).sum::<f32>()
            / 1000.0
    }
}

fn from(first: f32, widths: &[Object]) -> impl Iterator<Item = (usize, f32)> {
    (first as usize..MAX_WIDTHS)
        .zip(widths.iter().map(|width| width.as_float().unwrap_or(USUAL_WIDTH)))
}

/// Each entry is a first code and a list of widths, or a first code, a last one and their width.
fn ranges(mut entries: &[Object]) -> HashMap<usize, f32> {
    let (mut widths, number) = (Vec::new(), |own: &Object| own.as_float().unwrap_or(0.0));
    while widths.len() < MAX_WIDTHS {
        entries = match entries {
            [first, Object::Array(own), rest @ ..] => {
                widths.extend(from(number(first), own));
                rest
            }
            [first, last, width, rest @ ..] => {
                widths.extend(
                    (number(first) as usize..=(number(last) as usize).min(MAX_WIDTHS))
                        .map(|code| (code, number(width))),
                );
                rest
            }
            _ => break,
        };
    }
    widths.into_iter().collect()
}
