//! The tags with which a page describes itself.

use std::borrow::Cow;
use std::iter::once;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sitely_extract::{FlatTree, Source, SourceReader, SourceTag};
use url::Url;

use crate::Image;
use crate::address::web_url;
use crate::text::{pixels, tidy};

const LISTED: [&str; 7] = ["meta", "link", "script", "title", "base", "html", "noscript"];
/// Of each name.
const MAX_TAGS: usize = 10_000;
/// What a `<meta>` may name itself with. Pages mix them up, so any will do.
const KEY_ATTRIBUTES: [&str; 4] = ["property", "name", "http-equiv", "itemprop"];
/// The keys of one tag that count, since each gets a copy of its value.
const MAX_KEYS: usize = 4;
/// Links that only concern how the page loads.
const PLUMBING: [&str; 6] =
    ["stylesheet", "preload", "modulepreload", "prefetch", "preconnect", "dns-prefetch"];
pub(crate) const ICONS: [&str; 3] = ["apple-touch-icon", "apple-touch-icon-precomposed", "icon"];

/// One thing that a tag says. A tag with two keys says two.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Tag {
    /// Its element.
    pub kind: TagKind,
    /// A meta's name or a link's relation, as written. Otherwise the element's name.
    pub key: String,
    /// Its `content`, `href` or text, with entities decoded once.
    pub value: String,
    /// A link's `type`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
    /// A link's `sizes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sizes: Option<String>,
    /// The bytes before it, counted in UTF-8.
    pub offset: usize,
    /// Whether it comes before `</head>` and `<body>`.
    pub in_head: bool,
}

/// The element of a [`Tag`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TagKind {
    /// `<meta>`
    Meta,
    /// `<link>`
    Link,
    /// `<title>`
    Title,
    /// `<base>`
    Base,
}

/// Lists all that a record is made from, but for what takes selectors.
pub(crate) fn source_reader(content_type: Option<&str>) -> SourceReader {
    SourceReader::new(content_type, &LISTED, MAX_TAGS)
}

/// The same, for a page that is parsed already.
pub(crate) fn source_of(text: &Rc<String>, tree: &FlatTree<'_>) -> Source {
    Source::of_tree(text, tree, &LISTED, LISTED.len() * MAX_TAGS)
}

/// The tags of this name that are part of the page for a browser.
pub(crate) fn shown<'s>(source: &'s Source, name: &str) -> impl Iterator<Item = SourceTag<'s>> {
    source.tags().filter(move |tag| tag.name() == name && !tag.in_template())
}

impl Tag {
    pub(crate) fn all_in(source: &Source) -> Vec<Self> {
        let title = shown(source, "title").find(|title| !title.in_foreign_content());
        let mut tags = Vec::new();
        for tag in source.tags().filter(|tag| tag.name() == "meta" || !tag.in_foreign_content()) {
            let mut add =
                |kind, keys: &mut dyn Iterator<Item = &str>, value: Option<Cow<'_, str>>| {
                    let of_link = |name| (kind == TagKind::Link).then(|| tag.attribute(name))?;
                    tags.extend(keys.take(MAX_KEYS).filter_map(|key| {
                        Some(Self {
                            kind,
                            key: key.to_owned(),
                            value: value.as_deref()?.to_owned(),
                            media_type: of_link("type").map(Cow::into_owned),
                            sizes: of_link("sizes").map(Cow::into_owned),
                            offset: tag.offset(),
                            in_head: tag.in_head(),
                        })
                    }));
                };
            match tag.name() {
                "title" if title.is_some_and(|title| title.offset() == tag.offset()) => {
                    let text = Some(tag.text()).filter(|text| !text.trim().is_empty());
                    add(TagKind::Title, &mut once("title"), text);
                }
                "base" => add(TagKind::Base, &mut once("base"), tag.attribute("href")),
                "link" => {
                    let relations = tag.attribute("rel").unwrap_or_default();
                    let mut telling =
                        relations.split_whitespace().filter(|rel| !is_any_of(rel, &PLUMBING));
                    add(TagKind::Link, &mut telling, tag.attribute("href"));
                }
                "meta" if let charset @ Some(_) = tag.attribute("charset") => {
                    add(TagKind::Meta, &mut once("charset"), charset);
                }
                "meta" => {
                    let written = KEY_ATTRIBUTES.map(|name| tag.attribute(name));
                    let value = tag.attribute("content").or_else(|| tag.attribute("value"));
                    add(TagKind::Meta, &mut meta_keys(&written, tag.in_head()).into_iter(), value);
                }
                _ => {}
            }
        }
        tags
    }

    /// Whether it is the one that `key` names: `<title>`, `rel=canonical`, or a meta such as `og:title`.
    pub(crate) fn is(&self, key: &str) -> bool {
        match self.kind {
            TagKind::Title => key == "<title>",
            TagKind::Base => key == "<base>",
            TagKind::Link => {
                key.strip_prefix("rel=").is_some_and(|rel| self.key.eq_ignore_ascii_case(rel))
            }
            TagKind::Meta => self.key.eq_ignore_ascii_case(key),
        }
    }

    pub(crate) fn has_type(&self, types: &[&str]) -> bool {
        self.media_type.as_deref().is_some_and(|own| is_any_of(own.trim(), types))
    }

    pub(crate) fn is_icon(&self) -> bool {
        self.kind == TagKind::Link && is_any_of(&self.key, &ICONS)
    }

    pub(crate) fn is_for_cards(&self) -> bool {
        let key = self.key.to_ascii_lowercase();
        matches!(self.kind, TagKind::Title | TagKind::Base)
            || self.is_icon()
            || ["og:", "twitter:"].iter().any(|prefix| key.starts_with(prefix))
            || ["description", "theme-color", "canonical", "charset"].contains(&key.as_str())
    }
}

