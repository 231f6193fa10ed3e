use proptest::prelude::*;
use sitely_values::{Money, money};

#[test]
fn prices_as_shops_write_them() {
    for (text, amount, currency) in [
        ("9 800 Kč", 9800.0, "CZK"),
        ("CHF 1'250.50", 1250.5, "CHF"),
        ("1.299,00 €", 1299.0, "EUR"),
        ("Now $14,250", 14250.0, ""),
        ("US$ 5", 5.0, "USD"),
        ("$19.99 CAD", 19.99, "CAD"),
        ("NZD $7", 7.0, "NZD"),
        ("R$ 12,90", 12.9, "BRL"),
        ("¥1,200", 1200.0, ""),
        ("1,200円", 1200.0, "JPY"),
        ("349 kr", 349.0, ""),
        ("₹12,34,567", 1_234_567.0, "INR"),
        ("Rs.75", 75.0, ""),
        ("$.75", 0.75, ""),
        ("12,- €", 12.0, "EUR"),
        ("35€99", 35.99, "EUR"),
        ("1.250 KWD", 1.25, "KWD"),
        ("€0.125", 0.125, "EUR"),
        ("£1.2m", 1_200_000.0, "GBP"),
        ("1,5 Mio. €", 1_500_000.0, "EUR"),
        ("3,980万円", 39_800_000.0, "JPY"),
        ("1億2000万3000円", 120_003_000.0, "JPY"),
        ("₹1,250 crore", 12_500_000_000.0, "INR"),
        ("€129€99", 129.0, "EUR"),
        ("€ 129 € 99", 129.0, "EUR"),
        ("$299 128GB", 299.0, ""),
        ("-$5.00", -5.0, ""),
        ("۲۵۰٬۰۰۰ تومان", 250_000.0, ""),
        ("Free", 0.0, ""),
        ("$30 $25", 30.0, ""),
        ("12 € 15 €", 12.0, "EUR"),
        ("£6 - £9", 6.0, "GBP"),
        ("10 zł 2 €", 10.0, "PLN"),
        ("Was £20, now £14.99", 14.99, "GBP"),
        ("RRP €99 €79", 79.0, "EUR"),
        ("2 for $5", 5.0, ""),
        ("Save $5! $20", 20.0, ""),
        ("20% off: 8,00 €", 8.0, "EUR"),
        ("$10 off $90", 90.0, ""),
        ("all 3 at 9.50 EUR", 9.5, "EUR"),
    ] {
        let currency = Some(currency).filter(|code| !code.is_empty());
        assert_eq!(money(text, None, None), Ok(Money { amount, currency }), "{text}");
    }
    for text in [
        "",
        "Sold out",
        "50%",
        "March 2020",
        "31.12.2026",
        "2026-12-31",
        "10:30",
        "Ask us (min. 5)",
        "Free delivery over £30",
    ] {
        assert!(money(text, None, None).is_err(), "{text}");
    }
}

#[test]
fn the_usual_currency_holds_unless_the_text_rules_it_out() {
    for (text, usual, expected) in [
        ("$5", "CAD", Some("CAD")),
        ("5", "SEK", Some("SEK")),
        ("5 kr", "NOK", Some("NOK")),
        ("5 €", "USD", Some("EUR")),
        ("$5", "EUR", None),
        ("€5 USD", "USD", None),
    ] {
        assert_eq!(money(text, None, Some(usual)).unwrap().currency, expected, "{text} in {usual}");
    }
    assert_eq!(money("$3.459", Some('.'), None).unwrap().amount, 3.459);
}

proptest! {
    #[test]
    fn any_amount_reads_back_in_any_notation(
        cents in 0..100_000_000_000_u64,
        (group, point) in prop::sample::select(vec![(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ".")]),
        template in prop::sample::select(vec!["€{}", "{} €", "EUR {}", "from {}\u{a0}EUR*"]),
    ) {
        let whole = (cents / 100).to_string();
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let text = template.replace("{}", &format!("{}{point}{:02}", groups.join(group), cents % 100));
        prop_assert_eq!(money(&text, None, None), Ok(Money { amount: cents as f64 / 100.0, currency: Some("EUR") }));
    }
}
