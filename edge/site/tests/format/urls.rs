use proptest::prelude::*;
use sitely_site::{Package, Params, Registry, Site, TargetError, parse_url};

use crate::{assert_mentions, compile};

/// `site` goes in the `[site]` table. Each page has a resource of the same name.
fn site(site: &str, pages: &[(&str, &str)]) -> Site {
    let page = |(key, keys): &(&str, &str)| {
        format!(
            "[pages.{key}]\nvalidate = 'p'\n{keys}\n[resources.{key}]\npage = '{key}'\nttl = 'short'\ncss = 'p'\n"
        )
    };
    let header = format!("[site]\nid = 't{}'\nname = 'T'\nversion = '1.0.0'\n{site}\n", site.len());
    compile(&(header + &pages.iter().map(page).collect::<String>()))
        .unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

/// The page, the URL to fetch, the params and the locale.
fn target(site: &Site, url: &str, locale: Option<&str>) -> Result<String, TargetError> {
    let target = site.target(parse_url(url).unwrap(), locale)?;
    Ok(format!(
        "{} {} {:?} {}",
        target.page.key,
        target.url,
        target.params,
        target.locale.unwrap_or("-")
    ))
}

fn params(pairs: &[(&str, &str)]) -> Params {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

#[test]
fn urls_are_normalised() {
    for (typed, normal) in [
        (
            "  Example.COM/a%7e%2f%zz?utm_medium=x&b=%7e&gclid=1#f ",
            "https://example.com/a~%2F%zz?b=%7e",
        ),
        ("example.com:8080", "https://example.com:8080/"),
        ("//bücher.example./é", "https://xn--bcher-kva.example/%C3%A9"),
        ("http://example.com:80/a/../b?", "http://example.com/b"),
        ("https://example.com/%é%", "https://example.com/%%C3%A9%"),
    ] {
        assert_eq!(parse_url(typed).unwrap().as_str(), normal);
    }
    assert!(
        !parse_url("https://user:hunter2@example.com").unwrap_err().to_string().contains("hunter2")
    );
}

#[test]
fn the_most_specific_pattern_wins() {
    let pages = [
        ("any", "url = '/:slug*'"),
        ("list", "url = ['/news', '/news?p=:page', '/page-:page.html']\nparams.page = '\\d+'"),
        ("other", "url = '/other/'\norigin = 'b.test'"),
    ];
    let site = site("origins = ['a.test', 'b.test']", &pages);
    assert_eq!(
        target(&site, "a.test/news/?x=1&p=2", None).unwrap(),
        r#"list https://a.test/news/?x=1&p=2 {"page": "2"} -"#
    );
    assert_eq!(
        target(&site, "a.test/page-3.html", None).unwrap(),
        r#"list https://a.test/page-3.html {"page": "3"} -"#
    );
    assert!(target(&site, "a.test/page-x.html", None).unwrap().starts_with("any"));
    assert!(target(&site, "a.test/other", None).unwrap().starts_with("any"));
    assert_eq!(
        site.target_for(Some("a.test"), "other", &Params::new(), None).unwrap().url.as_str(),
        "https://b.test/other/"
    );
    assert_mentions(target(&site, "a.test/", None), "/:slug*, /news");
}

#[test]
fn the_locale_can_be_in_the_host_the_path_or_the_query() {
    let locales = |source: &str| {
        format!("[site.locales]\nvalues = ['en', 'pt-BR']\ndefault = 'en'\nsource = {source}")
    };
    let host = site(
        &format!("origins = ['{{locale}}.a.test']\n{}", locales("'host'")),
        &[("p", "url = '/x'")],
    );
    assert_eq!(target(&host, "pt-br.a.test/x", None).unwrap(), "p https://pt-br.a.test/x {} pt-BR");
    assert_eq!(target(&host, "pt-br.a.test/x", Some("EN")).unwrap(), "p https://en.a.test/x {} en");
    assert_eq!(host.origins(), ["https://en.a.test", "https://pt-br.a.test"]);

    let path = site(
        &format!("origins = ['a.test']\n{}", locales("'path'")),
        &[("p", "url = '/:locale/x?id=:id'")],
    );
    assert_eq!(
        target(&path, "a.test/en/x?id=1", Some("pt-br")).unwrap(),
        r#"p https://a.test/pt-BR/x?id=1 {"id": "1"} pt-BR"#
    );
    assert_eq!(
        path.target_for(None, "p", &params(&[("id", "1")]), None).unwrap().url.as_str(),
        "https://a.test/en/x?id=1"
    );
    assert_mentions(target(&path, "a.test/fr/x?id=1", None), "it has en, pt-BR");

    let query = site(
        &format!("origins = ['a.test']\n{}", locales("'query'\nparam = 'hl'")),
        &[("p", "url = '/x'")],
    );
    assert_eq!(target(&query, "a.test/x", None).unwrap(), "p https://a.test/x {} en");
    assert_eq!(
        target(&query, "a.test/x?hl=en&y=1", Some("pt-BR")).unwrap(),
        "p https://a.test/x?y=1&hl=pt-BR {} pt-BR"
    );
}

#[test]
fn a_named_host_beats_a_wildcard_and_none_is_claimed_twice() {
    let package = |keys: &str| Package::from(site(keys, &[("p", "url = '/'")]));
    let registry = Registry::new(vec![
        package("origins = ['*.a.test']"),
        package("family = true\norigins = ['x.a.test', 'b.test']"),
    ])
    .unwrap();
    let family =
        |host: &str| registry.by_hostname(host).map(|package| package.site().unwrap().family);
    assert_eq!(
        ["x.a.test", "b.test", "y.x.a.test", "a.test", "ya.test"].map(family),
        [Some(true), Some(true), Some(false), None, None]
    );
    assert_mentions(
        Registry::new(vec![
            package("origins = ['b.test']"),
            package("origins = ['c.test', 'b.test']"),
        ]),
        "both claim b.test",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn params_survive_the_round_trip(one in "[^.]\\PC{0,8}", rest in "[a-z%?# é+]{1,4}(/[a-z%\\\\]{1,4}){0,2}", query in "\\PC{1,8}") {
        let site = site("origins = ['a.test']", &[("p", "url = '/x/:one/:rest*?q=:query'")]);
        let params = params(&[("one", &one), ("rest", &rest), ("query", &query)]);
        let built = site.target_for(None, "p", &params, None)?;
        prop_assert_eq!(site.target(parse_url(built.url.as_str())?, None)?.params, params);
    }
}
