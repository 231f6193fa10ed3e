//! The stream answers early, holds little, and stays within its limits.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

use sitely_extract::{
    Driver, Extracted, Extraction, LimitError, Limits, Options, Plan, Query, ReplayReason,
    Selector, Take,
};

fn all(css: &str, take: Take) -> Query {
    Query::all(Selector::parse(css).unwrap(), take)
}

fn run(query: Query, page: &str) -> Extracted {
    Extraction::run(&Plan::new(vec![query]), &Options::default(), page.as_bytes()).unwrap()
}

fn texts(css: &str, take: Take, page: &str) -> Vec<String> {
    let extracted = run(all(css, take), page);
    extracted.matches[0]
        .found
        .iter()
        .map(|found| found.value.as_str().unwrap().to_owned())
        .collect()
}

fn long_page() -> String {
    let rows =
        "<section><h2>Title</h2><p>Some <b>words</b><ul><li>one<li>two</ul></section>".repeat(5000);
    format!(
        "<!doctype html><meta name=top content=1><title>Long</title><main>{rows}</main><meta name=end content=2>"
    )
}

#[test]
fn selects_what_a_browser_would() {
    assert_eq!(texts("ul > li", Take::Text, "<ul><li>a<li>b</ul>"), ["a", "b"]);
    assert_eq!(
        texts("table > tbody > tr > td", Take::Text, "<table><td>a<td>b</table>"),
        ["a", "b"]
    );
    assert_eq!(
        texts("head > title", Take::Text, "<title>a &amp;lt; b</title><svg><title>c</title></svg>"),
        ["a &lt; b"]
    );
    assert_eq!(texts("b", Take::Text, "<p><b>a<p>b"), ["a", "b"]);
    assert_eq!(
        texts(
            "[href='?a&b']",
            Take::Attribute("title".into()),
            "<a href='?a&amp;b' title='&copy=1 &copy'>"
        ),
        ["&copy=1 ©"]
    );
    assert_eq!(
        texts(":not(p.a):is(p, i)", Take::Text, "<p class=a>a<p>b<i class=a>c"),
        ["bc", "c"]
    );
    assert_eq!(texts(".A", Take::Text, "<p class=a>quirks"), ["quirks"]);
    assert!(
        texts(
            ".A, i",
            Take::Text,
            "<!doctype html><p class=a><template><i></i></template><noscript><i>"
        )
        .is_empty()
    );
}

#[test]
fn takes_text_and_markup() {
    let page = "<div>own <b title='\"'>bold</b><script>a<b</script><br>next<pre>\n  x\n  y</pre><!--note--></div>";
    assert_eq!(texts("div", Take::OwnText, page), ["own next"]);
    assert_eq!(texts("div", Take::Lines, page), ["own bold\nnext\n  x\n  y"]);
    assert_eq!(texts("b", Take::OuterHtml, page), ["<b title=\"&quot;\">bold</b>"]);
    let dropped =
        run(all("div", Take::Html).dropping(Selector::parse_relative("b, > pre").ok()), page);
    assert_eq!(dropped.matches[0].found[0].value, "own <script>a<b</script><br>next<!--note-->");
}

#[test]
fn metadata_builds_no_tree() {
    let extracted = run(all("meta", Take::Attribute("content".into())), &long_page());
    assert_eq!((extracted.matches[0].found.len(), extracted.report.replayed), (2, None));
    assert!(
        extracted.report.peak_nodes <= 6,
        "only the open elements are held, not {}",
        extracted.report.peak_nodes
    );
}

#[test]
fn regions_are_held_one_at_a_time() {
    let extracted = run(all("section:has(b) > h2", Take::Text), &long_page());
    assert_eq!((extracted.matches[0].found.len(), extracted.report.replayed), (5000, None));
    assert!(extracted.report.peak_nodes < 20, "{}", extracted.report.peak_nodes);
}

#[test]
fn a_first_match_settles_as_soon_as_nothing_can_move_it() {
    let plan = Plan::new(vec![Query::first(Selector::parse("p").unwrap(), Take::Text)]);
    let settled_after = |page: &str| {
        let mut extraction = Extraction::new(&plan, &Options::default());
        extraction.write(page.as_bytes()).unwrap();
        extraction.matches()[0].settled
    };
    assert!(!settled_after("<p>one"));
    assert!(settled_after("<p>one</p>"));
    assert!(
        !settled_after("<table><td><p>one</p>"),
        "a later paragraph can be moved in front of the table"
    );
    assert!(settled_after("<table><td><p>one</p></table>"));
}

