//! One page, from its first byte to its matches.

use crate::charset::PageDecoder;
use crate::stream::{Halt, Stream};
use crate::{LimitError, Limits, Matches, Plan, ReplayReason, tree};

/// How a page is read. Both give the same matches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Driver {
    /// Matches as bytes arrive, and keeps only the regions that a query needs.
    #[default]
    Stream,
    /// Builds the whole page first. Slower, and the reference.
    Tree,
}

/// The circumstances of one extraction.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'o> {
    /// How to read the page.
    pub driver: Driver,
    /// The response's `Content-Type`, for its charset.
    pub content_type: Option<&'o str>,
    /// What the extraction may spend.
    pub limits: Limits,
}

/// How an extraction went.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Why the stream handed the page to the tree, if it did.
    pub replayed: Option<ReplayReason>,
    /// The most nodes held at once. A stream always holds the open elements and their children.
    pub peak_nodes: usize,
}

/// The outcome of a whole page.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Extracted {
    /// The answer to each of the plan's queries.
    pub matches: Vec<Matches>,
    /// How it went.
    pub report: Report,
}

/// A page being read.
pub struct Extraction<'p> {
    plan: &'p Plan,
    limits: Limits,
    decoder: PageDecoder,
    /// The last chunk's text.
    decoded: String,
    reader: Reader<'p>,
    matches: Vec<Matches>,
}

enum Reader<'p> {
    Stream(Box<Stream<'p>>),
    Tree { source: String },
}

impl<'p> Extraction<'p> {
    /// Starts on a page.
    pub fn new(plan: &'p Plan, options: &Options<'_>) -> Self {
        Self {
            plan,
            limits: options.limits,
            decoder: PageDecoder::new(options.content_type),
            decoded: String::new(),
            reader: match options.driver {
                Driver::Stream => Reader::Stream(Box::new(Stream::new(plan, options.limits))),
                Driver::Tree => Reader::Tree { source: String::new() },
            },
            matches: vec![Matches::default(); plan.queries.len()],
        }
    }

    /// Reads a whole page at once.
    ///
    /// # Errors
    /// The page goes past one of the [`Limits`].
    pub fn run(
        plan: &'p Plan,
        options: &Options<'_>,
        page: &[u8],
    ) -> Result<Extracted, LimitError> {
        let mut extraction = Self::new(plan, options);
        extraction.write(page)?;
        extraction.finish()
    }

    /// Reads the next bytes, cut anywhere. The caller caps the page's size: its text is kept, in
    /// case it has to be replayed.
    ///
    /// # Errors
    /// The page goes past one of the [`Limits`]. What was [matched](Self::matches) before that holds.
    pub fn write(&mut self, chunk: &[u8]) -> Result<(), LimitError> {
        self.read(chunk, false);
        match &self.reader {
            Reader::Stream(stream) if let Some(Halt::Limit(error)) = stream.halt() => Err(error),
            _ => Ok(()),
        }
    }

    /// The matches so far. Once those that matter are settled, the rest of the page can go unread.
    pub fn matches(&self) -> &[Matches] {
        &self.matches
    }

    /// How it has gone so far.
    pub fn report(&self) -> Report {
        match &self.reader {
            Reader::Stream(stream) => Report { replayed: None, peak_nodes: stream.peak_nodes() },
            Reader::Tree { .. } => Report::default(),
        }
    }

    /// Ends the page.
    ///
    /// # Errors
    /// The page goes past one of the [`Limits`].
    pub fn finish(self) -> Result<Extracted, LimitError> {
        self.finish_with_text().map(|(extracted, _)| extracted)
    }

    /// The same, with the whole page, decoded.
    ///
    /// # Errors
    /// The page goes past one of the [`Limits`].
    pub fn finish_with_text(mut self) -> Result<(Extracted, String), LimitError> {
        self.read(&[], true);
        let streamed = Extracted { report: self.report(), matches: self.matches };
        let (text, replayed) = match self.reader {
            Reader::Tree { source } => (source, None),
            Reader::Stream(stream) => match stream.halt() {
                None => return Ok((streamed, stream.into_source())),
                Some(Halt::Limit(error)) => return Err(error),
                Some(Halt::Replay(reason)) => (stream.into_source(), Some(reason)),
            },
        };
        let (matches, peak_nodes) = tree::extract(self.plan, &text, self.limits)?;
        Ok((Extracted { matches, report: Report { replayed, peak_nodes } }, text))
    }

    fn read(&mut self, chunk: &[u8], last: bool) {
        match &mut self.reader {
            Reader::Stream(stream) => {
                self.decoded.clear();
                self.decoder.decode(chunk, last, &mut self.decoded);
                stream.write(&self.decoded, last, &mut self.matches);
            }
            Reader::Tree { source } => self.decoder.decode(chunk, last, source),
        }
    }
}
