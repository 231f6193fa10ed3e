use sitely_values::{duration, integer, number};

#[test]
fn numbers_in_other_scripts_with_exponents_and_as_fractions() {
    for (text, expected) in [
        ("١٢٣", 123.0),
        ("۱۲٬۳۴۵٫۵", 12345.5),
        ("١٫٢٣٤", 1.234),
        ("१२,३४,५६७", 1_234_567.0),
        ("１２．５", 12.5),
        ("๔๒", 42.0),
        ("\u{200f}-٧", -7.0),
        ("1.5e3", 1500.0),
        ("1,5E3", 1500.0),
        ("1.234e2", 123.4),
        ("-2.5e-2", -0.025),
        ("1E+5", 100_000.0),
        ("1/2", 0.5),
        ("1 1/2", 1.5),
        ("1-3/4", 1.75),
        ("2½", 2.5),
        ("¾", 0.75),
        ("-1 ¼", -1.25),
        ("3⁄8", 0.375),
    ] {
        assert_eq!(number(text, None), Ok(expected), "{text}");
    }
    for text in ["e5", "1e", "1e999", "1/0", "12/5", "01/02", "1/2/3", "4.5/5", "10²"] {
        assert!(number(text, None).is_err(), "{text}");
    }
    assert_eq!(integer("1.5e3", None), Ok(1500));
    assert!(integer("1½", None).is_err());
}

#[test]
fn durations_with_fractions_and_as_ranges() {
    for (text, expected) in [
        ("1 1/2 hours", "PT1H30M"),
        ("1½ hrs", "PT1H30M"),
        ("1-1/2 hours", "PT1H30M"),
        ("⅓ hour", "PT20M"),
        ("1.5 hours", "PT1H30M"),
        ("1,25 h", "PT1H15M"),
        ("1.5 days", "PT36H"),
        ("٣٠ min", "PT30M"),
        ("1 Hour and 5 Mins.", "PT1H5M"),
        ("about 20 minutes", "PT20M"),
        ("P1DT2H", "P1DT2H"),
        ("40-50 minutes", "PT50M"),
        ("40 – 50 mins", "PT50M"),
        ("1 to 1 1/2 hours", "PT1H30M"),
        ("1/2-3/4 hour", "PT45M"),
        ("45 min - 1 hour", "PT1H"),
        ("PT40M-PT50M", "PT50M"),
        ("2 or 3 days", "P3D"),
    ] {
        assert_eq!(duration(text).as_deref(), Ok(expected), "{text}");
    }
    for text in
        ["40", "40-50", "3 days ago", "-5 min", "5 min 1 hour", "2 cups", "1/2 month", "1111111W"]
    {
        assert!(duration(text).is_err(), "{text}");
    }
}
