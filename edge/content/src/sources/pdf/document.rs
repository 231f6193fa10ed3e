//! From a PDF's pages to paragraphs and headings.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lopdf::{Document, LoadOptions, decode_text_string};
use sitely_api::Provenance;
use url::Url;

use super::font::MAX_STREAM_BYTES;
use super::lines::{self, Line};
use crate::outcome::{ContentError, ContentWarning, Reading};
use crate::request::Request;
use crate::sources::plain::from_html;

const MAX_PAGES: usize = 500;
/// What all the pages' streams may unpack to.
const MAX_CONTENT_BYTES: usize = 32 << 20;
/// Lines that are further apart than this many times their size are in different paragraphs.
const PARAGRAPH_GAP: f32 = 1.65;
/// A line that is this many times the usual size is a heading.
const HEADING_SIZE: f32 = 1.15;

/// The library has not been held to our rule against panics. On Spin one ends only its own request.
pub(crate) fn read(
    bytes: &[u8],
    url: &Url,
    request: &Request<'_>,
) -> Result<Reading, ContentError> {
    let outcome = catch_unwind(AssertUnwindSafe(|| read_text_layer(bytes, url, request)));
    outcome.unwrap_or_else(|_| Err(ContentError::Unreadable("the PDF is broken".to_owned())))
}

fn read_text_layer(
    bytes: &[u8],
    url: &Url,
    request: &Request<'_>,
) -> Result<Reading, ContentError> {
    let unreadable =
        |why: &dyn std::fmt::Display| ContentError::Unreadable(format!("the PDF {why:.300}"));
    let options =
        LoadOptions { max_decompressed_size: Some(MAX_STREAM_BYTES), ..LoadOptions::default() };
    let document = Document::load_mem_with_options(bytes, options)
        .map_err(|error| unreadable(&format!("is broken: {error}")))?;
    let (mut all, mut room, mut cut_short) = (Vec::new(), MAX_CONTENT_BYTES, None);
    for (index, page) in document.page_iter().enumerate() {
        let read = lines::of_page(&document, page, &mut room).filter(|_| index < MAX_PAGES);
        let Some(lines) = read else {
            let limits = format!(
                "{MAX_PAGES} pages, {MAX_STREAM_BYTES} bytes of drawing a page and {MAX_CONTENT_BYTES} in all"
            );
            cut_short =
                Some(format!("page {} is broken, or past the limits of {limits}", index + 1));
            break;
        };
        all.extend(lines);
    }
    if all.is_empty() {
        let why = if document.is_encrypted() { "needs a password" } else { "has no text layer" };
        return Err(unreadable(
            &cut_short.map_or(why.to_owned(), |why| format!("cannot be read: {why}")),
        ));
    }
    let mut reading = from_html(&as_html(&all), url, request);
    let info = document.trailer.get_deref(b"Info", &document).and_then(|info| info.as_dict());
    let stated = |key: &[u8]| {
        Some(decode_text_string(info.as_ref().ok()?.get(key).ok()?).ok()?.trim().to_owned())
            .filter(|text| !text.is_empty())
    };
    let content = &mut reading.content;
    content.sources.insert(
        "title",
        if content.title.is_some() { Provenance::Inferred } else { Provenance::Declared },
    );
    content.title = content.title.take().or_else(|| stated(b"Title"));
    content.authors = stated(b"Author").map(|author| vec![author]);
    content.sources.retain(|_, _| content.title.is_some());
    content.sources.extend(content.authors.as_ref().map(|_| ("authors", Provenance::Declared)));
    reading.warnings.extend(cut_short.map(ContentWarning::CutShort));
    Ok(reading)
}

fn as_html(lines: &[Line]) -> String {
    let mut sizes: Vec<_> = lines.iter().map(|line| line.size).collect();
    sizes.sort_by(f32::total_cmp);
    let (usual, largest) = (sizes[(sizes.len() - 1) / 2], sizes[sizes.len() - 1]);
    let runs_on = |line: &Line, next: &Line| {
        (line.size - next.size).abs() < 0.5
            && (0.0..PARAGRAPH_GAP * line.size).contains(&(line.y - next.y))
    };
    let mut html = String::new();
    for paragraph in lines.chunk_by(runs_on) {
        let name = match paragraph[0].size {
            size if size < HEADING_SIZE * usual || paragraph.len() > 3 => "p",
            size if size == largest => "h1",
            _ => "h2",
        };
        let mut text = String::new();
        for line in paragraph.iter().map(|line| line.text.trim()) {
            // A hyphen at a line's end only breaks a word, if a small letter follows.
            match text.strip_suffix('-') {
                Some(start) if line.starts_with(char::is_lowercase) => text.truncate(start.len()),
                _ => text.push(' '),
            }
            text.push_str(line);
        }
        html.extend(["<", name, ">", &htmlize::escape_text(text), "</", name, ">"]);
    }
    html
}
