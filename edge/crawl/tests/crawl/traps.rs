use std::collections::{HashSet, VecDeque};

use http::HeaderMap;
use sitely_crawl::{Lineage, Outline, Verdict, is_worth_fetching, page_key};
use sitely_extract::Limits;
use url::Url;

use crate::url;

/// How many pages a crawl from `start` fetches, and how many of them it keeps.
fn crawl(start: &str, site: impl Fn(&Url) -> String) -> (usize, usize) {
    let mut queue = VecDeque::from([(url(start), Lineage::default())]);
    let (mut seen, mut fetched, mut kept) = (HashSet::from([page_key(&url(start))]), 0, 0);
    while let Some((url, lineage)) = queue.pop_front().filter(|_| fetched < 2000) {
        let page = Outline::of(&url, &HeaderMap::new(), site(&url).as_bytes(), Limits::default());
        fetched += 1;
        if !seen.insert(page.twin_key()) {
            continue;
        }
        let verdict = lineage.judge(&page, page.date_key().is_some_and(|key| !seen.insert(key)));
        kept += usize::from(matches!(verdict, Verdict::New | Verdict::Repeat));
        for link in page.links.iter().filter(|link| is_worth_fetching(link)) {
            let next = lineage.of_link(&page, verdict, link, 2026);
            queue.extend(
                next.filter(|_| seen.insert(page_key(link))).map(|next| (link.clone(), next)),
            );
        }
    }
    (fetched, kept)
}

fn last_number(url: &Url) -> i64 {
    url.as_str().rsplit(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

/// A word of letters that differs for each number.
fn word(number: i64) -> String {
    number.to_string().bytes().map(|digit| char::from(digit + 49)).chain(['x']).collect()
}

#[test]
fn a_calendar_is_left_after_three_empty_pages() {
    let months = |url: &Url| {
        let month = last_number(url);
        let name = ["Jan", "February", "March"][month as usize % 3];
        format!(
            "No events in {name} {month} <a href='?month={}'>Back</a> <a href='?month={}'>On</a> ",
            month - 1,
            month + 1
        )
    };
    assert_eq!(crawl("a.test/events?month=500", months), (7, 1));
    let with_events = |url: &Url| match last_number(url) {
        502 | 505 => months(url) + &word(last_number(url)),
        _ => months(url),
    };
    assert_eq!(crawl("a.test/events?month=500", with_events), (12, 3));
    assert_eq!(
        crawl("a.test/events?month=500", |url| months(url) + &word(last_number(url))).0,
        241
    );
}

#[test]
fn a_counter_ends_but_a_real_chain_does_not() {
    let counter = |url: &Url| format!("Page {0} <a href='/n/{0}'>Next</a>", last_number(url) + 1);
    assert_eq!(crawl("a.test/n/1", counter).0, 51);
    let book = |url: &Url| match last_number(url) {
        300 => "The end".to_owned(),
        number => counter(url) + &word(number),
    };
    assert_eq!(crawl("a.test/n/1", book), (300, 300));
}

#[test]
fn nesting_links_and_combining_filters_end() {
    assert_eq!(crawl("a.test/a/", |_| "<a href='more/'>More</a>".to_owned()), (2, 1));
    assert_eq!(crawl("a.test/a/", |url| format!("{url} <a href='more/'>More</a>")).0, 4);
    let filters = |url: &Url| {
        let query = url.query().unwrap_or_default();
        let links = (0..10).map(|filter| format!("<a href='?{query}&f{filter}=1'>Filter</a>"));
        format!("{} results {}", query.len(), links.collect::<String>())
    };
    assert_eq!(crawl("a.test/shop", filters).0, 11);
}

#[test]
fn nofollow_is_heeded_wherever_it_is_said() {
    let links = |header: &str, head: &str| {
        let headers =
            HeaderMap::from_iter([("x-robots-tag".parse().unwrap(), header.parse().unwrap())]);
        let body = format!(
            "{head}<base href=/b/><a href=c#d>.</a><a rel='ugc NOFOLLOW' href=/e>.</a><a href=mailto:f@g.test>.</a>"
        );
        Outline::of(&url("a.test"), &headers, body.as_bytes(), Limits::default()).links
    };
    for (header, head) in [
        ("otherbot: nofollow", ""),
        ("noindex", "<meta name=robots content='max-image-preview: none'>"),
    ] {
        assert_eq!(links(header, head), [url("a.test/b/c")]);
    }
    for (header, head) in [
        ("noindex, nofollow", ""),
        ("sitely: none", ""),
        ("all", "<meta name=ROBOTS content='index,NoFollow'>"),
    ] {
        assert_eq!(links(header, head), []);
    }
}
