//! Endless spaces: calendars, counters, filters that combine, and relative links that nest for ever.
//!
//! All have this in common: a page links to another of its own shape, which says nothing new. So each link carries
//! how far such a run has gone, and past a limit it is not followed. Links that leave the run still are.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::Outline;
use crate::digest::digest;
use crate::spelling::plain_path;

/// The most pages in a row that say nothing new: in a calendar, and elsewhere.
const MAX_EMPTY_DATES: u8 = 3;
const MAX_REPEATS: u8 = 50;
/// The most dates in a row, whatever they say.
const MAX_DATES: u8 = 120;
const MAX_YEARS_AHEAD: i16 = 2;
const MAX_URL_BYTES: usize = 2048;
const MAX_SEGMENTS: usize = 20;
const MAX_SAME_SEGMENTS: usize = 3;
const MAX_PARAMETERS: usize = 8;
const FILE_ENDINGS: &str = "7z aac apk atom avi avif bmp bz2 css deb dmg doc docx eot epub exe flac gif gz ico ics iso \
    jar jpeg jpg m4a m4v mjs mkv mov mp3 mp4 mpg msi odt ogg otf png ppt pptx rar rpm rss svg tar tgz tif tiff ttf wasm wav \
    webm webmanifest webp whl woff woff2 xls xlsx xz zip";

/// An address that ends in a date, has one in its query, or has a number within a calendar.
static DATED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?xi)
        [/_-][12][0-9]{3}[/_.-](0?[1-9]|1[0-2])([/_.-][0-9]{1,2})?(/|\.html?|\.php)?(\?|$)
        | =[12][0-9]{3}(-|/|%2F)[0-9]{1,2}(\b|T)
        | [?&]([a-z]+[_-])?(year|month|week|day|date)=-?[0-9]
        | /(calendar|calendario|calendrier|kalender)[^0-9]*[0-9][-0-9/]*$";
    Regex::new(pattern).ok()
});

/// How a crawl came to a link. It is stored with the link.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lineage {
    /// The links from the start to here.
    pub depth: u32,
    /// Whether it was only counted to, and may be past the last page.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
    redirects: usize,
    /// The pages in a row before it that said nothing new, and those that were dates.
    repeats: u8,
    dates: u8,
    /// Whether it is a list's next page, or lies below the page that linked to it, as a relative link that nests does.
    may_loop: bool,
    /// The digests of the page that linked to it.
    text: String,
    wording: String,
}

/// What a page turned out to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It says something new.
    New,
    /// It has the words of the page that linked to it, with other numbers or in another order.
    Repeat,
    /// A calendar's page with the words of another. It is no page of the site.
    EmptyDate,
    /// It is the very page that linked to it.
    Loop,
}

/// Whether an address could be a page's.
pub fn is_worth_fetching(url: &Url) -> bool {
    let segments: Vec<_> = url.path().split('/').filter(|own| !own.is_empty()).collect();
    let ending = segments.last().and_then(|name| name.rsplit_once('.')).map(|(_, own)| own);
    let repeats =
        |own: &&str| segments.iter().filter(|other| *other == own).count() > MAX_SAME_SEGMENTS;
    url.as_str().len() <= MAX_URL_BYTES
        && segments.len() <= MAX_SEGMENTS
        && url.query_pairs().count() <= MAX_PARAMETERS
        && !segments.iter().any(repeats)
        && !ending.is_some_and(|own| {
            FILE_ENDINGS.split_whitespace().any(|file| own.eq_ignore_ascii_case(file))
        })
}

impl Outline {
    /// For a calendar's page, the same as that of any other with its wording.
    pub fn date_key(&self) -> Option<String> {
        is_dated(&self.url).then(|| digest(["date", &self.wording]))
    }
}

impl Lineage {
    /// Of a link that no page gave, such as a sitemap's entry.
    pub fn at_depth(depth: u32) -> Self {
        Self { depth, ..Self::default() }
    }

    /// `is_date_known` says whether another page had this one's [`date_key`](Outline::date_key).
    pub fn judge(&self, page: &Outline, is_date_known: bool) -> Verdict {
        if self.text == page.text && self.may_loop {
            Verdict::Loop
        } else if is_date_known && self.dates > 0 {
            Verdict::EmptyDate
        } else if self.wording == page.wording {
            Verdict::Repeat
        } else {
            Verdict::New
        }
    }

    /// That of where it redirects to, unless it has had `limit` redirects already.
    pub fn redirected(&self, limit: usize) -> Option<Self> {
        (self.redirects < limit).then(|| Self { redirects: self.redirects + 1, ..self.clone() })
    }

    /// That of the next page of a list, which its package has named.
    pub fn of_next_page(&self, page: &Outline, is_guess: bool) -> Self {
        Self {
            depth: self.depth,
            is_guess,
            may_loop: true,
            text: page.text.clone(),
            ..Self::default()
        }
    }

    /// That of one of the page's links, unless it leads further into an endless space.
    pub fn of_link(&self, page: &Outline, verdict: Verdict, link: &Url, year: i16) -> Option<Self> {
        let (is_date, is_alike) =
            (is_dated(&page.url) && is_dated(link), shape(link) == shape(&page.url));
        let is_far_ahead = || year_in(link).is_some_and(|own| own > year + MAX_YEARS_AHEAD);
        let most_repeats = match verdict {
            Verdict::Loop => return None,
            _ if is_date && (self.dates >= MAX_DATES || is_far_ahead()) => return None,
            Verdict::EmptyDate if is_date && !is_alike => return None,
            Verdict::EmptyDate if is_date => Some(MAX_EMPTY_DATES),
            Verdict::Repeat if adds_a_filter(&page.url, link) => return None,
            Verdict::Repeat if is_alike => Some(MAX_REPEATS),
            _ => None,
        };
        let repeats = most_repeats.map_or(0, |_| self.repeats + 1);
        most_repeats.is_none_or(|most| repeats < most).then(|| Self {
            depth: self.depth + 1,
            is_guess: false,
            redirects: 0,
            may_loop: plain_path(link).starts_with(&plain_path(&page.url)),
            repeats,
            dates: if is_date { self.dates + 1 } else { 0 },
            text: page.text.clone(),
            wording: page.wording.clone(),
        })
    }
}

fn is_dated(url: &Url) -> bool {
    DATED.as_ref().is_some_and(|dated| dated.is_match(&url[Position::BeforePath..]))
}

fn year_in(url: &Url) -> Option<i16> {
    let numbers = url[Position::BeforePath..].split(|c: char| !c.is_ascii_digit());
    numbers
        .filter(|own| own.len() == 4)
        .filter_map(|own| own.parse().ok())
        .rfind(|own| (1900..2200).contains(own))
}

/// Its path, without the segments that have a digit.
fn shape(url: &Url) -> Vec<String> {
    let blank = |own: &str| {
        if own.contains(|c: char| c.is_ascii_digit()) { String::new() } else { own.to_owned() }
    };
    plain_path(url).split('/').map(blank).collect()
}

fn adds_a_filter(page: &Url, link: &Url) -> bool {
    link.path() == page.path()
        && page.query().is_some()
        && link.query_pairs().count() > page.query_pairs().count()
}
