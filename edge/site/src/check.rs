//! `check_response`: whether a response is any good, before a page looks at it.

use std::time::Duration;

use http::HeaderName;
use sitely_extract::{Extraction, Options, Plan};

use crate::Response;

/// How much of the body the checks see.
pub const CHECKED_BYTES: usize = 64 * 1024;

/// What a definition can say is wrong with a response.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResponseFault {
    /// The site is throttling.
    RateLimited,
    /// The site refuses access.
    Blocked,
    /// The site asks for a CAPTCHA.
    Captcha,
    /// A failure that may pass.
    Transient,
    /// The page does not exist, whatever the status says.
    NotFound,
    /// A failure that will not heal.
    Permanent,
    /// Something else is not right.
    BadResponse,
}

/// The verdict of a check that fired.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// What is wrong.
    pub fault: ResponseFault,
    /// Why, as a sentence.
    pub reason: String,
    /// When to try again.
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Default)]
pub(crate) struct ResponseChecks {
    pub(crate) checks: Vec<(Vec<Condition>, Rejection)>,
    pub(crate) plan: Plan,
}

#[derive(Debug)]
pub(crate) enum Condition {
    Status(Vec<u16>),
    Header {
        name: HeaderName,
        includes: String,
    },
    Includes(String),
    /// The index of a query in the plan.
    Has(usize),
}

impl ResponseChecks {
    pub(crate) fn run(&self, response: &Response, body: &[u8]) -> Result<(), Rejection> {
        let body = &body[..body.len().min(CHECKED_BYTES)];
        let options = Options { content_type: response.content_type(), ..Options::default() };
        let text = std::cell::LazyCell::new(|| sitely_extract::decode(body, options.content_type));
        let extracted = std::cell::LazyCell::new(|| Extraction::run(&self.plan, &options, body));
        let holds = |condition: &Condition| match condition {
            Condition::Status(statuses) => statuses.contains(&response.status.as_u16()),
            Condition::Header { name, includes } => response
                .headers
                .get_all(name)
                .iter()
                .any(|value| String::from_utf8_lossy(value.as_bytes()).contains(includes)),
            Condition::Includes(needle) => text.contains(needle),
            Condition::Has(query) => {
                extracted.as_ref().is_ok_and(|page| !page.matches[*query].found.is_empty())
            }
        };
        let fired = self.checks.iter().find(|(conditions, _)| conditions.iter().all(holds));
        fired.map_or(Ok(()), |(_, rejection)| Err(rejection.clone()))
    }
}
