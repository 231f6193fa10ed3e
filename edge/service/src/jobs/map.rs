//! A site's URLs, from its sitemaps, its feeds and the links of its first pages, within one request.

use std::collections::{HashSet, VecDeque};

use sitely_api::{MAX_MAPPED_PAGES, MAX_MAPPED_URLS, SiteMap, SiteToMap};
use sitely_crawl::{Filter, Lineage, Outline, Scope, Verdict, is_worth_fetching, page_key};
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::elapsed;
use url::Url;

use super::order::scope_of;
use super::sources::lookout::{Lookout, Sighting};
use super::sources::sitemaps;
use super::spec::Sitemaps;
use crate::base::ApiError;
use crate::context::Context;

const DEFAULT_URLS: usize = 5000;
const DEFAULT_PAGES: usize = 10;
const MAX_SITEMAPS: usize = 50;
const MAX_PROBLEMS: usize = 20;

pub(crate) struct MapOrder {
    pub(crate) scope: Scope,
    pub(crate) limit: Option<usize>,
    pub(crate) pages: Option<usize>,
    pub(crate) sitemaps: Sitemaps,
    pub(crate) search: Option<String>,
}

impl TryFrom<SiteToMap> for MapOrder {
    type Error = ApiError;

    fn try_from(
        SiteToMap { url, limit, pages, include, exclude, sitemap, search }: SiteToMap,
    ) -> Result<Self, ApiError> {
        let sitemaps = if sitemap == Some(false) { Sitemaps::Skip } else { Sitemaps::Include };
        Ok(Self { scope: scope_of(&url, include, exclude)?, limit, pages, sitemaps, search })
    }
}

struct Mapper<'m> {
    cx: &'m Context<'m>,
    filter: Filter,
    limit: usize,
    words: Vec<String>,
    seen: HashSet<String>,
    /// Those that could be read for their links.
    pages: VecDeque<(Url, Lineage)>,
    /// What has turned out to be no page of its own.
    struck: HashSet<String>,
    map: SiteMap,
}

pub(crate) async fn map(cx: &Context<'_>, order: MapOrder) -> Result<SiteMap, ApiError> {
    let (limit, pages) =
        (order.limit.unwrap_or(DEFAULT_URLS), order.pages.unwrap_or(DEFAULT_PAGES));
    if !(1..=MAX_MAPPED_URLS).contains(&limit) || pages > MAX_MAPPED_PAGES {
        let message = format_args!(
            "`limit` is from 1 to {MAX_MAPPED_URLS}, and `pages` at most {MAX_MAPPED_PAGES}"
        );
        return Err(ApiError::invalid_option(message));
    }
    order.scope.clone().filter().map_err(ApiError::invalid_option)?;
    cx.may_read_any_url()?;
    let (mut scope, pages) =
        (order.scope, if order.sitemaps == Sitemaps::Only { 0 } else { pages });
    let first = if pages > 0 { look(cx, &scope.start, true).await } else { Ok(None) };
    if let Ok(Some(Sighting::Page(page))) = &first {
        scope = scope.moved_to(&page.url);
    }
    let (start, search) = (scope.start.clone(), order.search.unwrap_or_default().to_lowercase());
    let (seen, struck, unread, map) = Default::default();
    let (filter, words) = (
        scope.filter().map_err(ApiError::invalid_option)?,
        search.split_whitespace().map(str::to_owned).collect(),
    );
    let mut mapper = Mapper { cx, filter, limit, words, seen, pages: unread, struck, map };
    let mut feeds = Vec::new();
    if let Ok(Some(Sighting::Page(page))) = &first {
        mapper.add(start.as_str());
        mapper.add_links(page, &Lineage::default());
        feeds.clone_from(&page.feeds);
    }
    if order.sitemaps != Sitemaps::Skip {
        mapper.read_sitemaps(&start, feeds).await;
    }
    mapper.read_pages(pages.saturating_sub(1)).await;
    // The request itself has paid for the first.
    cx.count(|usage| usage.requests += (usage.live_fetches - 1).max(0));
    match first {
        Err(failure) if mapper.map.urls.is_empty() => return Err(failure.into()),
        Err(failure) => mapper.note(&start, &failure.message),
        Ok(_) => {}
    }
    mapper.map.urls.retain(|url| !mapper.struck.contains(url));
    Ok(mapper.map)
}

