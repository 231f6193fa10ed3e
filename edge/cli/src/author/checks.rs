//! The checks that a package must pass. Each returns what is wrong, one line for each thing.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use sitely_site::{Driver, PageData, ReadError, ReadOptions, Site};

use super::Package;
use super::diff::differences;
use super::fixture::{Declared, read_json};
use super::recording::{Recording, Refusal};

/// A name, and what finds the faults.
pub(crate) type Check = (&'static str, fn(&Trial<'_>) -> Vec<String>);

/// Those whose results go into `dist/`, and so cannot depend on it.
pub(crate) const OF_THE_SOURCE: [Check; 8] = [
    ("fixture-extraction", fixture_extraction),
    ("schema-conformance", schema_conformance),
    ("determinism", determinism),
    ("schema-emission-roundtrip", schema_emission_roundtrip),
    ("locale-matrix", locale_matrix),
    ("error-path-coverage", error_path_coverage),
    ("driver-agreement", driver_agreement),
    ("family-structure", family_structure),
];

/// Headers that differ between two responses with the same page.
const VOLATILE_HEADERS: [&str; 6] =
    ["date", "age", "expires", "x-request-id", "cf-ray", "server-timing"];

/// A package with each fixture read once.
pub(crate) struct Trial<'p> {
    pub(crate) package: &'p Package,
    pub(crate) cases: Vec<Case<'p>>,
    /// The fixtures whose files cannot be read, and why.
    unreadable: Vec<(Declared<'p>, String)>,
    /// Whether the schemas in `dist/` count, as they do not while it is being written.
    pub(crate) reads_dist: bool,
}

pub(crate) struct Case<'p> {
    pub(crate) declared: Declared<'p>,
    pub(crate) recording: Recording,
    pub(crate) outcome: Result<PageData, Refusal>,
}

impl<'p> Trial<'p> {
    pub(crate) fn run(package: &'p Package) -> Self {
        let mut trial =
            Self { package, cases: Vec::new(), unreadable: Vec::new(), reads_dist: true };
        for declared in package.fixtures() {
            match declared.load() {
                Ok(recording) => trial.cases.push(Case {
                    outcome: recording.read(&declared.target, ReadOptions::default()),
                    recording,
                    declared,
                }),
                Err(error) => trial.unreadable.push((declared, format!("{error:#}"))),
            }
        }
        trial
    }

    /// The fixtures that should give data.
    pub(crate) fn good(&self) -> impl Iterator<Item = &Case<'p>> {
        self.cases.iter().filter(|case| !case.declared.fixture.error_case)
    }

    fn unreadable(&self, error_case: bool) -> impl Iterator<Item = String> {
        let own = self
            .unreadable
            .iter()
            .filter(move |(declared, _)| declared.fixture.error_case == error_case);
        own.map(|(declared, why)| format!("{}: {why}", declared.name()))
    }
}

/// What `find` says of each case, under its name.
pub(crate) fn each<'c, 'p: 'c>(
    cases: impl Iterator<Item = &'c Case<'p>>,
    find: impl Fn(&Case<'p>) -> Vec<String>,
) -> Vec<String> {
    let named = |case: &Case<'p>| match &find(case)[..] {
        [] => None,
        lines => Some(format!("{}\n  {}", case.declared.name(), lines.join("\n  "))),
    };
    cases.filter_map(named).collect()
}

fn as_json(outcome: &Result<PageData, Refusal>) -> Value {
    match outcome {
        Ok(page) => {
            json!({"data": page.data, "next": page.next, "total_pages": page.total_pages, "total_items": page.total_items})
        }
        Err(refusal) => json!({"error": refusal.to_string()}),
    }
}

fn fixture_extraction(trial: &Trial<'_>) -> Vec<String> {
    let bare = trial
        .package
        .site
        .pages
        .iter()
        .filter(|page| page.fixtures.iter().all(|fixture| fixture.error_case));
    let bare = bare.map(|page| {
        format!(
            "the page `{}` has no fixture that gives data; `sitely snapshot URL` saves one",
            page.key
        )
    });
    let wrong = each(trial.good(), |case| match (&case.outcome, case.declared.expected()) {
        (Err(refusal), _) => vec![refusal.to_string()],
        (Ok(_), Err(error)) => vec![format!("{error:#}; `sitely test --update` writes it")],
        (Ok(page), Ok(expected)) => {
            differences(&expected, &page.data.clone().into(), ["expected", "got"])
        }
    });
    bare.chain(trial.unreadable(false)).chain(wrong).collect()
}

fn schema_conformance(trial: &Trial<'_>) -> Vec<String> {
    each(trial.good(), |case| {
        if let Err(Refusal::Read(
            error @ (ReadError::MissingData { .. }
            | ReadError::MalformedData { .. }
            | ReadError::Validation { .. }),
        )) = &case.outcome
        {
            return vec![error.to_string()];
        }
        let expected = case.declared.expected().unwrap_or_default();
        let resources = case.declared.target.page.resources.iter();
        resources
            .filter_map(|resource| resource.validate(expected.get(&resource.name)?).err())
            .map(|error| format!("in expected.json, {error}"))
            .collect()
    })
}

