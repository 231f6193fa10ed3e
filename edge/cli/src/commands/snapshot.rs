//! `sitely snapshot`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use sitely_site::{ReadError, ReadOptions};

use crate::author::diff::differences;
use crate::author::recording::{Exchange, Recorder, Recording, Refusal};
use crate::author::{Package, declare, dist};
use crate::base::{pretty, saved, write};
use crate::host::folders::Folder;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The page's URL. robots.txt is not asked
    url: String,
    /// Take this saved page, or - for standard input, and leave the network alone
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// It is a page that must be refused, such as a login wall or a 404
    #[arg(long)]
    error_case: bool,
    #[command(flatten)]
    folder: Folder,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let package = Package::open(args.folder.find()?)?;
    let url = declare::fixture_url(&package, &package.target(&args.url)?)?;
    let target = package.site.target(url.clone(), None)?;
    let recording = match &args.file {
        Some(file) => Recording::of(Exchange::saved(&target.url, saved::read(file)?)),
        None => Recorder::new(&target.url, false)?.record(&target)?,
    };
    let status = recording.page.response.status;
    ensure!(
        status.is_success() || args.error_case,
        "the site answered {status}; to keep that as a fixture, add --error-case"
    );

    let package = declare::declare(package, &url, args.error_case)?;
    let declared = package.fixture_at(&url).context("the fixture could not be declared")?;
    let (outcome, expected) =
        (recording.read(&declared.target, ReadOptions::default()), declared.expected().ok());
    if let (
        Err(refusal @ (Refusal::Response(_) | Refusal::Read(ReadError::UnexpectedPage { .. }))),
        Some(_),
    ) = (&outcome, &expected)
    {
        bail!(
            "{refusal}\nThe fixture is left as it was. To replace it anyway, first delete {}",
            declared.expected_path().display()
        );
    }
    declared.save(&recording, false)?;
    eprintln!(
        "saved {} as {}, with {} follow-ups",
        declared.target.url,
        declared.path.display(),
        recording.follow_ups.len()
    );
    match (outcome, args.error_case) {
        (Ok(page), false) => {
            write(&declared.expected_path(), pretty(&page.data))?;
            eprintln!("wrote {}; check it against the page", declared.expected_path().display());
            let changes =
                expected.map(|expected| differences(&expected, &page.data.into(), ["was", "is"]));
            changes.iter().flatten().for_each(|change| eprintln!("  {change}"));
        }
        (Err(refusal), false) => eprintln!(
            "it gives no data yet: {refusal}\n`sitely explain --watch` helps to mend that"
        ),
        (Ok(_), true) => {
            eprintln!("warning: it gives data; make `validate` or a `check_response` refuse it")
        }
        (Err(refusal), true) => eprintln!("it is refused, as it should be: {refusal}"),
    }
    dist::build(&package)
}
