//! A page's URL pattern, from examples of its URL.

use url::Url;

/// Such a query parameter names the page.
const ID_PARAMETERS: [&str; 5] = ["id", "v", "p", "item", "title"];

/// Takes the segments that look like a thing's own name or number for params.
pub fn propose_pattern(url: &Url) -> String {
    let mut segments = segments(url.path());
    let id =
        url.query_pairs().find(|(name, _)| ID_PARAMETERS.contains(&&**name)).map(|(name, _)| name);
    let last = segments.iter().rposition(|own| !own.starts_with("index."));
    let is_own_name = |own: &str| {
        own.contains(|c: char| c.is_ascii_digit() || c == '%')
            || own.matches(['-', '_']).count() > 1
    };
    let has_own_name = id.is_some() || segments.iter().any(|own| is_own_name(own));
    for index in 0..segments.len() {
        let follows_param = index > 0
            && segments[index - 1].starts_with(':')
            && segments[index].contains(|c: char| !c.is_ascii_lowercase());
        if Some(index) <= last
            && (is_own_name(&segments[index])
                || follows_param
                || !has_own_name && Some(index) == last)
        {
            segments[index] = param_for(&segments[index], &segments);
        } else {
            segments[index] = segments[index].replace(':', "%3A").replace('*', "%2A");
        }
    }
    let query = id.map(|name| format!("?{name}={}", param_for("0", &segments)));
    joined(&segments, url.path()) + &query.unwrap_or_default()
}

/// The pattern with a param wherever `url` differs from it, if the two have one shape.
pub fn widen_pattern(pattern: &str, url: &Url) -> Option<String> {
    let (path, query) = pattern.split_at(pattern.find('?').unwrap_or(pattern.len()));
    let (mut own, other) = (segments(path), segments(url.path()));
    if own.len() != other.len() {
        return None;
    }
    for (index, text) in other.iter().enumerate() {
        if own[index] != *text && !own[index].contains(':') {
            own[index] = param_for(text, &own);
        }
    }
    Some(joined(&own, path) + query).filter(|widened| widened != pattern)
}

fn segments(path: &str) -> Vec<String> {
    path.split('/').filter(|own| !own.is_empty()).map(str::to_owned).collect()
}

fn joined(segments: &[String], like: &str) -> String {
    format!(
        "/{}{}",
        segments.join("/"),
        if like.ends_with('/') && !segments.is_empty() { "/" } else { "" }
    )
}

/// Under a name that none of `others` has.
fn param_for(text: &str, others: &[String]) -> String {
    let is_id = text.bytes().filter(u8::is_ascii_digit).count() * 2 >= text.len();
    let name = if is_id { ":id" } else { ":slug" };
    let numbered = (2..).map(|number| format!("{name}{number}"));
    [name.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|own| !others.contains(own))
        .unwrap_or_default()
}
