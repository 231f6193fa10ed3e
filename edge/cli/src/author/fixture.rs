//! Fixtures on disk. A follow-up's files are `<the fixture's hash>.<its URL's hash>.*`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use http::HeaderName;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use sitely_site::folder::fixture_path;
use sitely_site::{Fixture, Response, Target};
use url::Url;

use super::Package;
use super::recording::{Exchange, Recording};
use crate::base::{pretty, write};

/// Cookies are a visitor's own, and a saved body is whole and unpacked.
const UNSAVED_HEADERS: [&str; 7] = [
    "set-cookie",
    "set-cookie2",
    "connection",
    "keep-alive",
    "content-encoding",
    "content-length",
    "transfer-encoding",
];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Meta {
    url: Url,
    #[serde(skip_serializing_if = "Option::is_none")]
    redirected_to: Option<Url>,
    status: u16,
    headers: BTreeMap<String, String>,
    pub(crate) fetched_at: Timestamp,
    /// Written by hand, not fetched.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) synthetic: bool,
}

/// A fixture that a page declares.
pub(crate) struct Declared<'p> {
    pub(crate) fixture: &'p Fixture,
    pub(crate) target: Target<'p>,
    pub(crate) path: PathBuf,
}

impl Package {
    pub(crate) fn fixture_at(&self, url: &Url) -> Option<Declared<'_>> {
        self.fixtures().into_iter().find(|declared| declared.target.url == *url)
    }

    pub(crate) fn fixtures(&self) -> Vec<Declared<'_>> {
        let all = self
            .site
            .pages
            .iter()
            .flat_map(|page| page.fixtures.iter().map(move |fixture| (page, fixture)));
        // A site only compiles if every fixture has a target.
        all.filter_map(|(page, fixture)| {
            let target = self.site.fixture_target(page, fixture).ok()?;
            Some(Declared { fixture, target, path: fixture_path(&self.folder, page, fixture) })
        })
        .collect()
    }
}

impl Declared<'_> {
    /// How messages name it.
    pub(crate) fn name(&self) -> String {
        format!(
            "{}/{} ({})",
            self.target.page.key,
            self.path.file_stem().unwrap_or_default().display(),
            self.target.url
        )
    }

    pub(crate) fn expected_path(&self) -> PathBuf {
        self.path.with_extension("expected.json")
    }

    pub(crate) fn expected(&self) -> Result<Value> {
        read_json(&self.expected_path())
    }

    pub(crate) fn meta(&self) -> Result<Meta> {
        read_json(&self.path.with_extension("meta.json"))
    }

    pub(crate) fn load(&self) -> Result<Recording> {
        let (_, page) = load(&self.path).map_err(|error| {
            anyhow!(
                "{error:#}; `sitely snapshot '{}'{}` saves it",
                self.target.url,
                if self.fixture.error_case { " --error-case" } else { "" }
            )
        })?;
        let follow_ups = self
            .follow_up_files()?
            .into_iter()
            .filter(|path| !path.to_string_lossy().ends_with(".meta.json"));
        Ok(Recording {
            page,
            follow_ups: follow_ups.map(|path| load(&path)).collect::<Result<_>>()?,
        })
    }

    pub(crate) fn save(&self, recording: &Recording, synthetic: bool) -> Result<()> {
        save(&self.path, &self.target.url, &recording.page, synthetic)?;
        self.follow_up_files()?.iter().try_for_each(fs::remove_file)?;
        recording.follow_ups.iter().try_for_each(|(url, exchange)| {
            let is_json = exchange
                .response
                .headers
                .get("content-type")
                .is_some_and(|kind| kind.to_str().is_ok_and(|kind| kind.contains("json")));
            let name = format!(
                "{}.{}",
                hex::encode(&Sha256::digest(url.as_str())[..6]),
                if is_json { "json" } else { "html" }
            );
            save(&self.path.with_extension(name), url, exchange, synthetic)
        })
    }

    fn follow_up_files(&self) -> Result<Vec<PathBuf>> {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let is_follow_up = |name: &str| matches!(name.split('.').collect::<Vec<_>>()[..], [own, hash, _, ..] if own == stem && hash.len() == stem.len());
        let entries = fs::read_dir(self.path.with_file_name(""))?.collect::<Result<Vec<_>, _>>()?;
        Ok(entries
            .iter()
            .filter(|entry| is_follow_up(&entry.file_name().to_string_lossy()))
            .map(fs::DirEntry::path)
            .collect())
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || {
        anyhow::Ok(serde_json::from_str(fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn load(path: &Path) -> Result<(Url, Exchange)> {
    let body = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let meta: Meta = read_json(&path.with_extension("meta.json"))?;
    let headers = meta
        .headers
        .iter()
        .map(|(name, value)| anyhow::Ok((name.parse::<HeaderName>()?, value.parse()?)));
    let response = Response {
        url: meta.redirected_to.unwrap_or(meta.url.clone()),
        status: meta.status.try_into()?,
        headers: headers.collect::<Result<_>>()?,
    };
    Ok((meta.url, Exchange { response, body, fetched_at: meta.fetched_at }))
}

fn save(
    path: &Path,
    url: &Url,
    Exchange { response, body, fetched_at }: &Exchange,
    synthetic: bool,
) -> Result<()> {
    let values = |name: &HeaderName| {
        response
            .headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let names = response.headers.keys().filter(|name| !UNSAVED_HEADERS.contains(&name.as_str()));
    let meta = Meta {
        url: url.clone(),
        redirected_to: Some(response.url.clone()).filter(|answered| answered != url),
        status: response.status.as_u16(),
        headers: names.map(|name| (name.to_string(), values(name))).collect(),
        fetched_at: Timestamp::from_second(fetched_at.as_second())?,
        synthetic,
    };
    write(path, body)?;
    write(&path.with_extension("meta.json"), pretty(&meta))
}
