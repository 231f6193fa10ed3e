//! The benchmark's side within a host: it reads the pages that it is sent, and times that.

use std::error::Error;
use std::hint::black_box;

use lol_html::{HtmlRewriter, Settings, element};
use sitely_opensite::{Reader, Visit};
use sitely_site::{Package, ReadOptions, Registry, Response, parse_url};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// About what a network read gives.
const CHUNK_BYTES: usize = 16 * 1024;

/// A saved page.
pub struct Page<'p> {
    /// Where it was.
    pub url: &'p str,
    /// The id of the package that reads it, or `-`.
    pub package: &'p str,
    /// As it was served.
    pub bytes: &'p [u8],
}

/// `order` is `<workload>/<passes>/<rounds>`, and a pass reads every page `rounds` times. In `body`, each page follows
/// a line with its length, URL and package. Answers with the `seconds` of each pass and each page's `outputs`, as JSON.
///
/// # Errors
/// The order or the body is malformed, or a page cannot be read.
pub fn measure(
    order: &str,
    mut body: &[u8],
    clock: &dyn Fn() -> f64,
    read: impl Fn(&Page<'_>) -> Result<String>,
) -> Result<String> {
    let [_, passes, rounds] = order.split('/').collect::<Vec<_>>()[..] else {
        return Err(format!("there is no order {order}").into());
    };
    let mut pages = Vec::new();
    while let Some(end) = body.iter().position(|&byte| byte == b'\n') {
        let [length, url, package] =
            str::from_utf8(&body[..end])?.split(' ').collect::<Vec<_>>()[..]
        else {
            return Err("a page's line is malformed".into());
        };
        let (bytes, rest) =
            body[end + 1..].split_at_checked(length.parse()?).ok_or("a page is cut")?;
        pages.push(Page { url, package, bytes });
        body = rest;
    }
    let (mut seconds, mut outputs) = (Vec::new(), Vec::new());
    for _ in 0..passes.parse()? {
        let started = clock();
        for _ in 0..rounds.parse()? {
            outputs = black_box(pages.iter().map(&read).collect::<Result<_>>()?);
        }
        seconds.push(clock() - started);
    }
    Ok(serde_json::json!({"seconds": seconds, "outputs": outputs}).to_string())
}

/// [`measure`]s one of the product's own workloads.
///
/// # Errors
/// Likewise.
pub fn run(order: &str, body: &[u8], clock: &dyn Fn() -> f64) -> Result<String> {
    let (workload, mut packages) =
        (order.split('/').next().unwrap_or_default(), sitely_bundled::packages());
    if workload == "match-among-1000" {
        let name = |number| &*format!("site{number}.example").leak();
        packages.extend(
            (packages.len()..1000).map(name).map(|name| Package::embedded(name, &[name], "")),
        );
    }
    let registry = Registry::new(packages)?;
    measure(order, body, clock, |page| match workload {
        "record" => read_record(page.url, page.bytes),
        "content" => read_content(page.url, page.bytes),
        "scan" => count_metas(page.bytes),
        "typed" => read_typed(&registry, page),
        _ => Ok(target(&registry, page)?.page.key.clone()),
    })
}

/// From bytes to the record's JSON text.
fn read_record(url: &str, page: &[u8]) -> Result<String> {
    let mut reader = Reader::new(Visit::new(parse_url(url)?, Default::default()));
    let _ = page.chunks(CHUNK_BYTES).try_for_each(|chunk| reader.write(chunk));
    Ok(serde_json::to_string(&reader.finish().record)?)
}

/// From bytes to the JSON text of its Markdown and its metadata.
fn read_content(url: &str, page: &[u8]) -> Result<String> {
    let (visit, request) =
        (Visit::new(parse_url(url)?, "2026-01-01T00:00:00Z".parse()?), Default::default());
    let mut reader = sitely_content::Reader::new(visit, &request)?;
    page.chunks(CHUNK_BYTES).for_each(|chunk| reader.write(chunk));
    Ok(serde_json::to_string(&reader.finish()?.content)?)
}

fn count_metas(page: &[u8]) -> Result<String> {
    let mut count = 0;
    let settings =
        Settings::new().with_strict(false).append_element_content_handler(element!("meta", |_| {
            count += 1;
            Ok(())
        }));
    let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
    page.chunks(CHUNK_BYTES).try_for_each(|chunk| rewriter.write(chunk))?;
    rewriter.end()?;
    Ok(count.to_string())
}

/// A platform's package is named, and any other is found by its hostname.
fn target<'r>(registry: &'r Registry, page: &Page<'_>) -> Result<sitely_site::Target<'r>> {
    let url = parse_url(page.url)?;
    let package = registry
        .by_hostname(url.host_str().unwrap_or_default())
        .or_else(|| registry.by_id(page.package));
    Ok(package
        .ok_or("no package covers the page")?
        .site()
        .map_err(Clone::clone)?
        .target(url, None)?)
}

/// From bytes to validated JSON text.
fn read_typed(registry: &Registry, page: &Page<'_>) -> Result<String> {
    let target = target(registry, page)?;
    let read =
        target.read(&Response::ok(target.url.clone()), ReadOptions::default()).run(page.bytes)?;
    Ok(serde_json::to_string(&read.data)?)
}
