//! One response, from its first byte to validated resources.

use std::ops::ControlFlow;

use serde_json::{Map, Value};
use sitely_extract::{FlatTree, Matches, Report};
use url::Url;

use crate::document::Whole;
use crate::field::{Evaluator, Field, Interruption, Known, Memo, PageView, Wait};
use crate::follow_up::{Followed, PAST_THE_LIMIT};
use crate::next::Next;
use crate::{
    Document, DocumentReader, FieldReport, FollowUp, ReadError, ReadOptions, Response, Target,
    quoted,
};

/// Fields are checked after each slice, so a large chunk is not read further than it need be.
const SLICE_BYTES: usize = 16 * 1024;
/// How much of a body's start a message quotes.
const QUOTED_BYTES: usize = 40;
/// How near the end of a body `ends_with` is looked for. Proxies append scripts and comments.
const TAIL_BYTES: usize = 16 * 1024;

/// What a page yielded.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PageData {
    /// The resources by name, each valid against its schema.
    pub data: Map<String, Value>,
    /// The URL of the next page, if there is one.
    pub next: Option<Url>,
    /// How many pages there are in all, if the page says.
    pub total_pages: Option<u64>,
    /// How many items there are on all the pages, if the page says.
    pub total_items: Option<u64>,
    /// What became of each field that was tried, by path, in the definition's order.
    pub fields: Vec<(String, FieldReport)>,
    /// How the extractor fared.
    pub report: Report,
    /// The optional fields that were left out, in some items or all, because the page had made all its follow-ups.
    pub left_out: Vec<String>,
}

/// A page's response being read.
pub struct Reading<'r> {
    reader: DocumentReader<'r>,
    judge: Judge<'r>,
    wait: Option<Wait>,
    /// The last bytes so far, where the page has an `ends_with`.
    tail: Vec<u8>,
}

/// A page whose body has been read to its end, and which may still need follow-up requests.
pub struct Ended<'r> {
    document: Document,
    judge: Judge<'r>,
}

/// How far an [`Ended`] page has got.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "it is returned, and never stored")]
pub enum Progress<'r> {
    /// It is done.
    Data(PageData),
    /// Fetch this, [supply](Ended::supply) the outcome, and ask again.
    Fetch(FollowUp<'r>),
}

/// Turns matches into a verdict, as often as it is asked.
struct Judge<'r> {
    target: &'r Target<'r>,
    options: ReadOptions,
    memo: Memo,
    followed: Followed,
    /// The body's first bytes, for messages.
    start: Vec<u8>,
}

impl Target<'_> {
    /// Starts reading a response to this target.
    pub fn read<'r>(&'r self, response: &Response, options: ReadOptions) -> Reading<'r> {
        let (memo, followed, start) = Default::default();
        Reading {
            reader: DocumentReader::new(&self.page.questions, response, options),
            judge: Judge { target: self, options, memo, followed, start },
            wait: None,
            tail: Vec::new(),
        }
    }

    /// Reads a page that is parsed already, with a definition that needs only its elements.
    #[doc(hidden)]
    pub fn read_tree(
        &self,
        response: &Response,
        options: ReadOptions,
        tree: &FlatTree<'_>,
    ) -> Option<PageData> {
        let (memo, followed, start) = Default::default();
        let mut judge = Judge { target: self, options, memo, followed, start };
        let matches = tree.answer(&self.page.questions.plan).ok()?;
        judge.decide(response, &matches, Whole::default(), Report::default()).ok()
    }
}

impl<'r> Reading<'r> {
    /// Reads a whole body. Any follow-up request counts as failed.
    ///
    /// # Errors
    /// The response is not this page, lacks a required field, or goes past a limit.
    pub fn run(self, body: &[u8]) -> Result<PageData, ReadError> {
        self.run_with([body], |_| Err("it was not made".to_owned()))
    }

