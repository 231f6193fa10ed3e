//! The two drivers agree on every saved real page, and what is read from those pages is right.

mod packages;
mod right_values;
mod state;

use sitely_e2e::{corpus, trial};
use sitely_extract::{Driver, Extraction, JsonLd, Limits, Options, Plan, Query, Selector, Take};

/// Asked one plan to a group, since what the stream skips depends on the whole plan.
#[rustfmt::skip]
const GROUPS: &[&[&str]] = &[
    &["title", "head > meta", "meta[property^='og:']", "link[rel~=canonical]", JsonLd::SELECTOR, "html", "body > *"],
    &["h1, h2, h3", "p", "ul > li", "td", "a", "b, i, font", "table > tbody > tr", "option", "pre", "svg *", "form input", "dl dd"],
    &[".content p", "#content a[href]", "div.container > div", "[class*=title]", "a:not([href^=http], .external)", "img[alt='']"],
    &["li:nth-child(2)", "p:first-of-type", "h2 + p", "h2 ~ ul > li:first-child", "tr:nth-child(odd) > td", "dt + dd"],
    &["li:last-child", "p:has(> a)", "span:empty", "tr:has(th) td", "a:only-child", "p:contains('the')", "h2:has(+ p)"],
    &["div:has(> h2) > p", "ul:not(:has(ul)) li:nth-last-child(2)", ":is(section, article) :where(h2, h3)", "th:contains(e) + td"],
];

fn main() {
    let tests: [(&str, fn()); 11] = [
        ("selectors_agree_on_cards", || selectors_agree("cards")),
        ("selectors_agree_on_recipes", || selectors_agree("recipes")),
        ("selectors_agree_on_sites", || selectors_agree("sites")),
        ("extends_alone_reads_recipes", right_values::extends_alone_reads_recipes),
        ("records_are_right", right_values::records_are_right),
        ("prices_are_right", right_values::prices_are_right),
        ("state_is_read_from_scripts", state::is_read_from_scripts),
        ("feeds_are_read", state::feeds_are_read),
        ("packages_agree_and_fit_their_schemas", packages::agree_and_fit_their_schemas),
        ("packages_give_the_right_values", packages::give_the_right_values),
        ("packages_cost_nothing_until_they_are_used", packages::cost_nothing_until_they_are_used),
    ];
    sitely_e2e::run(
        tests.map(|(name, test)| trial(name.to_owned(), corpus::obstacle(), test)).into(),
    )
    .exit();
}

fn queries(group: &[&str]) -> Vec<Query> {
    let query = |css: &&str| {
        // Reading the text of these would record the whole page, and leave nothing to skip.
        let take = if ["html", "body > *", "div.container > div"].contains(css) {
            Take::Attribute("class".into())
        } else {
            Take::Text
        };
        Query::all(Selector::parse(css).unwrap(), take)
    };
    group.iter().map(query).collect()
}

fn selectors_agree(set: &str) {
    let mut groups: Vec<_> = GROUPS.iter().map(|group| queries(group)).collect();
    let markup = [
        ("[itemscope]", Take::Microdata),
        ("h1, li > a, figure", Take::OuterHtml),
        ("table, blockquote", Take::Lines),
        ("table", Take::Rows),
        ("table, dl", Take::Pairs),
    ];
    groups.push(markup.map(|(css, take)| Query::all(Selector::parse(css).unwrap(), take)).into());
    let whole = Plan::new(groups.concat());
    let mut limits = Limits::default();
    limits.captured_bytes = 256 << 20;
    let options = Options { limits, ..Options::default() };

    let (pages, mut streamed, mut matched) = (corpus::pages(set, ""), 0, 0);
    for (index, page) in pages.iter().enumerate() {
        let bytes = page.bytes();
        let mut expected =
            Extraction::run(&whole, &Options { driver: Driver::Tree, ..options }, &bytes)
                .unwrap()
                .matches
                .into_iter();
        for (number, group) in groups.iter().enumerate() {
            let (plan, chunk_size) =
                (Plan::new(group.clone()), [61, 1460, 16_384, 1 << 20][(index + number) % 4]);
            let mut stream = Extraction::new(&plan, &options);
            bytes.chunks(chunk_size).for_each(|chunk| stream.write(chunk).unwrap());
            let stream = stream.finish().unwrap();
            streamed += usize::from(stream.report.replayed.is_none());
            for (found, query) in stream.matches.iter().zip(group) {
                assert!(
                    Some(found) == expected.next().as_ref(),
                    "{}, in chunks of {chunk_size}: {query:?}",
                    page.file
                );
                matched += found.found.len();
            }
        }
    }
    assert!(matched > 100 * pages.len(), "only {matched} matches were compared");
    assert!(
        streamed * 10 > pages.len() * groups.len() * 8,
        "only {streamed} readings needed no replay"
    );
}
