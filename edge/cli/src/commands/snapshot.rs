//! `sitely snapshot`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sitely_site::{Params, ReadError, ReadOptions, Target};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

use crate::author::diff::differences;
use crate::author::recording::{Exchange, Recorder, Recording, Refusal};
use crate::author::{Package, dist};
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
    let asked = package.target(&args.url)?;
    let (params, origin) = identify(&package, &asked);
    // A fixture's URL is built from its params, so that is the one to fetch.
    let target = package.site.target_for(
        origin.as_deref(),
        &asked.page.resources[0].name,
        &asked.params,
        asked.locale,
    )?;
    let recording = match &args.file {
        Some(file) => Recording::of(Exchange::saved(&target.url, saved::read(file)?)),
        None => Recorder::new(&target.url, false)?.record(&target)?,
    };
    let status = recording.page.response.status;
    ensure!(
        status.is_success() || args.error_case,
        "the site answered {status}; to keep that as a fixture, add --error-case"
    );

    let is_this =
        |declared: &crate::author::fixture::Declared<'_>| declared.target.url == target.url;
    match package.fixtures().into_iter().find(is_this) {
        None => {
            declare(&package, &target.page.key, entry(&params, origin.as_deref(), args.error_case))?
        }
        Some(declared) => ensure!(
            declared.fixture.error_case == args.error_case,
            "{} is declared with `error_case = {}`; change that, or use another URL",
            declared.name(),
            declared.fixture.error_case
        ),
    }
    let package = Package::open(package.folder.clone())?;
    let declared = package
        .fixtures()
        .into_iter()
        .find(is_this)
        .context("the fixture could not be declared")?;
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

/// A fixture's params and origin. What is the default is left out.
fn identify(package: &Package, target: &Target<'_>) -> (Params, Option<String>) {
    let (site, mut params) = (&package.site, target.params.clone());
    let locale = target
        .locale
        .filter(|locale| site.locales.as_ref().is_some_and(|locales| locales.default != *locale));
    params.extend(locale.map(|locale| ("locale".to_owned(), locale.to_owned())));
    let usual =
        site.target_for(None, &target.page.resources[0].name, &target.params, target.locale);
    let is_usual = usual.is_ok_and(|usual| usual.url.host() == target.url.host());
    (params, target.url.host_str().filter(|_| !is_usual).map(str::to_owned))
}

fn entry(params: &Params, origin: Option<&str>, error_case: bool) -> InlineTable {
    let mut entry = InlineTable::from_iter([("params", params.iter().collect::<InlineTable>())]);
    entry.extend(origin.map(|origin| ("origin", origin)));
    entry.extend(error_case.then_some(("error_case", true)));
    entry
}

/// Adds to the page's `fixtures`, and leaves the rest of its file as it was.
fn declare(package: &Package, page: &str, entry: InlineTable) -> Result<()> {
    let location = package.definition.location_of(&format!("pages.{page}")).unwrap_or_default();
    let path = Path::new(location.rsplitn(3, ':').last().unwrap_or_default());
    let text = fs::read_to_string(path)?;
    let mut document: DocumentMut = text.parse()?;
    match &mut document["pages"][page]["fixtures"] {
        Item::ArrayOfTables(tables) => tables.push(entry.into_table()),
        item => {
            let mut fixtures = match std::mem::take(item).into_value() {
                Ok(Value::Array(fixtures)) => fixtures,
                single => single.into_iter().collect::<Array>(),
            };
            fixtures.push(entry);
            // One to a line. A comment before an entry is in its prefix, and stays.
            for fixture in fixtures.iter_mut().filter(|fixture| {
                !fixture
                    .decor()
                    .prefix()
                    .and_then(|prefix| prefix.as_str())
                    .is_some_and(|prefix| prefix.contains('\n'))
            }) {
                fixture.decor_mut().set_prefix("\n  ");
            }
            fixtures.set_trailing_comma(true);
            if !fixtures.trailing().as_str().is_some_and(|trailing| trailing.contains('\n')) {
                fixtures.set_trailing("\n");
            }
            *item = fixtures.into();
        }
    }
    let edited = document.to_string();
    write(
        path,
        if text.contains("\r\n") {
            edited.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            edited
        },
    )
}
