//! Results as CSV that a spreadsheet opens rightly.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io;

use serde_json::Value;

use crate::readings::columns::Column;

/// Each has the place of its value in a result.
const FIRST_COLUMNS: [(&str, &[&str]); 6] = [
    ("number", &["/number"]),
    ("input", &["/input"]),
    ("url", &["/url"]),
    ("status", &["/status"]),
    ("error", &["/error/kind"]),
    ("message", &["/error/message", "/sitely/reason"]),
];
/// Without it, Excel takes the file for one in the system's own charset.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Excel's limit, in UTF-16 units. It would put the rest of a longer cell in rows of its own.
const MAX_CELL_UNITS: usize = 32_767;
const CUT_MARK: &str = " [cut here: NDJSON has the rest]";
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(super) struct Sheet {
    columns: Vec<Column>,
    /// The resources that are lists.
    lists: HashSet<String>,
}

impl Sheet {
    /// Of several columns with one name, the first is kept.
    pub(super) fn new(mut columns: Vec<Column>) -> Self {
        let in_lists = columns.iter().filter(|column| column.is_in_list);
        let (lists, mut names) =
            (in_lists.filter_map(|own| own.path.first().cloned()).collect(), HashSet::new());
        columns.retain(|column| names.insert(column.name()));
        Self { columns, lists }
    }

    pub(super) fn header(&self) -> io::Result<Vec<u8>> {
        let name = |column: &Column| match column.name() {
            name if FIRST_COLUMNS.iter().any(|(own, _)| *own == name) => format!("data.{name}"),
            name => name,
        };
        let first = FIRST_COLUMNS.map(|(name, _)| Value::from(name));
        let names: Vec<_> =
            first.into_iter().chain(self.columns.iter().map(|own| name(own).into())).collect();
        let mut header = BYTE_ORDER_MARK.into();
        write_row(names.iter(), &mut header).map(|()| header)
    }

    /// One row, or one for each item of its lists. Its other values stand in each.
    pub(super) fn write(&self, result: &Value, file: &mut Vec<u8>) -> io::Result<()> {
        // A record is not in an envelope.
        let data = result.get("data").unwrap_or(result);
        let list = |name: &String| data[name].as_array().filter(|_| self.lists.contains(name));
        let names = data.as_object().into_iter().flat_map(|resources| resources.keys());
        let items = names
            .flat_map(|name| list(name).into_iter().flatten().map(move |item| Some((name, item))));
        let mut items = items.peekable();
        let only_row = items.peek().is_none().then_some(None);
        for item in items.chain(only_row) {
            let first = FIRST_COLUMNS
                .iter()
                .map(|(_, places)| places.iter().find_map(|own| result.pointer(own)));
            let rest = self.columns.iter().map(|column| {
                let (name, within) = column.path.split_first()?;
                let whole = match item {
                    Some((own, item)) if own == name => item,
                    _ => data.get(name).filter(|_| list(name).is_none())?,
                };
                within.iter().try_fold(whole, |value, key| value.get(key))
            });
            write_row(first.chain(rest).map(|value| value.unwrap_or(&Value::Null)), file)?;
        }
        Ok(())
    }
}

fn write_row<'v>(values: impl Iterator<Item = &'v Value>, file: &mut Vec<u8>) -> io::Result<()> {
    let mut builder = csv::WriterBuilder::new();
    builder.terminator(csv::Terminator::CRLF).buffer_capacity(512);
    let mut writer = builder.from_writer(file);
    writer.write_record(values.map(|value| cell(value).into_owned()))?;
    writer.flush()
}

fn cell(value: &Value) -> Cow<'_, str> {
    let text: Cow<'_, str> = match value {
        Value::Null => return "".into(),
        Value::Number(_) | Value::Bool(_) => return value.to_string().into(),
        Value::String(text) => text.into(),
        Value::Array(_) | Value::Object(_) => value.to_string().into(),
    };
    let is_risky = text.trim_start().starts_with(FORMULA_STARTS) || text.starts_with(['\t', '\r']);
    let text = if is_risky { format!("'{text}").into() } else { text };
    if text.len() <= MAX_CELL_UNITS || text.encode_utf16().count() <= MAX_CELL_UNITS {
        return text;
    }
    let mut units = CUT_MARK.len();
    let fits = |c: &char| {
        units += c.len_utf16();
        units <= MAX_CELL_UNITS
    };
    text.chars().take_while(fits).chain(CUT_MARK.chars()).collect::<String>().into()
}
