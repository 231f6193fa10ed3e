//! A large sitemap, walked to its end across slices and a restart.

use std::collections::HashSet;
use std::time::Duration;

use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::Reply;
use sitely_e2e::sitemap::{gzip, walk, xml};
use xtask::Host;

const PAGES: usize = 5000;
const RATE: u32 = 20;

pub fn five_thousand_urls(host: Host) {
    let mut service = Deployment::start(host, &[("FETCH_DEFAULT_RPS", &RATE.to_string())]);
    let pages: Vec<_> =
        (0..PAGES).map(|number| format!("https://large.test/page/{number}")).collect();
    for url in &pages {
        service.origin.serve(url, Reply::html(format!("<title>{url}</title>")));
    }
    service.origin.serve(
        "https://large.test/robots.txt",
        Reply::html("Sitemap: https://large.test/all.xml.gz"),
    );
    service.origin.serve(
        "https://large.test/all.xml.gz",
        Reply::status(200).body(gzip(&xml("urlset", "url", pages.clone()))),
    );

    service.restart(&[("OPENSITE_WALK", "large.test")]);
    let before = walk(&service, 20).len();
    service.restart(&[]);
    let at_restart = service.origin.visits("https://large.test/page/").len();
    let slices = before + walk(&service, 1000).len();

    let visits = service.origin.visits("https://large.test/page/");
    assert!((1..PAGES).contains(&at_restart));
    assert_eq!(visits.len(), PAGES, "each page is read once");
    assert_eq!(
        service.listed("large.test", 200).into_iter().collect::<HashSet<_>>(),
        pages.into_iter().collect()
    );
    let in_a_second = |start: usize| {
        visits[start..]
            .iter()
            .take_while(|visit| visit.started - visits[start].started < Duration::from_secs(1))
            .count()
    };
    let (busiest, took) =
        ((0..PAGES).map(in_a_second).max().unwrap(), visits[PAGES - 1].started - visits[0].started);
    println!(
        "{PAGES} pages in {took:.0?} and {slices} slices, restarted after {at_restart}; at most {busiest} in any second, at a rate of {RATE}"
    );
    // A second that starts with one request can end with another.
    assert!(busiest <= RATE as usize + 1 && took >= Duration::from_secs(PAGES as u64 - 2) / RATE);
}
