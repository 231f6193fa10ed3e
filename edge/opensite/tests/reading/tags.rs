use encoding_rs::{SHIFT_JIS, WINDOWS_1251};
use serde_json::json;
use sitely_opensite::{MAX_PAGE_BYTES, Record};

use crate::{URL, json_of, metas, read, read_as, visit};

#[test]
fn the_first_answer_wins_and_is_credited() {
    let tags = [
        ("og:title", " \n"),
        ("twitter:title", " Two\n words "),
        ("og:locale", "pt_br"),
        ("og:type", "video.movie"),
    ];
    let record = read(format!(
        "<title>Plain</title>{}<meta name=Description content=Line><meta name=keywords content='A b, a B,c'>
        <link rel=alternate type=application/atom+xml href=/feed><link rel=canonical href='/dir/page#top'>",
        metas(&tags)
    ));
    let expected = json!({"title": "Two words", "description": "Line", "language": "pt-BR", "kind": "video", "tags": ["a b", "c"],
        "feeds": ["https://site.test/feed"], "canonical": URL, "status": "live", "source": "read",
        "site": {"name": "site.test", "web": "https://site.test"}});
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(record[key], *value, "{key}");
    }
    assert_eq!(record["sitely"]["sources"]["title"], "twitter:title");
    assert_eq!(record["cards"]["twitter"]["title"], " Two\n words ");
}

#[test]
fn tags_are_listed_in_order_with_their_offsets_and_repeats() {
    let record = read(
        "<meta name=og:title content=é><!-- <meta name=a content=b> --></head><meta name=og:title content=2>",
    );
    let tag = |value, offset, in_head| json!({"kind": "meta", "key": "og:title", "value": value, "offset": offset, "in_head": in_head});
    assert_eq!(record["sitely"]["tags"], json!([tag("é", 0, true), tag("2", 70, false)]));
    assert_eq!(record["cards"], json!({"og": {"title": "é"}}));
}

#[test]
fn text_is_decoded_by_the_standard_and_once() {
    let title = |page: &[u8]| read(page)["title"].take();
    let japanese = "<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'><title>日本語</title>";
    assert_eq!(title(&SHIFT_JIS.encode(japanese).0), "日本語");
    assert_eq!(title(&WINDOWS_1251.encode("<meta charset=windows-1251><title>Да</title>").0), "Да");
    let undeclared = "Новости науки и техники за неделю";
    assert_eq!(title(&WINDOWS_1251.encode(&format!("<title>{undeclared}</title>")).0), undeclared);
    assert_eq!(title("<meta property=og:title content='🎉'><meta charset=utf-8>".as_bytes()), "🎉");
    assert_eq!(title(b"<title>It&#039;s &amp;lt;</title>"), "It's &lt;");
    assert_eq!(
        read("<link rel=icon href='/i?a=1&amp;copy=2'>")["image"]["url"],
        "https://site.test/i?a=1&copy=2"
    );
}

#[test]
fn tags_count_wherever_they_stand() {
    assert_eq!(read("<body><svg><title>Icon</title></svg><title>Page</title>")["title"], "Page");
    assert_eq!(read("<svg><title>Icon</title></svg>")["title"], "");
    assert_eq!(read("<svg><g><p><title>Page</title>")["title"], "Page");
    let in_svg = read("<svg><base href=//other.test/><link rel=canonical href=/svg></svg>");
    assert_eq!(in_svg["canonical"], in_svg["url"]);
    let late = format!(
        "<script>{}</script></head><body><p><meta name=og:title content=Late>",
        " ".repeat(700_000)
    );
    assert_eq!(read(late)["title"], "Late");
    assert_eq!(
        read("<meta name=twitter:title property=og:description content=Both>")["description"],
        "Both"
    );
    assert_eq!(
        read("<b><p>misnested</b><meta name=og:title content=Replayed>")["title"],
        "Replayed"
    );
}

