//! The page's tags as they should be. Every finding's fix is taken from these, so no two conflict.

use url::Url;

use super::view::{LARGE_CARD, PictureFault, Shown, View};
use crate::Record;
use crate::tag::Tags;
use crate::text::{same_place, tidy};

/// Stands for what only the page's author can supply.
const BLANK: &str = "…";
const NEW_PICTURE: &str = "https://…/card.png";

/// Each tag's key and value, in the order that they should have.
pub(super) struct Mended(Vec<(&'static str, String)>);

impl Mended {
    pub(super) fn of(record: &Record, tags: &Tags<'_>, views: &[View<'_>]) -> Self {
        let text = |keys: &[&'static str]| tags.first(keys, tidy).map(|(text, _)| unescaped(&text));
        let or_blank = |text: Option<String>| text.or(Some(BLANK.to_owned()));
        let title =
            text(&["og:title", "twitter:title"]).or(tidy(&record.title).as_deref().map(unescaped));
        let description = text(&["og:description", "twitter:description", "description"])
            .or(record.description.clone());
        let address = |key| {
            let named = tags.url(&tags.named(key).next()?.value)?;
            Some(if is_elsewhere(&named, record) { record.final_url() } else { &named }.to_string())
        };
        let picture = |key| good_picture(record, tags, views, key);
        let shared = picture("og:image").or_else(|| picture("twitter:image"));
        let (width, height) = shared.as_ref().map_or(Some((1200, 630)), |own| own.size).unzip();
        let shared = shared.map_or(NEW_PICTURE.to_owned(), |own| own.url.into());
        let for_x = tags
            .named("twitter:image")
            .next()
            .map(|_| picture("twitter:image").map_or(shared.clone(), |own| own.url.into()));
        let all = [
            ("charset", tags.named("charset").next().map(|tag| tag.value.clone())),
            ("<title>", or_blank(text(&["<title>"]).or(title.clone()))),
            ("description", or_blank(text(&["description"]).or(description.clone()))),
            ("rel=canonical", address("rel=canonical")),
            ("og:url", address("og:url")),
            ("og:title", or_blank(title)),
            ("og:description", or_blank(description)),
            ("og:image", Some(shared)),
            ("og:image:width", width.map(|pixels| pixels.to_string())),
            ("og:image:height", height.map(|pixels| pixels.to_string())),
            ("twitter:card", Some(LARGE_CARD.to_owned())),
            ("twitter:title", text(&["twitter:title"])),
            ("twitter:description", text(&["twitter:description"])),
            ("twitter:image", for_x),
        ];
        Self(all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    }

    /// The tags of these keys as HTML, if it has any of them.
    pub(super) fn lines(&self, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        let wanted = self.0.iter().filter(|(key, _)| is_wanted(key));
        let lines: Vec<_> = wanted.map(|(key, value)| written(key, value)).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub(super) fn line(&self, key: &str) -> Option<String> {
        self.lines(|own| own == key)
    }

    pub(super) fn block(&self) -> String {
        self.lines(|_| true).unwrap_or_default()
    }
}

pub(super) fn is_elsewhere(url: &Url, record: &Record) -> bool {
    !same_place(url, record.final_url())
}

/// The picture under `key`, if a whole address is all that it lacks to fill every app's card.
fn good_picture(record: &Record, tags: &Tags<'_>, views: &[View<'_>], key: &str) -> Option<Shown> {
    let image = tags.image(key)?;
    let tag = tags
        .all
        .iter()
        .find(|tag| !tag.value.is_empty() && tags.url(&tag.value).as_ref() == Some(&image.url));
    let mut faults = views.iter().flat_map(|view| view.judge(tag).err()).flatten();
    let size =
        record.picture(&image.url).and_then(|own| own.size).or(image.width.zip(image.height));
    let shown = Shown { url: image.url, size };
    (faults.all(|fault| fault == PictureFault::Relative) && !shown.is_thumbnail()).then_some(shown)
}

fn unescaped(text: &str) -> String {
    htmlize::unescape_attribute(text).into_owned()
}

fn written(key: &str, value: &str) -> String {
    let quoted = htmlize::escape_attribute(value);
    match key {
        "<title>" => format!("<title>{}</title>", htmlize::escape_text(value)),
        "rel=canonical" => format!(r#"<link rel="canonical" href="{quoted}">"#),
        "charset" => format!(r#"<meta charset="{quoted}">"#),
        _ if key.starts_with("og:") => format!(r#"<meta property="{key}" content="{quoted}">"#),
        _ => format!(r#"<meta name="{key}" content="{quoted}">"#),
    }
}
