//! The operator's choices about fetching.

use std::str::FromStr;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::AllowedHosts;

/// The operator's choices about fetching.
#[derive(Debug, Clone)]
pub struct FetchSettings {
    /// The time on the network for one attempt, from its first request to the end of its body.
    pub timeout: Duration,
    /// The size of a body after decompression.
    pub max_bytes: usize,
    /// The redirects in one attempt.
    pub max_redirects: usize,
    /// The requests per second to a host for which no package states a rate.
    pub default_rps: f64,
    /// The ceiling on any host's rate.
    pub max_rps: f64,
    /// The requests under way at once in one server or isolate.
    pub max_in_flight: usize,
    /// The hosts that the URL guard lets through.
    pub allowed_hosts: AllowedHosts,
    /// A gateway that every request goes to instead.
    pub via: Option<Via>,
}

/// The URL of a gateway, with `{url}` where the target goes.
#[derive(Debug, Clone)]
pub struct Via(String);

impl FromStr for Via {
    type Err = &'static str;

    fn from_str(template: &str) -> Result<Self, Self::Err> {
        let sample = Url::parse(&template.replace("{url}", "%2F"))
            .ok()
            .filter(|_| template.contains("{url}"));
        let valid = sample.is_some_and(|url| matches!(url.scheme(), "http" | "https"));
        valid
            .then(|| Self(template.to_owned()))
            .ok_or("an http or https URL with {url} in its path or query")
    }
}

impl Via {
    pub(crate) fn route(&self, target: &Url) -> Result<Url, url::ParseError> {
        Url::parse(
            &self.0.replace(
                "{url}",
                &utf8_percent_encode(target.as_str(), NON_ALPHANUMERIC).to_string(),
            ),
        )
    }
}
