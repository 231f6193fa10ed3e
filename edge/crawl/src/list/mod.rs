//! A list of URLs as people save one: a text file with a URL on each line, or a spreadsheet's export.

mod cell;
mod entry;
mod table;

use self::cell::{is_heading, is_url, starts_with_scheme};
pub use self::entry::{ListEntry, ListError};
use self::table::Table;

/// Reads up to `limit` entries. Blank lines, comments and a heading are none. `is_csv` is what the file's type says.
///
/// # Errors
/// It is not text, is too long, or could be read in two ways.
pub fn read_list(file: &[u8], is_csv: bool, limit: usize) -> Result<Vec<ListEntry>, ListError> {
    let (text, ..) = encoding_rs::UTF_8.decode(file);
    if text.contains('\0') {
        return Err(ListError::NotText);
    }
    let text = text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
    let entries: Vec<_> = match Table::find(&text, is_csv)? {
        Some(table) => table.entries(&text).take(limit + 1).collect(),
        None => lines(&text).take(limit + 1).collect(),
    };
    if entries.len() > limit { Err(ListError::TooLong(limit)) } else { Ok(entries) }
}

fn lines(text: &str) -> impl Iterator<Item = ListEntry> {
    let above = text.lines().map(cell::unquoted).take_while(|line| !is_url(line)).enumerate();
    let heading =
        above.filter(|(_, line)| is_heading(line)).last().map_or(0, |(index, _)| index + 1);
    (1..).zip(text.lines()).skip(heading).flat_map(|(line, text)| {
        entries_of(text).into_iter().map(move |text| ListEntry { line, text })
    })
}

fn entries_of(line: &str) -> Vec<String> {
    let line = cell::unquoted(line);
    if line.starts_with('#') || line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c)) {
        return Vec::new();
    }
    let line =
        [" #", "\t#"].iter().fold(&*line, |line, mark| line.split(mark).next().unwrap_or(line));
    let words: Vec<_> = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).collect();
    let first = words.iter().position(|word| starts_with_scheme(word)).unwrap_or_default();
    let text = match &words[first..] {
        // Several on one line.
        urls if urls.len() > 1 && urls.iter().all(|word| starts_with_scheme(word)) => {
            return urls.iter().map(|&url| url.to_owned()).collect();
        }
        // After a bullet, a number or a name.
        [url, ..] if first > 0 && !is_url(words[0]) => {
            line.find(url).map_or(line, |start| &line[start..])
        }
        _ => line,
    };
    vec![cell::unquoted(text.trim_end().trim_end_matches([',', ';']))]
}
