//! A response, from its first byte to its content.

use std::rc::Rc;

use sitely_extract::PageDecoder;
use sitely_opensite::{Declaration, Visit};

use crate::outcome::{ContentError, ContentWarning, Reading};
use crate::request::Request;
use crate::sources::{html, pdf, plain};

/// A response being read.
pub struct Reader<'r> {
    visit: Visit,
    request: &'r Request<'r>,
    body: Body,
}

enum Body {
    /// No byte has come yet.
    Unread,
    Html(Box<PageDecoder>, String),
    Plain(Vec<u8>),
    Pdf(Vec<u8>),
}

impl<'r> Reader<'r> {
    /// Starts on a response.
    ///
    /// # Errors
    /// It is a wall, or of a type that is not read.
    pub fn new(visit: Visit, request: &'r Request<'r>) -> Result<Self, ContentError> {
        if let Some(reason) = Declaration::wall(&visit) {
            return Err(ContentError::Wall(reason));
        }
        match &*visit.media_type() {
            ""
            | "text/html"
            | "application/xhtml+xml"
            | "text/plain"
            | "text/markdown"
            | "text/x-markdown"
            | "application/pdf"
            | "application/octet-stream" => Ok(Self { visit, request, body: Body::Unread }),
            other => Err(unsupported(other)),
        }
    }

    /// Reads the next bytes, cut anywhere. The caller caps the body's size.
    pub fn write(&mut self, chunk: &[u8]) {
        match &mut self.body {
            Body::Html(decoder, text) => decoder.decode(chunk, false, text),
            Body::Plain(bytes) | Body::Pdf(bytes) => bytes.extend_from_slice(chunk),
            Body::Unread if chunk.is_empty() => {}
            Body::Unread => {
                self.body = match &*self.visit.media_type() {
                    "application/pdf" | "application/octet-stream" => Body::Pdf(Vec::new()),
                    "" if chunk.starts_with(pdf::SIGNATURE) => Body::Pdf(Vec::new()),
                    "text/plain" | "text/markdown" | "text/x-markdown" => Body::Plain(Vec::new()),
                    _ => Body::Html(
                        Box::new(PageDecoder::new(self.visit.content_type())),
                        String::new(),
                    ),
                };
                self.write(chunk);
            }
        }
    }

    /// Ends the response.
    ///
    /// # Errors
    /// It has no content, for the reason given.
    pub fn finish(self) -> Result<Reading, ContentError> {
        let Self { visit, request, body } = self;
        let lacks_markup = !matches!(body, Body::Html(..))
            && (request.include.is_some() || request.exclude.is_some());
        let mut reading = match body {
            Body::Unread => Err(ContentError::Empty),
            Body::Html(mut decoder, mut text) => {
                decoder.decode(&[], true, &mut text);
                html::read(&visit, &Rc::new(text), request)
            }
            Body::Plain(bytes) => plain::read(&visit, &bytes, request),
            Body::Pdf(bytes)
                if visit.media_type() != "application/pdf"
                    && !bytes.starts_with(pdf::SIGNATURE) =>
            {
                Err(unsupported(&visit.media_type()))
            }
            Body::Pdf(bytes) => pdf::read(&bytes, visit.final_url(), request),
        }?;
        reading.warnings.extend(lacks_markup.then_some(ContentWarning::NoMarkup));
        Ok(reading)
    }
}

fn unsupported(media_type: &str) -> ContentError {
    ContentError::Unsupported(format!(
        "the response is {media_type:.100}, and not HTML, plain text, Markdown or a PDF"
    ))
}
