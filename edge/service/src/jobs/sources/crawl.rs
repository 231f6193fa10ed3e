//! A crawl: each page gives a result, and adds the pages that it leads to.

use jiff::tz::TimeZone;
use serde_json::json;
use sitely_api::ReadingKind;
use sitely_crawl::{Filter, Lineage, Outline, Verdict, is_worth_fetching, page_key};
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::StoreError;
use url::Url;

use super::lookout::{Lookout, Sighting};
use super::sitemaps;
use super::step::Step;
use crate::base::{ApiError, input, sql};
use crate::context::Context;
use crate::jobs::items::{Found, Item, Kind, add_found};
use crate::jobs::spec::{Crawl, OpenJob, Sitemaps, Source, Spec};
use crate::readings::{AnyReading, Outcome};

/// A crawl finds at most this many items, and ten more for each result that it may have, up to the second figure.
const MAX_FOUND: (usize, usize) = (1000, 400_000);
/// Within one depth: pages that give a result, those of them with a query, other pages, and then sitemaps.
const RANKS_PER_DEPTH: u32 = 4;
const SITEMAP_RANK: u32 = 2 * RANKS_PER_DEPTH - 1;
const START_KEY: &str = "start";

/// What a crawl needs to judge a URL.
struct Crawler<'c> {
    cx: &'c Context<'c>,
    job_id: &'c str,
    reading: &'c AnyReading,
    crawl: &'c Crawl,
    filter: Filter,
    max_found: usize,
}

/// Adds a new crawl's first items.
pub(in crate::jobs) async fn begin(
    cx: &Context<'_>,
    job_id: &str,
    reading: &AnyReading,
    crawl: &Crawl,
) -> Result<(), ApiError> {
    let (crawler, start) = (Crawler::new(cx, job_id, reading, crawl, 0)?, &crawl.scope.start);
    let plain = |key: &str, kind, rank| Found {
        key: key.to_owned(),
        url: start.clone(),
        kind,
        lineage: Lineage::default(),
        rank,
        max_found: 2,
    };
    let as_page = crawler
        .found(start.as_str(), Lineage::default())
        .await?
        .filter(|own| own.kind == Kind::Page);
    let start = as_page.unwrap_or(plain(START_KEY, Kind::Links, 0));
    let first = match crawl.sitemaps {
        Sitemaps::Include if crawl.depth != Some(0) => {
            vec![start, plain("site", Kind::Site, SITEMAP_RANK)]
        }
        Sitemaps::Include | Sitemaps::Skip => vec![start],
        Sitemaps::Only => vec![plain("site", Kind::Site, SITEMAP_RANK)],
    };
    Ok(add_found(cx, job_id, first).await?)
}

pub(super) async fn read(
    cx: &Context<'_>,
    job: &OpenJob,
    crawl: &Crawl,
    item: &Item,
) -> Result<Step, ApiError> {
    let crawler = Crawler::new(cx, &job.id, &job.spec.reading, crawl, job.max_results)?;
    let url = input::url(&item.url)?;
    match item.kind {
        Kind::Page | Kind::Links => crawler.read_page(item, &url).await,
        _ if job.found >= crawler.max_found => Ok(Step::default()),
        Kind::Site => match sitemaps::locate(cx, &crawl.scope.start, None).await {
            Ok(urls) => Ok(crawler.add_sitemaps(urls).await?),
            Err(failure) => Ok(failure.into()),
        },
        Kind::Sitemap | Kind::Records => crawler.read_sitemap(&url).await,
    }
}

impl<'c> Crawler<'c> {
    fn new(
        cx: &'c Context<'c>,
        job_id: &'c str,
        reading: &'c AnyReading,
        crawl: &'c Crawl,
        limit: usize,
    ) -> Result<Self, ApiError> {
        let filter = crawl.scope.clone().filter().map_err(ApiError::invalid_option)?;
        let max_found = (MAX_FOUND.0 + 10 * limit).min(MAX_FOUND.1.max(2 * limit));
        Ok(Self { cx, job_id, reading, crawl, filter, max_found })
    }

