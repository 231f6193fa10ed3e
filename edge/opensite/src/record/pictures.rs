//! The pictures that are fetched for a record.

use url::Url;

use super::Record;
use crate::tag::Tags;
use crate::{Image, Picture};

impl Record {
    /// The pictures worth fetching: the record's, and the page's for X if that is another.
    pub fn picture_urls(&self) -> Vec<Url> {
        let for_x = Tags::new(&self.sitely.tags, self.final_url()).image("twitter:image");
        let mut urls: Vec<_> =
            self.image.iter().chain(&for_x).map(|image| image.url.clone()).collect();
        urls.dedup();
        urls
    }

    /// Notes a fetched picture. Its real size replaces the declared one.
    pub fn note_picture(&mut self, picture: Picture) {
        if let Some((image, (width, height))) =
            self.image.as_mut().filter(|image| image.url == picture.url).zip(picture.size)
        {
            (image.width, image.height) = (Some(width), Some(height));
        }
        self.sitely.pictures.push(picture);
    }

    /// Takes the site's `/favicon.ico` for its icon, if the page names none and that is a picture.
    pub fn fill_from_favicon(&mut self, favicon: Picture) {
        if self.sitely.icon.is_none() && favicon.format.is_some() {
            let (width, height) = favicon.size.unzip();
            let icon = Image { width, height, ..favicon.url.into() };
            self.sitely.icon = self.credit("icon", Some((icon, "/favicon.ico")));
        }
    }

    /// What was found at this address, if it was fetched.
    pub fn picture(&self, url: &Url) -> Option<&Picture> {
        self.sitely.pictures.iter().find(|picture| picture.url == *url)
    }
}
