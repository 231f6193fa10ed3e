//! When a page was published.

use jiff::civil::Date;
use jiff::tz::Offset;
use sitely_values::leading_date_as_written;

use super::page::{Page, names};
use super::provenance::{Sourced, declared, inferred};
use crate::layout::{Part, Segment};
use crate::request::Request;

/// The web has nothing older.
const FIRST_YEAR: i16 = 1995;
/// They say that a date is not the first.
const LATER: [&str; 6] =
    ["updated", "modified", "aktualisiert", "geändert", "mis à jour", "actualizado"];

/// They say that it is.
const FIRST: [&str; 7] =
    ["published", "posted", "created", "veröffentlicht", "erstellt", "publié", "publicado"];
/// Tags that may as well tell when a page was generated.
const LOOSE_METAS: [&str; 6] =
    ["date", "publish-date", "publish_date", "publication_date", "article.published", "created"];

pub(super) fn of(page: &Page<'_>, request: &Request<'_>) -> Sourced<String> {
    let Some(stated) = &page.declaration.record.published_at else {
        return inferred(request, || shown(page));
    };
    // Near midnight, a time in UTC is on another day than the one that the page shows.
    let in_own_zone = || {
        let (day, hour) =
            (day_of(stated.strip_suffix('Z')?)?, stated.get(11..13)?.parse::<u8>().ok()?);
        let other = if hour >= 20 {
            day.tomorrow().ok()?
        } else {
            day.yesterday().ok().filter(|_| hour < 8)?
        };
        shown(page).filter(|own| day_of(own) == Some(other))
    };
    inferred(request, in_own_zone).or_else(|| declared(Some(stated.clone())))
}

fn shown(page: &Page<'_>) -> Option<String> {
    let record = &page.declaration.record;
    let today = Offset::UTC.to_datetime(record.fetched_at).date().tomorrow().ok()?;
    let is_possible =
        |date: &String| day_of(date).is_some_and(|day| day.year() >= FIRST_YEAR && day <= today);
    let in_path = in_path(record.final_url().path()).or_else(|| in_path(record.canonical.path()));
    // An address may give only the month, and then the date has to be in it.
    let month = month_in_path(record.final_url().path());
    let fits = |date: &String| {
        is_possible(date) && month.as_ref().is_none_or(|month| date.starts_with(month))
    };
    let is_short = |(row, own): &(usize, &Segment)| {
        own.length() <= if page.selection.is_content[*row] { 20 } else { 60 }
    };
    let places: Vec<_> = page
        .byline_places()
        .filter(is_short)
        .map(|(_, own)| own)
        .filter(|own| own.text.numbers > 0 || own.within.has(Part::Time))
        .collect();
    let in_byline = |is_later: bool| {
        let mut dated =
            places.iter().filter_map(|own| Some((own, in_segment(page, own).filter(fits)?)));
        dated.find(|(own, _)| introduces(&page.text(own), &LATER) == is_later).map(|(_, date)| date)
    };
    // A press release starts with its date.
    let dateline = || {
        let lead = page
            .layout
            .segments
            .iter()
            .zip(&page.selection.is_content)
            .skip(page.head() + 1)
            .filter(|(_, is_content)| **is_content);
        lead.take(2).find_map(|(own, _)| {
            in_text(
                &page.text(own).split(' ').take(5).collect::<Vec<_>>().join(" "),
                language(page),
            )
            .filter(fits)
        })
    };
    let short = page
        .layout
        .segments
        .iter()
        .filter(|own| own.length() <= 12 && own.text.numbers > 0 || own.within.has(Part::Time))
        .take(200);
    let labelled = || {
        let mut dates = short
            .clone()
            .filter(|own| introduces(&page.text(own), &FIRST))
            .filter_map(|own| in_segment(page, own))
            .filter(fits);
        dates.next().filter(|_| dates.next().is_none())
    };
    let tagged = || leading_date_as_written(page.meta(&LOOSE_METAS)?).filter(fits);
    let only = || {
        let mut dates = short.clone().filter_map(|own| in_segment(page, own)).filter(fits);
        dates.next().filter(|first| dates.all(|other| day_of(&other) == day_of(first)))
    };
    (in_path.filter(is_possible))
        .or_else(|| in_byline(false))
        .or_else(dateline)
        .or_else(labelled)
        .or_else(tagged)
        .or_else(|| in_byline(true))
        .or_else(only)
}