    /// Reads a whole body in these pieces, and has `follow` make each follow-up request.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_with<'b>(
        mut self,
        chunks: impl IntoIterator<Item = &'b [u8]>,
        mut follow: impl FnMut(&FollowUp<'_>) -> Result<Document, String>,
    ) -> Result<PageData, ReadError> {
        if let ControlFlow::Break(outcome) =
            chunks.into_iter().try_for_each(|chunk| self.write(chunk))
        {
            return outcome;
        }
        let mut ended = self.end()?;
        loop {
            match ended.progress()? {
                Progress::Data(data) => return Ok(data),
                Progress::Fetch(follow_up) => {
                    let outcome = follow(&follow_up);
                    ended.supply(follow_up, outcome);
                }
            }
        }
    }

    /// Reads the next bytes. Breaks with the outcome as soon as no later byte can change it, and
    /// the rest of the body need not be fetched.
    pub fn write(&mut self, chunk: &[u8]) -> ControlFlow<Result<PageData, ReadError>> {
        for slice in chunk.chunks(SLICE_BYTES) {
            self.keep_edges(slice);
            let written = self.reader.write(slice);
            // A limit counts only if the fields were not settled before it was met.
            if let Some(outcome) = self.early_outcome().or(written.err().map(Err)) {
                return ControlFlow::Break(outcome);
            }
        }
        ControlFlow::Continue(())
    }

    /// Ends the body.
    ///
    /// # Errors
    /// It is empty, cut off, of another type, or goes past a limit.
    pub fn end(self) -> Result<Ended<'r>, ReadError> {
        let ending = self.check_ending();
        let mut ended = Ended { document: self.reader.finish()?, judge: self.judge };
        let Err(cut_off) = ending else { return Ok(ended) };
        // Half a page explains any missing field, but something that is no page has no ending either.
        let is_markup = ended.judge.start.iter().copied().find(u8::is_ascii_graphic) == Some(b'<');
        Err(ended
            .progress()
            .err()
            .filter(|error| !is_markup && matches!(error, ReadError::UnexpectedPage { .. }))
            .unwrap_or(cut_off))
    }

    fn keep_edges(&mut self, slice: &[u8]) {
        self.judge.start.extend(slice.iter().take(QUOTED_BYTES - self.judge.start.len()));
        if self.judge.target.page.ends_with.is_some() {
            self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
            self.tail.extend_from_slice(slice);
        }
    }

    fn early_outcome(&mut self) -> Option<Result<PageData, ReadError>> {
        let (page, extraction) = (self.judge.target.page, self.reader.extraction()?);
        let needs_whole_body =
            page.ends_with.is_some() || page.has_follow_ups() || !page.questions.states.is_empty();
        let is_waiting = self.wait.is_some_and(|wait| !wait.is_over(extraction.matches()));
        if needs_whole_body || is_waiting || self.judge.start.len() < QUOTED_BYTES {
            return None;
        }
        match self.judge.decide(
            &self.reader.response,
            extraction.matches(),
            Whole::default(),
            extraction.report(),
        ) {
            Ok(data) => return Some(Ok(data)),
            Err(Interruption::Fail(error)) => return Some(Err(error)),
            Err(Interruption::Wait(wait)) => self.wait = Some(wait),
            Err(Interruption::Fetch(_)) => {}
        }
        None
    }

    fn check_ending(&self) -> Result<(), ReadError> {
        let Some(ending) = &self.judge.target.page.ends_with else { return Ok(()) };
        let tail = &self.tail[self.tail.len().saturating_sub(TAIL_BYTES)..];
        // Without its NULs, ASCII in UTF-16 is plain ASCII.
        let tail: Vec<_> = tail.iter().copied().filter(|&byte| byte != 0).collect();
        if tail
            .windows(ending.len())
            .rev()
            .any(|window| window.eq_ignore_ascii_case(ending.as_bytes()))
        {
            return Ok(());
        }
        Err(ReadError::CutOff { bytes: self.reader.length, ending: quoted(ending) })
    }
}

