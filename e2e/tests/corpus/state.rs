//! Real pages whose data is in scripts, and real feeds.

use serde_json::Value;
use sitely_e2e::corpus;
use sitely_site::{Definition, ReadOptions, Response, parse_url};

fn read(file: &str, page: &str, field: &str) -> Value {
    let toml = format!(
        "site = {{ id = 'any', name = 'Any', version = '1.0.0', origins = ['any.test'] }}
        pages.any = {{ url = '/', validate = ':root', {page} }}
        resources.it = {{ page = 'any', ttl = 'daily', {field} }}"
    );
    let site = Definition::from_toml(&[("site.toml", &toml)]).unwrap().compile().unwrap();
    let target = site.target(parse_url("any.test").unwrap(), None).unwrap();
    let read = target
        .read(&Response::ok(target.url.clone()), ReadOptions::default())
        .run(&corpus::pages("more", file)[0].bytes());
    read.unwrap_or_else(|error| panic!("{file}: {error}")).data["it"].take()
}

/// Each name is the one that the page shows.
pub fn is_read_from_scripts() {
    for (file, state, path) in [
        ("literal-newegg", "window.__initialState__", "$.ItemDetail.Description.Title"),
        ("next-data-ruggable", "__NEXT_DATA__", "$.props.pageProps.pageModel.title"),
        ("next-f-picnic-de", "self.__next_f", "$..recipe.name"),
        ("nuxt2-radiolab", "__NUXT__", "$.data.*.data.attributes.title"),
        ("nuxt3-travelnoire", "__NUXT__", "$.data.*.content.title"),
    ] {
        let file = format!("state/{file}");
        let [name, shown] = [
            format!("state = '{state}', json = '{path}'"),
            "css = 'title, h1', join = ' '".to_owned(),
        ]
        .map(|field| sitely_values::words(read(&file, "", &field).as_str().unwrap()));
        assert!(name.len() > 8 && shown.contains(&name), "{file}: {name} is not in {shown}");
    }
}

pub fn feeds_are_read() {
    let page = "format = 'xml', namespaces = { d = 'http://purl.org/dc/elements/1.1/' }";
    let items = "each = 'item, entry', fields = { title = 'title', at = { css = 'pubDate, d|date, published', type = 'date' } }";
    for feed in corpus::pages("more", "feeds/").iter().filter(|feed| feed.file.contains(".xml")) {
        let (found, text) =
            (read(&feed.file, page, items), String::from_utf8_lossy(&feed.bytes()).into_owned());
        let written = text.matches("</item>").count() + text.matches("</entry>").count();
        assert_eq!(found.as_array().unwrap().len(), written, "{}", feed.file);
        assert!(!found.to_string().contains('\u{fffd}'), "{}", feed.file);
    }
}
