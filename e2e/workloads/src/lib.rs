//! The benchmark's side within a host: it reads the pages that it is sent, and times that.

use std::error::Error;
use std::hint::black_box;

use lol_html::{HtmlRewriter, Settings, element};
use sitely_opensite::{Reader, Visit};
use sitely_site::{Package, ReadOptions, Registry, Response, parse_url};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// About what a network read gives.
const CHUNK_BYTES: usize = 16 * 1024;

/// `command` is `<workload>/<passes>/<rounds>`, and a pass reads every page `rounds` times. In `body`, each page follows
/// a line with its length and URL. Answers with the seconds that each pass took, as JSON.
///
/// # Errors
/// The command or the body is malformed, or a page cannot be read.
pub fn run(command: &str, mut body: &[u8], clock: &dyn Fn() -> f64) -> Result<String> {
    let [workload, passes, rounds] = command.split('/').collect::<Vec<_>>()[..] else {
        return Err(format!("there is no command {command}").into());
    };
    let mut pages = Vec::new();
    while let Some(end) = body.iter().position(|&byte| byte == b'\n') {
        let (length, url) = str::from_utf8(&body[..end])?.split_once(' ').ok_or("no URL")?;
        let (page, rest) =
            body[end + 1..].split_at_checked(length.parse()?).ok_or("a page is cut")?;
        pages.push((url, page));
        body = rest;
    }
    let mut packages = sitely_bundled::packages();
    if workload == "match-among-1000" {
        let name = |number| &*format!("site{number}.example").leak();
        packages.extend(
            (packages.len()..1000).map(name).map(|name| Package::embedded(name, &[name], "")),
        );
    }
    let (registry, mut seconds) = (Registry::new(packages)?, Vec::new());
    for _ in 0..passes.parse()? {
        let started = clock();
        for &(url, page) in pages.iter().cycle().take(pages.len() * rounds.parse::<usize>()?) {
            match workload {
                "record" => read_record(url, page)?,
                "content" => read_content(url, page)?,
                "scan" => count_metas(page)?,
                "typed" => read_typed(&registry, url, page)?,
                _ => drop(black_box(target(&registry, url)?)),
            }
        }
        seconds.push(clock() - started);
    }
    Ok(serde_json::to_string(&seconds)?)
}

/// From bytes to the record's JSON text.
fn read_record(url: &str, page: &[u8]) -> Result<()> {
    let mut reader = Reader::new(Visit::new(parse_url(url)?, Default::default()));
    let _ = page.chunks(CHUNK_BYTES).try_for_each(|chunk| reader.write(chunk));
    black_box(serde_json::to_string(&reader.finish().record)?);
    Ok(())
}

/// From bytes to the JSON text of its Markdown and its metadata.
fn read_content(url: &str, page: &[u8]) -> Result<()> {
    let (visit, request) =
        (Visit::new(parse_url(url)?, "2026-01-01T00:00:00Z".parse()?), Default::default());
    let mut reader = sitely_content::Reader::new(visit, &request)?;
    page.chunks(CHUNK_BYTES).for_each(|chunk| reader.write(chunk));
    black_box(serde_json::to_string(&reader.finish()?.content)?);
    Ok(())
}

fn count_metas(page: &[u8]) -> Result<()> {
    let mut count = 0;
    let settings =
        Settings::new().with_strict(false).append_element_content_handler(element!("meta", |_| {
            count += 1;
            Ok(())
        }));
    let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
    page.chunks(CHUNK_BYTES).try_for_each(|chunk| rewriter.write(chunk))?;
    rewriter.end()?;
    black_box(count);
    Ok(())
}

fn target<'r>(registry: &'r Registry, url: &str) -> Result<sitely_site::Target<'r>> {
    let url = parse_url(url)?;
    let package = registry
        .by_hostname(url.host_str().unwrap_or_default())
        .ok_or("no package covers the page")?;
    Ok(package.site().map_err(Clone::clone)?.target(url, None)?)
}

/// From bytes to validated JSON text.
fn read_typed(registry: &Registry, url: &str, page: &[u8]) -> Result<()> {
    let target = target(registry, url)?;
    let read = target.read(&Response::ok(target.url.clone()), ReadOptions::default()).run(page)?;
    black_box(serde_json::to_string(&read.data)?);
    Ok(())
}
