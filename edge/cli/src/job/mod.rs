//! A job from the command line: on an engine within the command, or on a deployment. Both speak the HTTP API.

mod engine;
mod follow;
mod output;
mod resume;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::builder::ArgPredicate;
use futures_util::future::join;
use http::Request;
use sitely_api::{Job, JobStatus};
use sitely_site::Package;
use url::Url;

use self::engine::Engine;
use self::follow::follow;
use self::output::Output;
use self::resume::Resume;
use crate::base::{Interrupted, Usage, block_on, name_and_value, usage};
use crate::host::stop_signal;

#[derive(clap::Args)]
pub(crate) struct JobArgs {
    /// How each page is read
    #[arg(long, default_value = "content", default_value_if("package", ArgPredicate::IsPresent, "extract"), value_parser = ["content", "extract", "record"])]
    pub(crate) reading: String,
    /// A file that ends in .ndjson or .csv, or a folder for a file a page. With it, the same command resumes a job that was stopped
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// One of the reading's options, such as formats=markdown,links
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    option: Vec<(String, String)>,
    /// Extract every page with this platform's package, such as shopify or feed
    #[arg(long, value_name = "ID")]
    package: Option<String>,
    /// Run the job on this deployment, and not in this command
    #[arg(long, value_name = "URL")]
    to: Option<String>,
    /// An API key of that deployment
    #[arg(long, env = "SITELY_KEY", hide_env_values = true)]
    key: Option<String>,
    /// Also use the site package in this folder, or those in its folders
    #[arg(long, value_name = "DIR", conflicts_with = "to")]
    site: Vec<PathBuf>,
}

impl JobArgs {
    /// The reading's.
    pub(crate) fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        let named = self.option.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        named.chain(self.package.as_deref().map(|id| ("package", id)))
    }
}

/// Starts the job that `request` makes, or finds it again, and writes its results. `start` is a crawl's.
pub(crate) fn run(
    args: &JobArgs,
    own: Vec<Package>,
    request: Request<Vec<u8>>,
    start: Option<&Url>,
) -> Result<()> {
    let output = Output::new(args.out.as_deref(), start.is_some());
    let mut resume = Resume::open(output.resume_folder(), (&args.to, &request))?;
    let (signal, stop) = stop_signal()?;
    let job = block_on(async {
        let engine = match (&args.to, &args.key) {
            (Some(url), Some(key)) => Engine::remote(url, key)?,
            (Some(_), None) => return Err(usage("--to needs --key, or SITELY_KEY")),
            (None, _) => Engine::embedded(&args.site, own, start, &mut resume).await?,
        };
        let job: Job = engine.call(&resume.idempotent(request)?).await?;
        let following = async {
            let followed = follow(&engine, job, stop.clone()).await;
            signal.send_replace(true);
            followed
        };
        let id = join(following, engine.work(stop.clone())).await.0?.id;
        let job: Job = engine.job(&id).await?;
        output.write(&engine, &job).await.map(|()| job)
    });
    // A job that could not be started has left nothing to resume.
    if job.as_ref().map_or_else(|error| error.is::<Usage>(), |job| job.status.has_ended()) {
        resume.remove()?;
    }
    report(&job?, args)
}

fn report(
    Job { id, status, total, succeeded, failed, error, .. }: &Job,
    args: &JobArgs,
) -> Result<()> {
    eprintln!("{succeeded} of {total} pages were read, and {failed} failed");
    match (status, &args.to, &args.out) {
        (JobStatus::Done, ..) => ensure!(*succeeded > 0, "no page could be read"),
        (JobStatus::Cancelled, ..) => bail!(
            "the job was cancelled{}",
            error.as_ref().map(|own| format!(": {}", own.message)).unwrap_or_default()
        ),
        (_, Some(url), Some(_)) => {
            bail!(Interrupted(format!("{id} goes on at {url}; the same command follows it again")))
        }
        (_, Some(url), None) => bail!(Interrupted(format!("{id} goes on at {url}"))),
        (_, None, Some(_)) => bail!(Interrupted("the same command goes on from here".to_owned())),
        (_, None, None) => bail!(Interrupted("only a job with --out can be resumed".to_owned())),
    }
    Ok(())
}
