//! URL patterns, which both parse and build: `/wiki/:title*`, `/page-:n.html`, `/item?id=:id`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::Url;

/// The values of a URL pattern's params, by name.
pub type Params = BTreeMap<String, String>;

/// What a path segment cannot hold as it is. `Url::set_path` escapes the rest.
const SEGMENT: &AsciiSet = &CONTROLS.add(b'%').add(b'/').add(b'\\').add(b' ');

#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    source: String,
    segments: Vec<Part>,
    /// Whether the last segment's param also takes the segments after it.
    takes_rest: bool,
    trailing_slash: bool,
    query: Vec<(String, Part)>,
}

/// A path segment or a query value: literal text, with at most one param in it.
#[derive(Debug, Clone)]
struct Part {
    prefix: String,
    param: Option<String>,
    suffix: String,
}

impl Part {
    fn parse(text: &str) -> Result<Self, String> {
        let literal = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let Some((prefix, rest)) = text.split_once(':') else {
            return Ok(Self { prefix: literal(text), param: None, suffix: String::new() });
        };
        let (name, suffix) = rest.split_at(
            rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()),
        );
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || suffix.contains([':', '*']) {
            return Err(format!(
                "`{text}` can hold one `:name`, and `*` only ends a path; write a literal colon as %3A"
            ));
        }
        Ok(Self { prefix: literal(prefix), param: Some(name.to_owned()), suffix: literal(suffix) })
    }

    fn bind(&self, text: &str, params: &mut Params) -> Option<()> {
        let value = text.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)?;
        params.extend(self.param.iter().map(|name| (name.clone(), value.to_owned())));
        (value.is_empty() == self.param.is_none()).then_some(())
    }

    fn fill(&self, params: &Params) -> String {
        let value = self.param.as_ref().and_then(|name| params.get(name));
        [self.prefix.as_str(), value.map_or("", String::as_str), &self.suffix].concat()
    }
}

impl Pattern {
    pub(crate) fn parse(source: &str) -> Result<Self, String> {
        let (path, query) = source.split_once('?').unwrap_or((source, ""));
        if !path.starts_with('/') || source.contains('#') {
            return Err(
                "a URL pattern is a path that starts with `/`, with no host and no fragment"
                    .to_owned(),
            );
        }
        let (path, takes_rest) = path.strip_suffix('*').map_or((path, false), |path| (path, true));
        let pairs = query
            .split('&')
            .filter(|pair| !pair.is_empty())
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let pattern = Self {
            source: source.to_owned(),
            segments: segments(path).map(Part::parse).collect::<Result<_, _>>()?,
            takes_rest,
            trailing_slash: path.len() > 1 && path.ends_with('/'),
            query: pairs
                .map(|(name, value)| Ok((name.to_owned(), Part::parse(value)?)))
                .collect::<Result<_, String>>()?,
        };
        if takes_rest
            && (pattern.trailing_slash
                || pattern.segments.last().is_none_or(|last| last.param.is_none()))
        {
            return Err("`*` follows a param, as in `/docs/:slug*`".to_owned());
        }
        let params: Vec<_> = pattern.params().collect();
        match params.iter().enumerate().find(|&(index, name)| params[..index].contains(name)) {
            Some((_, name)) => Err(format!("the param `{name}` appears twice")),
            None => Ok(pattern),
        }
    }

    pub(crate) fn params(&self) -> impl Iterator<Item = &str> {
        self.segments
            .iter()
            .chain(self.query.iter().map(|(_, part)| part))
            .filter_map(|part| part.param.as_deref())
    }

    /// Of several patterns that match, the greatest wins.
    pub(crate) fn specificity(&self) -> impl Ord + use<> {
        let literal_bytes: usize =
            self.segments.iter().map(|part| part.prefix.len() + part.suffix.len()).sum();
        (literal_bytes, !self.takes_rest, self.query.len())
    }

    /// A trailing slash, and query parameters that the pattern does not name, make no difference.
    pub(crate) fn match_url(&self, url: &Url) -> Option<Params> {
        let path = if self.takes_rest {
            url.path()
        } else {
            url.path().strip_suffix('/').unwrap_or(url.path())
        };
        let limit = if self.takes_rest { self.segments.len() } else { usize::MAX };
        let mut given = path.strip_prefix('/').into_iter().flat_map(|path| path.splitn(limit, '/'));
        let mut params = Params::new();
        for part in &self.segments {
            part.bind(&percent_decode_str(given.next()?).decode_utf8_lossy(), &mut params)?;
        }
        for (name, part) in &self.query {
            part.bind(&url.query_pairs().find(|(given, _)| given == name)?.1, &mut params)?;
        }
        given.next().is_none().then_some(params)
    }

    /// Gives `root` this pattern's path and query.
    pub(crate) fn build(&self, mut root: Url, params: &Params) -> Url {
        let encode = |segment| Cow::from(utf8_percent_encode(segment, SEGMENT));
        let mut path = String::new();
        let filled: Vec<_> = self.segments.iter().map(|part| part.fill(params)).collect();
        for (index, text) in filled.iter().enumerate() {
            let limit = if self.takes_rest && index + 1 == filled.len() { usize::MAX } else { 1 };
            text.splitn(limit, '/').for_each(|segment| path.extend(["/", &encode(segment)]));
        }
        root.set_path(&(path + if self.trailing_slash { "/" } else { "" }));
        for (name, part) in &self.query {
            root.query_pairs_mut().append_pair(name, &part.fill(params));
        }
        root
    }
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}
