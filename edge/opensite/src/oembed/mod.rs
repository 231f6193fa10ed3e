//! oEmbed, which gives a record its player, and otherwise only fills gaps.

mod providers;

use serde_json::Value;
use sitely_extract::SourceReader;
use url::Url;

use crate::address::web_url;
use crate::read::name;
use crate::text::{json_pixels, pixels, tidy};
use crate::{Author, Image, Player, Record};

impl Record {
    /// Takes the player from an oEmbed response, and a title, an author and a picture where the page gave none.
    ///
    /// # Errors
    /// It is not JSON.
    pub fn fill_from_oembed(&mut self, json: &[u8]) -> Result<(), serde_json::Error> {
        let oembed: Value = serde_json::from_slice(json)?;
        let source = Some("oEmbed");
        if self.title.is_empty() {
            let title = oembed["title"].as_str().and_then(tidy);
            self.title = self.credit("title", title.zip(source)).unwrap_or_default();
        }
        if self.lacks_author() {
            let found = oembed["author_name"].as_str().and_then(name);
            if let Some(name) = self.credit("author", found.zip(source)) {
                self.author.get_or_insert(Author { name: None, profile: None }).name = Some(name);
            }
        }
        if self.lacks_picture() {
            let url =
                oembed["thumbnail_url"].as_str().and_then(|url| web_url(self.final_url(), url));
            let image = url.map(|url| Image {
                width: json_pixels(&oembed["thumbnail_width"]),
                height: json_pixels(&oembed["thumbnail_height"]),
                ..url.into()
            });
            self.image = self.credit("image", image.zip(source)).or(self.image.take());
        }
        let player = player_in(&oembed, self.final_url());
        self.sitely.player =
            self.credit("player", player.zip(source)).or(self.sitely.player.take());
        Ok(())
    }

    /// The one that the page links to, or else its provider's.
    pub(crate) fn oembed_to_fetch(&self, linked: Option<Url>) -> Option<Url> {
        let has_gap = self.title.is_empty() || self.lacks_author() || self.lacks_picture();
        let url = linked.or_else(|| providers::oembed_of(self.final_url()))?;
        (has_gap || !is_wordpress(&url)).then_some(url)
    }

    fn lacks_author(&self) -> bool {
        self.author.as_ref().is_none_or(|author| author.name.is_none())
    }

    /// An icon only stands in for one.
    pub(crate) fn lacks_picture(&self) -> bool {
        self.image.is_none()
            || self.sitely.sources.get("image").is_some_and(|source| source == "rel=icon")
    }
}

/// Every WordPress page has one, and its frame shows only a card of the page.
fn is_wordpress(oembed: &Url) -> bool {
    let route = oembed.query_pairs().find(|(name, _)| name == "rest_route");
    route.as_ref().map_or(oembed.path(), |(_, route)| route).contains("/oembed/1.0/embed")
}

/// Of its `html`, only a frame's address and size are taken.
fn player_in(oembed: &Value, page: &Url) -> Option<Player> {
    let mut reader = SourceReader::new(Some("text/html; charset=utf-8"), &["iframe"], 1);
    reader.write(oembed["html"].as_str()?.as_bytes());
    let source = reader.finish();
    let frame = source.tags().next()?;
    frame
        .attribute("class")
        .is_none_or(|class| !class.contains("wp-embedded-content"))
        .then_some(())?;
    let size = |key: &str| json_pixels(&oembed[key]).or_else(|| pixels(&frame.attribute(key)?));
    let player =
        Player::new(web_url(page, &frame.attribute("src")?)?, size("width"), size("height"));
    let provider = oembed["provider_name"].as_str().and_then(tidy);
    Some(Player { provider: provider.unwrap_or(player.provider), ..player })
}
