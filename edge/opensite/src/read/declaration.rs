//! What a page declares, for a reader that goes on to its content.

use std::rc::Rc;

use sitely_extract::FlatTree;
use url::Url;

use super::body::Page;
use super::{leads, order, wall};
use crate::tag::{Tags, source_of};
use crate::{Record, Tag, Visit};

/// What a page says about itself.
pub struct Declaration {
    /// Its dates keep the page's offsets, and it is not cut to a record's size.
    pub record: Record,
    /// All that its JSON-LD names.
    pub authors: Vec<String>,
    /// What its addresses are relative to.
    pub base: Url,
    /// Where a `<meta>` refresh sends a visitor at once.
    pub refresh: Option<Url>,
}

impl Declaration {
    /// Why the response is not the page that was asked for, if it is a wall.
    pub fn wall(visit: &Visit) -> Option<String> {
        wall::find(visit).map(|(_, reason)| reason)
    }

    /// Reads the tags in the tree of `text`.
    pub fn of(visit: &Visit, text: &Rc<String>, tree: &FlatTree<'_>) -> Self {
        let source = &source_of(text, tree);
        let (mut record, all) = (Record::blank(visit), Tag::all_in(source));
        let tags = Tags::new(&all, visit.final_url());
        let authors = order::fill(&mut record, &tags, Page::Parsed(source, tree));
        let refresh = leads::refresh(&tags, source).filter(|next| next != visit.final_url());
        let base = tags.base;
        record.sitely.tags = all;
        Self { record, authors, base, refresh }
    }
}
