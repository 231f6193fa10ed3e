//! Where a link leads, and where a picture really is.

use std::borrow::Cow;

use sitely_extract::FlatNode;
use sitely_values::largest_candidate;
use url::Url;

use crate::view::one_line;

const MAX_URL_BYTES: usize = 4096;
const MAX_ALT_BYTES: usize = 1000;

/// Where lazy loaders keep a picture's address until it is in sight.
const LAZY_SOURCES: [&str; 8] = [
    "data-src",
    "data-lazy-src",
    "data-original",
    "data-lazy",
    "data-orig-src",
    "data-src-large",
    "data-url",
    "data-image",
];
const SETS: [&str; 3] = ["data-srcset", "data-lazy-srcset", "srcset"];
/// The words in the name of the file that stands in for it, and those that may stand beside them.
#[rustfmt::skip]
const PLACEHOLDERS: [&str; 12] = [
    "blank", "spacer", "transparent", "trans", "pixel", "1x1", "lazy", "lazyload", "loading", "loader", "spinner", "empty",
];
const FILLERS: [&str; 8] = ["img", "image", "ajax", "default", "grey", "gray", "white", "px"];

/// The absolute address that a link leads to, unless following it would run something.
pub fn link_target(link: FlatNode<'_>, base: &Url) -> Option<Url> {
    let href = link.attribute("href").filter(|href| !matches!(href.trim(), "" | "#"))?;
    absolute(&href, base).filter(|url| matches!(url.scheme(), "http" | "https" | "mailto" | "tel"))
}

/// Its address and its alternative text. A tracker's pixel is none.
pub(super) fn picture(image: FlatNode<'_>, base: &Url) -> Option<(String, String)> {
    let is_tiny =
        |side: &str| image.attribute(side).is_some_and(|pixels| matches!(&*pixels, "0" | "1"));
    let usable = |address: &str| {
        let name = address.split('?').next()?.rsplit('/').next()?.to_ascii_lowercase();
        let is_real =
            !address.trim().is_empty() && !address.contains('{') && !is_placeholder(&name);
        absolute(address, base).filter(|url| is_real && matches!(url.scheme(), "http" | "https"))
    };
    let from_set = |element: FlatNode<'_>| {
        SETS.iter()
            .filter_map(|name| element.attribute(name))
            .find_map(|set| usable(largest_candidate(&set)?))
    };
    let sources = || {
        image
            .parent()
            .filter(|outer| outer.name() == "picture" && outer.inside().len() <= 64)
            .into_iter()
            .flat_map(|outer| outer.children())
    };
    // Some of those attributes hold only a flag or an id.
    let lazy = LAZY_SOURCES.iter().filter_map(|name| image.attribute(name));
    let url = (lazy.filter(|own| own.contains(['/', '.'])).find_map(|own| usable(&own)))
        .or_else(|| from_set(image))
        .or_else(|| {
            usable(&image.attribute("src")?).filter(|_| !is_tiny("width") && !is_tiny("height"))
        })
        .or_else(|| sources().find_map(from_set))
        .or_else(|| usable(&without_scripts(image)?))?;
    let alt = image.attribute("alt").unwrap_or_default();
    Some((url.into(), one_line(&alt[..alt.floor_char_boundary(MAX_ALT_BYTES)])))
}

fn is_placeholder(file: &str) -> bool {
    let words = || file.rsplit_once('.').map_or(file, |(stem, _)| stem).split(['-', '_', '.']);
    file.contains("placeholder")
        || words().any(|word| PLACEHOLDERS.contains(&word))
            && words().all(|word| PLACEHOLDERS.contains(&word) || FILLERS.contains(&word))
}

/// The `src` in a `<noscript>` beside the image.
fn without_scripts(image: FlatNode<'_>) -> Option<Cow<'_, str>> {
    let siblings = image.parent().filter(|outer| outer.inside().len() <= 16)?.children();
    let mut fallbacks =
        siblings.filter(|own| own.name() == "noscript" && own.index().abs_diff(image.index()) <= 3);
    let fallback = fallbacks.next()?.children().next()?;
    let (_, after) = fallback.raw_text().split_once("<img")?.1.split_once(" src=")?;
    let quote = after.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    Some(htmlize::unescape_attribute(after[1..].split(quote).next()?))
}

fn absolute(reference: &str, base: &Url) -> Option<Url> {
    let url = Some(reference)
        .filter(|own| own.len() <= MAX_URL_BYTES)
        .and_then(|own| base.join(own).ok());
    url.filter(|url| url.as_str().len() <= MAX_URL_BYTES)
}
