//! A page as text, for a reader that mostly wants a few kinds of tag, and only sometimes a selector.
//!
//! Listing tags costs little more than scanning their names. Selectors come afterwards, and read
//! only as far as the text says that they could match.

mod tags;

use std::ops::Range;
use std::rc::Rc;

pub use self::tags::SourceTag;
use self::tags::{Listed, Lister};
use crate::charset::PageDecoder;
use crate::markup::search::Search;
use crate::markup::tokenizer::Tokenizer;
use crate::stream::{Halt, Stream};
use crate::{FlatNode, FlatTree, LimitError, Limits, Matches, Plan, Query, tree};

/// A page whose tags are being listed.
pub struct SourceReader {
    decoder: PageDecoder,
    tokenizer: Tokenizer<Lister>,
    text: String,
}

impl SourceReader {
    /// Starts on a page, to list the first `limit` tags with each of the standard element `names`.
    pub fn new(content_type: Option<&str>, names: &[&'static str], limit: usize) -> Self {
        Self {
            decoder: PageDecoder::new(content_type),
            tokenizer: Tokenizer::new(Lister::new(names, limit)),
            text: String::new(),
        }
    }

    /// Reads the next bytes, cut anywhere. The caller caps the page's size.
    pub fn write(&mut self, chunk: &[u8]) {
        self.read(chunk, false);
    }

    /// Ends the page.
    pub fn finish(mut self) -> Source {
        self.read(&[], true);
        let listed = self.tokenizer.sink().finish(self.text.len());
        Source::new(Rc::new(self.text), listed)
    }

    fn read(&mut self, chunk: &[u8], last: bool) {
        let start = self.text.len();
        self.decoder.decode(chunk, last, &mut self.text);
        // The tags before a failure stand.
        let _ = self.tokenizer.write(&self.text.as_bytes()[start..]);
    }
}

/// A whole page's text, and the tags that were listed in it.
pub struct Source {
    text: Rc<String>,
    listed: Vec<Listed>,
    /// The text between the scripts that were listed, which are half of many a page.
    markup: Vec<Range<usize>>,
}

impl Source {
    fn new(text: Rc<String>, listed: Vec<Listed>) -> Self {
        let scripts = listed.iter().filter_map(Listed::script);
        let starts = [0].into_iter().chain(scripts.clone().map(|script| script.end));
        let ends = scripts.map(|script| script.start).chain([text.len()]);
        let markup = starts.zip(ends).map(|(start, end)| start..end).collect();
        Self { text, listed, markup }
    }

    /// Lists the first `limit` tags with any of the `names`, from the tree of `text`. Their offsets are indices in it.
    #[doc(hidden)]
    pub fn of_tree(
        text: &Rc<String>,
        tree: &FlatTree<'_>,
        names: &[&'static str],
        limit: usize,
    ) -> Self {
        let wanted: Vec<_> =
            tree.names().map(|own| names.iter().find(|name| **name == own)).collect();
        let body = tree.node(0).children().last().map_or(0, FlatNode::index);
        let listed = tree.nodes(tree.indices()).filter_map(|node| {
            Some(Listed::of_node(wanted[node.name_index()?]?, node, node.index() < body))
        });
        Self::new(Rc::clone(text), listed.take(limit).collect())
    }

    /// In the order of the text. What looks like a tag in a comment or a script is none.
    pub fn tags(&self) -> impl Iterator<Item = SourceTag<'_>> {
        self.listed.iter().map(|listed| listed.within(&self.text))
    }

    /// Whether `word` stands anywhere but in a listed script, in any ASCII case.
    pub fn mentions(&self, word: &str) -> bool {
        Search::new(&self.text, &self.markup).last(word, |_| true).is_some()
    }

    /// Answers each query as an [`Extraction`](crate::Extraction) would that stops early. Past one of
    /// the `limits`, the answers go as far as it got.
    pub fn select(&self, queries: &[&Query], limits: Limits) -> (Vec<Matches>, Option<LimitError>) {
        let mut search = Search::new(&self.text, &self.markup);
        let last_starts: Vec<_> =
            queries.iter().map(|query| query.selector.last_start(&mut search)).collect();
        let hopeful = queries.iter().zip(&last_starts).filter(|(_, start)| start.is_some());
        let plan = Plan::new(hopeful.map(|(&query, _)| query.clone()).collect());
        let mut matches = vec![Matches::default(); plan.queries.len()];
        let limit = (last_starts.iter().flatten().max())
            .and_then(|&last_start| self.read_past(last_start, &plan, limits, &mut matches).err());

        let mut found = matches.into_iter().map(|matches| matches.found);
        let answers = last_starts.iter().map(|start| Matches {
            found: start.and_then(|_| found.next()).unwrap_or_default(),
            settled: limit.is_none(),
        });
        (answers.collect(), limit)
    }

    fn read_past(
        &self,
        last_start: usize,
        plan: &Plan,
        limits: Limits,
        matches: &mut Vec<Matches>,
    ) -> Result<(), LimitError> {
        let mut stream = Stream::new(plan, limits);
        let (mut rest, mut wanted, mut beyond) = (self.text.as_str(), last_start + 1, 8);
        loop {
            let (slice, after) = rest.split_at(rest.ceil_char_boundary(wanted));
            stream.write(slice, after.is_empty(), matches);
            match stream.halt() {
                Some(Halt::Limit(error)) => return Err(error),
                Some(Halt::Replay(_)) => {
                    return tree::extract(plan, &self.text, limits).map(|all| *matches = all.0);
                }
                None if after.is_empty() || stream.is_at_rest_past(last_start) => return Ok(()),
                None => (rest, wanted, beyond) = (after, beyond, beyond * 2),
            }
        }
    }
}
