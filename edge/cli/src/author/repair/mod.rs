//! Repair suggestions. For each selector that no longer finds what it found in a fixture, this looks for that
//! element in the new page, by its last known value and by likeness, and tries selectors for it until the
//! field reads again.

mod spots;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;
use sitely_extract::{Element, Selector, Tree};
use sitely_search::{Page, likeness};
use sitely_site::folder::definition_files;
use sitely_site::{Definition, PageData};

use self::spots::Spot;
use super::Package;
use super::checks::Case;
use super::diff::{brief, first_at};
use super::recording::Recording;
use crate::base::{print, write};

const ELEMENTS_TRIED: usize = 4;
const SELECTORS_TRIED: usize = 150;
/// Of a list's items, the first few stand for all.
const ITEMS_SEARCHED: usize = 30;

/// The definition's files by name, as they would be with the suggestions so far.
type Files = Vec<(String, String)>;

pub(crate) fn suggest(
    package: &Package,
    pages: &[(&Case<'_>, &Recording)],
    accept: bool,
) -> Result<()> {
    let read =
        |path: &std::path::PathBuf| Ok((path.display().to_string(), fs::read_to_string(path)?));
    let original: Files =
        definition_files(&package.folder)?.iter().map(read).collect::<Result<_>>()?;
    let (mut files, mut notes) = (original.clone(), BTreeMap::new());
    for (case, live) in pages {
        let Ok(known) = &case.outcome else { continue };
        let trees = [tree(&case.recording)?, tree(live)?];
        let repair = Repair { case, live, known, trees: &trees, page: Page::new(&trees[1]) };
        for (index, old) in
            spots::of(&json(&package.definition), case.declared.target.page).iter().enumerate()
        {
            // What one page has mended, another must not undo.
            if !notes.contains_key(&old.key)
                && let Some((mended, note)) = repair.mend(&files, index, old)
            {
                files = mended;
                notes.insert(old.key.clone(), note);
            }
        }
    }
    if notes.is_empty() {
        return print("no change to suggest");
    }
    print(&format!("\n{}", notes.into_values().collect::<Vec<_>>().join("\n")))?;
    for ((name, old), (_, new)) in original.iter().zip(&files).filter(|(old, new)| old != new) {
        let changed = (1..).zip(old.lines().zip(new.lines())).filter(|(_, (old, new))| old != new);
        let hunks = changed
            .map(|(number, (old, new))| format!("\n@@ -{number} +{number} @@\n-{old}\n+{new}"));
        print(&format!("\n--- {name}\n+++ {name}{}", hunks.collect::<String>()))?;
        if accept {
            write(name.as_ref(), new)?;
        }
    }
    eprintln!(
        "{}",
        if accept {
            "\nchanged; now take the snapshots again, and raise the version"
        } else {
            "\nnothing has been changed; --accept makes these changes"
        }
    );
    Ok(())
}

fn json(definition: &Definition) -> Value {
    serde_json::from_str::<Value>(&definition.to_json()).unwrap_or_default()["definition"].take()
}

fn tree(recording: &Recording) -> Result<Tree> {
    let content_type =
        recording.page.response.headers.get("content-type").and_then(|value| value.to_str().ok());
    sitely_search::tree(&recording.page.body, content_type).context("the page cannot be searched")
}

/// From the whole page if there is no `scope`.
fn select<'t>(tree: &'t Tree, scope: Option<Element<'t>>, css: &str) -> Vec<Element<'t>> {
    let selector =
        if scope.is_some() { Selector::parse_relative(css) } else { Selector::parse(css) };
    selector
        .ok()
        .and_then(|selector| scope.unwrap_or(tree.root()).select(&selector).ok())
        .unwrap_or_default()
}

/// The elements that a spot's selector starts from.
fn scopes<'t>(tree: &'t Tree, spot: &Spot) -> Vec<Option<Element<'t>>> {
    spot.scopes.iter().fold(vec![None], |outer, ranked| {
        let within = |scope| {
            ranked
                .iter()
                .map(|css| select(tree, scope, css))
                .find(|found| !found.is_empty())
                .unwrap_or_default()
        };
        outer.into_iter().flat_map(within).take(ITEMS_SEARCHED).map(Some).collect()
    })
}

/// One fixture, and its page as it is now.
struct Repair<'r> {
    case: &'r Case<'r>,
    live: &'r Recording,
    known: &'r PageData,
    trees: &'r [Tree; 2],
    /// The second of them.
    page: Page<'r>,
}

