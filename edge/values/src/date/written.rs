//! Dates as people write them: `Sept. 8, 2019 at 3:04 p.m. ET`, `8. März 2019`, `2019年9月8日`.
//!
//! The month has a name or the year comes first. `03/04/2021` reads two ways, so it is no date.

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::parts::Parts;
use super::zone::Zone;
use crate::digits::is_digits;

/// In English, German, French, Spanish, Italian, Portuguese and Dutch. The first three letters or more will do.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];
/// Weekdays, and words that only join or introduce the parts.
const FILLERS: &str = "monday mon tuesday tues tue wednesday wed thursday thurs thur thu friday fri saturday sat \
    sunday sun montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi \
    samedi dimanche lunes martes miércoles jueves viernes sábado domingo \
    st nd rd th er at of on the t de del le à um uhr published posted updated last first modified 年 月 日 년 월 일";

#[derive(Clone, Copy, PartialEq)]
enum Token<'t> {
    Number(&'t str),
    Month(i8),
    Clock(Time),
    /// Whether it is `p.m.`.
    Half(bool),
    Offset(Offset),
    Word(&'t str),
}

/// Also says whether the text has nothing else.
pub(super) fn parse(text: &str) -> Option<(Parts<'_>, bool)> {
    let (mut day, mut rest, mut time, mut zone) = (Vec::new(), Vec::new(), None::<Time>, None);
    let (mut last, mut is_whole) = (None, true);
    for token in tokens(text) {
        let follows_time =
            matches!(last, Some(Token::Clock(_) | Token::Half(_) | Token::Offset(_)));
        match (token, last) {
            (Token::Clock(clock), _) if time.is_none() => time = Some(clock),
            (Token::Half(is_pm), Some(Token::Clock(clock))) => {
                time = in_half(clock, is_pm);
                is_whole &= time.is_some();
            }
            (Token::Offset(offset), _) if time.is_some() => zone = Some(Zone::Offset(offset)),
            // In `+0200 (CEST)` the offset has said it all.
            (Token::Word(name), _) if follows_time && is_zone_name(name) => {
                _ = zone.get_or_insert(Zone::Named(name))
            }
            (Token::Number(_) | Token::Month(_), _) if day.len() < 3 && rest.is_empty() => {
                day.push(token)
            }
            _ => rest.push(token),
        }
        last = Some(token);
    }
    let (year, month, day) = match day[..] {
        [Token::Month(month), Token::Number(day), Token::Number(year)] => (year, month, day),
        [Token::Number(year), Token::Month(month), Token::Number(day)] if year.len() == 4 => {
            (year, month, day)
        }
        [Token::Number(day), Token::Month(month), Token::Number(year)] => (year, month, day),
        [Token::Number(year), Token::Number(month), Token::Number(day)] => {
            (year, month.parse().ok()?, day)
        }
        _ => return None,
    };
    let year = year.parse().ok().filter(|_| year.len() == 4 && day.len() <= 2)?;
    let date = Date::new(year, month, day.parse().ok()?).ok()?;
    Some((Parts { date, time, zone }, is_whole && rest.is_empty()))
}

fn in_half(clock: Time, is_pm: bool) -> Option<Time> {
    let hour = match clock.hour() {
        hour @ 1..=12 => hour % 12 + 12 * i8::from(is_pm),
        hour if (hour > 12) == is_pm => hour,
        _ => return None,
    };
    clock.with().hour(hour).build().ok()
}

fn is_zone_name(word: &str) -> bool {
    word.len() <= 5 && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut has_time) = (Vec::new(), false);
    let (whole, mut may_span) = (text, false);
    while let Some(first) = text.chars().next() {
        let run = |is_part: fn(char) -> bool| {
            text.split_at(text.find(|c| !is_part(c)).unwrap_or(text.len()))
        };
        let (token, rest) = if let Some((is_pm, rest)) = half(text) {
            // `3 p.m.` has no colon to mark it as a time.
            if let Some(last @ Token::Number(_)) = tokens.last_mut()
                && let Token::Number(hour) = *last
            {
                *last = clock(&format!("{hour}:00"))
                    .map_or(Token::Word(hour), |(time, _)| Token::Clock(time));
            }
            may_span = true;
            (Some(Token::Half(is_pm)), rest)
        } else if let Some((time, rest)) = clock(text) {
            may_span = text.len() - rest.len() <= "00:00".len();
            (Some(Token::Clock(time)), rest)
        } else if let Some((offset, rest)) = offset(text).filter(|_| has_time)
            && !(may_span && ends_span(whole.split_at(whole.len() - text.len())))
        {
            (Some(Token::Offset(offset)), rest)
        } else if first.is_ascii_digit() {
            let (digits, rest) = run(|c| c.is_ascii_digit());
            (Some(Token::Number(digits)), rest)
        } else if first.is_alphabetic() {
            let (letters, rest) = run(char::is_alphabetic);
            may_span &= !is_zone_name(letters);
            (word(letters), rest)
        } else {
            (None, &text[first.len_utf8()..])
        };
        // A sign is an offset's only straight after a time or its zone, and not within `10:00, 2019-09-08`.
        has_time = token.map_or(has_time, |token| {
            matches!(token, Token::Clock(_) | Token::Half(_) | Token::Word(_))
        });
        tokens.extend(token);
        text = rest;
    }
    tokens
}

