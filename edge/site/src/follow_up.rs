//! Follow-up requests: a field that is read from another response. The caller does the fetching.

use std::collections::HashMap;

use url::Url;

use crate::document::Questions;
use crate::{Document, DocumentReader, ReadOptions, Response};

/// What each follow-up gave, or why it gave nothing, by its index among the page's and its URL.
pub(crate) type Followed = HashMap<(usize, Url), Result<Document, String>>;

/// A request that a page needs made before its fields are complete.
#[derive(Debug)]
#[non_exhaustive]
pub struct FollowUp<'s> {
    /// What to fetch. It is within the site's origins.
    pub url: Url,
    pub(crate) index: usize,
    pub(crate) questions: &'s Questions,
}

impl<'s> FollowUp<'s> {
    /// The `Accept` header to fetch it with.
    pub fn accept(&self) -> &'static str {
        self.questions.accept()
    }

    /// Starts reading its response.
    pub fn read(&self, response: &Response, options: ReadOptions) -> DocumentReader<'s> {
        DocumentReader::new(self.questions, response, options)
    }
}
