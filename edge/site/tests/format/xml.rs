//! XML pages.

use serde_json::{Value, json};
use sitely_site::{ReadOptions, Response, parse_url};

use crate::{assert_mentions, site_with};

fn extract(fields: &str, document: impl AsRef<[u8]>) -> Result<Value, String> {
    let site = site_with("format = 'xml'\nvalidate = ':root'\nnamespaces.dc = 'urn:dc'", fields);
    let target = site.target(parse_url("site.test/dir/7").unwrap(), None).unwrap();
    let page = target
        .read(&Response::ok(target.url.clone()), ReadOptions::default())
        .run(document.as_ref());
    page.map(|mut page| page.data["it"].take()).map_err(|error| error.to_string())
}

#[test]
fn elements_are_what_xml_makes_them() {
    let feed = "<?xml version='1.0'?><!DOCTYPE rss><rss xmlns:atom='urn:atom'><atom:link href='/self'/><link>/home</link><br>x</br>
        <title><![CDATA[A <b>]]> &amp; B&#33;&nbsp;C</title><pubDate>1700000000</pubDate></rss>";
    let fields = "link = { css = 'link', type = 'url' }\nown = { css = 'atom|link', attr = 'href' }\nbr = 'br'\ntitle = 'title'\nat = 'pubDate'";
    let expected = json!({"link": "https://site.test/home", "own": "/self", "br": "x", "title": "A <b> & B! C", "at": "1700000000"});
    assert_eq!(extract(fields, feed), Ok(expected));
}

#[test]
fn a_declared_namespace_is_matched_by_its_uri() {
    let document = "<r xmlns:dc='urn:other' xmlns:x='urn:dc'><dc:by>no</dc:by><x:by x:id='1'>a</x:by><by xmlns='urn:dc'>b</by><by>no</by></r>";
    let fields = "by = { each = 'dc|by' }\nid = { css = '[dc|id]', attr = 'dc:id' }";
    assert_eq!(extract(fields, document), Ok(json!({"by": ["a", "b"], "id": "1"})));
}

#[test]
fn the_declared_encoding_is_used() {
    let latin = b"<?xml version='1.0' encoding='ISO-8859-1'?><r>K\xf6ln</r>".to_vec();
    let utf16 = "\u{feff}<?xml version='1.0' encoding='UTF-16'?><r>Köln</r>"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for document in [latin, utf16, "\u{feff}\n<r>Köln</r>".into()] {
        assert_eq!(extract("v = 'r'", document), Ok(json!({"v": "Köln"})));
    }
}

#[test]
fn no_declared_entity_is_expanded_and_half_a_document_is_none() {
    for (document, cause) in [
        (
            "<!DOCTYPE r [<!ENTITY x SYSTEM 'file:///nowhere'>]><r>&x;</r>",
            "&x; is not a standard entity",
        ),
        (
            "<!DOCTYPE r [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><r>&b;</r>",
            "&b; is not a standard entity",
        ),
        ("<r><a>1</a>", "ends before its root"),
        ("<r><a></r>", "not XML"),
        (&"<r>".repeat(600), "limit of 512"),
    ] {
        assert_mentions(extract("v = 'r'", document), cause);
    }
}
