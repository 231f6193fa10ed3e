//! What a robots.txt allows.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::time::Duration;

use proptest::prelude::*;
use sitely_fetch::RobotsRules;

const AGENT: &str = "sitely/0.1 OpenSite/0.1";

fn allows(text: &str, path: &str) -> bool {
    RobotsRules::new(text, AGENT).allows(&format!("https://site.test{path}").parse().unwrap())
}

#[test]
fn a_pattern_matches_however_it_is_spelled() {
    for (pattern, path, is_match) in [
        ("*/test", "/test", true),
        ("*/test", "/a/test/b", true),
        ("*.pdf$", "/a.pdf", true),
        ("*.pdf$", "/a.pdf?x", false),
        ("*?", "/a?b", true),
        ("private", "/private/a", true),
        ("/a$b", "/a$b", true),
        ("/$", "/a", false),
        ("/köln", "/k%c3%b6ln", true),
        ("/%7Ea", "/~a", true),
        ("/a%2Fb", "/a/b", false),
        ("/a%2A", "/a*", true),
        ("/a%2A", "/ab", false),
        ("/?u=http://a", "/?u=http%3A%2F%2Fa", true),
        ("/", "/robots.txt", false),
    ] {
        assert_eq!(
            allows(&format!("User-agent: *\nDisallow: {pattern}"), path),
            !is_match,
            "{pattern} and {path}"
        );
    }
}

#[test]
fn a_group_is_found_by_its_product_token() {
    for (agent, applies) in [
        ("sitely/0.1", true),
        ("Sitely/2 (+https://a.test)", true),
        ("sitely*", true),
        ("sitely-news", false),
        ("site", false),
    ] {
        assert_eq!(
            allows(&format!("User-agent: {agent}\nDisallow: /\n\nUser-agent: *\nAllow: /"), "/a"),
            !applies,
            "{agent}"
        );
    }
}

#[test]
fn a_delay_ends_no_group_and_is_for_the_agents_above_it() {
    let text = "\u{feff}User-agent: *\r\nCrawl-delay: 2\r\nUser-agent: other\r\nCrawl-delay: 30\r\nDisallow: /a # why";
    assert!(!allows(text, "/a"));
    assert_eq!(RobotsRules::new(text, AGENT).crawl_delay, Some(Duration::from_secs(2)));
}

#[test]
fn the_line_that_the_size_limit_cuts_is_left_out() {
    let text = format!(
        "User-agent: *\nDisallow: /\n#{}\nAllow: /a/long/path",
        "x".repeat(500 * 1024 - 38)
    );
    assert!(!allows(&text, "/a/long/path"));
}

proptest! {
    #[test]
    fn the_longer_rule_wins_in_any_order(start in "(/[a-cé%]{1,3}){1,3}", more in "[x-z]{1,3}", noise in "[^\r\n:]{0,20}") {
        let rules = [format!("Disallow: {start}"), format!("#{noise}"), format!("Allow: {start}/{more}")];
        for text in [rules.join("\n"), rules.iter().rev().cloned().collect::<Vec<_>>().join("\r")] {
            let text = format!("User-agent: *\n{text}");
            prop_assert_eq!([format!("{start}/{more}"), format!("{start}/0")].map(|path| allows(&text, &path)), [true, false]);
        }
    }
}
