//! One response, from its first byte to validated resources.

use std::ops::ControlFlow;

use http::{HeaderMap, StatusCode, header};
use serde_json::{Map, Value};
use sitely_extract::{Driver, Extraction, LimitError, Limits, Matches, Options, Report};
use url::Url;

use crate::field::{Evaluator, Interruption, JsonLdSoFar, PageView, Wait};
use crate::{FieldReport, Target, quoted};

/// Fields are checked after each slice, so a large chunk is not read further than it need be.
const SLICE_BYTES: usize = 16 * 1024;
/// How much of a body's start a message quotes.
const QUOTED_BYTES: usize = 40;
/// How near the end of a body `ends_with` is looked for. Proxies append scripts and comments.
const TAIL_BYTES: usize = 16 * 1024;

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

/// How to read a page, and the most that it may cost.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The extractor's driver.
    pub driver: Driver,
    /// The extractor's limits.
    pub limits: Limits,
    /// The most items in one list.
    pub max_list_items: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { driver: Driver::default(), limits: Limits::default(), max_list_items: 10_000 }
    }
}

/// What a page yielded.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PageData {
    /// The resources by name, each valid against its schema.
    pub data: Map<String, Value>,
    /// The URL of the next page, if there is one.
    pub next: Option<Url>,
    /// What became of each field that was tried, by path, in the definition's order.
    pub fields: Vec<(String, FieldReport)>,
    /// How the extractor fared.
    pub report: Report,
}

/// Why a response yielded no data.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it means")]
pub enum ReadError {
    #[error("the response is {found}, and this page is read from {expected}")]
    ContentType { found: String, expected: &'static str },
    #[error("the response's body is empty")]
    EmptyBody,
    #[error("the body is cut off: its {bytes} bytes do not end with {ending}")]
    CutOff { bytes: usize, ending: String },
    #[error("the body is not JSON: {0}")]
    NotJson(String),
    #[error(
        "the response is not the expected `{page}` page: {reason}; its body starts with {start}"
    )]
    UnexpectedPage { page: String, reason: String, start: String },
    #[error("the required field `{field}` is missing: {reason}")]
    MissingData { field: String, reason: String },
    #[error("the field `{field}` is malformed: {reason}")]
    MalformedData { field: String, reason: String },
    #[error("the result breaks its schema at `{field}`")]
    Validation { field: String },
    #[error("the list `{field}` has more than the limit of {limit} items")]
    TooManyItems { field: String, limit: usize },
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// A response being read.
pub struct Reading<'r> {
    body: Body<'r>,
    judge: Judge<'r>,
}

enum Body<'r> {
    Html(Box<Extraction<'r>>),
    Json(Vec<u8>),
}

/// Everything but the body's own reader, which ends before the verdict is made.
struct Judge<'r> {
    target: &'r Target<'r>,
    response: &'r Response,
    options: ReadOptions,
    json_ld: JsonLdSoFar,
    wait: Option<Wait>,
    length: usize,
    start: Vec<u8>,
    tail: Vec<u8>,
}

impl Target<'_> {
    /// Starts reading a response to this target.
    pub fn read<'r>(&'r self, response: &'r Response, options: ReadOptions) -> Reading<'r> {
        let body = if self.page.is_json {
            Body::Json(Vec::new())
        } else {
            let options = Options {
                driver: options.driver,
                content_type: response.content_type(),
                limits: options.limits,
            };
            Body::Html(Box::new(Extraction::new(&self.page.plan, &options)))
        };
        let (json_ld, start, tail) = Default::default();
        Reading {
            body,
            judge: Judge {
                target: self,
                response,
                options,
                json_ld,
                wait: None,
                length: 0,
                start,
                tail,
            },
        }
    }
}

