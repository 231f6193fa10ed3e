//! The page's title. JSON-LD's `headline` and `name` each hold a tagline or a slug on some sites.

use sitely_values::words;

use super::subject::Subject;
use crate::tag::Tags;
use crate::text::tidy;

const TAGS: [&str; 3] = ["og:title", "twitter:title", "<title>"];

/// The longest of JSON-LD's titles that the page's own title bears out, and else the first.
pub(super) fn title(subject: &Subject, tags: &Tags<'_>) -> Option<(String, &'static str)> {
    let own: Vec<_> =
        TAGS.iter().flat_map(|key| tags.named(key).next()).map(|tag| words(&tag.value)).collect();
    let site = tags.first(&["og:site_name"], |name| Some(words(name))).map(|(name, _)| name);
    // The site's name is in a title too, as a small part at its end.
    let is_borne_out = |title: &&String| {
        let title = words(title);
        let is_main_part = |own: &String| {
            own.starts_with(&title) || own.contains(&title) && 2 * title.len() > own.len()
        };
        Some(&title) != site.as_ref() && own.iter().any(is_main_part)
    };
    let candidates = subject.titles();
    let chosen = candidates
        .iter()
        .filter(is_borne_out)
        .rev()
        .max_by_key(|title| words(title).len())
        .or(candidates.first());
    chosen.cloned().zip(Some("JSON-LD")).or_else(|| tags.first(&TAGS, tidy))
}
