//! What all the fetches of one incoming request share.

use std::time::Duration;

use http::HeaderValue;
use jiff::Timestamp;
use sitely_kv_adapters::{Platform, elapsed};

use crate::{FetchSettings, Transport};

/// Makes requests on behalf of one incoming request.
pub struct Fetcher<'f> {
    /// The operator's choices.
    pub settings: &'f FetchSettings,
    /// The `User-Agent` to send. robots.txt is read for its first word.
    pub user_agent: HeaderValue,
    /// The host's backends.
    pub platform: &'f Platform,
    /// The host's HTTP client.
    pub transport: &'f dyn Transport,
    /// When the incoming request's time is up.
    pub deadline: Timestamp,
}

impl Fetcher<'_> {
    /// The time until the deadline.
    pub fn remaining(&self) -> Duration {
        elapsed(self.platform.runtime.now(), self.deadline)
    }
}
