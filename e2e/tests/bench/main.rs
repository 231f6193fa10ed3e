//! `cargo xtask bench`: the product beside its peers. docs/performance.md has the method.

mod hits;
mod peers;
mod probe;

use std::collections::BTreeMap;

use serde_json::Value;
use sitely_e2e::corpus::{self, Page};
use sitely_e2e::obstacle;
use xtask::Host;
use xtask::shell::target_dir;

use self::probe::Probe;

const WARM_UP_PASSES: usize = 2;
const TIMED_PASSES: usize = 7;

type Pages<'p> = Vec<(&'p Page, Vec<u8>)>;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

/// Of the time that a record takes, in milliseconds.
fn percentile_95(probe: &Probe, cards: &Pages<'_>) -> f64 {
    let mut times: Vec<_> =
        cards.chunks(1).map(|page| probe.seconds("record", page, 4) * 1e3).collect();
    times.sort_by(f64::total_cmp);
    times[(times.len() * 95).div_ceil(100) - 1]
}

fn main() {
    assert!(
        corpus::obstacle().is_none(),
        "point SITELY_CORPUS at a corpus; docs/performance.md has its layout"
    );
    std::fs::create_dir_all(target_dir().join("bench")).unwrap();
    let only_ratios = std::env::args().any(|argument| argument == "--json");
    let say = |line: String| if only_ratios { eprintln!("{line}") } else { println!("{line}") };
    let (cards, sites) = (corpus::pages("cards", ""), corpus::pages("sites", ""));
    let cards: Pages<'_> = cards.iter().map(|page| (page, page.bytes())).collect();
    let mut packages = BTreeMap::<_, Pages<'_>>::new();
    for page in sites.iter().filter(|page| !page.file.contains("/old-")) {
        packages
            .entry(page.file.split('/').next().unwrap())
            .or_default()
            .push((page, page.bytes()));
    }
    let recipes = corpus::pages("recipes", "bbcgoodfood");
    packages.insert("bbcgoodfood", recipes.iter().map(|page| (page, page.bytes())).collect());
    let articles = corpus::articles();
    let articles: Pages<'_> = articles.iter().map(|page| (page, page.bytes())).collect();
    let measure = |probe: &Probe, host: Host| {
        let [record, scan] =
            ["record", "scan"].map(|workload| probe.megabytes_a_second(workload, &cards));
        let typed: BTreeMap<_, _> = packages
            .iter()
            .map(|(id, pages)| (*id, probe.megabytes_a_second("typed", pages)))
            .collect();
        let mean = geometric_mean(typed.values().copied());
        say(format!(
            "{} MB/s: record {record:.0}, bare scan {scan:.0}, typed {mean:.0} {typed:.0?}",
            host.name()
        ));
        (record, scan, typed)
    };

    let probe = Probe::start(Host::Worker);
    let ((record, scan, typed), slow_record) =
        (measure(&probe, Host::Worker), percentile_95(&probe, &cards));
    let urls: Pages<'_> = packages.values().map(|pages| (pages[0].0, Vec::new())).collect();
    let [few, many] = ["match", "match-among-1000"]
        .map(|workload| probe.seconds(workload, &urls, 3000) * 1e6 / urls.len() as f64);
    say(format!(
        "matching a URL: {few:.1} µs among the built-in packages, {many:.1} µs among 1,000"
    ));
    let content = probe.megabytes_a_second("content", &articles);
    drop(probe);

    let (node, worker) = (peers::on_node(), peers::worker());
    let peer = |name: &str, figure: &str| node[name][figure].as_f64().unwrap();
    let (rewriter, [hits, bare_hits]) =
        (peers::html_rewriter(&worker, &cards), hits::beside(&worker));
    drop(worker);
    let cheerio: BTreeMap<_, _> = typed.keys().map(|id| (id, peer("cheerio", id))).collect();
    say(format!(
        "peers' MB/s: metascraper {:.1}, HTMLRewriter {rewriter:.0}, cheerio {cheerio:.1?}",
        peer("metascraper", "mbPerSecond")
    ));
    say(format!(
        "a record at the 95th percentile: {slow_record:.1} ms, metascraper {:.0} ms",
        peer("metascraper", "p95Ms")
    ));
    say(format!("hits a second: {hits:.0}, the bare Worker {bare_hits:.0}"));
    let native_content = Probe::start(Host::Native).megabytes_a_second("content", &articles);
    let [trafilatura, resiliparse, readability] = peers::of_content();
    say(format!(
        "content MB/s: in workerd {content:.0}, natively {native_content:.0}; \
         trafilatura {trafilatura:.1}, resiliparse {resiliparse:.0}, Readability {readability:.2}"
    ));
    let ratios = [
        ("record_vs_metascraper", record / peer("metascraper", "mbPerSecond")),
        ("record_vs_htmlrewriter", record / rewriter),
        ("record_vs_bare_scan", record / scan),
        ("typed_vs_cheerio", geometric_mean(typed.iter().map(|(id, ours)| ours / cheerio[id]))),
        ("content_vs_trafilatura", native_content / trafilatura),
        ("content_vs_resiliparse", native_content / resiliparse),
        ("content_vs_readability", content / readability),
        ("hit_vs_bare_worker", hits / bare_hits),
    ];
    if only_ratios {
        return println!(
            "{}",
            ratios
                .map(|(name, ratio)| (name, (ratio * 100.0).round() / 100.0))
                .into_iter()
                .collect::<Value>()
        );
    }
    for host in [Host::Spin, Host::Native] {
        match obstacle(host) {
            Some(reason) => say(format!("{}: skipped, since {reason}", host.name())),
            None => drop(measure(&Probe::start(host), host)),
        }
    }
    ratios.iter().for_each(|(name, ratio)| println!("{name:<24}{ratio:>7.2}"));
}