impl Repair<'_> {
    /// The files with the `index`th selector mended, and what that does. `old` is that selector as it was.
    fn mend(&self, files: &Files, index: usize, old: &Spot) -> Option<(Files, String)> {
        let [old_tree, new_tree] = self.trees;
        let read = old.attribute.as_deref();
        let first_match = |tree, scope, css: &str| {
            select(tree, scope, css)
                .into_iter()
                .next()
                .filter(|element| likeness::value(*element, read).is_some())
        };
        let (old_scope, element) = scopes(old_tree, old)
            .into_iter()
            .find_map(|scope| Some((scope, first_match(old_tree, scope, &old.selector)?)))?;

        let definition = Definition::from_toml(files).ok()?;
        let spot =
            spots::of(&json(&definition), self.case.declared.target.page).into_iter().nth(index)?;
        let scopes = scopes(new_tree, &spot);
        let still_matches =
            scopes.iter().find_map(|scope| first_match(new_tree, *scope, &spot.selector));
        let (known, value) =
            (first_at(&self.known.data, &spot.field), likeness::value(element, read));
        if still_matches.is_some_and(|found| spot.is_list || likeness::value(found, read) == value)
        {
            return None;
        }
        // Another of the field's sources may serve as well.
        if known.is_some_and(|known| {
            !known.is_object() && self.value_with(files, &spot).as_ref() == Some(known)
        }) {
            return None;
        }

        let reach = if old.selector.trim_start().starts_with(['+', '~']) { "+ * *" } else { "*" };
        let within = |scope: &Option<_>| {
            likeness::relocate(element, read, &select(new_tree, *scope, reach))
                .into_iter()
                .map(|(score, found)| (score, found, *scope))
                .collect::<Vec<_>>()
        };
        let mut candidates: Vec<_> = scopes.iter().flat_map(within).collect();
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        // A page's text may change at will, so a selector that matches is doubted only if it has slipped to another element.
        if still_matches.is_some_and(|found| {
            candidates
                .first()
                .is_none_or(|best| best.1 == found || likeness::value(best.1, read) != value)
                || spot.field.contains("[]")
        }) {
            return None;
        }
        let count = select(old_tree, old_scope, &old.selector).len();
        let proposals =
            candidates.into_iter().take(ELEMENTS_TRIED).filter_map(|(_, found, scope)| {
                let start = if reach == "*" {
                    scope
                } else {
                    likeness::ancestors(found).find(|row| row.previous() == scope)
                };
                let written = self
                    .page
                    .selectors_for(found, start)
                    .into_iter()
                    .take(SELECTORS_TRIED)
                    .map(|css| if reach == "*" { css } else { format!("+ * {css}") });
                let mut fitting = written
                    .map(|css| (select(new_tree, scope, &css), css))
                    .filter(|(matches, _)| matches.first() == Some(&found));
                let (_, css) = if spot.is_list {
                    fitting
                        .take(12)
                        .min_by_key(|(matches, _)| 4 * matches.len().abs_diff(count) / count)
                } else {
                    fitting.next()
                }?;
                let mended = edited(files, &definition, &spot, &css)?;
                Some((self.value_with(&mended, &spot), mended, css))
            });
        let proposals: Vec<_> = proposals.collect();
        let is_restored = |value: &Option<Value>| known.is_some() && value.as_ref() == known;
        let (value, mended, css) = proposals.iter().find(|(value, ..)| is_restored(value)).or(
            proposals.iter().find(|(value, ..)| {
                value.is_some() || known.is_none_or(|known| known.is_object() || known.is_array())
            }),
        )?;
        let effect = match value {
            Some(value) if is_restored(&Some(value.clone())) => {
                format!("gives its last known value, {}", brief(value))
            }
            Some(value) if !value.is_object() && !value.is_array() => {
                format!("gives {}, from the element most like the old one; check it", brief(value))
            }
            _ => "finds the element most like the old one".to_owned(),
        };
        Some((mended.clone(), format!("{}: `{css}` {effect}", spot.field)))
    }

    /// What the spot's field is in the new page, by this definition.
    fn value_with(&self, files: &Files, spot: &Spot) -> Option<Value> {
        let site = Definition::from_toml(files).ok()?.compile().ok()?;
        let target = site.target(self.case.declared.target.url.clone(), None).ok()?;
        first_at(&self.live.inspect(&target).ok()?.data, &spot.field).cloned()
    }
}

/// Replaces the first string after the spot's key that is its selector.
fn edited(files: &Files, definition: &Definition, spot: &Spot, css: &str) -> Option<Files> {
    let (rest, column) = definition.location_of(&spot.key)?.rsplit_once(':')?;
    let (name, line) = rest.rsplit_once(':')?;
    let mut files = files.clone();
    let (_, text) = files.iter_mut().find(|(own, _)| own == name)?;
    let line_start: usize =
        text.split_inclusive('\n').take(line.parse::<usize>().ok()? - 1).map(str::len).sum();
    let start =
        line_start + text[line_start..].char_indices().nth(column.parse::<usize>().ok()? - 1)?.0;
    let written = [format!("'{}'", spot.selector), Value::from(spot.selector.as_str()).to_string()];
    let (at, old) =
        written.iter().filter_map(|old| Some((start + text[start..].find(old)?, old))).min()?;
    text.replace_range(at..at + old.len(), &Value::from(css).to_string());
    Some(files)
}
