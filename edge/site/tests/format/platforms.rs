//! `platform = true`.

use sitely_site::parse_url;

use crate::{assert_mentions, compile};

fn platform(site: &str, page: &str) -> String {
    format!(
        "site = {{ id = 'forum', name = 'Forum', version = '1.0.0', platform = true{site} }}
         resources.topic = {{ page = 'topic', ttl = 'short', css = 'h1' }}
         [pages.topic]\nurl = '/t/:id'\nvalidate = 'h1'\n{page}"
    )
}

#[test]
fn it_has_a_target_on_any_host_and_claims_only_its_origins() {
    let site = compile(&platform("", "")).unwrap();
    let url = parse_url("http://any.test:8080/t/7").unwrap();
    assert_eq!(site.target(url.clone(), None).unwrap().url, url);
    assert!(!site.covers(&url) && site.hostnames().is_empty());
    assert_mentions(site.target(parse_url("any.test/u/7").unwrap(), None), "/t/:id");
    assert_mentions(
        compile(&platform("", "").replace(", platform = true", "")),
        "`origins` is missing",
    );
}

#[test]
fn its_requests_carry_nothing() {
    for (site, page, mentions) in [
        (", gateway = 'browser'", "", "cannot have a gateway"),
        ("", "request.headers.authorization = '{secret:token}'", "cannot have a secret"),
        ("", "request = { method = 'POST', json = { id = '{id}' } }", "cannot have a body"),
    ] {
        assert_mentions(compile(&platform(site, page)), mentions);
    }
}
