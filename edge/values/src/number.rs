//! Numbers as pages write them: `1,234.5`, `1.234,5`, `1 234`, `1.2k`, `1.5e3`, `1½`.

use crate::digits::{ARABIC_DECIMAL_MARK, in_ascii, is_digits};

/// Larger integers do not survive a trip through JavaScript.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
const NOT_A_NUMBER: &str = "is not a number; cut the number out with `regex`";

/// A whole number. `decimal` is the page's decimal mark, if it is known.
///
/// # Errors
/// The text is none, or is too large.
pub fn integer(text: &str, decimal: Option<char>) -> Result<i64, String> {
    match parse(text, decimal, true)? {
        number if number.fract() != 0.0 => Err("is not a whole number".to_owned()),
        number if number.abs() > MAX_SAFE_INTEGER => {
            Err("is too large for JSON to hold exactly; read it as a string".to_owned())
        }
        number => Ok(number as i64),
    }
}

/// Any number.
///
/// # Errors
/// The text is none, or reads two ways.
pub fn number(text: &str, decimal: Option<char>) -> Result<f64, String> {
    parse(text, decimal, false)
}

fn parse(text: &str, decimal: Option<char>, whole: bool) -> Result<f64, String> {
    let text = in_ascii(text);
    let text = text.trim();
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    if let Some(number) = fraction(unsigned) {
        return Ok(if sign.is_empty() { number } else { -number });
    }
    let scientific = unsigned
        .split_once(['e', 'E'])
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i16>().ok()?)));
    let scaled = [(['k', 'K'], 3), (['m', 'M'], 6), (['b', 'B'], 9)]
        .into_iter()
        .find_map(|(suffix, exponent)| Some((unsigned.strip_suffix(suffix)?.trim_end(), exponent)));
    let (digits, exponent) = scientific.or(scaled).unwrap_or((unsigned, 0));

    let decimal = match decimal {
        _ if digits.contains(ARABIC_DECIMAL_MARK) => Some(ARABIC_DECIMAL_MARK),
        // Nobody groups the digits before an exponent.
        None if scientific.is_some() => digits.chars().find(|c| matches!(c, '.' | ',')),
        None => find_decimal_mark(digits, whole && exponent == 0)?,
        given => given,
    };
    let (integral, fraction) =
        decimal.and_then(|mark| digits.split_once(mark)).unwrap_or((digits, ""));
    let groups: Vec<_> =
        integral.split(|c: char| matches!(c, ',' | '.' | '\'') || c.is_whitespace()).collect();
    // Groups of two are India's: 12,34,567.
    let well_grouped = match groups.as_slice() {
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => true,
    };
    let integral = groups.concat();
    if !well_grouped || !integral.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit())
    {
        return Err(NOT_A_NUMBER.to_owned());
    }
    // Scaling in the text keeps `1.1k` exact.
    let number = format!("{sign}{integral}.{fraction}e{exponent}").parse::<f64>().ok();
    number.filter(|number| number.is_finite()).ok_or_else(|| NOT_A_NUMBER.to_owned())
}

/// `3/4`, `1 1/2` or `1-1/2`. What is more than a whole is not written so, and `12/5` is likelier a date.
pub(crate) fn fraction(text: &str) -> Option<f64> {
    let (whole, part) = text.split_once([' ', '-']).unwrap_or(("0", text));
    let (numerator, denominator) = part.split_once('/')?;
    let read =
        |digits: &str| digits.parse::<u32>().ok().filter(|_| is_digits(digits)).map(f64::from);
    let is_padded = numerator.starts_with('0') || denominator.starts_with('0');
    let part = read(numerator)? / read(denominator)?;
    (part < 1.0 && !is_padded).then_some(read(whole)? + part)
}

fn find_decimal_mark(digits: &str, whole: bool) -> Result<Option<char>, String> {
    let Some((at, mark)) = digits.char_indices().rfind(|(_, c)| matches!(c, '.' | ',')) else {
        return Ok(None);
    };
    let (before, after) = (&digits[..at], &digits[at + 1..]);
    let could_group =
        after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0');
    match could_group {
        _ if before.contains(mark) => Ok(None),
        false => Ok(Some(mark)),
        true if whole => Ok(None),
        true => Err(r#"reads two ways; say which mark is the decimal one, with `decimal = "."` or `decimal = ","`"#.to_owned()),
    }
}
