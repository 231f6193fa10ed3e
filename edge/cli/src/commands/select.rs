//! `sitely select`.

use std::path::PathBuf;

use anyhow::Result;
use sitely_extract::{Driver, Extraction, Limits, Options, Plan, Query, Selector, Take};

use crate::base::{print_json, saved, usage};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A saved page, or - for standard input
    file: PathBuf,
    /// A CSS selector
    selector: String,
    /// How to read the page. Both give the same matches
    #[arg(long, value_enum, default_value = "stream")]
    driver: DriverName,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DriverName {
    Stream,
    Tree,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let plan =
        Plan::new(vec![Query::all(Selector::parse(&args.selector).map_err(usage)?, Take::Text)]);
    let driver = match args.driver {
        DriverName::Stream => Driver::Stream,
        DriverName::Tree => Driver::Tree,
    };
    // A terminal has more memory than a shared isolate.
    let mut limits = Limits::default();
    (limits.nodes, limits.steps, limits.captured_bytes) = (10_000_000, 500_000_000, 1 << 30);
    let extracted = Extraction::run(
        &plan,
        &Options { driver, content_type: None, limits },
        &saved::read(&args.file)?,
    )?;
    print_json(
        &extracted
            .matches
            .iter()
            .flat_map(|matches| &matches.found)
            .map(|found| &found.value)
            .collect::<Vec<_>>(),
    )
}
