//! oEmbed, which only ever fills a record's gaps.

use serde_json::Value;

use crate::address::web_url;
use crate::read::name;
use crate::text::tidy;
use crate::{Author, Image, Record};

impl Record {
    /// Takes a title, an author and a picture from an oEmbed response, where the page gave none.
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
            let pixels =
                |key: &str| oembed[key].as_u64()?.try_into().ok().filter(|&pixels| pixels > 0);
            let url =
                oembed["thumbnail_url"].as_str().and_then(|url| web_url(self.final_url(), url));
            let image = url.map(|url| Image {
                width: pixels("thumbnail_width"),
                height: pixels("thumbnail_height"),
                ..url.into()
            });
            self.image = self.credit("image", image.zip(source)).or(self.image.take());
        }
        Ok(())
    }

    pub(crate) fn has_gap_for_oembed(&self) -> bool {
        self.title.is_empty() || self.lacks_author() || self.lacks_picture()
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
