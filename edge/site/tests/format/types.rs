use serde_json::{Value, json};

use crate::{assert_mentions, extract};

fn typed(keys: &str, text: &str) -> Result<Value, String> {
    extract(&format!("v = {{ css = 'p', {keys} }}"), &format!("<base href=/base/><p>{text}"))
        .map(|it| it["v"].clone())
}

#[test]
fn numbers() {
    for (text, expected) in [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1&nbsp;234", 1234.0),
        ("1.2k", 1200.0),
        ("−0.125", -0.125),
        ("12,34,567", 1_234_567.0),
        (".5", 0.5),
    ] {
        assert_eq!(typed("type = 'number'", text), Ok(json!(expected)), "{text}");
    }
    assert_mentions(typed("type = 'number'", "1.234"), "reads two ways");
    assert_eq!(typed("type = 'number', decimal = ','", "1.234"), Ok(json!(1234.0)));
    assert_eq!(typed("type = 'number', decimal = '.'", "1.234"), Ok(json!(1.234)));
    for text in ["1,2,3", "12 apples", "k", "-", ".", "1e", "NaN", "1.2.3,4,5"] {
        assert_mentions(typed("type = 'number'", text), "is not a number");
    }
}

#[test]
fn integers() {
    for (text, expected) in [
        ("1,234", 1234),
        ("1.234", 1234),
        ("1.1k", 1100),
        ("2M", 2_000_000),
        ("+007", 7),
        ("3.0", 3),
    ] {
        assert_eq!(typed("type = 'integer'", text), Ok(json!(expected)), "{text}");
    }
    assert_mentions(typed("type = 'integer'", "1.5"), "not a whole number");
    assert_mentions(typed("type = 'integer'", "9007199254740993"), "too large");
}

#[test]
fn dates() {
    for (keys, text, expected) in [
        ("", "2026-01-02T03:04:05+02:00", "2026-01-02T01:04:05Z"),
        ("", "2026-01-02", "2026-01-02"),
        ("", "2026-01-02 03:04", "2026-01-02T03:04:00"),
        ("", "Fri, 02 Jan 2026 03:04:05 GMT", "2026-01-02T03:04:05Z"),
        (", zone = 'America/New_York'", "2026-07-02T12:00", "2026-07-02T16:00:00Z"),
        (", format = '%s'", "1767323045", "2026-01-02T03:04:05Z"),
        (
            ", format = ['%Y/%m/%d', '%d %B %Y at %H:%M'], zone = '+01:00'",
            "2 March 2026 at 10:30",
            "2026-03-02T09:30:00Z",
        ),
        (
            ", format = '%d %m %Y', months = ['a','b','c','d','e','jui','juil','h','x','y','z','w']",
            "14 juil 2026",
            "2026-07-14",
        ),
    ] {
        assert_eq!(typed(&format!("type = 'date'{keys}"), text), Ok(json!(expected)), "{text}");
    }
    assert_mentions(typed("type = 'date'", "01/02/2026"), "say how it is written with `format`");
    assert_mentions(
        typed("type = 'date', format = '%d.%m.%Y'", "31.02.2026"),
        "not a date written as `%d.%m.%Y`",
    );
}

#[test]
fn durations() {
    for (text, expected) in [
        ("PT90M", "PT90M"),
        ("1 hour 30 mins", "PT1H30M"),
        ("1:02:03", "PT1H2M3S"),
        ("4:05", "PT4M5S"),
    ] {
        assert_eq!(typed("type = 'duration'", text), Ok(json!(expected)), "{text}");
    }
    assert_mentions(typed("type = 'duration'", "a while"), "not a duration");
}

#[test]
fn the_notations_of_other_scripts_and_of_newspapers() {
    for (keys, text, expected) in [
        ("type = 'integer'", "١٢٣", json!(123)),
        ("type = 'number'", "1.5e3", json!(1500.0)),
        ("type = 'date'", "Tue, 14 Jul 2026 10:00:00 CEST", json!("2026-07-14T08:00:00Z")),
        ("type = 'date'", "Sept. 8, 2019", json!("2019-09-08")),
        ("type = 'date', json = '$.at'", r#"{"at": 1700000000}"#, json!("2023-11-14T22:13:20Z")),
        ("type = 'date', relative = true", "3 days ago", json!("2026-01-07")),
        ("type = 'duration'", "1 1/2 hours", json!("PT1H30M")),
    ] {
        assert_eq!(typed(keys, text), Ok(expected), "{text}");
    }
    assert_mentions(typed("type = 'date'", "3 days ago"), "relative = true");
}

#[test]
fn money() {
    for (keys, text, expected) in [
        ("", "9&nbsp;800 Kč", json!({"amount": 9800.0, "currency": "CZK"})),
        ("", "Now $14,250", json!({"amount": 14250.0})),
        (", currency = 'CAD'", "$5", json!({"amount": 5.0, "currency": "CAD"})),
        (
            ", json = '$.a', currency = 'EUR'",
            r#"{"a": 1.299}"#,
            json!({"amount": 1.299, "currency": "EUR"}),
        ),
        (
            ", json = '$'",
            r#"{"amount": "12.500", "currencyCode": "gbp"}"#,
            json!({"amount": 12.5, "currency": "GBP"}),
        ),
    ] {
        assert_eq!(typed(&format!("type = 'money'{keys}"), text), Ok(expected), "{text}");
    }
    assert_mentions(
        typed("type = 'money', default = { amount = 0 }", "Sold out"),
        "is not a price",
    );
}

#[test]
fn a_srcset_gives_its_largest_candidate() {
    let page = "<base href=/b/><img srcset='/s.jpg 320w, /l.jpg 1280w' data-srcset='https://cdn.test/a.jpg, b.jpg 2x'>";
    let fields = "a = { css = 'img', attr = 'srcset', asset = 'image' }\nb = { css = 'img', attr = 'data-srcset', type = 'url' }";
    assert_eq!(
        extract(fields, page),
        Ok(json!({"a": "https://site.test/l.jpg", "b": "https://site.test/b/b.jpg"}))
    );
}

#[test]
fn urls_booleans_and_enums() {
    assert_eq!(typed("type = 'url'", "a b"), Ok(json!("https://site.test/base/a%20b")));
    assert_eq!(typed("asset = 'video'", "//cdn.test/v"), Ok(json!("https://cdn.test/v")));
    assert_mentions(typed("type = 'url'", "javascript:alert(1)"), "not an http or https URL");
    assert_eq!(typed("type = 'boolean'", "Yes"), Ok(json!(true)));
    assert_eq!(
        typed("type = 'boolean', map = { 'Sold out' = false }", "Sold  out"),
        Ok(json!(false))
    );
    assert_eq!(typed("values = ['new', 'used']", "used"), Ok(json!("used")));
    assert_mentions(typed("values = ['new', 'used']", "broken"), "none of new, used");
}