#[test]
fn replays_what_a_browser_would_rearrange() {
    for (page, reason, expected) in [
        ("<table><td><p>in</td><p>out</table>", ReplayReason::ContentOutsideCells, "out"),
        ("<b><p>bold</b> plain", ReplayReason::MisnestedFormatting, "bold plain"),
        ("<svg/><script>'<p>'</script><p>real", ReplayReason::ForeignContent, "real"),
        ("<script async=>'<p>'</script><p>real", ReplayReason::RareSyntax, "real"),
    ] {
        let extracted = run(all("p", Take::Text), page);
        assert_eq!(
            (extracted.report.replayed, extracted.matches[0].found[0].value.as_str()),
            (Some(reason), Some(expected))
        );
    }
}

#[test]
fn each_limit_stops_both_drivers() {
    let mut limits = Limits::default();
    (limits.nodes, limits.steps, limits.captured_bytes) = (3000, 100_000, 200_000);
    let attributes = |each: &str| {
        (0..200_000).map(|name| each.replace('#', &name.to_string())).collect::<String>()
    };
    for (css, page, error) in [
        ("p", format!("&a<p title='>'{}>", attributes(" a#='b c'")), LimitError::Attributes(1024)),
        ("p", format!("<b><p></b></a=\"{}>", attributes("/a#")), LimitError::Attributes(1024)),
        ("[a1]", attributes("<body a#>"), LimitError::Attributes(1024)),
        ("p", "<div>".repeat(511), LimitError::Depth(512)),
        ("p", "<b><div>".repeat(100_000), LimitError::Depth(512)),
        ("body", "<br>".repeat(3000), LimitError::Nodes(3000)),
        ("h1 ~ hr", "<hr>".repeat(1000), LimitError::Steps(100_000)),
        ("div", "<div>".repeat(100) + &"x".repeat(3000), LimitError::CapturedBytes(200_000)),
    ] {
        let plan = Plan::new(vec![all(css, Take::Text)]);
        for driver in [Driver::Stream, Driver::Tree] {
            let outcome = Extraction::run(
                &plan,
                &Options { driver, limits, ..Options::default() },
                page.as_bytes(),
            );
            assert_eq!(outcome.err(), Some(error), "{css} with {driver:?}");
        }
    }
    assert_eq!(texts("div:empty", Take::Name, &"<div>".repeat(510)), ["div"]);
    assert_eq!(
        texts("li:nth-child(odd)", Take::Name, &"<li>".repeat(20_000)).len(),
        10_000,
        "unclosed items are siblings"
    );
}

#[test]
fn a_long_value_or_comment_is_no_long_list_of_attributes() {
    let words = "1 2 ".repeat(10_000);
    let page =
        format!("<b><p></b><script>a<b</script><!-- {words} --><svg><path d='{words}'/></svg>");
    let extracted = run(all("path", Take::Attribute("d".into())), &page);
    assert!(extracted.report.replayed.is_some());
    assert_eq!(extracted.matches[0].found[0].value, words);
}

#[test]
fn a_bad_selector_names_its_fault() {
    for (css, reason) in [
        ("", "is missing"),
        ("p >", "nothing after it"),
        ("a:hover", "`:hover` is not supported"),
        ("p::text", "`::text` is not supported"),
        ("p:contains(two words)", "one quoted string"),
        ("[href=/a]", "needs quotes"),
        (":is(p, .1)", "is missing"),
        (&":not(".repeat(400), "stray or missing"),
        (&"p ".repeat(2000), "2048 bytes"),
    ] {
        let error = Selector::parse(css).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn late_attributes_cost_a_replay_only_where_they_are_read() {
    let page = "<body><p itemscope>a</p><body class=late>";
    let replayed = |css, take| run(all(css, take), page).report.replayed;
    assert_eq!(replayed("[itemscope]", Take::Microdata), None);
    assert_eq!(replayed("p", Take::OuterHtml), None);
    for (css, take) in [(".late p", Take::Text), ("body", Take::OuterHtml), ("html", Take::Html)] {
        assert_eq!(replayed(css, take), Some(ReplayReason::LateAttributes), "{css}");
    }
    assert!(texts("body", Take::OuterHtml, page)[0].starts_with(r#"<body class="late">"#));
}
