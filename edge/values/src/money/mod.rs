//! Prices as shops write them: `9 800 Kč`, `CHF 1'250.50`, `Was $20, now $14.99`.

mod amounts;
mod currency;

use self::amounts::Amount;
pub use self::currency::currency_code;
use self::currency::{IN_THOUSANDTHS, Sign};
use crate::digits::in_ascii;
use crate::{check_length, leading_date};

/// Before an amount, they say that it is not a price at all.
const NOT_A_PRICE: &[&str] =
    &["save", "saving", "savings", "over", "above", "orders", "sparen", "ersparnis"];
/// They say that it is not the one to pay, if there is another.
const FORMER: &[&str] = &[
    "was",
    "list",
    "rrp",
    "msrp",
    "regular",
    "reg",
    "original",
    "originally",
    "old",
    "before",
    "compare",
    "statt",
    "uvp",
    "antes",
    "shipping",
    "delivery",
];
const CURRENT: &[&str] = &["now", "sale", "current", "jetzt", "ahora"];
const FREE: &[&str] = &["free", "gratis", "gratuit", "kostenlos"];

/// A price.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Money {
    /// In the currency's main unit.
    pub amount: f64,
    /// Its ISO 4217 code, where that is certain.
    pub currency: Option<&'static str>,
}

/// Of several amounts, the one that ranks least is taken, and of equals the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Whether no currency's sign stands beside it.
    is_bare: bool,
    /// Beside another amount, a zero is a template's blank.
    is_zero: bool,
    is_former: bool,
    is_not_current: bool,
}

/// The price that a text names. `usual` is the currency of an amount that does not rule it out.
///
/// # Errors
/// The text names none.
pub fn money(
    text: &str,
    decimal: Option<char>,
    usual: Option<&'static str>,
) -> Result<Money, String> {
    check_length(text)?;
    let text = in_ascii(text);
    if FREE.contains(&text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase().as_str()) {
        return Ok(Money { amount: 0.0, currency: usual });
    }
    let amounts = amounts::all_in(&text);
    // With a day before it, `July, 2004` is a date too.
    let is_date = text.contains(char::is_alphabetic)
        && leading_date(&format!("1 {text}")).is_some()
        || amounts.len() > 1 && leading_date(&text).is_some();
    let prices = amounts.iter().zip(signs_of(&amounts)).filter_map(|(amount, signs)| {
        let is_bare = signs.is_empty();
        if is_discount(amount) || is_bare && (is_date || is_something_else(amount)) {
            return None;
        }
        let currency = currency::certain(&signs, usual);
        let value =
            amount.value(decimal, currency.is_some_and(|code| IN_THOUSANDTHS.contains(&code)))?;
        let rank = Rank {
            is_bare,
            is_zero: value == 0.0,
            is_former: follows(amount, FORMER),
            is_not_current: !follows(amount, CURRENT),
        };
        let amount = if is_negated(amount) && value > 0.0 { -value } else { value };
        Some((rank, Money { amount, currency }))
    });
    let best = prices.min_by_key(|(rank, _)| *rank);
    best.map(|(_, price)| price).ok_or_else(|| "is not a price".to_owned())
}

/// The signs of each amount. One that stands between two belongs to the one that it touches, and else
/// goes the way of the first amount's.
fn signs_of(amounts: &[Amount<'_>]) -> Vec<Vec<Sign>> {
    let mut all: Vec<_> = amounts.iter().map(signs_before).collect();
    let signs_lead = all.first().is_some_and(|first| !first.is_empty());
    for (index, amount) in amounts.iter().enumerate() {
        all[index].extend(Sign::starting("€").filter(|_| amount.has_euro_within()));
        let after = amount.after.trim_start_matches([' ', ',', '.', '-', '–']);
        let Some(sign) = Sign::starting(after) else { continue };
        let rest = &after[sign.bytes..];
        let is_between = index + 1 < amounts.len() && rest.trim_matches([' ', '.', '-']).is_empty();
        if is_between && (signs_lead || rest.is_empty()) {
            continue;
        }
        all[index].push(sign);
        if is_between {
            all[index + 1].clear();
        }
    }
    all
}

fn is_discount(amount: &Amount<'_>) -> bool {
    amount.after.trim_start().starts_with('%')
        || words(amount.after).take(2).any(|word| word == "off")
        || words(amount.before).rev().take(2).any(|word| NOT_A_PRICE.contains(&word.as_str()))
}

/// Two at most, as in `NZD $`.
fn signs_before(amount: &Amount<'_>) -> Vec<Sign> {
    let mut before = amount.before;
    let next = || {
        before = before.trim_end_matches([' ', '.', ':', '-']);
        let sign = Sign::ending(before)?;
        before = &before[..before.len() - sign.bytes];
        Some(sign)
    };
    std::iter::from_fn(next).take(2).collect()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether one of the last few words before the amount is among these.
fn follows(amount: &Amount<'_>, among: &[&str]) -> bool {
    words(amount.before).rev().take(3).any(|word| among.contains(&word.as_str()))
}

/// A number without a sign is a remark in brackets, or part of a code, a time or a measure.
fn is_something_else(amount: &Amount<'_>) -> bool {
    let is_in_brackets = amount.before.rfind('(') > amount.before.rfind(')');
    let is_joined = |gap: &str| matches!(gap, "-" | ":");
    let is_in_word = amount.before.ends_with(|c: char| c.is_ascii_alphabetic())
        && words(amount.before).next_back().is_some_and(|word| word.len() > 4);
    is_in_brackets
        || is_in_word
        || is_joined(amount.before) && !amount.is_first
        || is_joined(amount.after)
        || amount.is_scaled() && !amount.after.trim().is_empty()
}

/// `-$5`, `$-5` and `-5 €`, with nothing else before them.
fn is_negated(amount: &Amount<'_>) -> bool {
    let sign = amount.before.strip_prefix('-').or(amount.before.strip_suffix('-'));
    amount.is_first
        && sign.is_some_and(|sign| {
            sign.is_empty() || Sign::starting(sign).is_some_and(|own| own.bytes == sign.len())
        })
}
