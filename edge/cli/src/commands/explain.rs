//! `sitely explain`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use sitely_extract::{Driver, Extraction, Options, Plan};
use sitely_site::{FieldReport, ReadOptions, Target};

use crate::author::Package;
use crate::author::diff::{brief, differences, first_at};
use crate::author::fixture::Declared;
use crate::author::recording::{Exchange, Recorder, Recording};
use crate::base::{print, saved, usage};
use crate::host::folders::Folder;

const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A fixture's file, hash or URL, a page's key, or any URL of the site [default: every fixture that gives data]
    what: Option<String>,
    /// Read this saved page as the URL's, and leave the network alone
    #[arg(long, value_name = "FILE", requires = "what")]
    file: Option<PathBuf>,
    /// Run again whenever a file of the package is saved, and show what changed
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    folder: Folder,
}

/// One run's text, and by page what a later run is compared with.
#[derive(Default)]
struct Explanation {
    lines: Vec<String>,
    results: serde_json::Map<String, Value>,
    failed: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let folder = args.folder.find()?;
    // A live page is fetched once, however often it is explained.
    let mut fetched = None;
    let mut explain = || explain_all(&Package::open(folder.clone())?, args, &mut fetched);
    if !args.watch {
        let explanation = explain()?;
        print(&explanation.lines.join("\n"))?;
        ensure!(!explanation.failed, "a page gives no data");
        return Ok(());
    }
    let (mut seen, mut last) = (Vec::new(), None::<Value>);
    loop {
        let files = modified(&folder.join("."), 0);
        if files != seen {
            seen = files;
            match explain() {
                Err(error) => eprintln!("error: {error:#}"),
                Ok(Explanation { lines, results, .. }) => {
                    let results = Value::from(results);
                    let changes = last.map(|last| differences(&last, &results, ["was", "is"]));
                    print(&match changes {
                        None => lines.join("\n"),
                        Some(changes) if changes.is_empty() => "nothing changed".to_owned(),
                        Some(changes) => format!("changed:\n  {}", changes.join("\n  ")),
                    })?;
                    last = Some(results);
                }
            }
            eprintln!("watching; Ctrl-C stops");
        }
        std::thread::sleep(POLL);
    }
}

/// When each of the package's files was last saved.
fn modified(folder: &Path, depth: usize) -> Vec<(PathBuf, Option<SystemTime>)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    // An editor's swap file changes with every keystroke.
    let entries = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let times = entries.flat_map(|entry| match entry.path() {
        path if path.is_dir() && depth < 2 => modified(&path, depth + 1),
        path => vec![(path, entry.metadata().and_then(|file| file.modified()).ok())],
    });
    times.collect()
}

fn explain_all(
    package: &Package,
    args: &Args,
    fetched: &mut Option<Recording>,
) -> Result<Explanation> {
    let what = args.what.as_deref().unwrap_or_default().trim();
    let (target, mut explanation) = (package.target(what), Explanation::default());
    let is_meant = |declared: &Declared<'_>| {
        let file_stem =
            Path::new(what).file_name().and_then(|name| name.to_str()?.split('.').next());
        (what.is_empty() || what == declared.target.page.key) && !declared.fixture.error_case
            || file_stem
                .is_some_and(|stem| declared.path.file_stem().is_some_and(|own| own == stem))
            || target.as_ref().is_ok_and(|target| target.url == declared.target.url)
    };
    for declared in package.fixtures().into_iter().filter(is_meant).filter(|_| args.file.is_none())
    {
        explanation.add(&declared.name(), &declared.target, &declared.load()?);
    }
    if explanation.lines.is_empty() {
        if what.is_empty() {
            return Err(anyhow!("the package has no fixture yet; `sitely snapshot URL` saves one"));
        }
        let target = target.map_err(|error| {
            usage(format_args!("no fixture or page has that name, and {error}"))
        })?;
        let recording = match (fetched.take(), &args.file) {
            (Some(recording), _) => recording,
            (None, Some(file)) => Recording::of(Exchange::saved(&target.url, saved::read(file)?)),
            (None, None) => Recorder::new(&target.url, false)?.record(&target)?,
        };
        explanation.add(target.url.as_str(), &target, fetched.insert(recording));
    }
    Ok(explanation)
}

