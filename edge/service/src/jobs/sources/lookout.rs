//! Takes a page's outline while it is fetched, and stops at a redirect to what may be another page.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use sitely_crawl::{Outline, page_key};
use sitely_fetch::{Failure, FetchPurpose, FetchRequest, Fetched, Tap};
use sitely_site::ReadOptions;
use url::Url;

use crate::context::Context;
use crate::readings::feed::feed;
use crate::readings::record::LiveReader;

pub(in crate::jobs) struct Lookout<'l> {
    url: &'l Url,
    options: ReadOptions,
    /// For a start, which is wherever it leads.
    pub(in crate::jobs) follows_all: bool,
    /// For a package's page, whose request may go to another address, such as its site's API.
    pub(in crate::jobs) keeps_url: Cell<bool>,
    sighting: RefCell<Option<Sighting>>,
}

pub(in crate::jobs) enum Sighting {
    Page(Box<Outline>),
    /// It was not followed, since its target may have been read already.
    Redirect(Url),
}

impl<'l> Lookout<'l> {
    pub(in crate::jobs) fn new(cx: &Context<'_>, url: &'l Url) -> Self {
        Self {
            url,
            options: cx.settings.read,
            follows_all: false,
            keeps_url: false.into(),
            sighting: None.into(),
        }
    }

    /// Fetches the page, for no reading.
    pub(in crate::jobs) async fn look(&self, cx: &Context<'_>) -> Result<(), Failure> {
        let request = FetchRequest::new(self.url, "text/html,*/*;q=0.8");
        let check = async |fetched| {
            feed(fetched, |_, _| Ok(()), |_| ControlFlow::Break(())).await.map(drop)
        };
        cx.count(|usage| usage.live_fetches += 1);
        cx.with_tap(self, async |cx| {
            LiveReader::new(cx).fetch(FetchPurpose::Page, &request, check).await
        })
        .await
    }

    pub(in crate::jobs) fn sighting(self) -> Option<Sighting> {
        self.sighting.into_inner()
    }
}

impl Tap for Lookout<'_> {
    /// A redirect that names the page in its query will come back to it, with a cookie.
    fn follows(&self, target: &Url) -> bool {
        let is_detour = || {
            let path = self.url.path();
            path.len() > 1 && target.query_pairs().any(|(_, value)| value.contains(path))
        };
        let follows = self.follows_all || page_key(target) == page_key(self.url) || is_detour();
        self.keeps_url.set(false);
        self.sighting.replace((!follows).then(|| Sighting::Redirect(target.clone())));
        follows
    }

    fn see(&self, fetched: &Fetched, body: &[u8]) {
        let url = if self.keeps_url.get() { self.url } else { &fetched.url };
        let outline = Outline::of(url, &fetched.headers, body, self.options.limits);
        self.sighting.replace(Some(Sighting::Page(Box::new(outline))));
    }
}
