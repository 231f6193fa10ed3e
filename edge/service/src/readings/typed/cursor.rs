//! Cursors: where a walk goes on, signed so that a caller cannot aim it elsewhere.
//!
//! The payload is a count, that many marks of pages already seen, and the URL. A counted walk's has the
//! URL before that too, after a space. The seal also covers the tenant, the package's definition and the walk's
//! first URL.

use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind};
use sitely_site::Target;

use crate::context::{Context, Seal};

/// A loop is found if it comes back to one of this many latest pages, or to the first.
const MAX_MARKS: usize = 32;

/// Stands for a URL among the few that one walk has seen.
type Mark = [u8; 6];

/// Where a walk is.
pub(super) struct Position {
    pub(super) url: String,
    /// The last page that was read, where `url` is only counted and may be past the end.
    pub(super) previous: Option<String>,
    pub(super) trail: Trail,
}

/// The pages that a walk has seen, oldest first.
#[derive(Default)]
pub(super) struct Trail(Vec<Mark>);

impl Trail {
    pub(super) fn contains(&self, url: &str) -> bool {
        self.0.contains(&mark(url))
    }

    pub(super) fn add(&mut self, url: &str) {
        if self.0.len() >= MAX_MARKS {
            self.0.remove(1);
        }
        self.0.push(mark(url));
    }
}

fn mark(url: &str) -> Mark {
    let digest = Sha256::digest(url);
    std::array::from_fn(|index| digest[index])
}

pub(super) fn sign(
    cx: &Context<'_>,
    first: &Target<'_>,
    Position { url, previous, trail }: &Position,
) -> String {
    let urls =
        previous.as_ref().map_or_else(|| url.clone(), |previous| format!("{url} {previous}"));
    let payload = [&[trail.0.len() as u8], trail.0.as_flattened(), urls.as_bytes()].concat();
    seal(cx, first).close(&payload)
}

pub(super) fn verify(
    cx: &Context<'_>,
    first: &Target<'_>,
    cursor: &str,
) -> Result<Position, Failure> {
    let read = || {
        let payload = seal(cx, first).open(cursor)?;
        let (count, rest) = payload.split_first()?;
        let (marks, urls) = rest.split_at_checked(usize::from(*count) * size_of::<Mark>())?;
        let mut urls = str::from_utf8(urls).ok()?.split(' ').map(str::to_owned);
        Some(Position {
            url: urls.next()?,
            previous: urls.next(),
            trail: Trail(marks.as_chunks().0.to_vec()),
        })
    };
    let message = "the cursor was altered, or is from another walk, package version or signing key; start again without it";
    read().ok_or_else(|| Failure::new(FailureKind::InvalidCursor, message))
}

fn seal(cx: &Context<'_>, first: &Target<'_>) -> Seal {
    let bound_to = [cx.tenant.id.as_bytes(), &first.site.digest, first.url.as_str().as_bytes()];
    Seal::new(cx, "cursor", &bound_to)
}
