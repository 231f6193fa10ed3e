//! A page's lines. A PDF only says where each run of glyphs is drawn, so lines and spaces follow from that.

use foldhash::HashMap;
use lopdf::content::Content;
use lopdf::{Document, Object, ObjectId};

use super::font::{Font, MAX_STREAM_BYTES};

/// A gap of this much of the font's size is a space.
const SPACE: f32 = 0.15;
/// What reading a font is charged as, in bytes.
const FONT_COST: usize = 8 << 10;

pub(super) struct Line {
    pub(super) text: String,
    pub(super) size: f32,
    /// Upwards from the bottom of its page.
    pub(super) y: f32,
}

/// An affine transformation, as PDF writes one.
type Matrix = [f32; 6];

const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

fn then([a, b, c, d, e, f]: Matrix, m: Matrix) -> Matrix {
    [
        a * m[0] + b * m[2],
        a * m[1] + b * m[3],
        c * m[0] + d * m[2],
        c * m[1] + d * m[3],
        e * m[0] + f * m[2] + m[4],
        e * m[1] + f * m[3] + m[5],
    ]
}

fn moved(matrix: Matrix, x: f32, y: f32) -> Matrix {
    then([1.0, 0.0, 0.0, 1.0, x, y], matrix)
}

#[derive(Default)]
struct Pen<'p> {
    page: Matrix,
    saved: Vec<Matrix>,
    line_start: Matrix,
    at: Matrix,
    font: Option<&'p Font<'p>>,
    size: f32,
    leading: f32,
    /// Where on the page the last glyph ended.
    end_x: f32,
    lines: Vec<Line>,
}

/// `None` if the page is broken, or needs more than the `room` that is left, in bytes.
pub(super) fn of_page(document: &Document, page: ObjectId, room: &mut usize) -> Option<Vec<Line>> {
    let (drawing, fonts) = (
        document.get_page_content_with_limit(page, MAX_STREAM_BYTES).ok()?,
        document.get_page_fonts(page).ok()?,
    );
    *room = room.checked_sub(drawing.len() + FONT_COST * fonts.len())?;
    let fonts: HashMap<_, _> = fonts
        .into_iter()
        .filter_map(|(name, font)| Some((name, Font::of(document, font)?)))
        .collect();
    let mut pen = Pen { page: IDENTITY, ..Pen::default() };
    for operation in Content::decode(&drawing).ok()?.operations {
        let numbers: Vec<_> =
            operation.operands.iter().filter_map(|own| own.as_float().ok()).collect();
        match (operation.operator.as_str(), &numbers[..]) {
            ("q", _) => pen.saved.push(pen.page),
            ("Q", _) => pen.page = pen.saved.pop().unwrap_or(IDENTITY),
            ("cm", &[a, b, c, d, e, f]) => pen.page = then([a, b, c, d, e, f], pen.page),
            ("BT", _) => pen.start_line(IDENTITY),
            ("Tm", &[a, b, c, d, e, f]) => pen.start_line([a, b, c, d, e, f]),
            ("Td", &[x, y]) => pen.start_line(moved(pen.line_start, x, y)),
            ("TD", &[x, y]) => {
                pen.leading = -y;
                pen.start_line(moved(pen.line_start, x, y));
            }
            ("TL", &[leading]) => pen.leading = leading,
            ("Tf", &[size]) => {
                (pen.font, pen.size) = (
                    operation.operands.first().and_then(|name| fonts.get(name.as_name().ok()?)),
                    size,
                )
            }
            ("T*" | "'" | "\"", _) => pen.start_line(moved(pen.line_start, 0.0, -pen.leading)),
            _ => {}
        }
        match (operation.operator.as_str(), operation.operands.last()) {
            ("TJ", Some(Object::Array(parts))) => parts.iter().for_each(|part| pen.show(part)),
            ("Tj" | "'" | "\"", Some(codes)) => pen.show(codes),
            _ => {}
        }
    }
    pen.lines.retain(|line| !line.text.trim().is_empty());
    *room = room.checked_sub(pen.lines.iter().map(|line| line.text.len()).sum())?;
    Some(pen.lines)
}

impl Pen<'_> {
    fn start_line(&mut self, matrix: Matrix) {
        (self.line_start, self.at) = (matrix, matrix);
    }

    /// Draws a string, or moves back by a number.
    fn show(&mut self, part: &Object) {
        let (Object::String(codes, _), Some(font)) = (part, self.font) else {
            self.at = moved(self.at, -part.as_float().unwrap_or(0.0) / 1000.0 * self.size, 0.0);
            return;
        };
        let [_, _, c, d, x, y] = then(self.at, self.page);
        let (size, text) = ((self.size * c.hypot(d)).abs(), font.text(codes));
        match self.lines.last_mut() {
            Some(line) if (line.y - y).abs() < 0.6 * line.size.max(size) => {
                let is_apart = x - self.end_x > SPACE * size || self.end_x - x > 4.0 * size;
                line.text.extend([if is_apart { " " } else { "" }, &text]);
            }
            _ => self.lines.push(Line { text, size, y }),
        }
        self.at = moved(self.at, font.width(codes) * self.size, 0.0);
        self.end_x = then(self.at, self.page)[4];
    }
}
