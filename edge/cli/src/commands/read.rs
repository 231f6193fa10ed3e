//! `sitely read` and `sitely cards`: a page's OpenSite record, and advice on its cards.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use http::{HeaderValue, header};
use sitely_opensite::{Level, Preview, Reader, Record, Status, Visit};

use crate::base::{block_on, now, print, print_json, saved};
use crate::host::local;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The page's URL. It may be on this machine
    url: String,
    /// Read this saved page, or - for standard input, and leave the network alone
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// The Content-Type that the saved page was served with
    #[arg(long, value_name = "TYPE", requires = "file")]
    content_type: Option<HeaderValue>,
}

#[derive(clap::Args)]
pub(crate) struct CardsArgs {
    #[command(flatten)]
    page: Args,
    /// Print the cards and the advice as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn read(args: &Args) -> Result<()> {
    let record = record_of(args)?;
    print_json(&record)?;
    if matches!(record.status, Status::Blocked | Status::Gone) {
        bail!("{}", record.sitely.reason.unwrap_or_default());
    }
    Ok(())
}

pub(crate) fn cards(args: &CardsArgs) -> Result<()> {
    let preview = record_of(&args.page)?.preview();
    if args.json { print_json(&preview) } else { print(&report(&preview)?) }?;
    let errors = preview.advice.iter().filter(|finding| finding.level == Level::Error).count();
    ensure!(errors == 0, "findings at the error level: {errors}");
    Ok(())
}

fn record_of(args: &Args) -> Result<Record> {
    let url = local::typed_url(&args.url)?;
    let Some(file) = &args.file else {
        let (service, host) = local::service(&url)?;
        return block_on(async { Ok(service.read(&host, &url).await?) });
    };
    let mut visit = Visit::new(url, now());
    visit.headers.extend(args.content_type.clone().map(|value| (header::CONTENT_TYPE, value)));
    let page = saved::read(file)?;
    ensure!(!page.is_empty(), "{} is empty", file.display());
    if let Some(service) = sitely_fetch::challenge_in(&page) {
        return Ok(Record::blocked(&visit, format!("the page is a challenge from {service}")));
    }
    let mut reader = Reader::new(visit);
    let _ = reader.write(&page);
    Ok(reader.finish().record)
}

fn report(preview: &Preview) -> Result<String> {
    let mut report = String::new();
    for card in &preview.cards {
        let layout = format!("{:?}", card.layout).to_lowercase();
        writeln!(
            report,
            "{:9} {layout:6} {}",
            card.name,
            card.title.as_deref().unwrap_or_default()
        )?;
    }
    for finding in &preview.advice {
        let affected = preview.cards.iter().filter(|card| finding.apps.contains(&card.app));
        let names: Vec<_> = affected.map(|card| card.name).collect();
        let apps = if names.len() == preview.cards.len() {
            "every app".to_owned()
        } else {
            names.join(", ")
        };
        let level = format!("{:?}", finding.level).to_lowercase();
        writeln!(report, "\n{level} ({apps}): {}", finding.message)?;
    }
    if let Some(tags) = &preview.tags {
        writeln!(
            report,
            "\nPut these at the top of the head, in place of the tags of the same names:\n"
        )?;
        tags.lines().try_for_each(|tag| writeln!(report, "    {tag}"))?;
    }
    write!(report, "\nNo app has cached {}", preview.fresh_url)?;
    // A page's text must not drive the terminal.
    Ok(report.replace(|c: char| c.is_control() && c != '\n', " "))
}
