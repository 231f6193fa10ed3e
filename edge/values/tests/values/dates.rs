use jiff::fmt::temporal::DateTimeParser;
use sitely_values::{DateNotation, date, leading_date};

fn read(text: &str, zone: Option<&str>) -> Result<String, String> {
    let zone = zone.map(|zone| DateTimeParser::new().parse_time_zone(zone).unwrap());
    date(text, &DateNotation { zone, ..DateNotation::default() }, None)
}

#[test]
fn dates_as_newspapers_write_them() {
    for (text, expected) in [
        ("Sept. 8, 2019", "2019-09-08"),
        ("Sunday, 8th of September 2019", "2019-09-08"),
        ("08-Sep-2019", "2019-09-08"),
        ("Published: Jan 31st, 2020", "2020-01-31"),
        ("2019/9/8", "2019-09-08"),
        ("2019年9月8日", "2019-09-08"),
        ("8. März 2019, 14:05 Uhr", "2019-03-08T14:05:00"),
        ("8 de marzo de 2019", "2019-03-08"),
        ("1er août 2019", "2019-08-01"),
        ("March 3, 2021 at 12:15 a.m.", "2021-03-03T00:15:00"),
        ("Dec. 1, 2020, 3 p.m. ET", "2020-12-01T20:00:00Z"),
        ("4:30PM PT, July 4, 2021", "2021-07-04T23:30:00Z"),
        ("Tue Jul 14 10:00:00 CEST 2026", "2026-07-14T08:00:00Z"),
        ("Tue Jul 14 2026 10:00:00 GMT+0200", "2026-07-14T08:00:00Z"),
        ("2026-07-14 10:00:00 UTC-3", "2026-07-14T13:00:00Z"),
        ("2026-07-14 10:00:00 +0530", "2026-07-14T04:30:00Z"),
        ("14 Jul 26 10:00 UTC", "2026-07-14T10:00:00Z"),
        ("July 14, 2026, 10:00 -05:00", "2026-07-14T15:00:00Z"),
        ("1700000000", "2023-11-14T22:13:20Z"),
        ("1700000000250", "2023-11-14T22:13:20.25Z"),
        ("20190908", "2019-09-08"),
        ("٢٠١٩-٠٩-٠٨", "2019-09-08"),
    ] {
        assert_eq!(read(text, None).as_deref(), Ok(expected), "{text}");
    }
    for text in [
        "03/04/2021",
        "8.9.2019",
        "Sept. 8",
        "May 2019",
        "Feb. 30, 2019",
        "8 Sep 19",
        "12345",
        "201909081030",
        "July 14, 2026, 9:00-11:00",
        "July 14, 2026, 9 am-11 am",
        "May 5, 2019 to May 9, 2019",
    ] {
        assert!(read(text, None).is_err(), "{text}");
    }
}

#[test]
fn an_abbreviation_is_read_only_where_its_meaning_is_certain() {
    for (name, zone, expected) in [
        ("CEST", None, "08:00"),
        ("JST", None, "01:00"),
        ("AEST", None, "00:00"),
        ("EDT", None, "14:00"),
        ("UTC", None, "10:00"),
        ("CEST", Some("Asia/Tokyo"), "08:00"),
        ("IST", Some("Asia/Kolkata"), "04:30"),
        ("IST", Some("Europe/Dublin"), "09:00"),
        ("IST", Some("+05:30"), "04:30"),
        ("BST", Some("Europe/London"), "09:00"),
        ("CST", Some("Asia/Shanghai"), "02:00"),
    ] {
        let text = format!("Tue, 14 Jul 2026 10:00:00 {name}");
        assert_eq!(
            read(&text, zone),
            Ok(format!("2026-07-14T{expected}:00Z")),
            "{name} in {zone:?}"
        );
    }
    for (name, zone) in
        [("IST", None), ("BST", None), ("XYZ", None), ("IST", Some("America/New_York"))]
    {
        assert!(
            read(&format!("Tue, 14 Jul 2026 10:00:00 {name}"), zone)
                .unwrap_err()
                .contains("`zone`")
        );
    }
    assert!(read("July 14, 2026 10:00 CST", None).unwrap_err().contains("`zone`"));
    let notation =
        DateNotation { formats: vec!["%d.%m.%Y %H:%M %Z".to_owned()], ..DateNotation::default() };
    assert_eq!(date("14.07.2026 10:00 MESZ", &notation, None).unwrap(), "2026-07-14T08:00:00Z");
}

#[test]
fn a_leading_date_keeps_only_what_is_certain() {
    for (text, expected) in [
        ("Tue, 14 Jul 2026 10:00:00 IST", Some("2026-07-14T10:00:00")),
        ("July 14, 2026 10:00 Eastern Time", Some("2026-07-14")),
        ("2016-05-24 13h05", Some("2016-05-24")),
        ("Posted by May 4 2020 Club", None),
    ] {
        assert_eq!(leading_date(text).as_deref(), expected, "{text}");
    }
}

#[test]
fn a_relative_date_is_read_only_on_request() {
    let (now, asking) = (
        "2026-03-31T01:30:00.5Z".parse().ok(),
        DateNotation { relative: true, ..DateNotation::default() },
    );
    for (text, expected) in [
        ("3 days ago", "2026-03-28"),
        ("Yesterday", "2026-03-30"),
        ("a month ago", "2026-02-28"),
        ("an hour ago", "2026-03-31T00:30:00Z"),
        ("45m ago", "2026-03-31T00:45:00Z"),
        ("just now", "2026-03-31T01:30:00Z"),
        ("Sept. 8, 2019", "2019-09-08"),
    ] {
        assert_eq!(date(text, &asking, now).as_deref(), Ok(expected), "{text}");
    }
    assert!(
        date("3 days ago", &DateNotation::default(), now).unwrap_err().contains("relative = true")
    );
    assert!(date("3 days ago", &asking, None).unwrap_err().contains("time of the fetch"));
}