/// `attributes` are the values of a meta's [`KEY_ATTRIBUTES`].
fn meta_keys<'a>(attributes: &'a [Option<Cow<'_, str>>], in_head: bool) -> Vec<&'a str> {
    let mut keys = Vec::new();
    for (name, written) in KEY_ATTRIBUTES.into_iter().zip(attributes) {
        let written = written.as_deref().unwrap_or_default().trim();
        // RDFa lets `property` list several.
        keys.extend(written.splitn(if name == "property" { MAX_KEYS } else { 1 }, ' '));
        // An `itemprop` belongs to its item, which need not be the page.
        if name == "http-equiv" && !in_head {
            break;
        }
    }
    keys.retain(|key| !key.is_empty());
    keys.dedup();
    keys
}

pub(crate) fn is_any_of(text: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(text))
}

/// A page's tags, and what their addresses are relative to.
pub(crate) struct Tags<'t> {
    pub(crate) all: &'t [Tag],
    pub(crate) base: Url,
}

impl<'t> Tags<'t> {
    pub(crate) fn new(all: &'t [Tag], url: &Url) -> Self {
        let base = all.iter().find(|tag| tag.is("<base>")).and_then(|tag| web_url(url, &tag.value));
        Self { all, base: base.unwrap_or_else(|| url.clone()) }
    }

    pub(crate) fn named(&self, key: &str) -> impl DoubleEndedIterator<Item = &'t Tag> {
        self.all.iter().filter(move |tag| tag.is(key))
    }

    /// The first value that `read` accepts, trying `keys` in order, and its key.
    pub(crate) fn first<T>(
        &self,
        keys: &[&'static str],
        read: impl Fn(&str) -> Option<T>,
    ) -> Option<(T, &'static str)> {
        keys.iter().find_map(|&key| Some((self.named(key).find_map(|tag| read(&tag.value))?, key)))
    }

    pub(crate) fn url(&self, reference: &str) -> Option<Url> {
        web_url(&self.base, reference)
    }

    /// The metas whose keys start with `key`, each with the rest of its key.
    pub(crate) fn under(&self, key: &str) -> impl Iterator<Item = (&'t str, &'t str)> {
        self.all.iter().filter(|tag| tag.kind == TagKind::Meta).filter_map(move |tag| {
            let (start, rest) = tag.key.split_at_checked(key.len())?;
            start.eq_ignore_ascii_case(key).then_some((rest, tag.value.as_str()))
        })
    }

    /// The first usable image under `key`, such as `og:image`. A size or an alt text belongs to the
    /// nearest image above it, or else to the first.
    pub(crate) fn image(&self, key: &str) -> Option<Image> {
        let mut images = vec![ImageTags::default()];
        for (part, value) in self.under(key) {
            if part.is_empty() && images.last().is_some_and(|image| !image.urls.is_empty()) {
                images.push(ImageTags::default());
            }
            let image = images.last_mut()?;
            match part.to_ascii_lowercase().as_str() {
                "" | ":url" | ":secure_url" | ":src" => image.urls.push(value),
                ":width" => image.width = image.width.or(pixels(value)),
                ":height" => image.height = image.height.or(pixels(value)),
                ":alt" => image.alt = image.alt.or(Some(value)),
                _ => {}
            }
        }
        images.into_iter().find_map(|ImageTags { urls, width, height, alt }| {
            let url = urls.into_iter().find_map(|url| self.url(url))?;
            Some(Image { url, width, height, alt: alt.and_then(tidy) })
        })
    }

    /// An SVG counts only if there is no other, since apps and the picture proxy refuse it.
    pub(crate) fn largest_icon(&self) -> Option<Image> {
        let icons = self.all.iter().filter(|tag| tag.is_icon()).filter_map(|tag| {
            let sizes = tag.sizes.as_deref().unwrap_or_default().split_whitespace();
            let size = sizes.filter_map(|size| {
                let (width, height) = size.split_once(['x', 'X'])?;
                width.parse::<u32>().ok().zip(height.parse::<u32>().ok())
            });
            let (width, height) = size.filter(|size| size.0.min(size.1) > 0).max().unzip();
            // Where none is stated, these are the customary sizes.
            let rank = width.unwrap_or(if tag.is("rel=icon") { 16 } else { 180 });
            let url = self.url(&tag.value)?;
            let is_svg = tag.has_type(&["image/svg+xml"]) || url.path().ends_with(".svg");
            Some(((!is_svg, rank), Image { width, height, ..url.into() }))
        });
        icons.rev().max_by_key(|(rank, _)| *rank).map(|(_, icon)| icon)
    }
}

#[derive(Default)]
struct ImageTags<'t> {
    urls: Vec<&'t str>,
    width: Option<u32>,
    height: Option<u32>,
    alt: Option<&'t str>,
}
