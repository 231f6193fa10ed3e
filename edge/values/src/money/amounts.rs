//! The amounts that a text holds.

use super::currency::Sign;
use crate::digits::{ARABIC_DECIMAL_MARK, is_digits};

/// Words that multiply the amount before them, by their power of ten. A single letter has to touch it.
#[rustfmt::skip]
const SCALES: [(&[&str], i32); 7] = [
    (&["k", "thousand", "тыс"], 3), (&["万", "만"], 4), (&["lakh", "lakhs", "lac"], 5),
    (&["m", "mn", "million", "millions", "mio", "mln", "млн"], 6), (&["crore", "crores"], 7), (&["億", "亿", "억"], 8),
    (&["b", "bn", "billion", "mrd", "млрд"], 9),
];

/// Digits with the marks between them, and the text on either side as far as the next such.
pub(super) struct Amount<'t> {
    pub(super) is_first: bool,
    pub(super) before: &'t str,
    digits: &'t str,
    exponent: i32,
    /// What follows a myriad: the 2800 of `1万2800`.
    remainder: f64,
    pub(super) after: &'t str,
}

pub(super) fn all_in(text: &str) -> Vec<Amount<'_>> {
    let (mut amounts, mut rest) = (Vec::<Amount<'_>>::new(), text);
    while let Some(first_digit) = rest.find(|c: char| c.is_ascii_digit()) {
        // `$.75`, but not `Rs.75`.
        let lead = rest[..first_digit].strip_suffix('.').filter(|lead| {
            lead.is_empty() && amounts.is_empty()
                || lead.trim_end_matches([' ', '.']).ends_with(['$', '£', '€'])
        });
        let (before, from_digits) = rest.split_at(lead.map_or(first_digit, str::len));
        let (digits, after) = from_digits.split_at(length_of_amount(from_digits, before));
        let (exponent, after) = scale(after);
        let is_first = amounts.is_empty();
        let amount = Amount { is_first, before, digits, exponent, remainder: 0.0, after };
        rest = after;
        if let Some(last) = amounts.last_mut() {
            if let Some(remainder) = amount.remainder_of(last) {
                (last.remainder, last.after) = (last.remainder + remainder, after);
                continue;
            }
            last.after = before;
        }
        amounts.push(amount);
    }
    amounts
}

fn digits_at(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn length_of_amount(text: &str, before: &str) -> usize {
    let sign = before.trim_end().chars().next_back().filter(|sign| matches!(sign, '$' | '£' | '€'));
    let mut end = digits_at(text);
    let (mut may_group, mut is_whole) = (end <= 3, true);
    loop {
        let rest = &text[end..];
        let mark = rest.find(|c: char| c.is_ascii_digit()).map_or("", |at| &rest[..at]);
        let digits = digits_at(&rest[mark.len()..]);
        let after = rest[mark.len() + digits..].trim_start();
        // The 128 of `$299 128GB`.
        let is_measure = || {
            let unit = &rest[mark.len() + digits..];
            sign.is_some()
                && unit.starts_with(char::is_alphabetic)
                && Sign::starting(unit).is_none()
        };
        let goes_on = match mark {
            "." | "," | "\u{66b}" => true,
            " " | "'" => may_group && digits == 3 && !is_measure(),
            // `392. 00` and `35€ 99`, where the cents have an element of their own.
            ". " | ", " | " ," | " ." | "€" | "€ " | " € " => {
                (is_whole || may_group)
                    && digits == 2
                    && !after.starts_with(['%', '.', ','])
                    && !(mark.contains('€') && (after.starts_with('€') || sign.is_some()))
            }
            _ => false,
        };
        if !goes_on {
            return end;
        }
        is_whole &= matches!(mark, " " | "'");
        may_group &= digits == 3;
        end += mark.len() + digits;
    }
}

fn scale(after: &str) -> (i32, &str) {
    let word = after.trim_start();
    let is_apart = word.len() < after.len();
    let letters = word.find(|c: char| !c.is_lowercase() && !c.is_uppercase()).unwrap_or(word.len());
    let (name, rest) = word.split_at(letters.max(word.chars().next().map_or(0, char::len_utf8)));
    let found = SCALES.iter().find(|(names, _)| names.contains(&name.to_lowercase().as_str()));
    match found.filter(|_| name.len() > 1 || !is_apart) {
        Some((_, exponent)) => (*exponent, rest.trim_start_matches('.')),
        None => (0, after),
    }
}

impl Amount<'_> {
    fn remainder_of(&self, larger: &Self) -> Option<f64> {
        let follows_myriad = matches!(larger.exponent, 4 | 8) && self.before.trim().is_empty();
        self.value(None, false).filter(|own| follows_myriad && *own < 10_f64.powi(larger.exponent))
    }

    pub(super) fn has_euro_within(&self) -> bool {
        self.digits.contains('€')
    }

    pub(super) fn is_scaled(&self) -> bool {
        self.exponent > 0
    }

    /// Without a `decimal` mark, three digits after the only mark are thousands, unless `in_thousandths`.
    pub(super) fn value(&self, decimal: Option<char>, in_thousandths: bool) -> Option<f64> {
        let is_mark = |c| matches!(c, '.' | ',' | '€' | ARABIC_DECIMAL_MARK);
        let point = self.digits.char_indices().rfind(|(_, c)| is_mark(*c)).filter(|&(at, mark)| {
            let (whole, part) = (&self.digits[..at], self.digits[at + mark.len_utf8()..].trim());
            let could_group =
                part.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
            match mark {
                '.' | ',' if part.len() == 3 && whole.contains(mark) => false,
                '.' | ',' if could_group => decimal
                    .map_or(in_thousandths || self.is_scaled() && mark == '.', |own| own == mark),
                _ => true,
            }
        });
        let (whole, part) = point.map_or((self.digits, ""), |(at, mark)| {
            (&self.digits[..at], &self.digits[at + mark.len_utf8()..])
        });
        let groups: Vec<_> = whole.trim().split(['.', ',', ' ', '\'']).collect();
        // Groups of two are India's. What is grouped in another way is a date or a version.
        let is_well_grouped = match &groups[..] {
            [_, middle @ .., last] => {
                last.len() == 3 && middle.iter().all(|group| (2..=3).contains(&group.len()))
            }
            _ => true,
        };
        let whole = format!("0{}", groups.concat());
        let number = format!("{whole}.{}e{}", part.trim(), self.exponent).parse::<f64>().ok();
        let number =
            number.filter(|number| is_well_grouped && is_digits(&whole) && *number < 1e15)?;
        Some(number + self.remainder)
    }
}