/// The same page, fetched at another moment and arriving in other pieces.
fn determinism(trial: &Trial<'_>) -> Vec<String> {
    each(trial.good(), |case| {
        let mut later = case.recording.clone();
        for (name, value) in later
            .page
            .response
            .headers
            .iter_mut()
            .filter(|(name, _)| VOLATILE_HEADERS.contains(&name.as_str()))
        {
            *value =
                http::HeaderValue::from_static(if ["date", "expires"].contains(&name.as_str()) {
                    "Thu, 01 Jan 2015 00:00:01 GMT"
                } else {
                    "86399"
                });
        }
        let again = |size| {
            as_json(&later.read_in_chunks(&case.declared.target, ReadOptions::default(), size))
        };
        let mut runs = [usize::MAX, 1000, 7.max(later.page.body.len() / 5000)]
            .into_iter()
            .map(|size| differences(&as_json(&case.outcome), &again(size), ["first", "then"]));
        runs.find(|lines| !lines.is_empty()).unwrap_or_default()
    })
}

fn schema_emission_roundtrip(trial: &Trial<'_>) -> Vec<String> {
    let emitted = schemas(&trial.package.site);
    each(trial.good(), |case| {
        let data = case.outcome.as_ref().map(|page| &page.data);
        let faults = case.declared.target.page.resources.iter().filter_map(|resource| {
            let (name, data) =
                (format!("schemas/{}.json", resource.schema_name), data.ok()?.get(&resource.name)?);
            let on_disk = read_json(&trial.package.folder.join("dist").join(&name))
                .ok()
                .filter(|_| trial.reads_dist);
            let fault = emitted
                .get(&name)
                .cloned()
                .into_iter()
                .chain(on_disk)
                .find_map(|schema| fault_against(schema, data))?;
            Some(format!("`{}` does not fit dist/{name}: {fault}", resource.name))
        });
        faults.collect()
    })
}

/// By an independent validator, as a consumer's tools would see it.
fn fault_against(schema: Value, data: &Value) -> Option<String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    if let Err(error) = compiler.add_resource("urn:schema", schema) {
        return Some(error.to_string());
    }
    match compiler.compile("urn:schema", &mut schemas) {
        Ok(index) => schemas.validate(data, index).err().map(|error| {
            error.causes.iter().map(|cause| format!("{cause:.300}")).collect::<Vec<_>>().join("; ")
        }),
        Err(error) => Some(error.to_string()),
    }
}

fn locale_matrix(trial: &Trial<'_>) -> Vec<String> {
    let declared = trial.package.site.locales.as_ref().map_or(0, |locales| locales.values.len());
    let covered: BTreeSet<_> = trial
        .good()
        .filter(|case| case.outcome.is_ok())
        .filter_map(|case| case.declared.target.locale)
        .collect();
    let fault = format!(
        "the fixtures that give data cover {covered:?}; save pages in at least two of the site's locales"
    );
    (covered.len() < declared.min(2)).then_some(fault).into_iter().collect()
}

fn error_path_coverage(trial: &Trial<'_>) -> Vec<String> {
    let wrong = each(trial.cases.iter().filter(|case| case.declared.fixture.error_case), |case| {
        match &case.outcome {
        Ok(_) => vec!["it is an error case, and gives data; make `validate` or a `check_response` tell it from the real page".to_owned()],
        Err(Refusal::Read(error @ (ReadError::MissingData { .. } | ReadError::MalformedData { .. } | ReadError::Validation { .. }))) => {
            vec![format!("it passes `validate`, and fails only later: {error}")]
        }
        Err(_) => Vec::new(),
    }
    });
    trial.unreadable(true).chain(wrong).collect()
}

fn driver_agreement(trial: &Trial<'_>) -> Vec<String> {
    let mut options = ReadOptions::default();
    options.driver = Driver::Tree;
    each(trial.cases.iter(), |case| {
        differences(
            &as_json(&case.outcome),
            &as_json(&case.recording.read(&case.declared.target, options)),
            ["stream", "tree"],
        )
    })
}

fn family_structure(trial: &Trial<'_>) -> Vec<String> {
    let site = &trial.package.site;
    let fault = |origin: String| {
        let is_on_origin = |case: &&Case<'_>| {
            let own = case.declared.target.url.origin().ascii_serialization();
            origin.split_once('*').map_or(own == origin, |(_, suffix)| own.ends_with(suffix))
        };
        let cases: Vec<_> = trial.good().filter(is_on_origin).collect();
        match cases.iter().find_map(|case| case.outcome.as_ref().err()) {
            Some(refusal) => Some(format!("the definition fails on {origin}: {refusal}")),
            None => cases.is_empty().then(|| format!("{origin} has no fixture that gives data")),
        }
    };
    site.origins().into_iter().filter(|_| site.family).filter_map(fault).collect()
}

/// There is no baseline until a package is first published.
/// By their paths within `dist/`.
pub(crate) fn schemas(site: &Site) -> BTreeMap<String, Value> {
    site.resources()
        .map(|(_, resource)| (format!("schemas/{}.json", resource.schema_name), resource.schema()))
        .collect()
}
