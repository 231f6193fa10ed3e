//! The stream equals the tree on generated tag soup, cut anywhere.
//!
//! The seed is fixed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` search further.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, TestCaseError, TestRunner};
use sitely_extract::{
    Driver, Extraction, Limits, Options, Plan, Query, Selector, SourceReader, Take,
};

const COMMON: &str = "div div span span p p a b i li ul section h1 h2 x-y dl dt dd";
const TABLE: &str = "table table tr tr td td th tbody thead tfoot caption colgroup col";
const FOREIGN: &str =
    "svg svg g path title desc foreignObject math mi mtext mrow annotation-xml font a style";
const RARE: &str = "html head body meta link title script style noscript template form button select option \
    optgroup textarea pre br hr img image input object nobr font em ruby rb rt rp rtc xmp iframe noframes \
    dialog search address center ol frameset frame plaintext source listing DIV";

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "", "", "", "", " class=a", " class='a b'", " CLASS=\"B\"", " id=x", " id=y class=b", " class=a class=b",
    " class='&#97;'", " title='1&amp;2 &copy=3 &lt'", " title=\"a\r\nb>\"", " href=/", " type=hidden", " lang=en-GB",
    " itemscope itemtype=https://schema.org/Thing", " itemprop=name", " itemscope itemref=x", " viewBox=1 xlink:href=u",
    " title", " title=", "/", " colspan=2", " rowspan=2",
];

#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "x", "y z", " ", "\n", "\r\n", "\r", "é漢😀", "&amp;", "&amp;lt;", "&notit;", "&#x41;", "&#128;", "&#0;", "&nbsp",
    "&", "&am", "p;", "a < b", "<!--c-->", "<!-- <p> -->",
];

#[rustfmt::skip]
const ODDITIES: &[&str] = &[
    "</>", "<![CDATA[ <b> ]]>", "\0", "<!>", "<?x?>", "<!-->", "<!--a--!>", "<!--a--->", "&#32;", "&#10;", "<", "</", "<p a='",
    "<!doctype html>", "</ x>", "</p a='>'>", "<!--", "<script><!--<script></script>", "\u{feff}",
];

const DOCTYPES: &[&str] = &[
    "",
    "<!DOCTYPE html>",
    "<!DOCTYPE html>",
    "<!DOCTYPE HTML PUBLIC \"-//W3C//DTD HTML 3.2//EN\">",
];

#[rustfmt::skip]
const SELECTORS: &[&str] = &[
    "*", "html", "head", "body", "head > *", "title", "meta", "p", "li", "a", "b", "td", "tbody", "img", "svg *", "form *",
    "ul > li", "div p", "b > *", "table > tbody > tr > td", "option", "pre", ".a", ".b", "#x", "span.a", "[title]",
    "[title*='&']", "[viewBox]", ".a .b", "div.a > span", ":root > *", ":not(div.a)", "p:not(.a *)", ":is(p, li) > :is(a, b)",
    "li:nth-child(2)", ":nth-of-type(odd)", ":first-child", "li:last-child", "span:only-child", "p:nth-last-of-type(2)",
    ":nth-child(2 of .a)", ":nth-last-child(1 of :has(b))", "p + p", "h1 ~ .a", "li + li span", ":empty", "p:empty + *",
    "div:has(> p)", "div:has(.a b) span", "p:has(+ div)", "h1:has(~ p) ~ span", "div:not(:has(a))", "tr:has(> th) > td",
    "li:last-child a", "dt:contains(x) + dd", "p:contains('y z')", ":is(div:has(b) *)", ":any-link", "p:lang(en)",
    "[itemscope]", "foreignObject > *", "h1, .b, li > a", "[itemprop~=name]", "a[href='/']", "[title^='1&']", "[class=a]",
    ":is(li, .a > b, [id=y])", ":where(div :is(a, p + *)) > span", "b[title='']",
];

#[rustfmt::skip]
const RELATIVE: &[&str] = &[
    ":scope", "*", "> *", "a", ".a b", "+ *", "+ * + *", "+ li .a", "~ p", "> :last-child", ":scope:nth-child(2)", "span:not(.a *)",
    "div:contains(x) b",
];

