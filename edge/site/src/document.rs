//! One response's body, read as far as its matches: a page's own, or a follow-up's.

use http::{HeaderMap, StatusCode, header};
use serde_json::Value;
use sitely_extract::{
    Extraction, Limits, Matches, Options, Plan, Report, Script, ScriptError, XmlError, extract_xml,
};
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

/// What a body is written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Html,
    Json,
    Xml,
    /// Whichever the body is.
    XmlOrJson,
}

/// What is asked of one kind of document.
#[derive(Debug, Default)]
pub(crate) struct Questions {
    pub(crate) format: Format,
    /// For XML, the package's prefixes and their URIs.
    pub(crate) namespaces: Vec<(String, String)>,
    /// The names of the states that fields read, each with the query for the document's scripts.
    pub(crate) states: Vec<(String, usize)>,
    /// Each list of JSON-LD types that fields ask for.
    pub(crate) json_ld: Vec<Vec<String>>,
    /// Whether a function will want the HTML itself.
    pub(crate) keeps_source: bool,
    pub(crate) plan: Plan,
    /// The query for the document's `<base>`, if any field is a URL.
    pub(crate) base_query: Option<usize>,
}

impl Format {
    pub(crate) fn may_be_xml(self) -> bool {
        matches!(self, Self::Xml | Self::XmlOrJson)
    }

    pub(crate) fn may_be_json(self) -> bool {
        matches!(self, Self::Json | Self::XmlOrJson)
    }

    pub(crate) fn accept(self) -> &'static str {
        match self {
            Self::Html => "text/html, application/xhtml+xml;q=0.9",
            Self::Json => "application/json",
            Self::Xml => "application/xml, text/xml, */*;q=0.8",
            Self::XmlOrJson => "application/xml, text/xml, application/json, */*;q=0.8",
        }
    }
}

impl Questions {
    pub(crate) fn accept(&self) -> &'static str {
        self.format.accept()
    }

    fn states_in(&self, matches: &[Matches], limits: Limits) -> Result<Vec<State>, ReadError> {
        let state = |(name, query): &(String, usize)| {
            let scripts = matches[*query].found.iter().map(|script| {
                let id = script
                    .children
                    .iter()
                    .flat_map(|id| &id.found)
                    .find_map(|id| id.value.as_str());
                Script {
                    id: id.unwrap_or_default(),
                    text: script.value.as_str().unwrap_or_default(),
                }
            });
            match sitely_extract::state(name, &scripts.collect::<Vec<_>>(), limits) {
                Ok(state) => Ok(Ok(state)),
                Err(ScriptError::Syntax(why)) => Ok(Err(why)),
                Err(ScriptError::Limit(limit)) => Err(limit.into()),
            }
        };
        self.states.iter().map(state).collect()
    }
}

/// What a document's scripts keep under one name, or why that cannot be read.
pub(crate) type State = Result<Option<Value>, String>;

/// A body that has been read to its end.
#[derive(Debug)]
pub struct Document {
    pub(crate) response: Response,
    pub(crate) matches: Vec<Matches>,
    json: Option<Value>,
    source: Option<String>,
    states: Vec<State>,
    pub(crate) report: Report,
}

/// What is known only of a body that has ended.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whole<'d> {
    pub(crate) json: Option<&'d Value>,
    /// The HTML, if it was [kept](Questions::keeps_source).
    pub(crate) source: Option<&'d str>,
    pub(crate) states: &'d [State],
}

impl Document {
    pub(crate) fn whole(&self) -> Whole<'_> {
        Whole { json: self.json.as_ref(), source: self.source.as_deref(), states: &self.states }
    }
}

/// A body being read.
pub struct DocumentReader<'q> {
    pub(crate) response: Response,
    pub(crate) length: usize,
    questions: &'q Questions,
    limits: Limits,
    body: Body<'q>,
}

enum Body<'q> {
    Html(Box<Extraction<'q>>),
    /// Read once it has ended.
    Bytes(Vec<u8>),
}

impl<'q> DocumentReader<'q> {
    pub(crate) fn new(questions: &'q Questions, response: &Response, options: ReadOptions) -> Self {
        let options = Options {
            driver: options.driver,
            content_type: response.content_type(),
            limits: options.limits,
        };
        let body = match questions.format {
            Format::Html => Body::Html(Box::new(Extraction::new(&questions.plan, &options))),
            Format::Json | Format::Xml | Format::XmlOrJson => Body::Bytes(Vec::new()),
        };
        Self { response: response.clone(), length: 0, questions, limits: options.limits, body }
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
            Body::Bytes(bytes) => bytes.extend_from_slice(chunk),
        }
        Ok(())
    }

    /// Ends the body.
    ///
    /// # Errors
    /// As for [`write`](Self::write), or the body is empty, or not the JSON or XML that it should be.
    pub fn finish(self) -> Result<Document, ReadError> {
        self.check_content_type()?;
        let Self { response, questions, limits, .. } = self;
        let (mut json, mut source, mut report) = Default::default();
        let matches = match self.body {
            _ if self.length == 0 => return Err(ReadError::EmptyBody),
            Body::Html(extraction) => {
                let (extracted, text) = extraction.finish_with_text()?;
                (source, report) = (questions.keeps_source.then_some(text), extracted.report);
                extracted.matches
            }
            Body::Bytes(bytes)
                if questions.format == Format::Xml
                    || questions.format.may_be_xml() && !starts_as_json(&bytes) =>
            {
                let read = extract_xml(
                    &questions.plan,
                    &bytes,
                    response.content_type(),
                    &questions.namespaces,
                    limits,
                );
                read.map_err(|error| match error {
                    XmlError::Syntax(why) => ReadError::NotXml(why),
                    XmlError::Limit(limit) => limit.into(),
                })?
            }
            Body::Bytes(bytes) => {
                limits.check_json(&bytes)?;
                json = Some(
                    serde_json::from_slice(without_mark(&bytes))
                        .map_err(|error| ReadError::NotJson(error.to_string()))?,
                );
                let mut none = Matches::default();
                none.settled = true;
                vec![none; questions.plan.queries().len()]
            }
        };
        Ok(Document {
            states: questions.states_in(&matches, limits)?,
            response,
            matches,
            json,
            source,
            report,
        })
    }

    /// `None` for JSON and XML, of which nothing is known before the end.
    pub(crate) fn extraction(&self) -> Option<&Extraction<'q>> {
        match &self.body {
            Body::Html(extraction) => Some(extraction),
            Body::Bytes(_) => None,
        }
    }

    fn check_content_type(&self) -> Result<(), ReadError> {
        let declared = self.response.content_type().and_then(|value| value.split(';').next());
        let media_type = declared.unwrap_or_default().trim().to_ascii_lowercase();
        let (expected, fits) = match self.questions.format {
            Format::Html => ("HTML", media_type.contains("html")),
            // Feeds are served as all sorts.
            Format::Xml => ("XML", media_type.contains("xml") || media_type.starts_with("text/")),
            Format::XmlOrJson => (
                "XML or JSON",
                ["xml", "json", "text/", "octet-stream"].iter().any(|own| media_type.contains(own)),
            ),
            Format::Json => ("JSON", media_type.contains("json") || media_type == "text/plain"),
        };
        if fits || media_type.is_empty() {
            Ok(())
        } else {
            Err(ReadError::ContentType { found: quoted(&media_type), expected })
        }
    }
}

fn without_mark(body: &[u8]) -> &[u8] {
    body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)
}

fn starts_as_json(body: &[u8]) -> bool {
    matches!(without_mark(body).trim_ascii_start().first(), Some(b'{' | b'['))
}
