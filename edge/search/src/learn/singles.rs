//! Sources for one value.

use serde_json::{Value, json};

use super::candidate::{Candidate, merged};
use super::conventions;
use super::example::Sample;
use super::places::{self, Hint, Place};
use crate::page::data::Data;
use crate::page::names::{PARTICULAR, words_in};
use crate::page::{Id, Page, json_path};
use crate::value::{Kind, Sought};

/// What markup costs over data for machines.
pub(super) const MARKUP: u32 = 4;
const SELECTORS_PER_PLACE: usize = 6;
pub(super) const SELECTORS_TRIED: usize = 300;

pub(super) fn candidates(sample: &Sample<'_>, sought: &Sought<'_>, hint: &Hint) -> Vec<Candidate> {
    let mut all = from_markup(sample, sought, hint, None);
    all.extend(from_url(sample.url().as_str(), sought).filter(|_| hint.is_id()));
    all.extend(sample.data.iter().flat_map(|data| from_data(data, sought, hint)));
    all
}

/// A thing's id is in its address whatever becomes of its page.
fn from_url(url: &str, sought: &Sought<'_>) -> Option<Candidate> {
    let (before, after) = url
        .rsplit_once(sought.text)
        .filter(|_| !sought.is_common() && sought.text.contains(char::is_numeric))?;
    let label = before
        .strip_suffix(['/', '='])?
        .rsplit(['/', '?', '&'])
        .next()
        .filter(|own| own.bytes().all(|byte| byte.is_ascii_lowercase()))?;
    let regex = format!(r"\b{}([^/?&]+)", &before[before.len() - label.len() - 1..]);
    let source = json!({"context": "url", "regex": regex});
    (after.is_empty() || after.starts_with(['/', '?', '&'])).then(|| Candidate {
        cost: 2,
        kind: sought.kind,
        source,
        origin: "url".to_owned(),
    })
}

pub(super) fn from_data(data: &Data, sought: &Sought<'_>, hint: &Hint) -> Vec<Candidate> {
    // A script's list often has items that the page does not show.
    let unseen = 4 * u32::from(sought.is_item && data.source.get("state").is_some());
    let mut all = Vec::new();
    for (way, mut fit) in places::in_json(&data.value, sought, hint) {
        // Sites leave entities and tags in these, on some pages only.
        if data.is_schema_org()
            && sought.kind == Kind::String
            && fit.keys == json!({})
            && !sought.text.contains('<')
        {
            fit.keys["plain"] = "text".into();
        }
        all.extend(json_path::sources(&way, data.is_schema_org(), sought.is_item).into_iter().map(
            |(cost, path)| Candidate {
                cost: data.cost + cost + fit.cost + unseen,
                kind: sought.kind,
                source: merged(&[&data.source, &path, &fit.keys]),
                origin: data.source.to_string(),
            },
        ));
    }
    all
}

/// Within `scope`, its selectors are relative.
pub(super) fn from_markup(
    sample: &Sample<'_>,
    sought: &Sought<'_>,
    hint: &Hint,
    scope: Option<Id>,
) -> Vec<Candidate> {
    let (page, mut all) = (&sample.page, Vec::new());
    for place in places::in_markup(page, sought, hint, scope) {
        if Some(place.id) == scope {
            let mut own = candidate(page, &place, sought, 4, None);
            if own.source.get("attr").or(own.source.get("take")).is_none() {
                own.source["take"] = "text".into();
            }
            all.push(own);
            continue;
        }
        let (mut own, text) = (Vec::new(), page.nodes[place.id].text());
        for path in page.paths(place.id, scope).iter().take(SELECTORS_TRIED) {
            let mut matches = page.matches(path, scope);
            if own.len() < 3 * SELECTORS_PER_PLACE && matches.next() == Some(place.id) {
                // Being the first of several is a position too, though a milder one.
                let others = matches
                    .take(3)
                    .filter(|other| ![text, ""].contains(&page.nodes[*other].text()))
                    .count() as u32;
                let css = path.to_string();
                let cost = path.cost
                    + 2 * others.min(2)
                    + selector_cost(sample, &css, &place, sought, hint);
                let is_meant = conventions::is_own_tag(&css, hint);
                let found = candidate(page, &place, sought, cost, Some(css));
                own.push(Candidate {
                    cost: if is_meant { place.fit.cost } else { found.cost },
                    ..found
                });
            }
        }
        own.sort_by_key(|own| own.cost);
        all.extend(own.into_iter().take(SELECTORS_PER_PLACE));
    }
    all
}

/// What it costs that a selector says nothing of the field, or names this very value or page.
pub(super) fn selector_cost(
    sample: &Sample<'_>,
    css: &str,
    place: &Place,
    sought: &Sought<'_>,
    hint: &Hint,
) -> u32 {
    let spaced = |text: &str| format!(" {} ", words_in(text).join(" "));
    let own_names = sample
        .url()
        .path()
        .rsplit('/')
        .find(|own| !own.is_empty())
        .filter(|own| own.len() > 3 && sample.url().query().is_none());
    let others = sample
        .example
        .wants
        .iter()
        .map(|(_, value)| value.as_str())
        .filter(|value| value.len() > 2);
    let selector = spaced(css);
    let is_particular =
        others.chain(own_names).any(|text| text.len() < 80 && selector.contains(&spaced(text)));
    // A short text round the value says what it is, as "Forks" does.
    let around = sample
        .page
        .lineage(place.id)
        .take(2)
        .map(|id| sample.page.nodes[id].text())
        .filter(|text| text.len() < 30)
        .last();
    let names = format!("{css} {} {}", place.fit.keys, around.unwrap_or_default());
    hint.cost(&names, if sought.is_common() { 6 } else { 3 })
        + PARTICULAR * u32::from(is_particular)
}

pub(super) fn candidate(
    page: &Page<'_>,
    place: &Place,
    sought: &Sought<'_>,
    cost: u32,
    css: Option<String>,
) -> Candidate {
    let is_meta = matches!(page.nodes[place.id].tag(), "meta" | "link");
    // A summary for search engines is cut short on one page, and padded on the next.
    let is_summary =
        css.as_ref().is_some_and(|css| css.contains("description") || css.contains(":alt"));
    let selector = css.map_or(Value::Null, |css| json!({"css": css}));
    Candidate {
        cost: if is_meta { 1 + 6 * u32::from(is_summary) } else { MARKUP }
            + cost
            + place.fit.cost
            + 4 * u32::from(page.is_peripheral(place.id)),
        kind: sought.kind,
        source: merged(&[&selector, &place.fit.keys]),
        origin: if is_meta {
            "meta".to_owned()
        } else {
            format!("element {}", outermost_with_text(page, place.id))
        },
    }
}

/// `<h1><span>…</span></h1>` is one place.
fn outermost_with_text(page: &Page<'_>, id: Id) -> Id {
    let text = page.nodes[id].text();
    page.lineage(id)
        .take_while(|own| page.nodes[*own].text() == text && (*own == id || !text.is_empty()))
        .last()
        .unwrap_or(id)
}
