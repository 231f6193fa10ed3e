//! One response's body, read as far as its matches: a page's own, or a follow-up's.

use http::{HeaderMap, StatusCode, header};
use serde_json::Value;
use sitely_extract::{Extraction, Limits, Matches, Options, Plan, Report};
use url::Url;

use crate::{ReadError, ReadOptions, quoted};

/// A response without its body.
#[derive(Debug, Clone)]
pub struct Response {
    /// The URL after redirects.
    pub url: Url,
    /// The status.
    pub status: StatusCode,
    /// The headers.
    pub headers: HeaderMap,
}

impl Response {
    /// A 200 with no headers, as for a saved page.
    pub fn ok(url: Url) -> Self {
        Self { url, status: StatusCode::OK, headers: HeaderMap::new() }
    }

    pub(crate) fn content_type(&self) -> Option<&str> {
        self.headers.get(header::CONTENT_TYPE)?.to_str().ok()
    }
}

/// What is asked of one kind of document.
#[derive(Debug, Default)]
pub(crate) struct Questions {
    pub(crate) is_json: bool,
    /// Whether a function will want the HTML itself.
    pub(crate) keeps_source: bool,
    pub(crate) plan: Plan,
    /// The query for the document's `<base>`, if any field is a URL.
    pub(crate) base_query: Option<usize>,
}

impl Questions {
    pub(crate) fn accept(&self) -> &'static str {
        if self.is_json { "application/json" } else { "text/html, application/xhtml+xml;q=0.9" }
    }
}

/// A body that has been read to its end.
#[derive(Debug)]
pub struct Document {
    pub(crate) response: Response,
    pub(crate) matches: Vec<Matches>,
    json: Option<Value>,
    source: Option<String>,
    pub(crate) report: Report,
}

/// What is known only of a body that has ended.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whole<'d> {
    pub(crate) json: Option<&'d Value>,
    /// The HTML, if it was [kept](Questions::keeps_source).
    pub(crate) source: Option<&'d str>,
}

impl Document {
    pub(crate) fn whole(&self) -> Whole<'_> {
        Whole { json: self.json.as_ref(), source: self.source.as_deref() }
    }
}

/// A body being read.
pub struct DocumentReader<'q> {
    pub(crate) response: Response,
    pub(crate) length: usize,
    keeps_source: bool,
    limits: Limits,
    body: Body<'q>,
}

enum Body<'q> {
    Html(Box<Extraction<'q>>),
    Json(Vec<u8>),
}

impl<'q> DocumentReader<'q> {
    pub(crate) fn new(questions: &'q Questions, response: &Response, options: ReadOptions) -> Self {
        let options = Options {
            driver: options.driver,
            content_type: response.content_type(),
            limits: options.limits,
        };
        let body = if questions.is_json {
            Body::Json(Vec::new())
        } else {
            Body::Html(Box::new(Extraction::new(&questions.plan, &options)))
        };
        Self {
            response: response.clone(),
            length: 0,
            keeps_source: questions.keeps_source,
            limits: options.limits,
            body,
        }
    }

    /// Reads the next bytes.
    ///
    /// # Errors
    /// The response is of another content type, or goes past a limit.
    pub fn write(&mut self, chunk: &[u8]) -> Result<(), ReadError> {
        self.check_content_type()?;
        self.length += chunk.len();
        match &mut self.body {
            Body::Html(extraction) => extraction.write(chunk)?,
            Body::Json(bytes) => bytes.extend_from_slice(chunk),
        }
        Ok(())
    }

    /// Ends the body.
    ///
    /// # Errors
    /// As for [`write`](Self::write), or the body is empty, or not the JSON that it should be.
    pub fn finish(self) -> Result<Document, ReadError> {
        self.check_content_type()?;
        let response = self.response;
        match self.body {
            _ if self.length == 0 => Err(ReadError::EmptyBody),
            Body::Html(extraction) => {
                let (extracted, text) = extraction.finish_with_text()?;
                Ok(Document {
                    response,
                    matches: extracted.matches,
                    json: None,
                    source: self.keeps_source.then_some(text),
                    report: extracted.report,
                })
            }
            Body::Json(bytes) => {
                self.limits.check_json(&bytes)?;
                let json = serde_json::from_slice(&bytes)
                    .map_err(|error| ReadError::NotJson(error.to_string()))?;
                Ok(Document {
                    response,
                    matches: Vec::new(),
                    json: Some(json),
                    source: None,
                    report: Report::default(),
                })
            }
        }
    }

    /// `None` for JSON, of which nothing is known before the end.
    pub(crate) fn extraction(&self) -> Option<&Extraction<'q>> {
        match &self.body {
            Body::Html(extraction) => Some(extraction),
            Body::Json(_) => None,
        }
    }

    fn check_content_type(&self) -> Result<(), ReadError> {
        let declared = self.response.content_type().and_then(|value| value.split(';').next());
        let media_type = declared.unwrap_or_default().trim().to_ascii_lowercase();
        let (expected, fits) = match self.body {
            Body::Html(_) => ("HTML", media_type.contains("html")),
            Body::Json(_) => ("JSON", media_type.contains("json") || media_type == "text/plain"),
        };
        if fits || media_type.is_empty() {
            Ok(())
        } else {
            Err(ReadError::ContentType { found: quoted(&media_type), expected })
        }
    }
}
