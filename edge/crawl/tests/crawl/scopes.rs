use sitely_crawl::{Pattern, Scope, page_key};

use crate::url;

#[test]
fn spellings_of_one_page_share_a_key() {
    let key = |text| page_key(&url(text));
    for other in [
        "http://www.a.test/docs/?b=2&a=x+y#top",
        "a.test//docs/index.html?a=x%20y&b=2&utm_source=z&ref=home",
        "A.TEST:443/%64ocs;jsessionid=1?PHPSESSID=2&a=x+y&b=2&sid=0123456789abcdef",
    ] {
        assert_eq!(key(other), key("https://a.test/docs?a=x+y&b=2"), "{other}");
    }
    for other in ["a.test/Docs", "a.test/docs?sid=7", "a.test:8443/docs", "b.a.test/docs"] {
        assert_ne!(key(other), key("a.test/docs"), "{other}");
    }
}

#[test]
fn a_scope_is_its_folder_and_its_patterns() {
    let mut scope = Scope::around(url("https://www.a.test/docs/intro"));
    scope.exclude = ["*.pdf$", "/docs/café", r"^/docs/v\d", "*?print"]
        .map(|own| Pattern::parse(own).unwrap())
        .into();
    let filter = scope.filter().unwrap();
    assert_eq!(filter.within("http://a.test/docs?ref=x"), Some(url("https://www.a.test/docs")));
    for path in
        ["/docs-old/a", "/", "/docs/a.pdf?x=1", "/docs/café/1", "/docs/v2/a", "/docs/a?print=1"]
    {
        assert_eq!(filter.within(&format!("a.test{path}")), None, "{path}");
    }
    assert_eq!(filter.within("blog.a.test/docs/a"), None);

    let wide = Scope { has_subdomains: true, ..Scope::around(url("a.test")) }.filter().unwrap();
    assert!(wide.within("blog.a.test/a").is_some() && wide.within("spa.test/").is_none());
    assert!(["blog", "/blog/.*"].iter().all(|own| Pattern::parse(own).is_err()));
}
