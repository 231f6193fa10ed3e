//! `sitely replay`: saved pages, served as `/?url=<the page's URL>`.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use http::{Response, StatusCode, header};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sitely_service::Body;
use sitely_site::parse_url;

use crate::base::{block_on, saved, usage};
use crate::host::listen;

/// How far below a folder pages are looked for.
const MAX_DEPTH: usize = 6;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 9000)]
    port: u16,
    /// Folders to search for fixtures, and for index.json lists of {"file", "url"}
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,
}

/// A fixture's meta file, or an entry of an `index.json`.
#[derive(Deserialize)]
struct SavedPage {
    url: String,
    #[serde(default)]
    file: PathBuf,
    status: Option<u16>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut found = Vec::new();
    for folder in &args.folders {
        find(folder, 0, &mut found).with_context(|| format!("cannot read {}", folder.display()))?;
    }
    // Of two pages with one URL, the later wins.
    let pages: HashMap<_, _> =
        found.into_iter().filter_map(|page| Some((key(&page.url)?, page))).collect();
    if pages.is_empty() {
        return Err(usage("found no saved pages: no *.meta.json and no index.json"));
    }
    let listener = listen::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, args.port)))?;
    eprintln!(
        "replaying {} pages; set FETCH_VIA='http://{}/?url={{url}}'",
        pages.len(),
        listener.local_addr()?
    );

    let (_running, stop) = tokio::sync::watch::channel(false);
    block_on(listen::accept(listener, stop, async move |request, _, _| {
        let mut query =
            url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let page =
            query.find(|(name, _)| name == "url").and_then(|(_, url)| pages.get(&key(&url)?));
        match page.map(respond) {
            Some(Ok(response)) => response,
            Some(Err(error)) => plain(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}\n")),
            None => plain(StatusCode::NOT_FOUND, "no page is saved under this ?url=\n".to_owned()),
        }
    }))
}

/// Ignores how a path is escaped, as sites do: `Crohn's` finds `Crohn%27s`.
fn key(url: &str) -> Option<Vec<u8>> {
    parse_url(url).ok().map(|url| percent_encoding::percent_decode_str(url.as_str()).collect())
}

fn find(folder: &Path, depth: usize, found: &mut Vec<SavedPage>) -> Result<()> {
    let mut paths = fs::read_dir(folder)
        .map_err(usage)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name == "target" || name == "node_modules" {
            continue;
        }
        if path.is_dir() && depth < MAX_DEPTH {
            find(&path, depth + 1, found)?;
        } else if let Some(stem) = name.strip_suffix(".meta.json") {
            let [json, xml, html] =
                ["json", "xml", "html"].map(|kind| folder.join(format!("{stem}.{kind}")));
            let file = [json, xml].into_iter().find(|file| file.exists()).unwrap_or(html);
            found.push(SavedPage { file, ..read_json(&path)? });
        } else if name == "index.json" {
            let pages: Vec<SavedPage> = read_json(&path)?;
            found.extend(
                pages.into_iter().map(|page| SavedPage { file: folder.join(&page.file), ..page }),
            );
        }
    }
    Ok(())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&saved::read(path)?).with_context(|| path.display().to_string())
}

fn respond(page: &SavedPage) -> Result<Response<Body>> {
    let mut response = Response::builder().status(page.status.unwrap_or(200));
    // The saved body is whole and unpacked, whatever the original was.
    let is_framing = |name: &str| {
        ["content-encoding", "content-length", "transfer-encoding"]
            .iter()
            .any(|own| name.eq_ignore_ascii_case(own))
    };
    for (name, value) in page.headers.iter().filter(|(name, _)| !is_framing(name)) {
        response = response.header(name, value);
    }
    if page.headers.is_empty() {
        response = response.header(header::CONTENT_TYPE, "text/html");
    }
    Ok(response.body(Body::Whole(saved::read(&page.file)?.into()))?)
}

fn plain(status: StatusCode, text: String) -> Response<Body> {
    let mut response = Response::new(text.into());
    *response.status_mut() = status;
    response
}
