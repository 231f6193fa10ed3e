//! A list that has columns, and which of them has the URLs.

use super::cell::{heading_rank, is_heading, is_url, starts_with_scheme, unquoted};
use super::entry::{ListEntry, ListError};

/// Those that a URL or a text is least likely to hold come first.
const DELIMITERS: [u8; 4] = *b"\t;,|";
const SAMPLE_ROWS: usize = 200;

pub(super) struct Table {
    delimiter: u8,
    column: usize,
    /// The rows down to its headings.
    skipped: usize,
}

/// A row's line, and its cells.
type Row = (usize, Vec<String>);

impl Table {
    /// `None` if each line is one entry.
    pub(super) fn find(text: &str, is_csv: bool) -> Result<Option<Self>, ListError> {
        let samples =
            DELIMITERS.map(|own| (own, rows(text, own).take(SAMPLE_ROWS).collect::<Vec<_>>()));
        let mut doubt = None;
        // A heading settles it, so every delimiter is tried for one first.
        for needs_heading in [true, false] {
            for (delimiter, sample) in &samples {
                let Some(first) =
                    sample.iter().position(|(_, cells)| cells.iter().any(|own| is_url(own)))
                else {
                    continue;
                };
                let (above, body) = sample.split_at(first);
                let width = body[0].1.len();
                let has_width = |(_, cells): &&Row| cells.len() == width;
                let headings =
                    above.iter().rposition(|(_, cells)| cells.iter().any(|own| is_heading(own)));
                let headings =
                    headings.or(first.checked_sub(1).filter(|last| has_width(&&above[*last])));
                let names = headings.map_or(&[][..], |row| &above[row].1);
                let is_table = match headings {
                    Some(_) => names.len() > 1,
                    None => {
                        !needs_heading
                            && width > 1
                            && 2 * body.iter().filter(has_width).count() > body.len()
                    }
                };
                if !is_table {
                    continue;
                }
                let column = match (column_of(names, body), headings) {
                    // One line may hold a whole list.
                    (Err(_), None) if sample.len() == 1 => continue,
                    (column, _) => column?,
                };
                let is_only_end = |(_, cells): &Row| cells[1..].iter().all(String::is_empty);
                if headings.is_some() || column > 0 || is_csv || *delimiter == b'\t' {
                    let skipped = headings.map_or(0, |row| row + 1);
                    return Ok(Some(Self { delimiter: *delimiter, column, skipped }));
                } else if body.len() > 1
                    && body.iter().all(|row| has_width(&row))
                    && !body.iter().all(is_only_end)
                {
                    doubt = doubt.or(Some(ListError::Ambiguous(char::from(*delimiter))));
                }
            }
        }
        doubt.map_or(Ok(None), Err)
    }

    pub(super) fn entries(self, text: &str) -> impl Iterator<Item = ListEntry> {
        let entry = move |(line, cells): Row| ListEntry {
            line,
            text: cells.into_iter().nth(self.column).unwrap_or_default(),
        };
        rows(text, self.delimiter).skip(self.skipped).map(entry)
    }
}

/// The column whose heading says so, or else the only one that is mostly URLs.
fn column_of(names: &[String], body: &[Row]) -> Result<usize, ListError> {
    let width = body.iter().map(|(_, cells)| cells.len()).max().unwrap_or_default();
    let having = |test: fn(&str) -> bool| -> Vec<usize> {
        let count = |column: usize| {
            body.iter().filter(|(_, cells)| cells.get(column).is_some_and(|own| test(own))).count()
        };
        let most = (0..width).map(count).max().unwrap_or_default();
        (0..width).filter(|column| 2 * count(*column) > most).collect()
    };
    let (whole, bare) = (having(starts_with_scheme), having(is_url));
    let named =
        bare.iter().filter_map(|column| Some((heading_rank(names.get(*column)?)?, *column))).min();
    match (named, if whole.is_empty() { &bare[..] } else { &whole[..] }) {
        (Some((_, column)), _) => Ok(column),
        (None, [one, other, ..]) => Err(ListError::TwoColumns(one + 1, other + 1)),
        (None, columns) => Ok(columns.first().copied().unwrap_or_default()),
    }
}

/// Without those that are empty, comments, or Excel's `sep=`.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let rows = reader.into_records().map_while(Result::ok).map(move |record| {
        // The position is that of any blank lines before the record.
        let (line, start) =
            record.position().map_or((0, 0), |own| (own.line() as usize, own.byte() as usize));
        let blank = text.as_bytes()[start..].iter().take_while(|byte| **byte == b'\n').count();
        (line + blank, record.iter().map(unquoted).collect::<Vec<_>>())
    });
    rows.filter(|(_, cells)| {
        let is_remark = cells[0].starts_with("sep=")
            || cells[0].starts_with('#')
                && !cells[1..].iter().any(|own| is_url(own) || is_heading(own));
        !is_remark && cells.iter().any(|own| !own.is_empty())
    })
}