    async fn add_sitemaps(&self, urls: impl IntoIterator<Item = Url>) -> Result<Step, StoreError> {
        sitemaps::add(self.cx, self.job_id, (Kind::Sitemap, SITEMAP_RANK), urls)
            .await
            .map(|()| Step::default())
    }

    async fn read_sitemap(&self, url: &Url) -> Result<Step, ApiError> {
        let sitemap = match sitemaps::read(self.cx, url).await {
            Ok(sitemap) if sitemap.is_index => {
                return Ok(self.add_sitemaps(sitemaps::locations(&sitemap)).await?);
            }
            Ok(sitemap) => sitemap,
            Err(failure) => return Ok(failure.into()),
        };
        let mut pages = Vec::new();
        for entry in sitemap.entries {
            let found = self.found(&entry.location, Lineage::at_depth(1)).await?;
            pages.extend(found.filter(|own| own.kind == Kind::Page));
        }
        add_found(self.cx, self.job_id, pages).await?;
        Ok(Step::default())
    }

    async fn read_page(&self, item: &Item, url: &Url) -> Result<Step, ApiError> {
        let (cx, is_start) = (self.cx, item.number == 1);
        let mut lookout = Lookout::new(cx, url);
        lookout.follows_all = is_start;
        let mut step = if item.kind == Kind::Page {
            lookout.keeps_url.set(self.reading.kind == ReadingKind::Extract);
            cx.with_tap(&lookout, async |cx| self.reading.read(cx, url.as_str()).await)
                .await?
                .into()
        } else {
            match lookout.look(cx).await {
                // Without a result, nobody would learn why the crawl found nothing.
                Err(failure) if is_start => Outcome::failed(url.as_str(), failure, cx.now()).into(),
                looked => looked.err().map(Step::from).unwrap_or_default(),
            }
        };
        let kind = step.failure.as_ref().map(|failure| failure.kind);
        let is_no_page = kind == Some(FailureKind::UnsupportedContentType) && !is_start
            || kind == Some(FailureKind::NotFound) && item.lineage.is_guess;
        match lookout.sighting() {
            _ if is_no_page => step.result = None,
            Some(Sighting::Redirect(target)) => return self.redirect(item, &target).await,
            // A challenge leads nowhere, and what is read again will be seen again.
            Some(Sighting::Page(_))
                if step.result.as_ref().is_none_or(|own| !own.is_success)
                    && kind.is_some_and(FailureKind::harms_host) => {}
            Some(Sighting::Page(page)) if is_start => {
                return self.settle_on(item, *page, step).await;
            }
            Some(Sighting::Page(page)) => return self.go_on_from(item, *page, step).await,
            None => {}
        }
        Ok(step)
    }

    async fn redirect(&self, item: &Item, target: &Url) -> Result<Step, ApiError> {
        let limit = self.cx.settings.fetch.max_redirects;
        let Some(lineage) = item.lineage.redirected(limit) else {
            let message = format_args!(
                "the page redirects more than the limit of {limit} times (FETCH_MAX_REDIRECTS)"
            );
            return Ok(Outcome::failed(
                &item.url,
                Failure::new(FailureKind::TooManyRedirects, message),
                self.cx.now(),
            )
            .into());
        };
        add_found(self.cx, self.job_id, self.found(target.as_str(), lineage).await?).await?;
        Ok(Step::default())
    }

