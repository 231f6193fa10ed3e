//! Follow-up requests: a field that is read from another response. The caller does the fetching.

use std::collections::HashMap;

use url::Url;

use crate::document::Questions;
use crate::{Document, DocumentReader, ReadOptions, Request, Response};

/// Why a follow-up past the page's limit gave nothing.
pub(crate) const PAST_THE_LIMIT: &str = "the page has made as many as its `max_follow_ups` allows";

/// The follow-ups that a page has made.
#[derive(Default)]
pub(crate) struct Followed {
    /// What each gave, or why it gave nothing, by its index among the page's and its request's id.
    pub(crate) outcomes: HashMap<(usize, Url), Result<Document, String>>,
    /// Whether one more was wanted than the page may make.
    pub(crate) is_spent: bool,
}

impl Followed {
    /// `None` if the request has yet to be made.
    pub(crate) fn outcome(
        &self,
        index: usize,
        request: &Request,
    ) -> Option<Result<&Document, &str>> {
        let made = self
            .outcomes
            .get(&(index, request.id()))
            .map(|outcome| outcome.as_ref().map_err(String::as_str));
        made.or(self.is_spent.then_some(Err(PAST_THE_LIMIT)))
    }
}

/// A request that a page needs made before its fields are complete.
#[derive(Debug)]
#[non_exhaustive]
pub struct FollowUp<'s> {
    /// What to fetch. It is within the site's origins.
    pub url: Url,
    /// The same, with all that the package has it carry.
    #[doc(hidden)]
    pub request: Request,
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
