//! `sitely test`.

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use serde::Serialize;
use serde_json::json;

use crate::author::checks::{Check, OF_THE_SOURCE, Trial};
use crate::author::diff::differences;
use crate::author::dist::OF_THE_BUILD;
use crate::author::warnings::WARNINGS;
use crate::author::{Package, dist};
use crate::base::{pretty, print, print_json, write};
use crate::host::folders::Folders;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    folders: Folders,
    /// First accept what the fixtures give as expected, and build dist/ again
    #[arg(long)]
    update: bool,
    /// Run only these checks
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = PossibleValuesParser::new(all().map(|(name, _)| name)))]
    only: Vec<String>,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Pass,
    Warn,
    Fail,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    name: &'static str,
    status: Status,
    problems: Vec<String>,
}

fn all() -> impl Iterator<Item = Check> {
    OF_THE_SOURCE.into_iter().chain(OF_THE_BUILD).chain(WARNINGS)
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut packages = Vec::new();
    let tested = Package::each(&args.folders, |package| {
        if args.update {
            update(package)?;
        }
        let outcomes = outcomes(package, &args.only);
        let passed = verdict(package, &outcomes, args.strict);
        packages.push(json!({"id": package.site.id, "version": package.site.version, "passed": passed.is_ok(), "checks": outcomes}));
        if !args.json {
            print(&report(package, &outcomes))?;
        }
        passed
    });
    if args.json {
        print_json(&json!({"passed": tested.is_ok(), "packages": packages}))?;
    }
    tested
}

/// Of the checks named in `only`, or of all.
pub(super) fn outcomes(package: &Package, only: &[String]) -> Vec<Outcome> {
    let trial = Trial::run(package);
    let outcome = |(name, check): Check| {
        let problems = check(&trial);
        let status = match WARNINGS.iter().any(|(warning, _)| *warning == name) {
            _ if problems.is_empty() => Status::Pass,
            true => Status::Warn,
            false => Status::Fail,
        };
        Outcome { name, status, problems }
    };
    all()
        .filter(|(name, _)| only.is_empty() || only.iter().any(|wanted| wanted == name))
        .map(outcome)
        .collect()
}

pub(super) fn verdict(package: &Package, outcomes: &[Outcome], strict: bool) -> Result<()> {
    let failed = outcomes.iter().filter(|outcome| {
        outcome.status == Status::Fail || strict && outcome.status == Status::Warn
    });
    let failed: Vec<_> = failed.map(|outcome| outcome.name).collect();
    ensure!(failed.is_empty(), "{} fails {}", package.site.id, failed.join(", "));
    Ok(())
}

pub(super) fn report(package: &Package, outcomes: &[Outcome]) -> String {
    let mut lines = vec![format!("{} {}", package.site.id, package.site.version)];
    for Outcome { name, status, problems } in outcomes {
        let word = match status {
            Status::Pass => "ok  ",
            Status::Warn => "warn",
            Status::Fail => "FAIL",
        };
        lines.push(format!("  {word}  {name}"));
        lines.extend(
            problems
                .iter()
                .flat_map(|problem| problem.lines())
                .map(|line| format!("          {line}")),
        );
    }
    lines.join("\n")
}

/// Says what it accepts, since nothing else will.
pub(super) fn update(package: &Package) -> Result<()> {
    for case in Trial::run(package).good() {
        let Ok(page) = &case.outcome else { continue };
        let changes = match case.declared.expected() {
            Ok(expected) => differences(&expected, &page.data.clone().into(), ["was", "is"]),
            Err(_) => vec!["new".to_owned()],
        };
        if !changes.is_empty() {
            write(&case.declared.expected_path(), pretty(&page.data))?;
            eprintln!(
                "wrote {}\n  {}",
                case.declared.expected_path().display(),
                changes.join("\n  ")
            );
        }
    }
    dist::build(package)
}
