//! `sitely run`: reads every URL of a list.

use std::path::PathBuf;

use anyhow::Result;
use http::{Request, header};
use sitely_site::Package;

use crate::base::saved;
use crate::job::{self, JobArgs};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A text file with a URL on each line, a CSV file, or - for standard input
    list: PathBuf,
    #[command(flatten)]
    job: JobArgs,
}

pub(crate) fn run(args: &Args, own: Vec<Package>) -> Result<()> {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.append_pair("reading", &args.job.reading).extend_pairs(args.job.options());
    let is_csv = args.list.extension().is_some_and(|own| own.eq_ignore_ascii_case("csv"));
    let request = Request::post(format!("/v1/jobs?{}", query.finish()))
        .header(header::CONTENT_TYPE, if is_csv { "text/csv" } else { "text/plain" });
    job::run(&args.job, own, request.body(saved::read(&args.list)?)?, None)
}
