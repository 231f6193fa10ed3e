//! The hosts that a site answers on, and the languages it speaks.

use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

pub(crate) const LOCALE_PLACEHOLDER: &str = "{locale}";

/// Where a URL names its locale.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LocaleSource {
    /// In the `{locale}` of an origin.
    Host,
    /// In the `:locale` of a URL pattern.
    Path,
    /// In a query parameter.
    Query,
}

/// The languages or regions that a site serves.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Locales {
    /// Where a URL names its locale.
    pub source: LocaleSource,
    /// The accepted locales.
    pub values: Vec<String>,
    /// The locale of a URL that names none.
    pub default: String,
    #[serde(skip)]
    pub(crate) query_param: String,
}

impl Locales {
    /// The site's own spelling of a locale.
    pub(crate) fn find(&self, locale: &str) -> Option<&str> {
        self.values
            .iter()
            .map(String::as_str)
            .find(|value| value.eq_ignore_ascii_case(locale.trim()))
    }
}

/// A scheme, a port and a hostname, which may hold `{locale}` or start with `*.`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Origin {
    /// The origin with a stand-in for the placeholder.
    base: Url,
    pub(crate) hostname: String,
}

impl Origin {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        const STAND_IN: &str = "sitely-placeholder";
        let (scheme, rest) = text.split_once("://").unwrap_or(("https", text));
        let placeholder = if rest.starts_with("*.") { "*" } else { LOCALE_PLACEHOLDER };
        let concrete = rest.replacen(placeholder, STAND_IN, 1);
        if concrete.contains(['*', '{', '}']) {
            return Err("an origin can have one `{locale}` or start with `*.`, not both".to_owned());
        }
        let base = crate::parse_url(&format!("{scheme}://{concrete}"))
            .map_err(|error| error.to_string())?;
        if base.path() != "/" || base.query().is_some() {
            return Err(
                "an origin is a hostname, with no path; put the path in a page's `url`".to_owned()
            );
        }
        let hostname = base.host_str().unwrap_or_default().replacen(STAND_IN, placeholder, 1);
        Ok(Self { base, hostname })
    }

    /// The one that `url` is on.
    pub(crate) fn of(url: &Url) -> Option<Self> {
        Some(Self { base: url.join("/").ok()?, hostname: url.host_str()?.to_owned() })
    }

    pub(crate) fn has_locale(&self) -> bool {
        self.hostname.contains(LOCALE_PLACEHOLDER)
    }

    pub(crate) fn hostname_for(&self, locale: Option<&str>) -> String {
        self.hostname.replace(LOCALE_PLACEHOLDER, &locale.unwrap_or_default().to_ascii_lowercase())
    }

    /// Every concrete hostname, or the `*.` pattern.
    pub(crate) fn hostnames(&self, locales: Option<&Locales>) -> Vec<String> {
        match locales.filter(|_| self.has_locale()) {
            Some(locales) => {
                locales.values.iter().map(|locale| self.hostname_for(Some(locale))).collect()
            }
            None => vec![self.hostname.clone()],
        }
    }

    /// If `host` is one of this origin's, the locale that it names, if any.
    pub(crate) fn match_host<'l>(
        &self,
        host: &str,
        locales: Option<&'l Locales>,
    ) -> Option<Option<&'l str>> {
        if let Some((before, after)) = self.hostname.split_once(LOCALE_PLACEHOLDER) {
            return locales?.find(host.strip_prefix(before)?.strip_suffix(after)?).map(Some);
        }
        let matches = match self.hostname.strip_prefix('*') {
            Some(suffix) => host
                .strip_suffix(suffix)
                .is_some_and(|subdomain| !subdomain.is_empty() && subdomain != "*"),
            None => host == self.hostname,
        };
        matches.then_some(None)
    }

    pub(crate) fn has_port_of(&self, url: &Url) -> bool {
        url.port() == self.base.port()
    }

    /// `url`'s path and query, on this origin's scheme and port and on `host`.
    pub(crate) fn relocate(&self, url: &Url, host: &str) -> Option<Url> {
        let mut relocated = self.root(host)?;
        relocated.set_path(url.path());
        relocated.set_query(url.query());
        Some(relocated)
    }

    pub(crate) fn root(&self, host: &str) -> Option<Url> {
        let mut root = self.base.clone();
        root.set_host(Some(host)).ok().map(|()| root)
    }

    /// `scheme://hostname[:port]`.
    pub(crate) fn with_hostname(&self, hostname: &str) -> String {
        let port = self.base.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}://{hostname}{port}", self.base.scheme())
    }
}
