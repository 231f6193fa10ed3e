//! Makes or changes a package from one more page, with the values that its author wants. Nothing is written until
//! the new definition reads every page that the package has saved.

mod draft;
mod earlier;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use sitely_search::{Example, Lesson, Wants, propose_pattern, widen_pattern};
use sitely_site::folder::definition_files;
use sitely_site::{Definition, PageData, ReadError, ReadOptions, Site, TargetError};

use self::draft::Draft;
use self::earlier::Earlier;
use super::recording::{Recording, Refusal};
use super::{Package, declare, dist, scaffold};
use crate::base::{pretty, usage, write};
use crate::host::folders::shown;

const DEFAULT_RESOURCE: &str = "page";

pub(crate) struct Order<'o> {
    pub(crate) folder: &'o Path,
    pub(crate) resource: Option<&'o str>,
    pub(crate) pattern: Option<&'o str>,
    pub(crate) wants: Wants,
    pub(crate) recording: Recording,
}

/// Returns what the new page gives.
pub(crate) fn learn(order: &Order<'_>) -> Result<Map<String, Value>> {
    let Order { folder, recording, .. } = order;
    let (file, url) = (folder.join("site.toml"), &recording.page.response.url);
    let package = file.exists().then(|| Package::open(folder.to_path_buf())).transpose()?;
    let resource =
        order.resource.map_or_else(|| usual_resource(package.as_ref(), order), str::to_owned);
    let mut draft = match package {
        Some(_) => Draft::parse(&fs::read_to_string(&file)?, &resource)?,
        None => Draft::new(&scaffold::new_id(folder)?, url, &resource)?,
    };
    let page = package
        .as_ref()
        .and_then(|own| own.site.resources().find(|(_, own)| own.name == resource))
        .map(|(page, _)| page);
    ensure!(
        page.is_none() || draft.has_resource(),
        "`{resource}` is in one of the package's segments, and learn changes only site.toml"
    );
    let key = page.map_or(resource.as_str(), |page| &page.key);
    let earlier = package
        .as_ref()
        .map(|package| Earlier::load(package, key, url))
        .transpose()?
        .unwrap_or_default();
    if package.as_ref().is_some_and(|own| !own.site.platform && !own.site.covers(url)) {
        draft.add_origin(url);
    }
    let mut patterns = page.map(|page| page.patterns()).unwrap_or_default();
    if page.is_none() {
        patterns.push(order.pattern.map_or_else(|| propose_pattern(url), str::to_owned));
        draft.set_patterns(key, &patterns)?;
        let required =
            order.wants.first().map(|(name, _)| name.split('[').next().unwrap_or(name).to_owned());
        let learned =
            Lesson { examples: vec![example(recording, order.wants.clone())], required }.learn()?;
        draft.set_validate(key, &learned.validate)?;
        draft.begin_resource(key, &learned);
        learned.fields.iter().try_for_each(|(name, field)| draft.set_field(name, field))?;
    } else {
        fit_patterns(&mut draft, order, key, patterns)?;
        relearn(&mut draft, order, (key, &resource), &earlier)?;
    }

    let site = compile(&draft, folder)?;
    let recordings = earlier.iter().map(|own| &own.recording).chain([recording]);
    let mut pages = recordings.map(|own| read(&site, key, own)).collect::<Result<Vec<_>>>()?;
    if package.is_none() {
        scaffold::write_beside_definition(folder)?;
    }
    write(&file, draft.text())?;
    let kept = earlier.iter().map(|own| &own.recording).chain([recording]);
    let saved = kept
        .zip(&pages)
        .map(|(recording, page)| save(folder, recording, page))
        .collect::<Result<Vec<_>>>()?;
    earlier.iter().filter(|own| !saved.contains(&own.path)).try_for_each(Earlier::remove)?;
    dist::build(&Package::open(folder.to_path_buf())?)?;
    Ok(pages.pop().map(|page| page.data).unwrap_or_default())
}

/// That of the page whose pattern the URL matches, or else the package's only one.
fn usual_resource(package: Option<&Package>, order: &Order<'_>) -> String {
    let page = package.and_then(|Package { site, .. }| {
        let matching = site
            .target(order.recording.page.response.url.clone(), None)
            .ok()
            .map(|target| target.page);
        matching.or(site.pages.first().filter(|_| site.pages.len() == 1))
    });
    page.and_then(|page| page.resources.first())
        .map_or(DEFAULT_RESOURCE, |own| &own.name)
        .to_owned()
}

fn example(recording: &Recording, wants: Wants) -> Example {
    Example { response: recording.page.response.clone(), body: recording.page.body.clone(), wants }
}