impl<'r> Ended<'r> {
    /// The page's data, or the next request that it needs.
    ///
    /// # Errors
    /// The response is not this page, lacks a required field, or goes past a limit.
    pub fn progress(&mut self) -> Result<Progress<'r>, ReadError> {
        let Document { response, matches, report, .. } = &self.document;
        let limit = self.judge.target.page.max_follow_ups.min(self.judge.options.max_follow_ups);
        match self.judge.decide(response, matches, self.document.whole(), *report) {
            Ok(data) => Ok(Progress::Data(data)),
            Err(Interruption::Fetch(_)) if self.judge.followed.outcomes.len() >= limit => {
                self.judge.followed.is_spent = true;
                self.progress()
            }
            Err(Interruption::Fail(ReadError::MalformedData { reason, .. }))
                if reason.contains(PAST_THE_LIMIT) =>
            {
                Err(ReadError::TooManyFollowUps)
            }
            Err(Interruption::Fetch(wanted)) => {
                let (index, request) = *wanted;
                let questions = &self.judge.target.page.fields.follow_ups[index];
                Ok(Progress::Fetch(FollowUp {
                    url: request.url.clone(),
                    request,
                    index,
                    questions,
                }))
            }
            Err(Interruption::Fail(error)) => Err(error),
            // Every match of an ended body is settled.
            Err(Interruption::Wait(_)) => {
                Err(ReadError::Validation { field: self.judge.target.page.key.clone() })
            }
        }
    }

    /// Hands over a follow-up's document, or why there is none. Its field is then absent.
    pub fn supply(&mut self, follow_up: FollowUp<'_>, outcome: Result<Document, String>) {
        self.judge.followed.outcomes.insert((follow_up.index, follow_up.request.id()), outcome);
    }
}

impl Judge<'_> {
    fn decide(
        &mut self,
        response: &Response,
        matches: &[Matches],
        whole: Whole<'_>,
        report: Report,
    ) -> Result<PageData, Interruption> {
        let (target, page) = (self.target, self.target.page);
        let view = PageView {
            params: &target.params,
            locale: target.locale,
            covers: &|url| target.site.may_fetch(url),
            options: &self.options,
            followed: &self.followed,
            questions: &page.questions,
            response,
            matches,
            whole,
        };
        let known = Known::new(&page.fields, &page.questions);
        let mut evaluator = Evaluator::new(view, &page.fields, &mut self.memo, &known);
        for condition in page.validate.iter().filter(|_| !self.options.lenient) {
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
            let value = match evaluator.read(field)? {
                Err(_) if self.options.lenient => continue,
                value => value.map_err(|absence| evaluator.failure(field, absence))?,
            };
            if !self.options.lenient {
                resource.validate(&value)?;
            }
            data.insert(resource.name.clone(), value);
        }
        let mut optional = |field: Option<&Field>| {
            field.map_or(Ok(Value::Null), |field| {
                evaluator.read(field).map(Result::unwrap_or_default)
            })
        };
        let (total_pages, total_items) = (
            optional(page.total_pages.as_ref())?.as_u64(),
            optional(page.total_items.as_ref())?.as_u64(),
        );
        let next = match &page.next {
            None => None,
            Some(Next::Link(link)) => {
                optional(Some(link))?.as_str().and_then(|next| crate::parse_url(next).ok())
            }
            Some(Next::Count(counter)) => target.counted(counter, &data, total_pages),
        };

        let left_out = evaluator.left_out.iter().map(|id| page.fields.paths[*id].clone()).collect();
        let fields = page.fields.paths.iter().cloned().zip(evaluator.reports);
        let fields = fields
            .filter(|(path, field)| !path.is_empty() && field.present + field.absent > 0)
            .collect();
        Ok(PageData { data, next, total_pages, total_items, fields, report, left_out })
    }
}
