//! A page's charset is the HTML standard's, at any chunk size.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

use encoding_rs::{Encoding, ISO_2022_JP, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};
use sitely_extract::{Extraction, Options, Plan, Query, Selector, Take};

const RUSSIAN: &str = "Съешь же ещё этих мягких французских булок, да выпей чаю";

#[track_caller]
fn assert_reads(page: &[u8], content_type: Option<&str>, expected: &str) {
    let plan = Plan::new(vec![Query::first(Selector::parse("p").unwrap(), Take::Text)]);
    for chunk_size in [1, 2, 7, page.len()] {
        let mut extraction =
            Extraction::new(&plan, &Options { content_type, ..Options::default() });
        page.chunks(chunk_size).for_each(|chunk| extraction.write(chunk).unwrap());
        assert_eq!(
            extraction.finish().unwrap().matches[0].found[0].value,
            expected,
            "in chunks of {chunk_size}"
        );
    }
}

fn encoded(encoding: &'static Encoding, page: &str) -> Vec<u8> {
    encoding.encode(page).0.into()
}

#[test]
fn a_byte_order_mark_beats_the_header() {
    let page = "\u{feff}<meta charset=koi8-r><p>é😀";
    let header = Some("text/html; charset=windows-1251");
    assert_reads(page.as_bytes(), header, "é😀");
    assert_reads(
        &page.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
        header,
        "é😀",
    );
}

#[test]
fn the_header_beats_a_meta() {
    let page = encoded(WINDOWS_1251, "<meta charset=utf-8><p>да");
    assert_reads(&page, Some(r#"text/html;Charset="Windows-1251""#), "да");
    assert_reads(&encoded(WINDOWS_1252, "<p>€"), Some("text/html; charset=iso-8859-1"), "€");
}

#[test]
fn the_first_usable_meta_counts() {
    let http_equiv =
        "<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'><p>日本語";
    assert_reads(&encoded(SHIFT_JIS, http_equiv), Some("text/html; charset=nonsense"), "日本語");
    assert_reads(&encoded(ISO_2022_JP, "<meta charset=iso-2022-jp><p>日本語"), None, "日本語");
    let decoys = "<!-- <meta charset=koi8-r> --><link charset=koi8-r><meta charset=nonsense><meta content=charset=koi8-r>";
    assert_reads(
        &encoded(WINDOWS_1251, &format!("{decoys}<meta charset=cp1251><meta charset=utf-8><p>я")),
        None,
        "я",
    );
    assert_reads(&encoded(UTF_8, "<meta charset=utf-16><p>é"), None, "é");
}

#[test]
fn a_late_meta_covers_what_came_before_it() {
    let page = format!("<p>я</p><script>{}</script><meta charset=windows-1251>", " ".repeat(5000));
    assert_reads(&encoded(WINDOWS_1251, &page), None, "я");
}

#[test]
fn only_an_undeclared_page_is_guessed_at() {
    let page = format!("{}<p>{RUSSIAN}", " ".repeat(70_000));
    assert_reads(&encoded(WINDOWS_1251, &page), None, RUSSIAN);
    assert_reads(&encoded(UTF_8, &page), Some("text/html"), RUSSIAN);
    assert_reads(b"<meta charset=utf-8><p>caf\xe9", None, "caf\u{fffd}");
}