fn day_of(iso: &str) -> Option<Date> {
    iso.get(..10)?.parse().ok()
}

fn language<'p>(page: &Page<'p>) -> &'p str {
    page.declaration.record.language.as_deref().unwrap_or_default()
}

/// Whether one of the words stands before a text's first number.
fn introduces(text: &str, words: &[&str]) -> bool {
    let before = text.split(char::is_numeric).next().unwrap_or_default().to_lowercase();
    words.iter().any(|word| before.contains(word))
}

fn in_segment<'p>(page: &Page<'p>, segment: &'p Segment) -> Option<String> {
    let stated = page.elements_of(segment).find_map(|element| {
        let is_dated = element.name() == "time"
            || ["date", "publish", "time"].iter().any(|word| names(element).contains(word));
        let values = ["datetime", "content", "title", "data-date"]
            .into_iter()
            .filter(|_| is_dated)
            .filter_map(|name| element.attribute(name));
        values.filter(|own| own.contains('-')).find_map(|own| leading_date_as_written(&own))
    });
    stated.or_else(|| in_text(&page.text(segment), language(page)))
}

/// The first date anywhere in a text.
fn in_text(text: &str, language: &str) -> Option<String> {
    let starts = text
        .char_indices()
        .filter(|(at, c)| c.is_alphanumeric() && !text[..*at].ends_with(char::is_alphanumeric));
    starts.map(|(at, _)| &text[at..]).take_while(|rest| rest.contains(char::is_numeric)).find_map(
        |rest| {
            let start = &rest[..rest.floor_char_boundary(32)];
            let has_year = ["19", "20"].iter().any(|century| start.contains(century));
            in_figures(rest, language).or_else(|| {
                Some(
                    leading_date_as_written(Some(start).filter(|own| {
                        has_year && !own.bytes().take(5).all(|byte| byte.is_ascii_digit())
                    })?)?
                    .get(..10)?
                    .to_owned(),
                )
            })
        },
    )
}

/// `31.05.2012` has its day first wherever it is written. With slashes, that takes the numbers or the language to tell.
fn in_figures(text: &str, language: &str) -> Option<String> {
    let separator =
        text.chars().find(|c| !c.is_ascii_digit()).filter(|c| matches!(c, '.' | '/' | '-'))?;
    let mut parts = text.splitn(3, separator).map(str::trim_start);
    let (first, second, rest) =
        (parts.next()?.parse::<i8>().ok()?, parts.next()?.parse::<i8>().ok()?, parts.next()?);
    let year = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    let is_short =
        year.len() == 2 && text.find(rest) == Some(6) && !rest[2..].starts_with(separator);
    let year = year.parse::<i16>().ok().filter(|_| year.len() == 4 || is_short)?
        + if is_short { 2000 } else { 0 };
    let is_english = language.is_empty() || language.starts_with("en");
    let (day, month) = match () {
        () if second > 12 => (second, first),
        () if separator == '.'
            || first > 12
            || first == second
            || !is_english
            || language == "en-GB" =>
        {
            (first, second)
        }
        () if language == "en-US" => (second, first),
        () => return None,
    };
    Some(Date::new(year, month, day).ok()?.to_string())
}

/// `/2012/05/31/`, `-2012-05-31` or `/20120531/`.
fn in_path(path: &str) -> Option<String> {
    let starts = path.match_indices(['/', '-', '_']).map(|(at, _)| &path[at + 1..]);
    starts.filter(|rest| rest.starts_with("20")).find_map(|rest| {
        let (written, after) = [10, 8]
            .into_iter()
            .filter_map(|length| rest.split_at_checked(length))
            .find(|(own, _)| own.replace('/', "-").parse::<Date>().is_ok())?;
        (!after.starts_with(char::is_numeric))
            .then(|| written.replace('/', "-").parse::<Date>().ok())?
            .map(|day| day.to_string())
    })
}

fn month_in_path(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').collect();
    parts
        .windows(2)
        .map(|pair| pair.join("-"))
        .find(|month| month.len() == 7 && day_of(&format!("{month}-01")).is_some())
}
