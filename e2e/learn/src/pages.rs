//! The labelled sets. Each is a folder of gzipped pages, with a `labels.jsonl.gz`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use serde::Deserialize;
use sitely_api::{Content, ContentFormat, PageType};
use sitely_content::learning::Model;
use sitely_content::{Reader, Request};
use sitely_opensite::Visit;
use url::Url;

/// The sites are dealt into this many parts.
pub const FOLDS: usize = 5;

/// A set of labelled pages.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Set {
    /// The bodies of news articles.
    #[default]
    Article,
    /// The main content of seven types of page.
    Wcxb,
    /// Passages that belong and that do not, with authors and dates.
    Snippets,
    /// Prices and SKUs.
    Product,
}

/// A page, with the labels that its set has.
#[derive(Deserialize)]
#[allow(missing_docs, reason = "the fields are the sets' own")]
pub struct LabelledPage {
    #[serde(skip)]
    pub set: Set,
    #[serde(skip)]
    pub body: Vec<u8>,
    pub file: PathBuf,
    pub url: String,
    pub text: Option<String>,
    #[serde(rename = "type")]
    pub page_type: Option<PageType>,
    #[serde(default)]
    pub with: Vec<String>,
    #[serde(default)]
    pub without: Vec<String>,
    #[serde(default)]
    pub authors: Vec<String>,
    pub date: Option<String>,
    #[serde(default)]
    pub price: Vec<f64>,
    #[serde(default)]
    pub sku: Vec<String>,
}

impl LabelledPage {
    /// Reads all four sets.
    ///
    /// # Errors
    /// A file is missing or broken.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let mut pages = Vec::new();
        for (set, name) in [
            (Set::Article, "article"),
            (Set::Wcxb, "wcxb"),
            (Set::Snippets, "snippets"),
            (Set::Product, "product"),
        ] {
            let labels = unpacked(&folder.join(name).join("labels.jsonl.gz"))?;
            for page in serde_json::Deserializer::from_slice(&labels).into_iter::<Self>() {
                let page = page?;
                let file = Path::new(name).join(&page.file);
                pages.push(Self { set, body: unpacked(&folder.join(&file))?, file, ..page });
            }
        }
        Ok(pages)
    }

    /// A hash of the name that its site goes by under any domain: `shop` of `www.shop.co.uk`.
    pub fn site(&self) -> u32 {
        let url = self.visit().url;
        let mut labels = url.host_str().unwrap_or_default().rsplit('.').skip(1);
        let name = labels
            .find(|label| !matches!(*label, "co" | "com" | "org" | "gov" | "ac" | "net"))
            .unwrap_or_default();
        name.bytes()
            .fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
            >> 4
    }

    /// All of one site's pages are in one.
    pub fn fold(&self) -> usize {
        self.site() as usize % FOLDS
    }

    /// A fetch of it, after every page in the sets was written.
    #[expect(clippy::expect_used, reason = "the constants parse")]
    pub fn visit(&self) -> Visit {
        let url = Url::parse(&self.url).or_else(|_| Url::parse("https://unknown.example/"));
        Visit::new(url.expect("a URL"), "2026-12-01T00:00:00Z".parse().expect("a time"))
    }

    /// Its text and its entities. A page that cannot be read has neither.
    pub fn read(&self, model: &Model) -> Content {
        let mut request = Request::default();
        (request.model, request.options.formats) =
            (Some(model), vec![ContentFormat::Text, ContentFormat::Entities]);
        let reading = Reader::new(self.visit(), &request).and_then(|mut reader| {
            reader.write(&self.body);
            reader.finish()
        });
        reading.map(|reading| reading.content).unwrap_or_default()
    }
}

fn unpacked(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| GzDecoder::new(file).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

/// As the sets' own scorers count them.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
