//! How one fetch is treated by the gate, robots.txt and the retries.

use url::Url;

use crate::Pace;

/// How a fetch is treated. By default: as a page, with retries, outside any lane.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Terms<'t> {
    /// What it is for.
    pub errand: Errand,
    /// Whether it goes without retries.
    pub once: bool,
    /// The lane of each hop. With one, the request's own pace is not used.
    pub lane: Option<&'t dyn Fn(&Url) -> Lane>,
}

/// What a fetch is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Errand {
    /// The page that was asked for.
    #[default]
    Page,
    /// Something that a page points to. Its failure says nothing of the host's health.
    Aside,
    /// A site's word to its readers. As an aside, and it takes no token.
    Descriptor,
    /// A page that its package's author asks for by hand, to which robots.txt does not apply.
    Snapshot,
    /// robots.txt itself, which takes no token.
    Robots,
}

impl Errand {
    pub(crate) fn takes_token(self) -> bool {
        !matches!(self, Self::Descriptor | Self::Robots)
    }

    pub(crate) fn obeys_robots(self) -> bool {
        !matches!(self, Self::Snapshot | Self::Robots)
    }

    pub(crate) fn counts_for_breaker(self) -> bool {
        !matches!(self, Self::Aside | Self::Descriptor)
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
