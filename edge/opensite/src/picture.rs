//! What a picture turned out to be when it was fetched.

use imagesize::{Compression, ImageType};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Record;
use crate::tag::Tags;

/// A picture that a page names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Picture {
    /// Its address.
    pub url: Url,
    /// Why the site did not give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreachable: Option<String>,
    /// `png`, `jpeg`, `gif`, `webp`, `avif`, `heic`, `bmp`, `ico` or `svg`, told by its bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// Its width and height in pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<(u32, u32)>,
    /// Its weight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
}

impl Picture {
    /// What the first bytes of a picture tell. `bytes` is its whole length, if that is known.
    pub fn measure(url: Url, start: &[u8], bytes: Option<u64>) -> Self {
        let format = match imagesize::image_type(start) {
            Ok(ImageType::Png) => Some("png"),
            Ok(ImageType::Jpeg) => Some("jpeg"),
            Ok(ImageType::Gif) => Some("gif"),
            Ok(ImageType::Webp) => Some("webp"),
            Ok(ImageType::Heif(Compression::Av1)) => Some("avif"),
            Ok(ImageType::Heif(_)) => Some("heic"),
            Ok(ImageType::Bmp) => Some("bmp"),
            Ok(ImageType::Ico) => Some("ico"),
            _ => is_svg(start).then_some("svg"),
        };
        let size = imagesize::blob_size(start)
            .ok()
            .and_then(|size| size.width.try_into().ok().zip(size.height.try_into().ok()));
        let size = size.filter(|&(width, height)| width > 0 && height > 0);
        Self { url, unreachable: None, format: format.map(str::to_owned), size, bytes }
    }

    /// A picture that its site refused, or does not have.
    pub fn unreachable(url: Url, reason: impl Into<String>) -> Self {
        Self { url, unreachable: Some(reason.into()), format: None, size: None, bytes: None }
    }
}

fn is_svg(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(&start[..start.len().min(1024)]).to_ascii_lowercase();
    text.contains("<svg") && !text.contains("<html")
}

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

    pub(crate) fn picture(&self, url: &Url) -> Option<&Picture> {
        self.sitely.pictures.iter().find(|picture| picture.url == *url)
    }
}
