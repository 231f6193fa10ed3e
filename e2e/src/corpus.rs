//! The saved real pages, where there are any.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::PathBuf;

use flate2::read::GzDecoder;
use serde_json::Value;

pub struct Page {
    /// Its path within its set, such as `wikipedia/de-berlin.html.gz`.
    pub file: String,
    pub url: String,
    pub path: PathBuf,
}

impl Page {
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        GzDecoder::new(File::open(&self.path).unwrap()).read_to_end(&mut bytes).unwrap();
        bytes
    }
}

pub fn obstacle() -> Option<&'static str> {
    xtask::shell::corpus().is_none().then_some("there is no corpus")
}

/// The pages of `set` (`cards`, `recipes` or `sites`) whose file starts with `prefix`.
pub fn pages(set: &str, prefix: &str) -> Vec<Page> {
    let folder = xtask::shell::corpus().unwrap().join(set);
    let index: Vec<Value> =
        serde_json::from_slice(&fs::read(folder.join("index.json")).unwrap()).unwrap();
    let page = |entry: &Value| {
        let file = entry["file"].as_str().unwrap().to_owned();
        Page {
            path: folder.join(&file),
            url: entry["url"].as_str().unwrap_or_default().to_owned(),
            file,
        }
    };
    let pages: Vec<_> =
        index.iter().map(page).filter(|page| page.file.starts_with(prefix)).collect();
    assert!(!pages.is_empty(), "the corpus has no {set}/{prefix}");
    pages
}

/// The labelled news articles, which are beside the corpus.
pub fn articles() -> Vec<Page> {
    let folder = xtask::shell::corpus().unwrap().with_file_name("content").join("article");
    let labels = GzDecoder::new(File::open(folder.join("labels.jsonl.gz")).unwrap());
    let page = |label: serde_json::Result<Value>| {
        let label = label.unwrap();
        let [file, url] = ["file", "url"].map(|key| label[key].as_str().unwrap().to_owned());
        Page { path: folder.join(&file), url, file }
    };
    serde_json::Deserializer::from_reader(BufReader::new(labels)).into_iter().map(page).collect()
}
