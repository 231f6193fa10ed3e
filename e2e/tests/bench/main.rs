//! `cargo xtask bench`: the product beside its peers. docs/performance.md has the method.

mod agreement;
mod cold_start;
mod hits;
mod pages;
mod runner;

use std::collections::BTreeMap;

use serde_json::Value;
use sitely_e2e::corpus;
use xtask::Host;
use xtask::shell::target_dir;

use self::pages::{Page, megabytes};
use self::runner::{Runner, Timing};

/// The packages that read mostly markup. The native peers have counterparts of these.
const OF_MARKUP: [&str; 6] =
    ["arxiv", "hackernews", "mdn", "stackexchange", "toscrape", "wikipedia"];
/// A peer that agrees less is doing other work, and its ratio says nothing.
const LEAST_AGREEMENT: f64 = 0.8;

type Agreement = fn(&[Value], &[Value]) -> f64;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// Times the product and then a peer on the same pages, and returns how many times as fast the product is.
fn compare(
    (ours, workload): (&Runner, &str),
    (theirs, peer): (&Runner, &str),
    pages: &[Page],
    agreement: Option<Agreement>,
) -> f64 {
    let (own, other) = (ours.time(workload, pages), theirs.time(peer, pages));
    let speed = |timing: &Timing| {
        format!(
            "{:.0} pages/s ({:.1} MB/s)",
            pages.len() as f64 / timing.seconds,
            megabytes(pages) / timing.seconds
        )
    };
    let agreed = agreement.map(|share| share(&own.outputs, &other.outputs));
    let note =
        agreed.map(|share| format!(", agreeing on {:.0}%", share * 100.0)).unwrap_or_default();
    eprintln!("{workload} {}; {peer} {}{note}", speed(&own), speed(&other));
    assert!(agreed.is_none_or(|share| share >= LEAST_AGREEMENT));
    other.seconds / own.seconds
}

/// The geometric mean over the packages, so that none outweighs the others.
fn compare_typed<'p>(
    ours: &Runner,
    (theirs, peer): (&Runner, &str),
    packages: impl Iterator<Item = (&'p String, &'p Vec<Page>)>,
) -> f64 {
    let rows = packages.map(|(id, pages)| {
        let (own, other) = (ours.time("typed", pages), theirs.time(peer, pages));
        let [own_speed, other_speed] = [&own, &other].map(|timing| pages.len() as f64 / timing.seconds);
        let [given, needed] = [agreement::of_values(&own.outputs, &other.outputs), agreement::of_values(&other.outputs, &own.outputs)];
        eprintln!("  {id:<14}{own_speed:>6.0} pages/s; {peer} {other_speed:>5.0}, giving {:.0}% of our values, and we {:.0}% of its", given * 100.0, needed * 100.0);
        [own_speed, other_speed, given, needed]
    });
    let rows: Vec<_> = rows.collect();
    let [own, other, given, needed] = [0, 1, 2, 3]
        .map(|column| geometric_mean(&rows.iter().map(|row| row[column]).collect::<Vec<_>>()));
    eprintln!(
        "typed {own:.0} pages/s; {peer} {other:.0}, giving {:.0}% of our values, and we {:.0}% of its",
        given * 100.0,
        needed * 100.0
    );
    assert!(given.min(needed) >= LEAST_AGREEMENT);
    own / other
}

fn report_effort(packages: &BTreeMap<String, Vec<Page>>) {
    let each = packages.values().map(|pages| (pages::effort(pages), megabytes(pages), pages.len()));
    let (read, replayed, all, count) =
        each.fold((0.0, 0, 0.0, 0), |sum, ((read, replayed), all, count)| {
            (sum.0 + read, sum.1 + replayed, sum.2 + all, sum.3 + count)
        });
    eprintln!(
        "typed: {} packages read {read:.1} MB of {all:.1}; {replayed} of {count} pages are replayed through the tree",
        packages.len()
    );
}

fn main() {
    assert!(
        corpus::obstacle().is_none(),
        "point SITELY_CORPUS at a corpus; docs/performance.md has its layout"
    );
    std::fs::create_dir_all(target_dir().join("bench")).unwrap();
    let (cards, articles, packages) = (pages::cards(), pages::articles(), pages::by_package());
    let of_markup = || packages.iter().filter(|(id, _)| OF_MARKUP.contains(&id.as_str()));
    report_effort(&packages);

    let (native, node, python) = (
        Runner::of_product(Host::Native),
        Runner::of_peers_on_node(),
        Runner::of_peers_on_python(),
    );
    let [cold_start, released_cold_start] = cold_start::seconds();
    eprintln!(
        "a cold start {:.0} ms; the release's {:.0} ms",
        cold_start * 1e3,
        released_cold_start * 1e3
    );
    let (worker, peers) = (Runner::of_product(Host::Worker), Runner::of_peers_in_workerd());
    let Runner::Served(bare) = &peers else { unreachable!() };
    let [hits, bare_hits] = hits::beside(bare);
    eprintln!("{hits:.0} hits/s; the bare Worker {bare_hits:.0}");
    let url = [Page {
        url: packages["wikipedia"][0].url.clone(),
        package: "-".to_owned(),
        bytes: Vec::new(),
    }];
    let [few, many] = ["match", "match-among-1000"]
        .map(|workload| worker.time_rounds(workload, &url, 9, 20_000.0).seconds * 1e6);
    eprintln!("matching a URL {few:.1} µs; among 1,000 packages {many:.1} µs");

    let (record, words) = ((&worker, "record"), Some(agreement::of_words as Agreement));
    let ratios = [
        (
            "record_vs_htmlrewriter",
            compare(record, (&peers, "htmlrewriter"), &cards, Some(agreement::of_tags)),
        ),
        ("record_vs_bare_scan", compare(record, (&worker, "scan"), &cards, None)),
        (
            "record_vs_metascraper",
            compare(record, (&node, "metascraper"), &cards, Some(agreement::of_titles)),
        ),
        ("typed_vs_cheerio", compare_typed(&worker, (&peers, "cheerio"), packages.iter())),
        ("typed_vs_selectolax", compare_typed(&native, (&python, "selectolax"), of_markup())),
        ("typed_vs_scraper", compare_typed(&native, (&native, "scraper"), of_markup())),
        (
            "content_vs_trafilatura",
            compare((&native, "content"), (&python, "trafilatura"), &articles, words),
        ),
        (
            "content_vs_resiliparse",
            compare((&native, "content"), (&python, "resiliparse"), &articles, words),
        ),
        (
            "content_vs_readability",
            compare((&worker, "content"), (&node, "readability"), &articles, words),
        ),
        ("hit_vs_bare_worker", hits / bare_hits),
        ("cold_start_vs_release", cold_start / released_cold_start),
    ];
    if std::env::args().any(|argument| argument == "--json") {
        println!(
            "{}",
            ratios
                .map(|(name, ratio)| (name, (ratio * 100.0).round() / 100.0))
                .into_iter()
                .collect::<Value>()
        );
    } else {
        ratios.iter().for_each(|(name, ratio)| println!("{name:<24}{ratio:>7.2}"));
    }
}
