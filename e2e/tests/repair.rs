//! How often `sitely check --suggest` mends a package, on real pages that have been redesigned.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::process::Command;

use lol_html::html_content::{ContentType, Element};
use lol_html::{RewriteStrSettings, element, rewrite_str};
use serde_json::Value;
use sitely_e2e::deployment::build;
use sitely_e2e::{corpus, trial};
use sitely_site::{ReadOptions, Response, folder, parse_url};
use xtask::Host;
use xtask::shell::root;

/// One of each kind of page.
const PAGES: [&str; 9] = [
    "arxiv/1706",
    "github/mozilla",
    "hackernews/item",
    "hackernews/list-2026",
    "mdn/html-table",
    "stackexchange/german",
    "toscrape/books-a-light",
    "toscrape/quotes-page-1",
    "wikipedia/en-wkey",
];
type Redesign = fn(&mut Element<'_, '_>);
const REDESIGNS: [(&str, Redesign); 3] = [
    ("classes", |element| rename(element, "class")),
    ("ids", |element| rename(element, "id")),
    ("wrappers", |element| {
        if ["div", "main", "article", "section", "td", "li"].contains(&&*element.tag_name()) {
            element.prepend("<div class=wrap>", ContentType::Html);
            element.append("</div>", ContentType::Html);
        }
    }),
];

fn main() {
    let name = "the_first_suggestion_restores_most_fields".to_owned();
    sitely_e2e::run(vec![trial(name, corpus::obstacle(), restores_most_fields)]).exit();
}

/// To names that keep nothing of the old ones.
fn rename(element: &mut Element<'_, '_>, attribute: &str) {
    let Some(names) = element.get_attribute(attribute) else { return };
    let hash = |name| BuildHasherDefault::<DefaultHasher>::default().hash_one(name);
    let letters = |hash: u64| hash.to_le_bytes().map(|byte| char::from(b'a' + byte % 26));
    let renamed: Vec<String> =
        names.split_whitespace().map(|name| letters(hash(name)).iter().collect()).collect();
    element.set_attribute(attribute, &renamed.join(" ")).unwrap();
}

/// Every single value by its path, in a list's first item only. It reads on past what is missing.
fn values(package: &Path, url: &str, html: &str) -> Vec<(String, Value)> {
    fn leaves(path: String, value: &Value) -> Vec<(String, Value)> {
        match value {
            Value::Object(fields) => fields
                .iter()
                .flat_map(|(name, value)| leaves(format!("{path}/{name}"), value))
                .collect(),
            Value::Array(items) => items
                .iter()
                .take(1)
                .filter(|item| item.is_object())
                .flat_map(|item| leaves(format!("{path}/0"), item))
                .collect(),
            single => vec![(path, single.clone())],
        }
    }
    let (_, site) = folder::load(package).unwrap();
    let target = site.target(parse_url(url).unwrap(), None).unwrap();
    let mut options = ReadOptions::default();
    options.lenient = true;
    let page = target.read(&Response::ok(target.url.clone()), options).run(html.as_bytes());
    page.map(|page| leaves(String::new(), &page.data.into())).unwrap_or_default()
}

fn restores_most_fields() {
    let (mut all_broken, mut all_restored) = (0, 0);
    for page in PAGES.iter().map(|prefix| corpus::pages("sites", prefix).remove(0)) {
        let (scratch, html) =
            (tempfile::tempdir().unwrap(), String::from_utf8(page.bytes()).unwrap());
        let (package, saved) = (scratch.path().join("package"), scratch.path().join("page.html"));
        let source = root().join("sites").join(page.file.split('/').next().unwrap());
        assert!(Command::new("cp").arg("-R").arg(source).arg(&package).status().unwrap().success());
        let sitely = |arguments: &[&str], html: &str| {
            fs::write(&saved, html).unwrap();
            let mut command = Command::new(build(Host::Native));
            command
                .current_dir(&package)
                .args(arguments)
                .arg("--file")
                .arg(&saved)
                .output()
                .unwrap()
        };
        let snapshot = sitely(&["snapshot", &page.url], &html);
        assert!(snapshot.status.success(), "{snapshot:?}");
        let right = values(&package, &page.url, &html);
        let files = folder::definition_files(&package).unwrap();
        let originals: Vec<_> = files.iter().map(|file| (file, fs::read(file).unwrap())).collect();
        for (name, redesign) in REDESIGNS {
            let change = element!("*", |element| {
                redesign(element);
                Ok(())
            });
            let changed = rewrite_str(
                &html,
                RewriteStrSettings::new().append_element_content_handler(change),
            )
            .unwrap();
            let read = values(&package, &page.url, &changed);
            let broken: Vec<_> = right.iter().filter(|value| !read.contains(value)).collect();
            if broken.is_empty() {
                continue;
            }
            sitely(&["check", "--suggest", "--accept", "--url", &page.url], &changed);
            let read = values(&package, &page.url, &changed);
            let lost: Vec<_> =
                broken.iter().filter(|value| !read.contains(value)).map(|(path, _)| path).collect();
            println!("{}, {name}: {} broken, and still {lost:?}", page.file, broken.len());
            (all_broken, all_restored) =
                (all_broken + broken.len(), all_restored + broken.len() - lost.len());
            originals.iter().for_each(|(file, toml)| fs::write(file, toml).unwrap());
        }
    }
    println!("{all_restored} of {all_broken} broken fields were restored");
    assert!(all_broken > 50 && all_restored * 100 >= all_broken * 80);
}