impl Explanation {
    fn add(&mut self, name: &str, target: &Target<'_>, recording: &Recording) {
        let (outcome, inspected) =
            (recording.read(target, ReadOptions::default()), recording.inspect(target).ok());
        let mut result = json!({"data": inspected.as_ref().map(|page| &page.data)});
        self.lines.push(name.to_owned());
        if let Err(refusal) = &outcome {
            self.lines.push(format!("  FAILS: {refusal}"));
            (self.failed, result["error"]) = (true, refusal.to_string().into());
        }
        for (path, report) in inspected.iter().flat_map(|page| &page.fields) {
            self.add_field(
                path,
                report,
                inspected.as_ref().and_then(|page| first_at(&page.data, path)),
            );
            if let Some(reason) = &report.reason {
                result[format!("why {path} is absent")] = reason.as_str().into();
            }
        }
        self.add_selectors(target, &recording.page);
        self.results.insert(name.split(' ').next().unwrap_or(name).to_owned(), result);
    }

    fn add_field(&mut self, path: &str, report: &FieldReport, value: Option<&Value>) {
        let times = report.present + report.absent;
        let tally = if times > 1 {
            format!("  (in {} of {times} items; the first is shown)", report.present)
        } else {
            String::new()
        };
        self.lines.push(match value {
            Some(Value::Array(items)) if items.first().is_some_and(Value::is_object) => {
                format!("\n  {path}: {} items{tally}", items.len())
            }
            Some(Value::Object(_)) => format!("\n  {path}{tally}"),
            Some(value) => format!("\n  {path} = {}{tally}", brief(value)),
            None if report.present > 0 => format!("\n  {path}{tally}"),
            None => format!("\n  {path} is absent{tally}"),
        });
        for (step, values) in &report.steps {
            let shown: Vec<_> = values.iter().filter(|value| !value.is_null()).map(brief).collect();
            self.lines.push(match (values.is_empty(), shown.is_empty()) {
                (true, _) => format!("      {step:.120} → nothing"),
                (false, true) => format!("      {step:.120}"),
                (false, false) => format!("      {step:.120} → {}", shown.join(", ")),
            });
        }
        self.lines.extend(
            report
                .source
                .iter()
                .filter(|source| *source == "default")
                .map(|_| "      its default".to_owned()),
        );
        self.lines.extend(report.reason.iter().map(|reason| format!("      lost: {reason:.400}")));
    }

    /// Whether a selector streams depends on the page too, so each is tried alone on this one.
    fn add_selectors(&mut self, target: &Target<'_>, page: &Exchange) {
        let content_type =
            page.response.headers.get("content-type").and_then(|value| value.to_str().ok());
        let report = |plan: &Plan, driver| {
            Some(
                Extraction::run(
                    plan,
                    &Options { driver, content_type, ..Options::default() },
                    &page.body,
                )
                .ok()?
                .report,
            )
        };
        let (queries, nothing) = (target.page.plan().queries(), Plan::default());
        let Some(whole) = report(&nothing, Driver::Tree).filter(|_| !queries.is_empty()) else {
            return;
        };
        let least = report(&nothing, Driver::Stream).map_or(0, |report| report.peak_nodes);
        self.lines.push(format!("\n  selectors, on this page of {} nodes", whole.peak_nodes));
        for query in queries {
            let verdict = match report(&Plan::new(vec![query.clone()]), Driver::Stream) {
                None => "goes past a limit".to_owned(),
                Some(report) => match report.replayed {
                    Some(reason) => format!("needs the whole tree: {reason}"),
                    None if report.peak_nodes > least + 20 => format!(
                        "streams, with a tree of up to {} nodes at a time",
                        report.peak_nodes
                    ),
                    None => "streams".to_owned(),
                },
            };
            let line = format!("      `{:.100}` {verdict}", query.selector().to_string());
            if self.lines.last() != Some(&line) {
                self.lines.push(line);
            }
        }
        self.lines.push(String::new());
    }
}
