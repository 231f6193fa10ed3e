//! What all the fetches of one incoming request share.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use sitely_kv_adapters::gate::Party;
use url::Url;

/// Whom fetches are for.
#[doc(hidden)]
pub struct Requester {
    pub party: Party,
    /// The lane of its fetches for the operator's packages.
    pub lane: String,
    /// How long a single request waits for its host.
    pub max_wait: Duration,
    /// Whether a URL is the deployment's own.
    pub is_own: Box<dyn Fn(&Url) -> bool>,
    /// Those that are waiting for headers. The requesters of one invocation share the count.
    pub connections: Rc<Cell<usize>>,
    fetch_times: RefCell<Vec<Duration>>,
}

/// One of the connections that may be waiting for headers at once.
pub(crate) struct Connection<'c>(Option<&'c Cell<usize>>);

impl Requester {
    pub fn new(party: Party, lane: String, max_wait: Duration) -> Self {
        let (connections, fetch_times) = Default::default();
        Self { party, lane, max_wait, is_own: Box::new(|_| false), connections, fetch_times }
    }

    /// How long each request to a site took, since this was last asked.
    pub fn take_fetch_times(&self) -> Vec<Duration> {
        self.fetch_times.take()
    }

    pub(crate) fn note_fetch(&self, took: Duration) {
        self.fetch_times.borrow_mut().push(took);
    }
}

impl<'c> Connection<'c> {
    /// Without a requester, nothing is counted.
    pub(crate) fn take(requester: Option<&'c Requester>, limit: usize) -> Option<Self> {
        let count = requester.map(|requester| &*requester.connections);
        count.is_none_or(|count| count.get() < limit).then(|| {
            count.inspect(|count| count.update(|count| count + 1));
            Self(count)
        })
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.0.inspect(|count| count.update(|count| count - 1));
    }
}
