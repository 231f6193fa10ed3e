//! Finding a site's sitemaps, fetching them, and adding them to a crawl.

use sitely_crawl::Lineage;
use sitely_fetch::{Failure, FetchPurpose};
use sitely_kv_adapters::StoreError;
use sitely_opensite::{Descriptor, Sitemap};
use sitely_site::parse_url;
use url::Url;

use crate::base::sql;
use crate::context::Context;
use crate::jobs::items::{Found, Kind, add_found};
use crate::readings::record::{LiveReader, Reach};

const MAX_SITEMAPS: usize = 1000;

/// Those that the descriptor names, else robots.txt, else the customary one.
pub(in crate::jobs) async fn locate(
    cx: &Context<'_>,
    site: &Url,
    descriptor: Option<&Descriptor>,
) -> Result<Vec<Url>, Failure> {
    let mut sitemaps = descriptor.map(|descriptor| descriptor.sitemaps(site)).unwrap_or_default();
    if sitemaps.is_empty() {
        sitemaps = LiveReader::new(cx).sitemaps(site).await?;
    }
    if sitemaps.is_empty() {
        sitemaps.extend(site.join("/sitemap.xml"));
    }
    Ok(sitemaps)
}

/// A file as far as the limit, and a note if it goes on.
pub(super) async fn download(
    cx: &Context<'_>,
    url: &Url,
) -> Result<(Vec<u8>, Option<String>), Failure> {
    let limit = cx.settings.fetch.max_bytes;
    cx.count(|usage| usage.live_fetches += 1);
    let file = LiveReader::new(cx).bytes(FetchPurpose::Page, url, Reach::Anywhere, limit).await?;
    let problem = (file.len() == limit)
        .then(|| format!("only its first {limit} bytes are read (FETCH_MAX_BYTES)"));
    Ok((file, problem))
}

/// It may be a feed too.
pub(in crate::jobs) async fn read(cx: &Context<'_>, url: &Url) -> Result<Sitemap, Failure> {
    let (file, problem) = download(cx, url).await?;
    let mut sitemap = Sitemap::parse(&file);
    sitemap.problem = problem.or(sitemap.problem);
    Ok(sitemap)
}

pub(in crate::jobs) fn locations(sitemap: &Sitemap) -> impl Iterator<Item = Url> {
    sitemap.entries.iter().filter_map(|entry| parse_url(&entry.location).ok())
}

/// Adds files to a crawl's queue, as long as it has had fewer than the limit.
pub(super) async fn add(
    cx: &Context<'_>,
    job_id: &str,
    (kind, rank): (Kind, u32),
    urls: impl IntoIterator<Item = Url>,
) -> Result<(), StoreError> {
    let count =
        "SELECT count(*) FROM job_seen WHERE job_id = ?1 AND key > 'file ' AND key < 'file!'";
    let had = cx.query(sql!(count, job_id)).await?.first().map_or(Ok(0), |row| row.integer(0))?;
    let found = |url: Url| Found {
        key: format!("file {url}"),
        url,
        kind,
        lineage: Lineage::default(),
        rank,
        max_found: i32::MAX as usize,
    };
    add_found(
        cx,
        job_id,
        urls.into_iter().take(MAX_SITEMAPS.saturating_sub(had as usize)).map(found),
    )
    .await
}
