//! `next` as a number that rises.

use sitely_site::{ReadOptions, Response, Site, parse_url};

use crate::{HEADER, assert_mentions, compile};

fn toml(urls: &str, next: &str) -> String {
    format!(
        "{HEADER}\npages.p = {{ url = {urls}, validate = 'ul', next = {next}, total_pages = 'b' }}\nresources.r = {{ page = 'p', ttl = 'short', each = 'li', default = [] }}"
    )
}

fn next_of(site: &Site, path: &str, body: &str) -> Option<String> {
    let target = site.target(parse_url(&format!("site.test{path}")).unwrap(), None).unwrap();
    let page = target
        .read(&Response::ok(target.url.clone()), ReadOptions::default())
        .run(body.as_bytes())
        .unwrap();
    page.next.map(|url| url.as_str().replace("https://site.test", ""))
}

#[test]
fn it_rises_until_a_page_is_empty() {
    for (urls, next, path, expected) in [
        ("'/all'", "{ count = 'page' }", "/all?sort=new", "/all?sort=new&page=2"),
        ("'/all'", "{ count = 'page', start = 0 }", "/all", "/all?page=1"),
        ("['/all', '/all/:n']", "{ count = 'n' }", "/all?sort=new", "/all/2?sort=new"),
        ("['/all', '/all/:n']", "{ count = 'n' }", "/all/9", "/all/10"),
        ("'/all?from=:from'", "{ count = 'from', step = 25 }", "/all?from=50", "/all?from=75"),
        ("'/all'", "{ count = 'offset', step = 'items' }", "/all?offset=4", "/all?offset=7"),
    ] {
        let site = compile(&toml(urls, next)).unwrap();
        assert_eq!(next_of(&site, path, "<ul><li>a<li>b<li>c").as_deref(), Some(expected));
        assert_eq!(next_of(&site, path, "<ul></ul>"), None);
    }
}

#[test]
fn it_ends_at_the_stated_total() {
    let site = compile(&toml("'/all'", "{ count = 'page' }")).unwrap();
    assert_eq!(
        ["/all?page=2", "/all?page=3"]
            .map(|path| next_of(&site, path, "<b>3</b><ul><li>a").is_some()),
        [true, false]
    );
    assert_mentions(
        compile(&toml("'/all'", "{ count = 'page' }").replace(", default = []", "")),
        "`default = []`",
    );
}
