//! `sitely crawl`: reads a site, from one of its pages.

use anyhow::Result;
use http::{Request, header};
use serde_json::{Value, json};
use sitely_site::Package;

use crate::host::local;
use crate::job::{self, JobArgs};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to start. The crawl stays in its folder. It may be on this machine
    url: String,
    /// The most pages
    #[arg(long, value_name = "N", default_value_t = 1000)]
    limit: usize,
    /// The most links from the start to a page
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Read only the pages that match a pattern such as '/blog/*'
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out the pages that match this pattern
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Follow only links, and not the site's sitemaps
    #[arg(long)]
    no_sitemap: bool,
    #[command(flatten)]
    job: JobArgs,
}

pub(crate) fn run(args: &Args, own: Vec<Package>) -> Result<()> {
    let Args { url, limit, depth, include, exclude, no_sitemap, job } = args;
    let url = local::typed_url(url)?;
    let crawl = json!({"url": url, "limit": limit, "depth": depth, "include": include, "exclude": exclude, "sitemap": !no_sitemap});
    let body = json!({"reading": job.reading, "options": job.options().collect::<Value>(), "crawl": crawl});
    let request = Request::post("/v1/jobs").header(header::CONTENT_TYPE, "application/json");
    job::run(job, own, request.body(body.to_string().into())?, Some(&url))
}
