//! What a field can see while it is read.

use serde_json::{Map, Value};
use sitely_extract::Matches;
use url::Url;

use crate::document::{Questions, Whole};
use crate::follow_up::Followed;
use crate::{Document, Params, ReadOptions, Request, Response, parse_url};

/// What is known of the page so far.
#[derive(Clone, Copy)]
pub(crate) struct PageView<'p> {
    pub(crate) params: &'p Params,
    pub(crate) locale: Option<&'p str>,
    /// Whether a URL is within the site's origins.
    pub(crate) covers: &'p dyn Fn(&Url) -> bool,
    pub(crate) options: &'p ReadOptions,
    pub(crate) followed: &'p Followed,
    pub(crate) questions: &'p Questions,
    pub(crate) response: &'p Response,
    pub(crate) matches: &'p [Matches],
    pub(crate) whole: Whole<'p>,
}

impl<'p> PageView<'p> {
    /// What a follow-up gave, or why it gave nothing. The error is the request, if it has yet to be made.
    pub(super) fn followed(
        &self,
        index: usize,
        reference: &str,
        request: impl FnOnce(Url) -> Request,
    ) -> Result<Result<&'p Document, &'p str>, Box<(usize, Request)>> {
        let url =
            self.response.url.join(reference).ok().and_then(|url| parse_url(url.as_str()).ok());
        let Some(request) = url.filter(|url| (self.covers)(url)).map(request) else {
            return Ok(Err("it is outside the package's origins"));
        };
        self.followed.outcome(index, &request).ok_or_else(|| Box::new((index, request)))
    }
}

/// What a field is read within.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub(super) matches: &'s [Matches],
    pub(super) json: Option<&'s Value>,
    pub(super) earlier: Option<&'s Earlier<'s>>,
}

impl<'s> Scope<'s> {
    pub(super) fn earlier_field(&self, name: &str) -> Option<&'s Value> {
        std::iter::successors(self.earlier, |earlier| earlier.outer)
            .find_map(|earlier| earlier.fields.get(name))
    }
}

/// The fields already read, innermost object first.
pub(super) struct Earlier<'s> {
    pub(super) fields: &'s Map<String, Value>,
    pub(super) outer: Option<&'s Earlier<'s>>,
}
