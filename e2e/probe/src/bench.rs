//! The benchmark's side within workerd: it holds pages, and reads them on request.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;

use sitely_extract::{Driver, Extraction, JsonLd, Options, Plan, Query, Report, Selector, Take};
use sitely_site::{ReadOptions, Registry, Response, parse_url};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// About what a network read gives.
const CHUNK_BYTES: usize = 16 * 1024;

thread_local! {
    /// URLs and bodies.
    static PAGES: RefCell<Vec<(String, Vec<u8>)>> = RefCell::default();
}

/// `clear`; `add` with a URL, a newline and a page; or `run/<workload>/<driver>/<rounds>`, which
/// answers with the number of pages replayed, by reason.
pub(crate) fn run(command: &str, body: &[u8]) -> Result<String> {
    PAGES.with_borrow_mut(|pages| {
        let mut replays = BTreeMap::<String, u32>::new();
        match command.split('/').collect::<Vec<_>>()[..] {
            ["clear"] => pages.clear(),
            ["add"] => {
                let split =
                    body.iter().position(|&byte| byte == b'\n').ok_or("the URL has no end")?;
                pages
                    .push((String::from_utf8(body[..split].to_vec())?, body[split + 1..].to_vec()));
            }
            ["run", workload, driver, rounds] => {
                let driver = if driver == "tree" { Driver::Tree } else { Driver::Stream };
                let (plan, registry) =
                    (plan_of(workload)?, Registry::new(sitely_bundled::packages())?);
                for _ in 0..rounds.parse()? {
                    replays.clear();
                    for (url, page) in pages.iter() {
                        let report = match &plan {
                            Some(plan) => select(plan, driver, page)?,
                            None => read_typed(&registry, driver, url, page)?,
                        };
                        report
                            .replayed
                            .inspect(|reason| *replays.entry(reason.to_string()).or_default() += 1);
                    }
                }
            }
            _ => return Err(format!("there is no command {command}").into()),
        }
        Ok(serde_json::to_string(&replays)?)
    })
}

/// `None` for a workload that is a site package's.
fn plan_of(workload: &str) -> Result<Option<Plan>> {
    let attribute = |name: &str| Take::Attribute(name.to_owned());
    let asked = match workload {
        "metadata" => vec![
            ("meta", attribute("content")),
            ("link", attribute("href")),
            ("title", Take::Text),
            (JsonLd::SELECTOR, Take::Text),
        ],
        "structure" => vec![
            ("h1, h2, h3", Take::Text),
            ("article p, .content p", Take::Text),
            ("li:last-child > a", attribute("href")),
            ("figure:has(img) figcaption", Take::Text),
        ],
        _ => return Ok(None),
    };
    let queries = asked.into_iter().map(|(css, take)| Ok(Query::all(Selector::parse(css)?, take)));
    Ok(Some(Plan::new(queries.collect::<Result<_>>()?)))
}

fn select(plan: &Plan, driver: Driver, page: &[u8]) -> Result<Report> {
    let mut extraction = Extraction::new(plan, &Options { driver, ..Options::default() });
    page.chunks(CHUNK_BYTES).try_for_each(|chunk| extraction.write(chunk))?;
    Ok(black_box(extraction.finish()?).report)
}

/// From bytes to validated JSON text. A page in old markup gives an error, after the same work.
fn read_typed(registry: &Registry, driver: Driver, url: &str, page: &[u8]) -> Result<Report> {
    let url = parse_url(url)?;
    let package = registry
        .by_hostname(url.host_str().unwrap_or_default())
        .ok_or("no package covers the page")?;
    let target = package.site().map_err(Clone::clone)?.target(url, None)?;
    let mut options = ReadOptions::default();
    options.driver = driver;
    let Ok(data) = target.read(&Response::ok(target.url.clone()), options).run(page) else {
        return Ok(Report::default());
    };
    black_box(serde_json::to_string(&data.data)?);
    Ok(data.report)
}
