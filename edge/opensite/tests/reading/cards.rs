use serde_json::{Value, json};
use sitely_opensite::{Picture, Preview, Record};

use crate::{URL, metas, png, read_as, visit};

const GOOD: [(&str, &str); 4] = [
    ("og:title", "Title"),
    ("og:description", "Line"),
    ("og:image", "https://site.test/a.png"),
    ("twitter:card", "summary_large_image"),
];

fn page(html: &str) -> Record {
    read_as(visit(URL), html).record
}

fn with_picture(html: &str, start: &[u8], bytes: u64) -> Preview {
    let mut record = page(html);
    record.note_picture(Picture::measure(record.picture_urls().remove(0), start, Some(bytes)));
    record.preview()
}

/// One field of each card: X, Slack, iMessage, Discord, LinkedIn, WhatsApp, Facebook, Google.
fn column(preview: &Preview, field: &str) -> Value {
    preview.cards.iter().map(|card| json!(card)[field].take()).collect()
}

/// The apps that findings of this kind name.
fn affected(preview: &Preview, code: &str) -> Vec<&'static str> {
    preview
        .advice
        .iter()
        .filter(|finding| finding.code == code)
        .flat_map(|finding| finding.apps.clone())
        .collect()
}

#[test]
fn a_good_page_has_every_card_and_no_advice() {
    let preview = with_picture(&metas(&GOOD), &png(1200, 630), 100_000);
    assert_eq!(preview.advice, []);
    assert_eq!(
        column(&preview, "layout"),
        json!(["large", "large", "large", "large", "small", "large", "large", "text"])
    );
    assert!(preview.fresh_url.as_str().starts_with(&format!("{URL}?card=")));
}

#[test]
fn each_app_has_its_own_order() {
    let titles =
        |html: String| column(&page(&format!("<title>plain</title>{html}")).preview(), "title");
    assert_eq!(
        titles(metas(&[("twitter:title", "tw"), ("og:title", "og")])),
        json!(["tw", "tw", "og", "tw", "og", "og", "og", "plain"])
    );
    assert_eq!(
        titles(metas(&[("og:title", "og"), ("twitter:title", "tw")])),
        json!(["tw", "og", "og", "og", "og", "og", "og", "plain"])
    );
    assert_eq!(
        titles(metas(&[("og:description", "d")])),
        json!([null, "plain", "plain", null, "plain", "plain", "plain", "plain"])
    );
}

#[test]
fn discord_cuts_bytes_where_x_cuts_characters() {
    let preview = page(&metas(&[("og:title", &"é".repeat(71))])).preview();
    let titles = column(&preview, "title");
    assert_eq!(
        (&titles[0], &titles[3]),
        (&json!("é".repeat(69) + "…"), &json!("é".repeat(33) + "..."))
    );
    assert_eq!(affected(&preview, "text_cut"), ["x", "imessage", "discord", "google"]);
}

#[test]
fn tags_out_of_reach_are_not_seen() {
    let after =
        |bytes| page(&format!("<script>{}</script>{}", " ".repeat(bytes), metas(&GOOD))).preview();
    assert_eq!(affected(&after(40_000), "tags_too_deep"), ["slack"]);
    let deep = after(1_100_000);
    assert_eq!(affected(&deep, "tags_too_deep"), ["imessage", "whatsapp", "facebook", "slack"]);
    assert_eq!(
        column(&deep, "title"),
        json!(["Title", "Title", null, "Title", "Title", null, null, "Title"])
    );
    assert_eq!(affected(&after(2_050_000), "page_too_large"), ["x"]);
    assert_eq!(
        affected(&page(&format!("<body>{}", metas(&GOOD))).preview(), "tags_in_body"),
        ["whatsapp"]
    );
}

#[test]
fn a_picture_is_judged_by_each_apps_rules() {
    let good = metas(&GOOD);
    assert_eq!(affected(&with_picture(&good, &png(180, 180), 1), "image_too_small"), ["facebook"]);
    assert_eq!(
        affected(&with_picture(&good, &png(1200, 630), 700_000), "image_too_heavy"),
        ["whatsapp"]
    );
    assert_eq!(affected(&with_picture(&good, b"<svg xmlns='x'>", 15), "image_format").len(), 7);
    let declared = good + &metas(&[("og:image:width", "600")]);
    assert_eq!(affected(&with_picture(&declared, &png(1200, 630), 1), "image_size_wrong").len(), 7);
    assert_eq!(affected(&page(&metas(&GOOD[..2])).preview(), "image_missing").len(), 7);

    let relative = page(&metas(&[("og:title", "T"), ("og:image", "/a.png")])).preview();
    assert_eq!(
        affected(&relative, "image_relative"),
        ["x", "slack", "imessage", "linkedin", "whatsapp", "facebook"]
    );
    assert_eq!(
        relative.advice[0].fix.as_deref(),
        Some(r#"<meta property="og:image" content="https://site.test/a.png">"#)
    );
}

#[test]
fn faults_of_the_page_come_with_the_tag_that_mends_them() {
    let fix = |html: &str, code| {
        let advice = page(html).preview().advice;
        advice.into_iter().find(|finding| finding.code == code).and_then(|finding| finding.fix)
    };
    assert_eq!(
        fix("<title>A &amp;amp; &lt;b></title>", "double_escaped").unwrap(),
        "<title>A &amp; &lt;b&gt;</title>"
    );
    assert_eq!(fix("<title>R&amp;D</title>", "double_escaped"), None);
    assert_eq!(
        fix("<link rel=canonical href=/>", "canonical_elsewhere").unwrap(),
        format!(r#"<link rel="canonical" href="{URL}">"#)
    );
    assert_eq!(
        fix("<title>🎉</title><meta charset=utf-8>", "charset_late").unwrap(),
        r#"<meta charset="utf-8">"#
    );
    assert_eq!(
        fix("<title>\"Hi\"</title>", "title_missing").unwrap(),
        r#"<meta property="og:title" content="&quot;Hi&quot;">"#
    );
}