impl Reading<'_> {
    /// Reads a whole body.
    ///
    /// # Errors
    /// As for [`finish`](Self::finish).
    pub fn run(mut self, body: &[u8]) -> Result<PageData, ReadError> {
        self.write(body).break_value().unwrap_or_else(|| self.finish())
    }

    /// Reads the next bytes. Breaks with the outcome as soon as no later byte can change it, and
    /// the rest of the body need not be fetched.
    pub fn write(&mut self, chunk: &[u8]) -> ControlFlow<Result<PageData, ReadError>> {
        let judge = &mut self.judge;
        if let Err(error) = judge.check_content_type() {
            return ControlFlow::Break(Err(error));
        }
        for slice in chunk.chunks(SLICE_BYTES) {
            judge.observe(slice);
            let extraction = match &mut self.body {
                Body::Html(extraction) => extraction,
                Body::Json(bytes) => {
                    bytes.extend_from_slice(slice);
                    continue;
                }
            };
            let written = extraction.write(slice);
            let may_stop =
                judge.target.page.ends_with.is_none() && judge.start.len() == QUOTED_BYTES;
            if may_stop && judge.wait.is_none_or(|wait| wait.is_over(extraction.matches())) {
                match judge.decide(extraction.matches(), None, extraction.report()) {
                    Ok(data) => return ControlFlow::Break(Ok(data)),
                    Err(Interruption::Fail(error)) => return ControlFlow::Break(Err(error)),
                    Err(Interruption::Wait(wait)) => judge.wait = Some(wait),
                }
            }
            if let Err(limit) = written {
                return ControlFlow::Break(Err(limit.into()));
            }
        }
        ControlFlow::Continue(())
    }

    /// Ends the body.
    ///
    /// # Errors
    /// The response is not this page, lacks a required field, or goes past a limit.
    pub fn finish(self) -> Result<PageData, ReadError> {
        let Self { body, mut judge } = self;
        judge.check_content_type()?;
        if judge.length == 0 {
            return Err(ReadError::EmptyBody);
        }
        let decided = match body {
            Body::Html(extraction) => {
                let extracted = extraction.finish()?;
                judge.decide(&extracted.matches, None, extracted.report)
            }
            Body::Json(bytes) => {
                let json = serde_json::from_slice(&bytes)
                    .map_err(|error| ReadError::NotJson(error.to_string()))?;
                judge.decide(&[], Some(&json), Report::default())
            }
        };
        let decided = decided.map_err(|interruption| match interruption {
            Interruption::Fail(error) => error,
            Interruption::Wait(_) => ReadError::Validation { field: judge.target.page.key.clone() },
        });
        // Half a page explains any missing field. Something that is no page at all has no ending either.
        let is_other_page =
            matches!(decided, Err(ReadError::UnexpectedPage { .. })) && !judge.starts_like_markup();
        if is_other_page { decided } else { judge.check_ending().and(decided) }
    }
}

impl Judge<'_> {
    fn observe(&mut self, slice: &[u8]) {
        self.length += slice.len();
        self.start.extend(slice.iter().take(QUOTED_BYTES - self.start.len()));
        if self.target.page.ends_with.is_some() {
            if self.tail.len() > 2 * TAIL_BYTES {
                self.tail.drain(..self.tail.len() - TAIL_BYTES);
            }
            self.tail.extend_from_slice(slice);
        }
    }

    fn starts_like_markup(&self) -> bool {
        self.start.iter().copied().find(u8::is_ascii_graphic) == Some(b'<')
    }

    fn check_content_type(&self) -> Result<(), ReadError> {
        let declared = self.response.content_type().and_then(|value| value.split(';').next());
        let media_type = declared.unwrap_or_default().trim().to_ascii_lowercase();
        let (expected, fits) = if self.target.page.is_json {
            ("JSON", media_type.contains("json") || media_type == "text/plain")
        } else {
            ("HTML", media_type.contains("html"))
        };
        if fits || media_type.is_empty() {
            Ok(())
        } else {
            Err(ReadError::ContentType { found: quoted(&media_type), expected })
        }
    }

    fn check_ending(&self) -> Result<(), ReadError> {
        let Some(ending) = &self.target.page.ends_with else { return Ok(()) };
        // Without its NULs, ASCII in UTF-16 is plain ASCII.
        let tail: Vec<_> = self.tail[self.tail.len().saturating_sub(TAIL_BYTES)..]
            .iter()
            .copied()
            .filter(|&byte| byte != 0)
            .collect();
        if tail
            .windows(ending.len())
            .rev()
            .any(|window| window.eq_ignore_ascii_case(ending.as_bytes()))
        {
            return Ok(());
        }
        Err(ReadError::CutOff { bytes: self.length, ending: quoted(ending) })
    }

    fn decide(
        &mut self,
        matches: &[Matches],
        json: Option<&Value>,
        report: Report,
    ) -> Result<PageData, Interruption> {
        let (target, page) = (self.target, self.target.page);
        let view =
            PageView { target, response: self.response, options: &self.options, matches, json };
        let mut evaluator = Evaluator::new(view, &mut self.json_ld);
        for condition in &page.validate {
            let reason = match evaluator.read(condition)? {
                Ok(Value::Bool(false)) => format!(
                    "{} does not hold",
                    evaluator.reports[condition.id].source.take().unwrap_or_default()
                ),
                Ok(_) => continue,
                Err(absence) => absence.reason,
            };
            let start = quoted(&String::from_utf8_lossy(&self.start));
            return Err(ReadError::UnexpectedPage { page: page.key.clone(), reason, start }.into());
        }

        let mut data = Map::new();
        for resource in &page.resources {
            let field = &resource.field;
            match evaluator.read(field)? {
                Ok(value) => {
                    field.validate(&value).map_err(|path| ReadError::Validation {
                        field: format!("{}{path}", field.name),
                    })?;
                    data.insert(resource.name.clone(), value);
                }
                Err(absence) => return Err(evaluator.failure(field, absence).into()),
            }
        }
        let next = page.next.as_ref().map(|next| evaluator.read(next)).transpose()?;
        let next = next.and_then(|next| crate::parse_url(next.ok()?.as_str()?).ok());

        let fields = page.fields.paths.iter().cloned().zip(evaluator.reports);
        let fields = fields
            .filter(|(path, field)| !path.is_empty() && field.present + field.absent > 0)
            .collect();
        Ok(PageData { data, next, fields, report })
    }
}
