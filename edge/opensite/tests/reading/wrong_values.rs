//! What pages get wrong, and a record must not repeat.

use serde_json::{Value, json};
use sitely_opensite::{Reader, Visit};

const URL: &str = "https://news.example/2026/harbour";

fn record_after(redirect: Option<&str>, url: &str, page: &[u8]) -> Value {
    let mut visit = Visit::new(url.parse().unwrap(), Default::default());
    visit.redirects.extend(redirect.map(|url| url.parse().unwrap()));
    let mut reader = Reader::new(visit);
    _ = reader.write(page);
    json!(reader.finish().record)
}

fn record(page: impl AsRef<[u8]>) -> Value {
    record_after(None, URL, page.as_ref())
}

fn with_block(title: &str, block: &str) -> Value {
    record(format!("<title>{title}</title><script type=application/ld+json>{block}</script>"))
}

#[test]
fn the_title_is_the_one_that_the_page_bears_out() {
    for (own, name, headline, expected) in [
        ("Otter - Fieldbook", "Otter", "subfamily of mammals", "Otter"),
        ("Crohn’s disease – Fieldbook", "Crohn's disease", "disease", "Crohn's disease"),
        ("Tides turn early | Post", "story-8841", "Tides turn early", "Tides turn early"),
        ("Tides turn early | Post", "Post", "Tides turn early", "Tides turn early"),
        (
            "Tides turn early | Post",
            "Post",
            "The sea is back before its time",
            "The sea is back before its time",
        ),
        ("Something else", "story-8841", "Tides turn early", "Tides turn early"),
    ] {
        let block = json!({"@type": "Article", "name": name, "headline": headline});
        assert_eq!(with_block(own, &block.to_string())["title"], expected, "{own}");
    }
}

#[test]
fn an_address_that_nobody_could_use_is_none() {
    for href in [
        "https://news.example/undefined",
        "/a/null/b",
        "{{ page.url }}",
        "https://news.example/${slug}",
        "/[object Object]",
        "https://news.exampleundefined",
        "http://localhost:3000/2026/harbour",
        "http://127.0.0.1/a",
        "http://192.168.1.4/a",
        "https://blog.local/a",
        "http://mysite.test/2026/harbour",
        "http://web:8080/a",
        "news.example/2026/harbour",
    ] {
        let found = record(format!("<link rel=canonical href='{href}'>"));
        assert_eq!(
            (&found["canonical"], &found["status"]),
            (&json!(URL), &json!("live")),
            "{href}"
        );
    }
    let image = |href: &str| {
        record(format!(
            "<meta property=og:image content='{href}'><link rel=image_src href=/lead.jpg>"
        ))["image"]["url"]
            .take()
    };
    assert_eq!(image("/img/undefined.jpg"), "https://news.example/lead.jpg");
    assert_eq!(image("cdn.pictures.com/a.jpg"), "https://cdn.pictures.com/a.jpg");
    assert_eq!(image("v1.2/a.jpg"), "https://news.example/2026/v1.2/a.jpg");
    for url in ["https://docs.example/js/undefined", "http://localhost:3000/a"] {
        let found = record_after(
            None,
            &format!("{url}?x=1"),
            format!("<link rel=canonical href={url}>").as_bytes(),
        );
        assert_eq!(found["canonical"], url);
    }
}

#[test]
fn a_redirect_to_a_wall_is_blocked() {
    for (asked, landed, status) in [
        (URL, "https://consent.news.example/m?continue=x", "blocked"),
        (URL, "https://news.example/users/sign_in", "blocked"),
        (URL, "https://news.example/login.php?next=/2026/harbour", "blocked"),
        (URL, "https://news.example/2026/how-to-login-safely", "moved"),
        ("https://news.example/login", "https://news.example/account/login", "moved"),
    ] {
        let found = record_after(Some(landed), asked, b"<title>Before you go on</title>");
        assert_eq!(
            (&found["status"], found["title"] == ""),
            (&json!(status), status == "blocked"),
            "{landed}"
        );
    }
}

#[test]
fn json_ld_is_read_with_comments_and_trailing_commas() {
    for block in [
        r#"{"@type": "Article", "author": {"name": "A. Writer",},}"#,
        "// from {plugin}\n{\"@type\": \"Article\", /* who */ \"url\": \"https://news.example/2026/harbour\", // why\n\"author\": [\"A. Writer\",]}",
    ] {
        assert_eq!(with_block("x", block)["author"]["name"], "A. Writer", "{block}");
    }
}

#[test]
fn a_description_loses_its_markup_and_keeps_its_subject() {
    for (written, expected) in [
        ("<p>Low <b>water</b>.</p><p>Boats &amp;amp; mud</p>", "Low water. Boats & mud"),
        ("One<br/>two <a href=&quot;https://cut", "One two"),
        ("It&amp;#8217;s out [&amp;hellip;]", "It’s out […]"),
        ("<meta charset='utf-8'><style>p {}</style><p>Soft wool.</p>", "Soft wool."),
        ("<!-- wp:paragraph -->Hello<!-- /wp:paragraph -->", "Hello"),
        ("The <div> element, Vec<T> and 1 < 2", "The <div> element, Vec<T> and 1 < 2"),
    ] {
        assert_eq!(
            record(format!("<meta name=description content=\"{written}\">"))["description"],
            expected
        );
    }
}

#[test]
fn a_cut_character_costs_only_itself() {
    assert_eq!(record(&"<title>Grüße aus Köln €".as_bytes()[..26])["title"], "Grüße aus Köln");
    let teaser = record(
        [b"<meta name=description content='Caf\xc3'>", "<title>Grüße</title>".as_bytes()].concat(),
    );
    assert_eq!((&teaser["title"], &teaser["description"]), (&json!("Grüße"), &json!("Caf")));
}
