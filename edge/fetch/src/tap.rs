//! How a crawl sees a page that is being fetched for a reading.

use futures_util::{StreamExt, stream};
use http::header;
use url::Url;

use crate::{Failure, Fetched};

/// Looks on while a page is fetched. The request is never conditional, so that there is a body to see.
#[doc(hidden)]
pub trait Tap {
    /// Whether a redirect is followed. If not, the fetch is refused.
    fn follows(&self, target: &Url) -> bool;

    /// Sees a successful response before its reader does. The body is empty unless it is text of some kind.
    fn see(&self, fetched: &Fetched, body: &[u8]);
}

impl Fetched {
    pub(crate) async fn show_to(&mut self, tap: &dyn Tap) -> Result<(), Failure> {
        if !self.status.is_success() {
            return Ok(());
        }
        let media_type = self.header(header::CONTENT_TYPE).unwrap_or("text/html");
        if !["text/", "xml", "json"].iter().any(|part| media_type.to_lowercase().contains(part)) {
            tap.see(self, &[]);
            return Ok(());
        }
        let body = self.body.first(usize::MAX).await?;
        tap.see(self, &body);
        self.body.replace(|_| stream::iter([Ok(body.into())]).boxed_local());
        Ok(())
    }
}
