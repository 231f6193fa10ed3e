//! What one extraction may spend. Work is counted, not timed: the Workers clock stands still while code runs.

use std::cell::Cell;

/// The most that one extraction may spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Elements nested in one another, in the tree a browser would build.
    pub depth: usize,
    /// Nodes held at once.
    pub nodes: usize,
    /// Moves from one node to another while matching and reading.
    pub steps: usize,
    /// Bytes in all the matches together.
    pub captured_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { depth: 512, nodes: 400_000, steps: 50_000_000, captured_bytes: 16 << 20 }
    }
}

impl Limits {
    /// The most nodes that parsing `json` can make. A small value takes many times its text.
    pub(crate) fn nodes_in(json: &[u8]) -> usize {
        memchr::memchr3_iter(b',', b'[', b':', json).count()
    }

    /// Checks JSON before it is parsed.
    ///
    /// # Errors
    /// It has more commas, colons and lists than [`nodes`](Self::nodes).
    pub fn check_json(&self, json: &[u8]) -> Result<(), LimitError> {
        let fits = json.len() <= self.nodes || Self::nodes_in(json) <= self.nodes;
        if fits { Ok(()) } else { Err(LimitError::Nodes(self.nodes)) }
    }
}

/// The limit that a page went past.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitError {
    /// See [`Limits::depth`].
    #[error("the page nests elements deeper than the limit of {0}")]
    Depth(usize),
    /// See [`Limits::nodes`].
    #[error("the page needs more than the limit of {0} tree nodes")]
    Nodes(usize),
    /// One element has too many attributes.
    #[error("an element of the page has more than the limit of {0} attributes")]
    Attributes(usize),
    /// See [`Limits::steps`].
    #[error("the selectors need more than the limit of {0} steps on this page")]
    Steps(usize),
    /// See [`Limits::captured_bytes`].
    #[error("the selectors capture more than the limit of {0} bytes from this page")]
    CapturedBytes(usize),
    /// A formatting element that is left open is opened again in each later block, with its attributes.
    #[error("the page's unclosed tags repeat more than the limit of {0} bytes of attributes")]
    RepeatedAttributes(usize),
}

/// Running totals against [`Limits`]. Once one is spent, navigation finds no more nodes, so that
/// the selector engine, which cannot fail, winds down quickly.
#[derive(Debug)]
pub(crate) struct Budget {
    limits: Limits,
    steps: Cell<usize>,
    captured_bytes: Cell<usize>,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limits, steps: Cell::new(0), captured_bytes: Cell::new(0) }
    }

    /// Charges `steps`, and says whether there is budget to go on.
    pub(crate) fn step(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.steps.get() <= self.limits.steps
    }

    pub(crate) fn capture(&self, bytes: usize) -> Result<(), LimitError> {
        self.captured_bytes.set(self.captured_bytes.get().saturating_add(bytes));
        self.check()
    }

    pub(crate) fn check(&self) -> Result<(), LimitError> {
        if self.captured_bytes.get() > self.limits.captured_bytes {
            Err(LimitError::CapturedBytes(self.limits.captured_bytes))
        } else if self.steps.get() > self.limits.steps {
            Err(LimitError::Steps(self.limits.steps))
        } else {
            Ok(())
        }
    }
}