    /// The site is wherever its start has led.
    async fn settle_on(&self, item: &Item, page: Outline, step: Step) -> Result<Step, ApiError> {
        let crawl =
            Crawl { scope: self.crawl.scope.clone().moved_to(&page.url), ..self.crawl.clone() };
        let filter = crawl.scope.clone().filter().map_err(ApiError::invalid_option)?;
        let moved = Crawler { crawl: &crawl, filter, ..*self };
        let as_page = moved.found(page.url.as_str(), Lineage::default()).await?;
        let mut step =
            match as_page.filter(|own| own.kind == Kind::Page && item.kind == Kind::Links) {
                Some(found) => add_found(self.cx, self.job_id, [found]).await.map(|()| step)?,
                None => moved.go_on_from(item, page, step).await?,
            };
        let spec = Spec { reading: self.reading.clone(), source: Source::Crawl(Box::new(crawl)) };
        step.statements.push(sql!(
            "UPDATE jobs SET spec = ?2 WHERE id = ?1",
            self.job_id,
            json!(spec).to_string()
        ));
        Ok(step)
    }

    /// Adds a page's links, and takes its result away if it is another page over again.
    async fn go_on_from(
        &self,
        item: &Item,
        mut page: Outline,
        mut step: Step,
    ) -> Result<Step, ApiError> {
        if let Some(digest) = step.result.as_ref().and_then(|own| own.digest.as_ref()) {
            page = page.with_data(digest);
        }
        let (own_key, twin_key, date_key) = (page_key(&page.url), page.twin_key(), page.date_key());
        let keys: Vec<_> = [&own_key, &twin_key].into_iter().chain(&date_key).collect();
        let known = item.meet(self.cx, &keys).await?;
        let verdict = item.lineage.judge(&page, date_key.is_some_and(|key| known.contains(&key)));
        let has_failed = step.result.as_ref().is_some_and(|own| !own.is_success);
        // Pages that only a script would fill are all alike, and each has a result that says so.
        let is_twin = known.contains(&own_key)
            || !has_failed && (known.contains(&twin_key) || verdict == Verdict::Loop);
        let has_left = item.number > 1 && self.filter.on_site(page.url.as_str()).is_none();
        if is_twin || has_left {
            return Ok(Step::default());
        }
        let mut found = Vec::new();
        if let Some((next, is_guess)) = step.result.as_ref().and_then(|own| own.next.clone()) {
            let lineage = item.lineage.of_next_page(&page, is_guess);
            found.extend(self.classify(self.filter.on_site(&next), lineage).await?);
        }
        let year = TimeZone::UTC.to_datetime(self.cx.now()).year();
        let is_at_depth = self.crawl.depth.is_some_and(|depth| item.lineage.depth >= depth);
        let links =
            page.links.iter().filter(|_| !is_at_depth && self.crawl.sitemaps != Sitemaps::Only);
        for link in
            links.filter_map(|link| self.filter.within(link.as_str())).filter(is_worth_fetching)
        {
            if let Some(lineage) = item.lineage.of_link(&page, verdict, &link, year) {
                found.extend(self.classify(Some(link), lineage).await?);
            }
        }
        add_found(self.cx, self.job_id, found).await?;
        step.result.take_if(|_| verdict == Verdict::EmptyDate);
        Ok(step)
    }

    /// The item for a link, if that is within the scope.
    async fn found(&self, link: &str, lineage: Lineage) -> Result<Option<Found>, ApiError> {
        self.classify(self.filter.within(link).filter(is_worth_fetching), lineage).await
    }

    async fn classify(
        &self,
        url: Option<Url>,
        lineage: Lineage,
    ) -> Result<Option<Found>, ApiError> {
        let Some(url) = url else { return Ok(None) };
        let (kind, url) = match self.reading.kind {
            ReadingKind::Extract => self
                .reading
                .target(self.cx, &url)
                .await?
                .map_or((Kind::Links, url), |own| (Kind::Page, own.url)),
            _ => (Kind::Page, url),
        };
        // Half of what a crawl may find is kept for pages that give a result.
        let (rank, max_found) = match kind {
            Kind::Page => (u32::from(url.query().is_some()), self.max_found),
            _ => (2, self.max_found / 2),
        };
        let rank = lineage.depth * RANKS_PER_DEPTH + rank;
        Ok(Some(Found { key: page_key(&url), url, kind, lineage, rank, max_found }))
    }
}
