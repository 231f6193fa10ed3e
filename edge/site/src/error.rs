//! Why a response yielded no data.

use sitely_extract::LimitError;

use crate::options::DEFAULT_FOLLOW_UPS;

/// Why a response yielded no data.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it means")]
pub enum ReadError {
    #[error("the response is {found}, and this page is read from {expected}")]
    ContentType { found: String, expected: &'static str },
    #[error("the response's body is empty")]
    EmptyBody,
    #[error("the body is cut off: its {bytes} bytes do not end with {ending}")]
    CutOff { bytes: usize, ending: String },
    #[error("the body is not JSON: {0}")]
    NotJson(String),
    #[error(
        "the response is not the expected `{page}` page: {reason}; its body starts with {start}"
    )]
    UnexpectedPage { page: String, reason: String, start: String },
    #[error("the required field `{field}` is missing: {reason}")]
    MissingData { field: String, reason: String },
    #[error("the field `{field}` is malformed: {reason}")]
    MalformedData { field: String, reason: String },
    #[error("the result breaks its schema at `{field}`")]
    Validation { field: String },
    #[error("the list `{field}` has more than the limit of {limit} items")]
    TooManyItems { field: String, limit: usize },
    #[error(
        "the page needs more than its `max_follow_ups`, which is by default the limit of {DEFAULT_FOLLOW_UPS} follow-up requests, and at most EXTRACT_MAX_FOLLOW_UPS"
    )]
    TooManyFollowUps,
    #[error("the package's fields need more than the limit of {0} units of work on this page")]
    TooMuchWork(usize),
    #[error(transparent)]
    Limit(#[from] LimitError),
    #[error("the body is not XML: {0}")]
    NotXml(String),
}