fn name(pools: &[&'static str]) -> impl Strategy<Value = &'static str> + Clone + use<> {
    select(pools.iter().flat_map(|pool| pool.split_whitespace()).collect::<Vec<_>>())
}

/// Tags in any order at all.
fn soup(pools: &[&'static str]) -> BoxedStrategy<String> {
    let piece = prop_oneof![
        20 => (name(pools), select(ATTRIBUTES)).prop_map(|(name, attributes)| format!("<{name}{attributes}>")),
        12 => name(pools).prop_map(|name| format!("</{name}>")),
        8 => select(TEXTS).prop_map(String::from),
        1 => select(ODDITIES).prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat()).boxed()
}

/// Nested markup with some end tags left out, which stays in the stream for longer than soup does.
fn sloppy() -> BoxedStrategy<String> {
    let leaf = prop_oneof![6 => select(TEXTS).prop_map(String::from), 1 => name(&[COMMON, TABLE, RARE]).prop_map(|name| format!("</{name}>"))];
    let wrappers = select(
        &[
            ("<table><tr><td>", "</table>"),
            ("<table> <tr><th>", "<td></td></tr> </table>"),
            ("<table><caption>", "<col><tfoot><td></table>"),
            ("<svg><g><title>", "</title><path/></g></svg>"),
            ("<svg><foreignObject>", "</foreignObject></svg>"),
            ("<math><mi>", "</mi></math>"),
            ("<template>", "</template>"),
            ("<select><option>", "<option></select>"),
            ("<form><div>", "</form></div>"),
        ][..],
    );
    let node = leaf.prop_recursive(5, 40, 4, move |inner| {
        let children = prop::collection::vec(inner, 0..5).prop_map(|children| children.concat());
        let element = (name(&[COMMON, COMMON, COMMON, RARE]), select(ATTRIBUTES), children.clone(), 0..6);
        prop_oneof![
            5 => element.prop_map(|(name, attributes, children, omit)| {
                let end = if omit == 0 { String::new() } else { format!("</{name}>") };
                format!("<{name}{attributes}>{children}{end}")
            }),
            1 => (wrappers.clone(), children).prop_map(|((start, end), children)| format!("{start}{children}{end}")),
        ]
    });
    prop::collection::vec(node, 1..5).prop_map(|nodes| nodes.concat()).boxed()
}

/// A query in a form that prints well when a case fails.
#[derive(Debug, Clone)]
struct Ask {
    css: &'static str,
    first: bool,
    take: Take,
    drop: Option<&'static str>,
    child: Option<(&'static str, Take)>,
}

impl Ask {
    fn query(&self) -> Query {
        let relative = |css| Selector::parse_relative(css).unwrap();
        let ask = if self.first { Query::first } else { Query::all };
        let children =
            self.child.iter().map(|(css, take)| ask(relative(css), take.clone())).collect();
        ask(Selector::parse(self.css).unwrap(), self.take.clone())
            .dropping(self.drop.map(relative))
            .with_children(children)
    }
}

fn ask() -> impl Strategy<Value = Ask> {
    use Take::*;
    let take = select(vec![
        Nothing,
        Attribute("title".into()),
        Text,
        Text,
        OwnText,
        Lines,
        Html,
        OuterHtml,
        Microdata,
        Rows,
        Pairs,
    ]);
    let child = prop::option::weighted(0.25, (select(RELATIVE), take.clone()));
    (select(SELECTORS), any::<bool>(), take, prop::option::weighted(0.1, select(RELATIVE)), child)
        .prop_map(|(css, first, take, drop, child)| Ask { css, first, take, drop, child })
}

/// Returns whether the stream answered by itself.
fn check(page: &str, asks: &[Ask], chunk_size: usize) -> Result<bool, TestCaseError> {
    let plan = Plan::new(asks.iter().map(Ask::query).collect());
    let options = Options { content_type: Some("text/html; charset=utf-8"), ..Options::default() };
    let tree =
        Extraction::run(&plan, &Options { driver: Driver::Tree, ..options }, page.as_bytes())?;

    let mut stream = Extraction::new(&plan, &options);
    for chunk in page.as_bytes().chunks(chunk_size) {
        stream.write(chunk)?;
    }
    // The documented exceptions aside, stopping early changes nothing.
    if !["<html", "<body", "<frameset"].iter().any(|late| page.contains(late)) {
        for (early, whole) in stream.matches().iter().zip(&tree.matches) {
            prop_assert!(
                whole.found.starts_with(&early.found),
                "{early:?} is no start of {whole:?}"
            );
        }
        let mut source = SourceReader::new(options.content_type, &["script"], 100);
        source.write(page.as_bytes());
        let queries: Vec<_> = plan.queries().iter().collect();
        prop_assert_eq!(
            source.finish().select(&queries, Limits::default()),
            (tree.matches.clone(), None)
        );
    }
    let stream = stream.finish()?;
    prop_assert_eq!(stream.matches, tree.matches);
    Ok(stream.report.replayed.is_none())
}

/// A stream that replayed everything would agree too, so it must answer `min_share` of the cases.
fn assert_agreement(markup: BoxedStrategy<String>, min_share: f64) {
    let defaults = Config::default();
    let config = Config { cases: defaults.cases.max(5_000), failure_persistence: None, ..defaults };
    let (cases, streamed) = (config.cases, Cell::new(0));
    let inputs = (
        select(DOCTYPES),
        markup,
        prop::collection::vec(ask(), 1..4),
        prop_oneof![1..8_usize, 8..400_usize],
    );
    let outcome = TestRunner::new(config).run(&inputs, |(doctype, markup, asks, chunk_size)| {
        streamed.set(
            streamed.get() + u32::from(check(&format!("{doctype}{markup}"), &asks, chunk_size)?),
        );
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let share = f64::from(streamed.get()) / f64::from(cases);
    assert!(share >= min_share, "only {share:.2} of the cases were answered without a replay");
}

#[test]
fn on_unclosed_stray_and_misnested_tags() {
    assert_agreement(soup(&[COMMON]), 0.7);
}

#[test]
fn on_tables() {
    assert_agreement(
        soup(&[TABLE, TABLE, TABLE, "b p form input script template object select"]),
        0.4,
    );
}

#[test]
fn on_svg_and_mathml() {
    assert_agreement(soup(&[FOREIGN, FOREIGN, "p div table td template"]), 0.3);
}

#[test]
fn on_rare_elements() {
    assert_agreement(soup(&[COMMON, RARE]), 0.5);
}

#[test]
fn on_the_head() {
    assert_agreement(soup(&["html head head body meta title script noscript template br p"]), 0.3);
}

#[test]
fn on_sloppy_nested_markup() {
    assert_agreement(sloppy(), 0.5);
}
