//! The JSON-LD nodes that describe this page, as against its publisher, its site or its neighbours.

use serde_json::Value;
use sitely_extract::JsonLd;
use url::Url;

use crate::tag::{Tags, is_any_of};
use crate::text::{json_pixels, same_path, tidy};
use crate::{Image, Kind};

/// Pages repeat a few nodes. One with more than this many lists other things.
const MAX_NODES: usize = 200;

/// Works that a page can be about, though the record has no kind for them.
const WORKS: [&str; 11] = [
    "Book",
    "Course",
    "CreativeWork",
    "HowTo",
    "JobPosting",
    "Movie",
    "MusicAlbum",
    "Recipe",
    "Review",
    "SoftwareApplication",
    "TVSeries",
];

/// Of nodes that could describe the page, the earlier role wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Work,
    /// One of [`WORKS`].
    OtherWork,
    /// As often embedded in a page as its subject.
    Media,
    Site,
    Page,
}

/// The page's work, if it has one, and then its `WebPage`.
pub(super) struct Subject {
    nodes: Vec<(Value, Kind)>,
    /// The address and name of each person that the page mentions.
    people: Vec<(String, String)>,
}

impl Subject {
    /// `urls` are the addresses that the page goes by.
    pub(super) fn find(
        json_ld: &JsonLd,
        tags: &Tags<'_>,
        urls: [&Url; 2],
        og_kind: Option<Kind>,
    ) -> Self {
        // A script may have changed the host or the query, so only the path tells.
        let is_here = |url: &Url| urls.iter().any(|own| same_path(own, url));
        let mut candidates = Vec::new();
        for mut outer in json_ld.outer_nodes().take(MAX_NODES).map(|node| node.value) {
            let main = outer.get_mut("mainEntity").map(Value::take).filter(Value::is_object);
            for (node, is_main) in main.map(|main| (main, true)).into_iter().chain([(outer, false)])
            {
                let Some((role, kind)) =
                    types(&node).filter_map(role_of).min_by_key(|found| found.0)
                else {
                    continue;
                };
                let addresses = ["mainEntityOfPage", "url"]
                    .map(|key| address(&node[key]).and_then(|url| tags.url(url)));
                let named = addresses.iter().flatten().map(is_here).max();
                let belongs = match kind {
                    Kind::Site => {
                        urls[0].path() == "/" && urls[0].query().is_none() && named != Some(false)
                    }
                    Kind::Profile => {
                        is_main
                            || named == Some(true)
                                && urls[0].path() != "/"
                                && og_kind != Some(Kind::Article)
                    }
                    _ if role == Role::Media && og_kind == Some(Kind::Article) => {
                        is_main || named == Some(true)
                    }
                    _ => is_main || named != Some(false),
                };
                if belongs {
                    candidates.push((role, named != Some(true) && !is_main, node, kind));
                }
            }
        }
        candidates.sort_by_key(|&(role, unnamed, ..)| (role, unnamed));
        let (works, pages): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|found| found.0 < Role::Page);
        // Several works of one kind, none of which claims the page, are a listing.
        let is_listing = works.first().is_some_and(|(_, unnamed, first, kind)| {
            *unnamed
                && works.iter().any(|other| {
                    other.3 == *kind && title(&other.2).is_some_and(|own| Some(own) != title(first))
                })
        });
        let work = works.into_iter().next().filter(|_| !is_listing);
        let nodes =
            work.into_iter().chain(pages.into_iter().next()).map(|(.., node, kind)| (node, kind));
        let person = ["Person".to_owned()];
        let people = json_ld.nodes_of(&person).take(MAX_NODES).filter_map(|node| {
            Some((address(&node.value["url"])?.to_owned(), text(&node.value["name"])?))
        });
        Self { nodes: nodes.collect(), people: people.collect() }
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        self.nodes.first().map(|(_, kind)| *kind).filter(|kind| *kind != Kind::Page)
    }

    /// The `headline` and the `name` of the first node that has either.
    pub(super) fn titles(&self) -> Vec<String> {
        let of = |(node, _): &(Value, Kind)| {
            ["headline", "name"].iter().filter_map(|key| text(&node[key])).collect()
        };
        self.nodes.iter().map(of).find(|titles: &Vec<_>| !titles.is_empty()).unwrap_or_default()
    }

    /// The texts under `key`, the work's first.
    pub(super) fn texts(&self, key: &str) -> impl Iterator<Item = String> {
        self.values(key).filter_map(text)
    }

    /// A size in pixels.
    pub(super) fn number(&self, key: &str) -> Option<u32> {
        self.values(key).find_map(json_pixels)
    }

    pub(super) fn authors(&self) -> impl Iterator<Item = String> {
        self.values("author").filter_map(|author| {
            // Some sites point at the person by address instead of by `@id`.
            let linked = || {
                let url = address(author)?;
                self.people.iter().find(|(own, _)| own == url).map(|(_, name)| name.clone())
            };
            text(&author["name"]).or_else(linked).or_else(|| text(author))
        })
    }

    pub(super) fn image(&self, tags: &Tags<'_>) -> Option<Image> {
        let images = ["image", "primaryImageOfPage", "thumbnailUrl"]
            .into_iter()
            .flat_map(|key| self.values(key));
        images.into_iter().find_map(|image| {
            let pixels = |key: &str| json_pixels(&image[key]);
            let url = image.as_str().or(image["url"].as_str()).or(image["contentUrl"].as_str())?;
            Some(Image {
                width: pixels("width"),
                height: pixels("height"),
                ..tags.url(&htmlize::unescape_attribute(url))?.into()
            })
        })
    }

    fn values(&self, key: &str) -> impl Iterator<Item = &Value> {
        self.nodes.iter().flat_map(move |(node, _)| one_or_many(&node[key]))
    }
}

fn role_of(name: &str) -> Option<(Role, Kind)> {
    Some(match name {
        "BroadcastEvent" => (Role::Work, Kind::Stream),
        "Person" => (Role::Work, Kind::Profile),
        "PodcastEpisode" => (Role::Work, Kind::Episode),
        "PodcastSeries" => (Role::Work, Kind::Podcast),
        "Product" | "ProductGroup" => (Role::Work, Kind::Product),
        "VideoObject" => (Role::Media, Kind::Video),
        "AudioObject" | "MusicRecording" => (Role::Media, Kind::Audio),
        "WebSite" => (Role::Site, Kind::Site),
        _ if is_any_of(name, &WORKS) => (Role::OtherWork, Kind::Page),
        _ if name.ends_with("Article") || name.ends_with("Posting") => (Role::Work, Kind::Article),
        _ if name.ends_with("Event") => (Role::Work, Kind::Event),
        // An FAQ is usually a box within the page.
        _ if name.ends_with("Page") && name != "FAQPage" => (Role::Page, Kind::Page),
        _ => return None,
    })
}

fn types(node: &Value) -> impl Iterator<Item = &str> {
    one_or_many(&node["@type"]).iter().filter_map(|name| name.as_str()?.rsplit(['/', ':']).next())
}

fn title(node: &Value) -> Option<String> {
    text(&node["headline"]).or_else(|| text(&node["name"]))
}

/// A script's text is not decoded by the parser, yet templates escape it as if it were.
fn text(value: &Value) -> Option<String> {
    let value = one_or_many(value).first()?;
    tidy(&htmlize::unescape_attribute(value.as_str().or(value["@value"].as_str())?))
}

fn address(value: &Value) -> Option<&str> {
    let value = one_or_many(value).first()?;
    value
        .as_str()
        .or_else(|| one_or_many(&value["url"]).first()?.as_str())
        .or(value["@id"].as_str())
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
