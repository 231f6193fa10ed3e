//! Whatever a page has, its text never becomes live markup, and nothing overflows.

use proptest::collection::vec;
use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::prose;

#[rustfmt::skip]
const SOUP: &[&str] = &[
    "<p>", "<b>", "</b>", "<i>", "</i>", "<s>", "<code>", "</code>", "<pre>", "</pre>", "<br>", "<li>", "<ol>", "</ol>",
    "<blockquote>", "<table>", "<tr>", "<td>", "<td colspan=2>", "</table>", "<h2>", "</h2>", "<hr>", "</a>", "<a href=/x>",
    "<a href='javascript:alert(1)'>", "<a href='mailto:a b<c>`'>", "<img src=a.png alt='](javascript:x)<b>'>", "<svg>",
    "<img src='data:text/html,x'>", "<math><mi>", "</math>", "<script type=math/tex>", "</script>", "<template>",
    "<sup><a href=#n>1</a></sup>", "<p id=n>", "&lt;script&gt;", "&lt;img src=x onerror=y&gt;", "&lt;javascript:x&gt;",
    "[a](javascript:x)", "[a]: javascript:x", "javascript:x", "(javascript:x)", "[a]", "`", "```", "\\", "$", "|", "!", "&amp;",
    " ", "\n", "word ", "é", "*", "~~~", ":", "{", "\0", "<",
    "<script src=mathjax.js></script>", r"\(", r"\)", "$$", "<sup>", "<sub>",
];

#[track_caller]
fn assert_inert(markdown: &str) {
    let extended = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH
        | Options::ENABLE_STRIKETHROUGH;
    for event in [Options::empty(), extended]
        .into_iter()
        .flat_map(|options| Parser::new_ext(markdown, options))
    {
        let is_live = match &event {
            Event::Html(_) | Event::InlineHtml(_) => true,
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                dest_url.starts_with("javascript:") || dest_url.starts_with("data:")
            }
            _ => false,
        };
        assert!(!is_live, "{event:?} in\n{markdown}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases * 8, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_soup_gives_live_markup(parts in vec(proptest::sample::select(SOUP), 0..30), size in 10..100_usize) {
        let prose = prose(&parts.concat());
        assert_inert(&prose.markdown());
        prose.chunks(size).iter().for_each(|chunk| assert_inert(&chunk.markdown));
        let html = prose.html();
        prop_assert!(!["<script", "=\"javascript:", "<img src=x", "<svg", "src=\"data:"].iter().any(|live| html.contains(live)), "{}", html);
    }
}

#[test]
fn a_dollar_cannot_open_a_formula_that_ends_in_code() {
    assert_inert(&prose("$<code>$&lt;script&gt;").markdown());
}

#[test]
fn deep_pages_and_wide_spans_stay_small() {
    for open in
        ["<div>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<b>", "<math><mrow>", "<h1><div>"]
    {
        let markdown = prose(&format!("first{}", format!("{open}x").repeat(5000))).markdown();
        assert!(
            markdown.starts_with("first") && markdown.len() < 50_000,
            "{open}: {}",
            markdown.len()
        );
    }
    let spans = format!("<table>{}", "<tr><td colspan=999 rowspan=999>a<td>b".repeat(2000));
    assert!(prose(&spans).markdown().len() < 10 * spans.len());
    let linked = format!("<a href='/{}'>{}", "a".repeat(4000), "<div>x</div>".repeat(20_000));
    let indented = format!("{}<pre>{}", "<ol start=9999><li>".repeat(12), "x\n".repeat(200_000));
    for prose in [prose(&linked), prose(&indented)] {
        assert!(prose.is_cut_short && prose.markdown().len() < 10 << 20);
    }
    let reopened = format!("<p><b class={}>x{}", "a".repeat(100_000), "<p>x".repeat(50_000));
    assert!(prose(&reopened).text().len() < 1000);
    let headed =
        format!("<table><tr><th>{}<th>b{}", "a ".repeat(2000), "<tr><td>1<td>2".repeat(500));
    assert!(prose(&headed).chunks(100).len() < 200);
}
