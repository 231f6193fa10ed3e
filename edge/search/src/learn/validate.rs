//! Something that this kind of page has, and that a login wall or an error page would lack.

use serde_json::{Value, json};

use super::example::Sample;
use super::places::{self, Hint};
use crate::value::{Kind, Sought};

/// The first words of names that every page of a site has.
const OF_EVERY_PAGE: [&str; 10] =
    ["app", "body", "container", "content", "header", "inner", "main", "page", "root", "wrapper"];
/// Open Graph's types that say what a page is. Sites put `website`, and often `article`, on all of theirs.
const KINDS_OF_PAGE: [&str; 6] =
    ["book", "music.album", "music.song", "product", "profile", "video.movie"];
const VALUES_USED: usize = 3;
const MAX_DISTANCE: usize = 8;

/// Conditions, best first: the types of schema.org nodes and of Open Graph, and the well-named elements round the wanted values.
pub(super) fn candidates(sample: &Sample<'_>) -> Vec<Value> {
    let (page, mut all) = (&sample.page, Vec::new());
    for (rank, (name, text)) in (0..).zip(sample.example.wants.iter().take(VALUES_USED)) {
        let kind = Kind::of(name, &[text]).first().map_or(Kind::String, |(_, kind)| *kind);
        let (sought, hint) = (Sought::new(text, kind, sample.url()), Hint::new(name));
        for data in sample.data.iter().filter(|data| data.is_schema_org() && !data.is_of_the_site())
        {
            all.extend(
                places::in_json(&data.value, &sought, &hint)
                    .first()
                    .map(|_| (data.cost + rank, data.source.clone())),
            );
        }
        let (places, is_item) =
            (places::in_markup(page, &sought, &hint, None), name.contains("[]"));
        for place in places
            .iter()
            .filter(|place| !matches!(page.nodes[place.id].tag(), "meta" | "title" | "link"))
            .take(4)
        {
            for (distance, id) in (0..).zip(page.lineage(place.id).take(MAX_DISTANCE)) {
                let is_telling = |css: &str| {
                    !css.rsplit(['.', '#']).next().is_some_and(|name| OF_EVERY_PAGE.contains(&name))
                };
                let names = page.nodes[id].names.iter().skip(1).filter(|name| {
                    name.cost <= 2
                        && is_telling(&name.css)
                        && (is_item || page.count(&name.css) <= 2)
                });
                let cost = 2
                    + 3 * rank
                    + distance
                    + place.fit.cost
                    + 8 * u32::from(page.is_peripheral(id));
                all.extend(
                    names
                        .map(|name| (cost + name.cost, json!({"css": name.css, "take": "exists"}))),
                );
            }
        }
    }
    let declared = page.nodes.iter().find(|node| node.attribute("property") == Some("og:type"));
    let kind = declared
        .and_then(|node| node.attribute("content"))
        .filter(|kind| KINDS_OF_PAGE.contains(kind));
    all.extend(kind.map(|kind| {
        (1, json!({"css": format!("meta[property='og:type'][content='{kind}']"), "take": "exists"}))
    }));
    all.sort_by_key(|(cost, _)| *cost);
    all.into_iter().map(|(_, condition)| condition).take(20).collect()
}

/// Any one of a few will do, so that they back each other up as a field's sources do.
pub(super) fn written(holding: &[&Value]) -> Option<Value> {
    let mut any = Vec::new();
    for (is_css, most) in [(false, 2), (true, 4)] {
        for condition in holding.iter().filter(|own| own.get("css").is_some() == is_css) {
            let condition = condition.get("css").unwrap_or(condition);
            any.extend(
                (any.len() < most
                    && any.iter().filter(|own: &&Value| own.is_string()).count() < 2
                    && !any.contains(condition))
                .then(|| condition.clone()),
            );
        }
    }
    if any.len() > 1 { Some(json!({"from": any})) } else { any.pop() }
}
