//! A page's picture: as it is declared, and as it turned out to be when it was fetched.

use imagesize::{Compression, ImageType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

/// A page's picture.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Image {
    /// An http or https address.
    pub url: Url,
    /// In pixels: as declared, until the picture has been fetched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// What it shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt: Option<String>,
}

impl From<Url> for Image {
    fn from(url: Url) -> Self {
        Self { url, width: None, height: None, alt: None }
    }
}

/// A picture that a page names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    #[schemars(with = "Option<[u32; 2]>")]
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

    /// Its media type, if its bytes are those of a raster format, which can hold no script.
    pub fn raster_type(&self) -> Option<&'static str> {
        Some(match self.size.and(self.format.as_deref())? {
            "png" => "image/png",
            "jpeg" => "image/jpeg",
            "gif" => "image/gif",
            "webp" => "image/webp",
            "avif" => "image/avif",
            "heic" => "image/heic",
            "bmp" => "image/bmp",
            "ico" => "image/x-icon",
            _ => return None,
        })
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
