//! Declares a fixture in a package's definition.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use sitely_site::{Params, Target};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};
use url::Url;

use super::Package;
use crate::base::write;

/// A fixture's URL is built from its params, so it may lack parts of the one that was `asked` for.
pub(crate) fn fixture_url(package: &Package, asked: &Target<'_>) -> Result<Url> {
    let (_, origin) = identify(package, asked);
    Ok(package
        .site
        .target_for(origin.as_deref(), &asked.page.resources[0].name, &asked.params, asked.locale)?
        .url)
}

/// Returns the package with a fixture at `url`, which it may have had already.
pub(crate) fn declare(package: Package, url: &Url, error_case: bool) -> Result<Package> {
    if let Some(declared) = package.fixture_at(url) {
        ensure!(
            declared.fixture.error_case == error_case,
            "{} is declared with `error_case = {}`; change that, or use another URL",
            declared.name(),
            declared.fixture.error_case
        );
    } else {
        let target = package.site.target(url.clone(), None)?;
        let (params, origin) = identify(&package, &target);
        add_entry(&package, &target.page.key, entry(&params, origin.as_deref(), error_case))?;
    }
    Package::open(package.folder)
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
fn add_entry(package: &Package, page: &str, entry: InlineTable) -> Result<()> {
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
