use serde_json::{Value, json};
use sitely_opensite::{Descriptor, Picture, Record};

use crate::{URL, json_of, metas, png, read_as, visit};

fn page(html: &str) -> Record {
    read_as(visit(URL), html).record
}

fn declared(changes: Value) -> Vec<u8> {
    let mut record = json!({"opensite": "0.1", "url": URL, "canonical": URL, "site": {"name": "Own", "web": "https://other.test"},
        "kind": "event", "title": "Declared", "fetched_at": "2025-06-01T00:00:00Z", "status": "live", "source": "declared"});
    record.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    record.to_string().into()
}

#[test]
fn oembed_only_fills_gaps() {
    let link =
        "<link rel=alternate type=application/json+oembed href=/oembed><link rel=icon href=/icon>";
    let mut reading = read_as(visit(URL), metas(&[("og:title", "Own")]) + link);
    assert_eq!(reading.oembed.unwrap().path(), "/oembed");
    let oembed =
        json!({"title": "Placeholder", "author_name": "The Desk", "thumbnail_url": "/t.png"});
    reading.record.fill_from_oembed(oembed.to_string().as_bytes()).unwrap();
    let record = json_of(&reading.record);
    assert_eq!(
        json!([record["title"], record["author"]["name"], record["image"]["url"]]),
        json!(["Own", "The Desk", "https://site.test/t.png"])
    );
    let whole = metas(&[("og:title", "a"), ("og:image", "/b"), ("author", "c")]);
    assert!(read_as(visit(URL), whole.clone() + link).oembed.is_some(), "it may have a player");
    let of_wordpress = link.replace("/oembed>", "/wp-json/oembed/1.0/embed>");
    assert_eq!(read_as(visit(URL), whole + &of_wordpress).oembed, None);
}

#[test]
fn the_descriptor_names_the_site_and_speaks_for_a_silent_page() {
    let descriptor: Descriptor =
        serde_json::from_value(json!({"site": {"name": "Named", "description": "Of the site"}}))
            .unwrap();
    let mut record = page(&metas(&[("og:title", "Own"), ("og:site_name", "Other")]));
    record.fill_from_descriptor(&descriptor);
    assert_eq!(
        (&*record.site.name, &*record.title, record.description.as_deref()),
        ("Named", "Own", Some("Of the site"))
    );
    assert!(descriptor.allows_reading());
}

#[test]
fn a_declared_record_is_looked_for_on_the_pages_own_origin_only() {
    let lead = |link: &str, html: &str| {
        let mut visit = visit(URL);
        visit.headers.insert("link", link.parse().unwrap());
        read_as(visit, html).declared.map(|url| url.path().to_owned())
    };
    assert_eq!(
        lead(r#"</a.css>; rel=preload, </own.json>; type="x"; rel="me opensite""#, "").as_deref(),
        Some("/own.json")
    );
    assert_eq!(lead("", "<link rel=opensite href=/own.json>").as_deref(), Some("/own.json"));
    assert_eq!(lead("", "<link rel=opensite href=//other.test/own.json>"), None);
}

#[test]
fn a_declared_record_wins_unless_the_page_has_changed_since() {
    let mut record = page("<title>Read</title>");
    record
        .prefer_declared(&declared(
            json!({"image": {"url": "javascript:alert(1)"}, "published_at": "soon"}),
        ))
        .unwrap();
    let json = json_of(&record);
    assert_eq!(
        json!([json["title"], json["source"], json["image"], json["site"]["web"]]),
        json!(["Declared", "declared", null, "https://site.test"])
    );

    let mut changed =
        page(&metas(&[("og:title", "Read"), ("article:modified_time", "2025-07-01T00:00:00Z")]));
    changed.prefer_declared(&declared(json!({}))).unwrap();
    assert_eq!(changed.title, "Read");
    let mut claiming = page("<link rel=canonical href=https://other.test/>");
    assert!(claiming.prefer_declared(&declared(json!({"url": "https://other.test/"}))).is_err());
}

#[test]
fn a_fetched_picture_gives_its_real_size() {
    let mut record = page(&metas(&[
        ("og:image", "/a.png"),
        ("og:image:width", "1"),
        ("twitter:image", "/b.png"),
    ]));
    let urls = record.picture_urls();
    assert_eq!(urls.len(), 2);
    record.note_picture(Picture::measure(urls[0].clone(), &png(1200, 630), None));
    assert_eq!(
        json_of(&record)["image"],
        json!({"url": "https://site.test/a.png", "width": 1200, "height": 630})
    );
}
