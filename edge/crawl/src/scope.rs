//! The part of a site that a crawl stays in.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use sitely_site::{parse_url, quoted};
use url::{Position, Url};

use crate::spelling::{site_of, without_visitor};

const MAX_PATTERNS: usize = 50;
const MAX_PATTERN_BYTES: usize = 500;
const MAX_COMPILED_BYTES: usize = 256 << 10;

/// The part of a site that a crawl stays in. A job stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    /// Where the crawl starts. Its site is the same with and without `www.`, under either scheme.
    pub start: Url,
    /// What every path starts with.
    pub folder: String,
    /// Whether the site's subdomains are part of it.
    pub has_subdomains: bool,
    /// Whether a link's query is dropped.
    pub ignores_queries: bool,
    /// If there are any, a URL has to match one.
    pub include: Vec<Pattern>,
    /// A URL must match none.
    pub exclude: Vec<Pattern>,
}

/// A test of a URL.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pattern {
    /// A regular expression, which may match anywhere.
    pub regex: String,
    /// Otherwise it is tried on the path, with and without the query.
    pub is_of_whole_url: bool,
}

/// A [`Scope`] that is ready to judge URLs.
pub struct Filter {
    scope: Scope,
    include: Vec<(Regex, bool)>,
    exclude: Vec<(Regex, bool)>,
}

impl Pattern {
    /// As in robots.txt: the start of a path, with `*` for anything and `$` for the end. It may be the start of a
    /// whole URL instead. One that starts with `^` is a regular expression.
    ///
    /// # Errors
    /// It could match nothing, or looks like a regular expression that lacks its `^`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let is_of_whole_url = text.trim_start_matches('^').starts_with("http");
        if text.starts_with('^') {
            return Ok(Self { regex: text.to_owned(), is_of_whole_url });
        }
        if !is_of_whole_url && !text.starts_with(['/', '*']) || text.contains(".*") {
            return Err(format!(
                "{} is not a pattern such as /blog/* or *.pdf$; a regular expression starts with ^",
                quoted(text)
            ));
        }
        let (body, end) = text.strip_suffix('$').map_or((text, ""), |body| (body, "$"));
        let escape = |c: char| match c {
            '*' => ".*".to_owned(),
            // A URL has these escaped.
            ' ' | '\u{80}'.. => c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
            _ => regex::escape(&c.to_string()),
        };
        Ok(Self {
            regex: format!("^{}{end}", body.chars().map(escape).collect::<String>()),
            is_of_whole_url,
        })
    }
}

impl Scope {
    /// The folder that `start` is in.
    pub fn around(start: Url) -> Self {
        let (folder, include, exclude) = (folder_of(&start).to_owned(), Vec::new(), Vec::new());
        Self { start, folder, has_subdomains: false, ignores_queries: false, include, exclude }
    }

    /// The same, for a start that has turned out to be at `landed`.
    #[must_use]
    pub fn moved_to(self, landed: &Url) -> Self {
        let has_left = !landed.path().starts_with(self.folder.trim_end_matches('/'));
        let folder = if has_left { folder_of(landed).to_owned() } else { self.folder };
        Self { start: landed.clone(), folder, ..self }
    }

    /// # Errors
    /// There are too many patterns, or one is not valid.
    pub fn filter(self) -> Result<Filter, String> {
        let compile = |Pattern { regex, is_of_whole_url }: &Pattern| {
            if regex.len() > MAX_PATTERN_BYTES {
                return Err(format!("a pattern has at most {MAX_PATTERN_BYTES} bytes"));
            }
            let mut builder = RegexBuilder::new(regex);
            let compiled = builder.size_limit(MAX_COMPILED_BYTES).build();
            compiled.map(|own| (own, *is_of_whole_url)).map_err(|error| {
                let why = error.to_string();
                format!(
                    "the pattern {} is not valid: {}",
                    quoted(regex),
                    why.lines().last().unwrap_or_default()
                )
            })
        };
        if self.include.len() + self.exclude.len() > MAX_PATTERNS {
            return Err(format!("there may be at most {MAX_PATTERNS} patterns"));
        }
        let include = self.include.iter().map(compile).collect::<Result<_, _>>()?;
        let exclude = self.exclude.iter().map(compile).collect::<Result<_, _>>()?;
        Ok(Filter { scope: self, include, exclude })
    }
}

impl Filter {
    /// A link as the crawl would fetch it, if it is on the site and not excluded.
    pub fn on_site(&self, link: &str) -> Option<Url> {
        let Scope { start, has_subdomains, .. } = &self.scope;
        let mut url = without_visitor(parse_url(link).ok()?);
        if site_of(&url) == site_of(start) {
            // The site has shown which scheme and name it answers to.
            url = format!("{}{}", &start[..Position::BeforePath], &url[Position::BeforePath..])
                .parse()
                .ok()?;
        } else if !(*has_subdomains && site_of(&url).strip_suffix(site_of(start))?.ends_with('.')) {
            return None;
        }
        (!matches(&self.exclude, &url)).then_some(url)
    }

    /// The same, if it is within the scope.
    pub fn within(&self, link: &str) -> Option<Url> {
        let (mut url, folder) = (self.on_site(link)?, self.scope.folder.trim_end_matches('/'));
        if self.scope.ignores_queries {
            url.set_query(None);
        }
        let rest = url.path().strip_prefix(folder)?;
        let is_included = self.include.is_empty() || matches(&self.include, &url);
        (is_included && (rest.is_empty() || rest.starts_with('/'))).then_some(url)
    }
}

fn matches(patterns: &[(Regex, bool)], url: &Url) -> bool {
    patterns.iter().any(|(regex, is_of_whole_url)| match is_of_whole_url {
        true => regex.is_match(url.as_str()),
        false => regex.is_match(url.path()) || regex.is_match(&url[Position::BeforePath..]),
    })
}

fn folder_of(url: &Url) -> &str {
    url.path().rsplit_once('/').map_or("", |(folder, _)| folder)
}
