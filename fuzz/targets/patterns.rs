//! A URL that a pattern matches stays on its origin, and matches again. The lines are the pattern and the path.
#![no_main]

use sitely_site::builder::{Field, Page};
use sitely_site::{define_site, parse_url};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((pattern, path)) = input.split_once('\n') else { return };
    let site = define_site("t", "T", "1.0.0")
        .origin("site.test")
        .page("p", Page::new(pattern).validate("h1"));
    let Ok(site) =
        site.resource("r", Field::css("h1").with("page", "p").with("ttl", "short")).build()
    else {
        return;
    };
    let Ok(url) = parse_url(&format!("https://site.test{path}")) else { return };
    let Ok(target) = site.target(url, None) else { return };
    assert_eq!(target.url.host_str(), Some("site.test"));
    assert_eq!(site.target(target.url.clone(), None).unwrap().url, target.url);
});
