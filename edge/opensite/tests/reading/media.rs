//! A page's icon, video, audio and player.

use serde_json::json;

use crate::{URL, json_of, metas, read, read_as, visit};

#[test]
fn files_and_players_are_told_apart() {
    let tags = [
        ("og:video", "https://site.test/embed/1"),
        ("og:video:type", "text/html"),
        ("og:video:width", "640"),
        ("og:video", "/1.swf"),
        ("og:video", "/1.MP4"),
        ("og:audio", "javascript:a.mp3"),
        ("og:audio", "/listen"),
        ("og:audio:type", "Audio/MPEG; codecs=mp3"),
    ];
    let details = &read(metas(&tags))["sitely"];
    assert_eq!(
        details["player"],
        json!({"url": "https://site.test/embed/1", "width": 640, "provider": "site.test"})
    );
    assert_eq!(details["video"], json!({"url": "https://site.test/1.MP4"}));
    assert_eq!(details["audio"], json!({"url": "https://site.test/listen", "type": "audio/mpeg"}));
}

#[test]
fn only_a_frames_web_address_is_taken_from_oembed() {
    for (html, player) in [
        (
            "<div><IFRAME width=400 src='//play.test/1?a=1&amp;b=2'></iframe></div>",
            json!("https://play.test/1?a=1&b=2"),
        ),
        ("<iframe src='javascript:alert(1)'></iframe>", json!(null)),
        ("<iframe srcdoc='<script>alert(1)</script>'></iframe>", json!(null)),
        (
            "<blockquote>A post</blockquote><script src='https://play.test/w.js'></script>",
            json!(null),
        ),
    ] {
        let mut record = read_as(visit(URL), "<title>A</title>").record;
        record.fill_from_oembed(json!({"html": html}).to_string().as_bytes()).unwrap();
        assert_eq!(json_of(&record)["sitely"]["player"]["url"], player, "{html}");
    }
}

#[test]
fn a_provider_is_asked_only_about_its_own_pages() {
    for (page, provider) in [
        ("https://www.youtube.com/watch?v=a", Some("www.youtube.com")),
        ("https://open.spotify.com/track/a", Some("open.spotify.com")),
        ("https://www.youtube.com/about", None),
        ("https://notyoutube.com/watch?v=a", None),
        ("https://site.test/a.youtube.com/watch", None),
    ] {
        let oembed = read_as(visit(page), "<title>A</title>").oembed;
        assert_eq!(oembed.as_ref().and_then(|url| url.host_str()), provider, "{page}");
    }
}

#[test]
fn the_best_icon_is_the_largest() {
    let links = "<link rel=icon sizes=16x16 href=/16.png><link rel=apple-touch-icon sizes=180x180 href=/180.png><link rel=mask-icon href=/mask.svg>";
    assert_eq!(
        read(metas(&[("og:image", "/card.png")]) + links)["sitely"]["icon"]["url"],
        "https://site.test/180.png"
    );
}
