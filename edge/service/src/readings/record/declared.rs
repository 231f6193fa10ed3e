//! What a site declares in files of its own: its descriptor, its records and its favicon. All are cached.

use std::time::Duration;

use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind, FetchPurpose, SiteFile};
use sitely_opensite::{Descriptor, Picture, Record};
use url::Url;

use super::fetch::{LiveReader, MAX_JSON_BYTES, Reach, without_mark};

const FRESH_FOR: Duration = Duration::from_secs(3600);
const RETENTION: Duration = Duration::from_secs(24 * 3600);
/// The part of a records file that a single reading searches. A walk takes more.
const SEARCHED_BYTES: usize = 512 * 1024;

/// The lines of a JSON Lines file that hold anything.
pub(crate) fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    without_mark(file).split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty())
}

fn file_key(url: &Url, limit: usize) -> String {
    format!("declared:{}", hex::encode(Sha256::digest(format!("{limit} {url}"))))
}

/// The cache's key for the descriptor that covers a page.
pub(super) fn descriptor_key(page: &Url) -> Option<String> {
    Some(file_key(&page.join(Descriptor::PATH).ok()?, MAX_JSON_BYTES))
}

impl LiveReader<'_> {
    /// The descriptor of `page`'s origin. Most sites have none, and answer with a 404 or a page.
    pub(crate) async fn descriptor(&self, page: &Url, again: bool) -> Option<Descriptor> {
        let url = page.join(Descriptor::PATH).ok()?;
        serde_json::from_str(
            &self.file(FetchPurpose::Descriptor, &url, MAX_JSON_BYTES, again).await.ok()?,
        )
        .ok()
    }

    /// Prefers the page's line in its site's records file, if it has one.
    pub(super) async fn prefer_line_of(
        &self,
        file: &Url,
        record: &mut Record,
    ) -> Result<(), String> {
        let text = self
            .file(FetchPurpose::Secondary, file, SEARCHED_BYTES, false)
            .await
            .map_err(|failure| failure.message)?;
        // Every other line is refused, as another page's.
        _ = lines(text.as_bytes()).any(|line| record.prefer_declared(line).is_ok());
        Ok(())
    }

    /// What stands at `/favicon.ico`. Only its format and size are kept.
    pub(super) async fn favicon(&self, page: &Url) -> Option<Picture> {
        let url = page.join("/favicon.ico").ok()?;
        let file = SiteFile {
            url: &url,
            key: file_key(&url, 0),
            lane: String::new(),
            fresh_for: RETENTION,
            kept_for: RETENTION,
            newer_than: None,
        };
        let fetch = Box::pin(async { Ok(serde_json::to_string(&self.picture(&url).await?).ok()) });
        let party = self.cx.requester().party.clone();
        serde_json::from_str(
            &file.text_for(&self.cx.platform, self.cx.deadline, party, fetch).await.ok()?,
        )
        .ok()
    }

    async fn file(
        &self,
        purpose: FetchPurpose,
        url: &Url,
        limit: usize,
        again: bool,
    ) -> Result<String, Failure> {
        let file = SiteFile {
            url,
            key: file_key(url, limit),
            lane: String::new(),
            fresh_for: FRESH_FOR,
            kept_for: RETENTION,
            newer_than: again.then_some(self.cx.started),
        };
        let reach =
            if purpose == FetchPurpose::Descriptor { Reach::OwnHost } else { Reach::Anywhere };
        let fetch = async {
            match self.bytes(purpose, url, reach, limit).await {
                Err(failure) if says_there_is_none(&failure) => Ok(Some(String::new())),
                fetched => fetched.map(|bytes| Some(json_text(&bytes))),
            }
        };
        let party = self.cx.requester().party.clone();
        file.text_for(&self.cx.platform, self.cx.deadline, party, Box::pin(fetch)).await
    }
}

/// Nothing is kept of a page that is served in the file's place.
fn json_text(bytes: &[u8]) -> String {
    let json = Some(without_mark(bytes).trim_ascii()).filter(|json| json.starts_with(b"{"));
    // Control characters would make the row several times the file's size.
    String::from_utf8_lossy(json.unwrap_or_default())
        .replace(|c: char| c.is_ascii_control() && c != '\n', " ")
}

fn says_there_is_none(failure: &Failure) -> bool {
    use FailureKind::{BadResponse, Blocked, NotFound, OutsideOrigins, TooManyRedirects};
    matches!(failure.kind, NotFound | Blocked | BadResponse | OutsideOrigins | TooManyRedirects)
}
