//! `sitely check --live`: the fixtures' URLs fetched again. It compares validation, types and presence,
//! never text, since a page's text may change at will.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use sitely_site::{INHERITED_PRESENCE, PageData, ReadOptions};

use crate::author::checks::{Case, Trial};
use crate::author::recording::{Exchange, Recorder, Recording, Refusal};
use crate::author::{Package, repair};
use crate::base::{print, saved, usage};
use crate::host::folders::Folders;

/// An optional field that is declared rarer than this may well be missing from a few pages.
const EXPECTED_PRESENCE: f64 = 0.5;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    folders: Folders,
    /// Fetch the live pages
    #[arg(long, required_unless_present = "file")]
    live: bool,
    /// Take this saved page for the live one of a fixture, and leave the network alone
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// The URL of that fixture [default: the one most like the file]
    #[arg(long, requires = "file")]
    url: Option<String>,
    /// Look for what each broken selector used to find, and print the change that mends it
    #[arg(long)]
    suggest: bool,
    /// Make the suggested changes
    #[arg(long, requires = "suggest")]
    accept: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    Package::each(&args.folders, |package| {
        let trial = Trial::run(package);
        let cases: Vec<_> = trial.good().collect();
        ensure!(!cases.is_empty(), "{} has no fixture to compare with", package.site.id);
        let pages = match &args.file {
            Some(file) => vec![saved_page(package, cases, file, args.url.as_deref())?],
            None => fetch_all(cases)?,
        };
        let verdict = report(package, &pages);
        if args.suggest {
            let pairs: Vec<_> = pages
                .iter()
                .filter_map(|(case, live)| {
                    Some((
                        *case,
                        live.as_ref().ok().filter(|live| live.page.response.status.is_success())?,
                    ))
                })
                .collect();
            repair::suggest(package, &pairs, args.accept)?;
        }
        verdict
    })
}

/// A fixture, and its page as it is now.
type Pair<'c> = (&'c Case<'c>, Result<Recording>);

fn saved_page<'c>(
    package: &Package,
    cases: Vec<&'c Case<'c>>,
    file: &Path,
    url: Option<&str>,
) -> Result<Pair<'c>> {
    let (body, url) = (
        saved::read(file)?,
        url.map(|url| package.target(url)).transpose()?.map(|target| target.url),
    );
    let cases = cases
        .into_iter()
        .filter(|case| url.as_ref().is_none_or(|url| *url == case.declared.target.url));
    let case = cases
        .rev()
        .max_by_key(|case| {
            (sitely_search::likeness::likeness(&case.recording.page.body, &body) * 1e6) as u32
        })
        .ok_or_else(|| usage("no fixture has that URL"))?;
    Ok((case, Ok(Recording::of(Exchange::saved(&case.declared.target.url, body)))))
}

fn fetch_all<'c>(cases: Vec<&'c Case<'c>>) -> Result<Vec<Pair<'c>>> {
    let recorder = Recorder::new(&cases[0].declared.target.url, true)?;
    let progress = ProgressBar::new(cases.len() as u64)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?);
    let fetch = |case: &&Case<'_>| {
        progress.set_message(case.declared.target.url.to_string());
        let recording = recorder.record(&case.declared.target);
        progress.inc(1);
        recording
    };
    let recordings: Vec<_> = cases.iter().map(fetch).collect();
    progress.finish_and_clear();
    Ok(cases.into_iter().zip(recordings).collect())
}

fn report(package: &Package, pages: &[Pair<'_>]) -> Result<()> {
    let mut lines = vec![format!("{} {}", package.site.id, package.site.version)];
    let (mut drifted, mut unread, mut compared) = (0, 0, Vec::new());
    for (case, recording) in pages {
        let target = &case.declared.target;
        let outcome = recording.as_ref().map_err(|error| Refusal::Response(format!("{error:#}")));
        match outcome.and_then(|recording| recording.read(target, ReadOptions::default())) {
            // An outage or a block says nothing of the markup.
            Err(Refusal::Response(why)) => {
                unread += 1;
                lines.push(format!("  unread  {}: {why}", target.url));
            }
            Err(Refusal::Read(error)) => {
                drifted += 1;
                lines.push(format!("  DRIFT   {}: {error}", target.url));
            }
            Ok(live) => {
                lines.push(format!("  ok      {}", target.url));
                compared.extend(case.outcome.as_ref().ok().map(|saved| (saved, live)));
            }
        }
    }
    for (path, why) in lost_fields(package, &compared) {
        drifted += 1;
        lines.push(format!("  DRIFT   `{path}` {why}"));
    }
    print(&lines.join("\n"))?;
    match (drifted, unread) {
        (0, 0) => Ok(()),
        (0, _) => {
            bail!("{unread} of {}'s pages could not be read, which is not drift", package.site.id)
        }
        _ => bail!("{} has drifted", package.site.id),
    }
}

/// The fields that the saved pages have, and the live ones hold in another form or not at all.
fn lost_fields(package: &Package, compared: &[(&PageData, PageData)]) -> BTreeMap<String, String> {
    let declared: BTreeMap<_, _> =
        package.site.resources().flat_map(|(_, resource)| resource.optional_fields()).collect();
    let (saved, live) = (
        compared.iter().flat_map(|(saved, _)| &saved.fields),
        compared.iter().flat_map(|(_, live)| &live.fields),
    );
    let was_found = |report: &sitely_site::FieldReport| {
        report.source.as_ref().is_some_and(|source| source != "default")
    };
    let lost = saved.filter(|(_, report)| was_found(report) && report.malformed == 0).filter_map(
        |(path, _)| {
            let mut reports = live.clone().filter(|(own, _)| own == path).map(|(_, report)| report);
            // A named value has no presence of its own: the fields that use it speak for it.
            let rate = declared
                .get(path)
                .copied()
                .unwrap_or(if path.starts_with("values.") || path == "next" { 0.0 } else { 1.0 });
            let why = match reports.clone().find(|report| report.malformed > 0) {
                Some(report) if rate > INHERITED_PRESENCE => {
                    format!("is no longer of its type: {}", report.reason.as_ref()?)
                }
                _ if rate < EXPECTED_PRESENCE || reports.clone().any(was_found) => return None,
                _ => format!(
                    "is on no live page: {}",
                    reports.next()?.reason.as_deref().unwrap_or("only its default is")
                ),
            };
            Some((path.clone(), why))
        },
    );
    lost.collect()
}
