//! What a page plays. These are addresses and sizes: no markup of a stranger's is ever passed on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

/// A file or a stream, for a `<video>` or an `<audio>`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Media {
    /// An http or https address.
    pub url: Url,
    /// Its media type, as declared.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
    /// In pixels, as declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
}

/// A page that is made for an `<iframe>`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Player {
    /// An http or https address. It is the page's choice, so sandbox the frame.
    pub url: Url,
    /// In pixels, as declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// The name that its oEmbed gives, or else its domain.
    pub provider: String,
}

impl Player {
    pub(crate) fn new(url: Url, width: Option<u32>, height: Option<u32>) -> Self {
        Self { provider: crate::text::domain(&url).to_owned(), url, width, height }
    }
}