async fn look(cx: &Context<'_>, url: &Url, follows_all: bool) -> Result<Option<Sighting>, Failure> {
    let mut lookout = Lookout::new(cx, url);
    lookout.follows_all = follows_all;
    match (lookout.look(cx).await, lookout.sighting()) {
        (_, redirect @ Some(Sighting::Redirect(_))) => Ok(redirect),
        (looked, sighting) => looked.map(|()| sighting),
    }
}

impl Mapper<'_> {
    /// Whether there is time and room for more. If not, the map says so.
    fn goes_on(&mut self) -> bool {
        let has_time =
            elapsed(self.cx.started, self.cx.now()) < self.cx.settings.request_timeout * 2 / 3;
        let goes_on = has_time && self.map.urls.len() < self.limit;
        self.map.has_more |= !goes_on;
        goes_on
    }

    /// Returns the URL, if it is new and within the scope.
    fn add(&mut self, link: &str) -> Option<Url> {
        if self.map.urls.len() == self.limit {
            self.map.has_more |=
                self.filter.within(link).is_some_and(|url| !self.seen.contains(&page_key(&url)));
            return None;
        }
        let url = self
            .filter
            .within(link)
            .filter(|url| is_worth_fetching(url) && self.seen.insert(page_key(url)))?;
        let text =
            percent_encoding::percent_decode_str(url.as_str()).decode_utf8_lossy().to_lowercase();
        self.map
            .urls
            .extend(self.words.iter().all(|word| text.contains(word)).then(|| url.to_string()));
        Some(url)
    }

    fn add_links(&mut self, page: &Outline, lineage: &Lineage) {
        let is_twin = !self.seen.insert(page.twin_key());
        let verdict =
            lineage.judge(page, page.date_key().is_some_and(|key| !self.seen.insert(key)));
        if is_twin || matches!(verdict, Verdict::Loop | Verdict::EmptyDate) {
            self.struck.insert(page.url.to_string());
            return;
        }
        let year = jiff::tz::TimeZone::UTC.to_datetime(self.cx.now()).year();
        for link in &page.links {
            let next = lineage
                .of_link(page, verdict, link, year)
                .and_then(|next| Some((self.add(link.as_str())?, next)));
            self.pages.extend(next.filter(|_| self.pages.len() < MAX_MAPPED_PAGES));
        }
    }

    async fn read_pages(&mut self, limit: usize) {
        for _ in 0..limit {
            let Some((url, lineage)) = self.pages.pop_front().filter(|_| self.goes_on()) else {
                return;
            };
            match look(self.cx, &url, false).await {
                Ok(Some(Sighting::Page(page))) => self.add_links(&page, &lineage),
                Ok(Some(Sighting::Redirect(target))) => {
                    self.struck.insert(url.into());
                    let next = self.add(target.as_str()).map(|url| (url, lineage));
                    self.pages.extend(next);
                }
                Ok(None) => {}
                Err(failure) => {
                    self.note(&url, &failure.message);
                    self.struck.extend((failure.kind == FailureKind::NotFound).then(|| url.into()));
                }
            }
        }
        self.map.has_more |= !self.pages.is_empty();
    }

    async fn read_sitemaps(&mut self, site: &Url, feeds: Vec<Url>) {
        let located = sitemaps::locate(self.cx, site, None).await;
        let located =
            located.inspect_err(|failure| self.note(site, &failure.message)).unwrap_or_default();
        let (mut unread, mut read): (VecDeque<_>, _) =
            (located.into_iter().chain(feeds).collect(), HashSet::new());
        while let Some(url) = unread.pop_front().filter(|_| self.goes_on()) {
            if read.len() == MAX_SITEMAPS {
                self.map.has_more = true;
                return;
            } else if !read.insert(url.clone()) {
                continue;
            }
            match sitemaps::read(self.cx, &url).await {
                Ok(sitemap) => {
                    sitemap.problem.iter().for_each(|problem| self.note(&url, problem));
                    match sitemap.is_index {
                        true => unread.extend(sitemaps::locations(&sitemap).take(MAX_SITEMAPS + 1)),
                        false => {
                            sitemap.entries.iter().for_each(|entry| _ = self.add(&entry.location))
                        }
                    }
                }
                // Most sites have none.
                Err(failure)
                    if failure.kind == FailureKind::NotFound && url.path() == "/sitemap.xml" => {}
                Err(failure) => self.note(&url, &failure.message),
            }
        }
    }

    fn note(&mut self, url: &Url, problem: &str) {
        let problems = &mut self.map.problems;
        problems.extend((problems.len() < MAX_PROBLEMS).then(|| format!("{url}: {problem}")));
    }
}