#[test]
fn a_template_holds_no_title_or_json_ld_and_a_closed_svg_hides_none() {
    let script = |name| format!(r#"<script type=application/ld+json>{{"name":"{name}"}}</script>"#);
    let record = read(format!(
        "<template><title>Inert</title>{}</template><svg/><p><title>Page</title>{}",
        script("inert"),
        script("shown")
    ));
    assert_eq!(
        (&record["title"], &record["jsonld"]),
        (&json!("Page"), &json!([{"name": "shown"}]))
    );
}

#[test]
fn a_byline_is_found_however_its_attribute_is_written() {
    for attribute in ["ItemProp = 'creator author'", "itemprop=author", "itemprop=\"&#97;uthor\""] {
        let record = read(format!("<p title='<b>' {attribute}>Ada</p>{}", "<p>More".repeat(500)));
        assert_eq!(record["author"]["name"], "Ada", "{attribute}");
    }
}

#[test]
fn a_page_past_a_limit_is_cut_and_read() {
    let long = read(format!(
        "<title>Early</title>{}<meta name=og:title content=Late>",
        " ".repeat(MAX_PAGE_BYTES)
    ));
    assert_eq!((&long["title"], &long["sitely"]["truncated"]), (&json!("Early"), &json!(true)));
    let deep = read(format!(
        "<title>Early</title>{}<meta name=description content=Deep><a rel=author>Ada</a>",
        "<div>".repeat(600)
    ));
    assert_eq!(
        (&deep["title"], &deep["description"], &deep["sitely"]["truncated"]),
        (&json!("Early"), &json!("Deep"), &json!(true))
    );
}

#[test]
fn a_record_is_cut_to_its_size_starting_with_json_ld() {
    let record = read(format!(
        "<script type=application/ld+json>[\"{}\"]</script>{}",
        "x".repeat(300_000),
        metas(&[("og:title", "Kept")])
    ));
    assert_eq!(
        (&record["jsonld"], &record["cards"]["og"]["title"]),
        (&json!(null), &json!("Kept"))
    );
    assert_eq!(read(metas(&[("og:title", &"é".repeat(400_000))]))["title"], "é".repeat(2048));
}

#[test]
fn a_size_belongs_to_the_nearest_image_above_or_else_the_first() {
    let image = |tags: &[(&str, &str)]| read(metas(tags))["image"].take();
    let expected = json!({"url": "https://site.test/a.png", "width": 10});
    assert_eq!(image(&[("og:image:width", "10"), ("og:image", "/a.png")]), expected);
    assert_eq!(image(&[("og:image:url", "/a.png"), ("og:image:width", "10")]), expected);
    assert_eq!(
        image(&[
            ("og:image", "/a.png"),
            ("og:image:width", "10"),
            ("og:image", "/b.png"),
            ("og:image:height", "9")
        ]),
        expected
    );
    assert_eq!(
        image(&[
            ("og:image", "data:,"),
            ("og:image:height", "9"),
            ("og:image", "/a.png"),
            ("og:image:width", "10")
        ]),
        expected
    );
    assert_eq!(image(&[("og:image", "javascript:alert(1)")]), json!(null));
    let icons = "<link rel='shortcut icon' href=a><link rel=icon sizes='32x32 192x192' href=b><link rel=apple-touch-icon href=c>";
    assert_eq!(read(icons)["image"]["url"], "https://site.test/dir/b");
}

#[test]
fn addresses_resolve_against_the_base_or_the_final_url() {
    let mut redirected = visit("https://short.test/x");
    redirected.redirects.push(URL.parse().unwrap());
    let record = json_of(&read_as(redirected, metas(&[("og:image", "a.png")])).record);
    assert_eq!(
        json!([record["url"], record["canonical"], record["image"]["url"], record["status"]]),
        json!(["https://short.test/x", URL, "https://site.test/dir/a.png", "moved"])
    );
    assert_eq!(
        read(metas(&[("og:image", "a.png")]) + "<base href=/other/>")["image"]["url"],
        "https://site.test/other/a.png"
    );
}

#[test]
fn scheme_www_and_a_trailing_slash_are_no_move() {
    let mut redirected = visit("http://www.site.test/dir/page/");
    redirected.redirects.push(URL.parse().unwrap());
    assert_eq!(json_of(&read_as(redirected, "").record)["status"], "live");
    assert_eq!(read("<link rel=canonical href=//site.test//other>")["status"], "live");
    assert_eq!(read("<link rel=canonical href=//other.test/dir/page>")["status"], "moved");
}

#[test]
fn an_author_is_a_name_and_the_pages_own() {
    let author = |page: &str| read(page)["author"].take();
    assert_eq!(
        author(&metas(&[("article:author", "https://social.test/1"), ("author", "By The Desk")])),
        json!({"name": "The Desk"})
    );
    assert_eq!(
        author("<p itemprop=author itemscope>Words by <b itemprop=name>The Desk</b>"),
        json!({"name": "The Desk"})
    );
    assert_eq!(
        author("<link rel=me href=/OpenProfile.md>"),
        json!({"profile": "https://site.test/OpenProfile.md"})
    );
    for page in [
        "<a rel=author>July 14, 2023</a>",
        "<meta name=article:author content=1000123>",
        "<div itemtype=https://schema.org/Comment><b itemprop=author>A reader</b></div>",
        "<a rel=author>One</a><a rel=author>Another</a>",
    ] {
        assert_eq!(author(page), json!(null), "{page}");
    }
}

#[test]
fn a_date_is_never_guessed() {
    for (written, expected) in [
        ("2023-07-14T10:30:00+02:00", json!("2023-07-14T08:30:00Z")),
        ("2023-07-14 10:30:00 UTC", json!("2023-07-14T10:30:00Z")),
        ("2023-07-14T10:30", json!("2023-07-14T10:30:00")),
        ("Fri, 14 Jul 2023 10:30:00 GMT", json!("2023-07-14T10:30:00Z")),
        ("Fri Jul 14 10:30:00 2023", json!("2023-07-14T10:30:00")),
        ("July 14, 2023 at half past ten", json!("2023-07-14")),
        ("2023/07/14", json!("2023-07-14")),
        ("Fri, 07/14/2023 - 10:30", json!(null)),
        ("03/04/21", json!(null)),
        ("yesterday", json!(null)),
        ("1970-01-01T00:00:00Z", json!(null)),
    ] {
        assert_eq!(
            read(metas(&[("article:published_time", written)]))["published_at"],
            expected,
            "{written}"
        );
    }
    let both = read(
        "<meta name=DC.date.issued content=2020-01-02><p><time itemprop=dateModified datetime=2021-03-04>",
    );
    assert_eq!(
        (&both["published_at"], &both["modified_at"]),
        (&json!("2020-01-02"), &json!("2021-03-04"))
    );
    let listing = "<article><time datetime=2020-01-02></time></article><article><time datetime=2020-01-03></time></article>";
    assert_eq!(read(listing)["published_at"], json!(null));
}

#[test]
fn only_a_prompt_refresh_is_a_redirect() {
    let refresh = |page: &str| read_as(visit(URL), page).refresh.map(String::from);
    let next = Some("https://site.test/next?a=1".to_owned());
    assert_eq!(
        refresh(r#"<noscript><META http-equiv="REFRESH" content="0;URL=/next?a=1"></noscript>"#),
        next
    );
    assert_eq!(refresh(r#"<meta http-equiv=refresh content="0; '/next?a=1'">"#), next);
    assert_eq!(refresh("<meta http-equiv=refresh content='300; url=/next'>"), None);
    assert_eq!(refresh("<meta http-equiv=refresh content='0; url=page'>"), None);
    assert_eq!(
        refresh(
            "<meta name=og:title content=Full><noscript><meta http-equiv=refresh content='0;url=/no-js'></noscript>"
        ),
        None
    );
}

#[test]
fn what_is_not_html_is_told_by_its_type() {
    for (content_type, kind) in [
        ("application/pdf", "other"),
        ("Video/MP4", "video"),
        ("audio/ogg", "audio"),
        ("application/rss+xml; charset=utf-8", "feed"),
        ("image/png", "other"),
    ] {
        let mut visit = visit("https://site.test/a%20b");
        visit.headers.insert("content-type", content_type.parse().unwrap());
        let record = json_of(&read_as(visit, "<title>Unread</title>").record);
        assert_eq!(
            json!([record["kind"], record["title"], record["sitely"]["bytes"]]),
            json!([kind, "a b", 0])
        );
        assert_eq!(record["image"]["url"] == record["url"], content_type == "image/png");
    }
}

#[test]
fn a_page_that_is_gone_keeps_its_title_and_loses_its_image() {
    let last = read_as(visit(URL), metas(&[("og:title", "Once"), ("og:image", "/a.png")])).record;
    let gone = json_of(&Record::gone(&visit(URL), "404", Some(&last)));
    assert_eq!(
        json!([gone["status"], gone["title"], gone["image"]]),
        json!(["gone", "Once", null])
    );
    assert_eq!(json_of(&Record::blocked(&visit(URL), "403"))["sitely"]["reason"], "403");
}