fn word(letters: &str) -> Option<Token<'_>> {
    let lower = letters.to_lowercase();
    let names_it = |names: &str| {
        lower.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(&lower))
    };
    let mut months = MONTHS.into_iter().zip(1..).filter(|(names, _)| names_it(names));
    Some(match (lower.as_str(), months.next(), months.next()) {
        ("noon", ..) => Token::Clock(Time::constant(12, 0, 0, 0)),
        (_, Some((_, month)), None) => Token::Month(month),
        _ if FILLERS.split(' ').any(|filler| filler == lower) => return None,
        _ => Token::Word(letters),
    })
}

/// `9:05`, `09:05:30` or `09:05:30.250`.
fn clock(text: &str) -> Option<(Time, &str)> {
    let end = text.find(|c: char| !matches!(c, '0'..='9' | ':' | '.')).unwrap_or(text.len());
    let written = text[..end].trim_end_matches(['.', ':']);
    let (hour, after_hour) = written.split_once(':').filter(|(hour, _)| is_digits(hour))?;
    Some((format!("{hour:0>2}:{after_hour}").parse().ok()?, &text[written.len()..]))
}

fn half(text: &str) -> Option<(bool, &str)> {
    ["a.m", "am", "p.m", "pm"].into_iter().find_map(|mark| {
        let (own, rest) = text.split_at_checked(mark.len())?;
        (own.eq_ignore_ascii_case(mark) && !rest.starts_with(char::is_alphabetic))
            .then_some((mark.starts_with('p'), rest))
    })
}

/// Whether a dash after a time is that of `9:00-11:00`, and not of `9:00-0500` or `9:00 -05:00`.
fn ends_span((before, text): (&str, &str)) -> bool {
    text.strip_prefix('-').is_some_and(|end| {
        !(end.get(..4).is_some_and(is_digits) || before.ends_with(' ') && end.starts_with('0'))
    })
}

/// `+2`, `+0200` or `-03:30`.
fn offset(text: &str) -> Option<(Offset, &str)> {
    let unsigned = text.strip_prefix(['+', '-'])?;
    let end = unsigned.find(|c: char| !matches!(c, '0'..='9' | ':')).unwrap_or(unsigned.len());
    let (written, rest) = unsigned.split_at(end);
    let (hours, minutes) = match written.split_once(':') {
        None if written.len() > 2 => written.split_at(written.len() - 2),
        both => both.unwrap_or((written, "0")),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let seconds =
        (i32::from(hours) * 60 + i32::from(minutes)) * if text.starts_with('-') { -60 } else { 60 };
    Some((Offset::from_seconds(seconds).ok().filter(|_| hours <= 14 && minutes < 60)?, rest))
}
