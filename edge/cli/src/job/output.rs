//! Writes a job's results: to standard output, to one file, or to a folder with a file for each page.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures_util::TryStreamExt;
use http::Request;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use sitely_api::Job;
use url::Url;

use super::engine::Engine;
use crate::base::{pretty, write};

const RESUME_FOLDER: &str = ".sitely-resume";
/// In a folder, it has every result, the failed ones too.
const ALL_RESULTS: &str = "results.ndjson";
/// A file's name has at most 255 bytes, and its path some thousands.
const MAX_NAME_BYTES: usize = 100;
const MAX_FOLDERS: usize = 8;

pub(super) enum Output<'o> {
    Standard,
    File(&'o Path),
    /// A list's pages are under their hosts.
    Folder {
        path: &'o Path,
        has_hosts: bool,
    },
}

impl<'o> Output<'o> {
    pub(super) fn new(path: Option<&'o Path>, is_crawl: bool) -> Self {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else { return Self::Standard };
        let is_file = ["ndjson", "jsonl", "csv"].iter().any(|own| has_ending(path, own));
        let is_folder = path.is_dir()
            || path.to_string_lossy().ends_with(std::path::is_separator)
            || is_crawl && !is_file;
        if is_folder { Self::Folder { path, has_hosts: !is_crawl } } else { Self::File(path) }
    }

    pub(super) fn resume_folder(&self) -> Option<PathBuf> {
        match self {
            Self::Standard => None,
            Self::File(path) => Some(format!("{}{RESUME_FOLDER}", path.display()).into()),
            Self::Folder { path, .. } => Some(path.join(RESUME_FOLDER)),
        }
    }

    /// All that the job has so far.
    pub(super) async fn write(&self, engine: &Engine, job: &Job) -> Result<()> {
        let (Self::File(path) | Self::Folder { path, .. }, Some(resume)) =
            (self, self.resume_folder())
        else {
            return match download(engine, job, "ndjson", std::io::stdout()).await {
                Err(error)
                    if error
                        .downcast_ref::<std::io::Error>()
                        .is_some_and(|own| own.kind() == ErrorKind::BrokenPipe) =>
                {
                    Ok(())
                }
                written => written,
            };
        };
        let file = if let Self::Folder { .. } = self {
            path.join(ALL_RESULTS)
        } else {
            path.to_path_buf()
        };
        // An earlier file stays until the new one is whole.
        let (part, format) =
            (resume.join("results.part"), if has_ending(&file, "csv") { "csv" } else { "ndjson" });
        download(engine, job, format, File::create(&part)?).await?;
        fs::rename(part, &file).with_context(|| format!("cannot write {}", file.display()))?;
        match self {
            Self::Folder { has_hosts, .. } => write_pages(&file, path, *has_hosts),
            _ => Ok(()),
        }
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

async fn download(engine: &Engine, job: &Job, format: &str, mut file: impl Write) -> Result<()> {
    let request =
        Request::get(format!("/v1/jobs/{}/results?format={format}", job.id)).body(Vec::new())?;
    let mut parts = engine.send(&request).await?.into_body().into_stream();
    while let Some(part) = parts.try_next().await.context("the results broke off")? {
        file.write_all(&part)?;
    }
    Ok(file.flush()?)
}

/// Markdown where there is some, and otherwise JSON.
fn write_pages(results: &Path, folder: &Path, has_hosts: bool) -> Result<()> {
    let mut taken = HashSet::new();
    for line in BufReader::new(File::open(results)?).lines() {
        let result: Value = serde_json::from_str(&line?)?;
        let url = result["url"].as_str().and_then(|url| url.parse().ok());
        let Some(url) = url.filter(|_| !result.get("data").is_some_and(Value::is_null)) else {
            continue;
        };
        let mut name = name_of(&url, has_hosts);
        // Some file systems take no notice of case.
        while !taken.insert(name.to_lowercase()) {
            name = format!("{name}-{}", result["number"].as_u64().unwrap_or_default());
        }
        match result["data"]["markdown"].as_str() {
            Some(markdown) => write(
                &folder.join(name + ".md"),
                format!("---\nurl: {}\n---\n\n{markdown}\n", json!(url)),
            )?,
            None => write(&folder.join(name + ".json"), pretty(&result))?,
        }
    }
    Ok(())
}

/// A relative path without an ending. No part of it has a dot, so none can leave the folder or be taken for a file.
fn name_of(url: &Url, has_host: bool) -> String {
    let safe = |text: &str| {
        let text = percent_decode_str(text)
            .decode_utf8_lossy()
            .replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        text[..text.floor_char_boundary(MAX_NAME_BYTES)].to_owned()
    };
    let (folders, file) = url.path().rsplit_once('/').unwrap_or_default();
    let file = [".html", ".htm", ".php", ".aspx"]
        .iter()
        .fold(file, |file, own| file.strip_suffix(own).unwrap_or(file));
    let query = url.query().map(|query| format!("-{query}")).unwrap_or_default();
    let file = format!("{}{query}", if file.is_empty() { "index" } else { file });
    let folders = has_host
        .then(|| url.authority())
        .into_iter()
        .chain(folders.split('/').filter(|own| !own.is_empty()));
    folders.take(MAX_FOLDERS).chain([file.as_str()]).map(safe).collect::<Vec<_>>().join("/")
}
