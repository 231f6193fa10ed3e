//! How one fetch is treated by the gate, robots.txt and the retries.

use std::cell::Cell;

use url::Url;

use crate::{Gateway, Pace, Requester, Submission, Tap};

/// How a fetch is treated. By default: as a page, with retries, outside any lane.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Terms<'t> {
    /// The released name of [`purpose`](Self::purpose).
    #[doc(hidden)]
    pub errand: FetchPurpose,
    /// Whether it goes without retries.
    pub once: bool,
    /// The lane of each hop. With one, the request's own pace is not used.
    pub lane: Option<&'t dyn Fn(&Url) -> Lane>,
    /// Whom it is for. Without one, it shares its turns with every other such fetch.
    #[doc(hidden)]
    pub requester: Option<&'t Requester>,
    /// Whether it is part of a batch, a walk or background work, which single requests go before.
    #[doc(hidden)]
    pub is_bulk: bool,
    /// Becomes true once another request waits for its result. It is then no longer bulk.
    #[doc(hidden)]
    pub is_awaited: Option<&'t Cell<bool>>,
    /// The tenant whose own package or secret may be what makes it fail. Such a failure is that tenant's alone.
    #[doc(hidden)]
    pub answerable: Option<&'t str>,
    /// Whether it finishes a page that has had its turn.
    #[doc(hidden)]
    pub continues: bool,
    /// Whether the URL gave a page the last time.
    #[doc(hidden)]
    pub was_good: bool,
    /// What its package has it carry.
    #[doc(hidden)]
    pub submission: Option<&'t Submission>,
    /// The gateway that its package goes through.
    #[doc(hidden)]
    pub gateway: Option<&'t Gateway>,
    /// Whether a job is trying the URL again. That it fails again says nothing new of its host.
    #[doc(hidden)]
    pub is_retry: bool,
    /// Whether its caller may just have changed robots.txt, so that a refusal by a copy over a minute old is checked.
    #[doc(hidden)]
    pub doubts_robots: bool,
    /// Looks on while the page itself is fetched.
    #[doc(hidden)]
    pub tap: Option<&'t dyn Tap>,
}

impl<'t> Terms<'t> {
    /// The same terms, for a fetch with this purpose.
    #[must_use]
    pub fn with_purpose(self, purpose: FetchPurpose) -> Self {
        Self { errand: purpose, ..self }
    }

    /// The same terms, with this [`lane`](Self::lane).
    #[must_use]
    pub fn in_lane(self, lane: &'t dyn Fn(&Url) -> Lane) -> Self {
        Self { lane: Some(lane), ..self }
    }

    /// What the fetch is for.
    pub fn purpose(self) -> FetchPurpose {
        self.errand
    }
}

/// What a fetch is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FetchPurpose {
    /// The page that was asked for.
    #[default]
    Page,
    /// The released name of [`Secondary`](Self::Secondary).
    #[doc(hidden)]
    Aside,
    /// The OpenSite descriptor, which is exempt from the rate limit and the breaker.
    Descriptor,
    /// A page that its package's author asks for by hand, to which robots.txt does not apply.
    Snapshot,
    /// robots.txt itself, which takes no token.
    Robots,
    /// Something that a page points to. Its failure says nothing of the host's health.
    Secondary,
    /// An event for someone who asked for it. robots.txt does not apply, and no redirect is followed.
    Webhook,
}

impl FetchPurpose {
    pub(crate) fn takes_token(self) -> bool {
        !matches!(self, Self::Descriptor | Self::Robots)
    }

    pub(crate) fn obeys_robots(self) -> bool {
        !matches!(self, Self::Snapshot | Self::Robots | Self::Webhook)
    }

    pub(crate) fn counts_for_breaker(self) -> bool {
        !matches!(self, Self::Secondary | Self::Aside | Self::Descriptor | Self::Webhook)
    }
}

/// A class of callers with a breaker and a pace of its own, within a host's.
#[derive(Debug, Clone)]
pub struct Lane {
    /// Callers that give the same name share the lane.
    pub name: String,
    /// The pace of the whole host, or `None` for the default.
    pub host_pace: Option<Pace>,
    /// The pace within the lane, likewise.
    pub pace: Option<Pace>,
}