/// Makes the page's patterns match the new URL too. Its fixtures are declared again if their params change.
fn fit_patterns(
    draft: &mut Draft,
    order: &Order<'_>,
    key: &str,
    mut patterns: Vec<String>,
) -> Result<()> {
    let url = &order.recording.page.response.url;
    let matches = compile(draft, order.folder)?
        .target(url.clone(), None)
        .is_ok_and(|target| target.page.key == key);
    match (
        order.pattern,
        patterns
            .iter()
            .enumerate()
            .find_map(|(index, own)| Some((index, widen_pattern(own, url)?))),
    ) {
        (Some(given), _) if patterns.iter().any(|own| own == given) => return Ok(()),
        (None, _) if matches => return Ok(()),
        (Some(given), _) if matches => patterns = vec![given.to_owned()],
        (Some(given), _) => patterns.push(given.to_owned()),
        (None, Some((index, widened))) => patterns[index] = widened,
        (None, None) => patterns.push(propose_pattern(url)),
    }
    draft.clear_fixtures(key);
    draft.set_patterns(key, &patterns)
}

/// Learns the fields that are wanted now, and those that the new page does not give, from all the pages together.
fn relearn(
    draft: &mut Draft,
    order: &Order<'_>,
    (key, resource): (&str, &str),
    earlier: &[Earlier],
) -> Result<()> {
    let site = compile(draft, order.folder)?;
    let target = site.target(order.recording.page.response.url.clone(), None).map_err(usage)?;
    let now = order.recording.inspect(&target)?.data.remove(resource).unwrap_or_default();
    let is_wanted =
        |name: &str| order.wants.iter().any(|(own, _)| own.split(['[', '.']).next() == Some(name));
    let is_open = |name: &str| {
        is_wanted(name)
            || draft.has_field(name)
                && now.get(name).is_none_or(|own| own.as_array().is_some_and(Vec::is_empty))
    };
    let is_refused = matches!(
        order.recording.read(&target, ReadOptions::default()),
        Err(Refusal::Read(ReadError::UnexpectedPage { .. }))
    );
    let wants = |own: &Earlier| -> Wants {
        let fields = own.expected[resource].as_object().into_iter().flatten();
        let open = fields.enumerate().filter(|(index, (name, _))| {
            is_open(name) || *index == 0 && is_refused && draft.has_field(name)
        });
        open.flat_map(|(_, (name, value))| Example::wants_in(name, value)).collect()
    };
    let mut examples: Vec<_> =
        earlier.iter().map(|own| example(&own.recording, wants(own))).collect();
    examples.push(example(&order.recording, order.wants.clone()));
    if examples.iter().all(|own| own.wants.is_empty()) {
        return Ok(());
    }
    let schema = target
        .page
        .resources
        .iter()
        .find(|own| own.name == resource)
        .map(|own| own.schema())
        .unwrap_or_default();
    let learned =
        Lesson { examples, required: schema["required"][0].as_str().map(str::to_owned) }.learn()?;
    learned.fields.iter().try_for_each(|(name, field)| draft.set_field(name, field))?;
    if is_refused { draft.set_validate(key, &learned.validate) } else { Ok(()) }
}

/// With the package's segments, if it has any.
fn compile(draft: &Draft, folder: &Path) -> Result<Site> {
    let mut files = vec![("site.toml".to_owned(), draft.text())];
    for path in definition_files(folder).unwrap_or_default().iter().skip(1) {
        files.push((path.display().to_string(), fs::read_to_string(path)?));
    }
    Definition::from_toml(&files)
        .and_then(|definition| definition.compile())
        .map_err(|mistakes| usage(shown(folder, &mistakes)))
}

fn read(site: &Site, key: &str, recording: &Recording) -> Result<PageData> {
    let url = &recording.page.response.url;
    let target = site.target(url.clone(), None).map_err(|error| match error {
        TargetError::NoPage { .. } => usage(format_args!(
            "{error}; give --pattern one that it matches, such as '{}'",
            propose_pattern(url)
        )),
        other => usage(other),
    })?;
    ensure!(
        target.page.key == key,
        "{url} is a `{}` page already; give --pattern a narrower one",
        target.page.key
    );
    recording
        .read(&target, ReadOptions::default())
        .with_context(|| format!("{url} would give no data"))
}

/// Returns the fixture's path.
fn save(folder: &Path, recording: &Recording, page: &PageData) -> Result<std::path::PathBuf> {
    let package = Package::open(folder.to_owned())?;
    let url = declare::fixture_url(
        &package,
        &package.site.target(recording.page.response.url.clone(), None)?,
    )?;
    let package = declare::declare(package, &url, false)?;
    let declared = package.fixture_at(&url).context("the fixture could not be declared")?;
    declared.save(recording, declared.meta().is_ok_and(|meta| meta.synthetic))?;
    write(&declared.expected_path(), pretty(&page.data))?;
    Ok(declared.path)
}
