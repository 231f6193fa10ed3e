//! Tables as data: rows keyed by their headers, and values keyed by their labels.

use serde_json::{Map, Value};

use super::microdata::add;
use crate::dom::content;
use crate::dom::node::{Cursor, Edge, Flow, Node};
use crate::limits::LimitError;

/// The HTML standard's limit on `colspan`. Cells past it are left out.
const MAX_COLUMNS: usize = 1000;

struct Cell {
    text: String,
    is_header: bool,
}

/// A table with its spans written out.
#[derive(Default)]
struct Grid {
    cells: Vec<Cell>,
    rows: Vec<Row>,
}

struct Row {
    in_head: bool,
    /// For each column, an index into the cells.
    slots: Vec<Option<usize>>,
}

/// An object for each row. The header is the `thead`, or the leading rows of `th`, or else the first row.
pub(crate) fn rows<'b, N: Node>(
    table: Cursor<'b, N>,
    dropped: impl FnMut(Cursor<'b, N>) -> bool,
) -> Result<Value, LimitError> {
    let grid = Grid::of(table, dropped)?;
    let width = grid.rows.iter().map(|row| row.slots.len()).max().unwrap_or_default();
    // One cell across the whole table is a title or a section's heading.
    let is_banner = |row: &&Row| {
        width > 1 && row.slots.len() == width && row.slots.iter().all(|slot| *slot == row.slots[0])
    };
    let rows: Vec<_> =
        grid.rows.iter().filter(|row| !is_banner(row) && !row.slots.is_empty()).collect();
    let is_header = |row: &Row| {
        let mut cells = row.slots.iter().flatten().map(|cell| &grid.cells[*cell]);
        row.in_head
            || cells.clone().any(|cell| cell.is_header)
                && cells.all(|cell| cell.is_header || cell.text.is_empty())
    };
    let has_head = rows.iter().any(|row| row.in_head);
    let leading =
        rows.iter().take_while(|row| if has_head { row.in_head } else { is_header(row) }).count();
    let (header, body) = rows.split_at(leading.max(1).min(rows.len()));
    let keys = grid.keys(header, width, table)?;
    // Long tables repeat their header.
    let repeats_header = |row: &Row| {
        row.in_head || header.iter().take(4).any(|own| grid.texts(own).eq(grid.texts(row)))
    };

    let object = |row: &&Row| {
        let filled = keys.iter().zip(grid.texts(row)).filter(|(_, text)| !text.is_empty());
        let member = |(key, text): (&String, &str)| {
            table
                .budget
                .capture(size_of::<Value>() + key.len() + text.len())
                .map(|()| (key.clone(), text.into()))
        };
        filled.map(member).collect::<Result<Map<_, _>, _>>()
    };
    let objects = body.iter().filter(|row| !repeats_header(row)).map(object);
    objects.filter(|object| !object.as_ref().is_ok_and(Map::is_empty)).collect()
}

impl Grid {
    fn of<'b, N: Node>(
        table: Cursor<'b, N>,
        mut dropped: impl FnMut(Cursor<'b, N>) -> bool,
    ) -> Result<Self, LimitError> {
        let mut grid = Self::default();
        let groups = table
            .children()
            .filter(|child| matches!(child.node.name(), "thead" | "tbody" | "tfoot"));
        for group in [table].into_iter().chain(groups) {
            // For each column, the cell that reaches down into it, and for how many more rows. None leaves its group.
            let mut above: Vec<Option<(usize, usize)>> = Vec::new();
            for row in group.children().filter(|row| row.node.name() == "tr") {
                let mut column = 0;
                for cell in cells_of(row) {
                    let span = |name| {
                        cell.node
                            .attribute(name)
                            .and_then(|count| count.trim().parse::<usize>().ok())
                    };
                    column += above.iter().skip(column).take_while(|slot| slot.is_some()).count();
                    let end =
                        column.saturating_add(span("colspan").unwrap_or(1).max(1)).min(MAX_COLUMNS);
                    let height =
                        span("rowspan").map_or(1, |rows| if rows == 0 { usize::MAX } else { rows });
                    above.resize(above.len().max(end), None);
                    above[column..end].fill(Some((grid.cells.len(), height)));
                    column = end;
                    let text =
                        if dropped(cell) { String::new() } else { one_line(cell, &mut dropped) };
                    table.budget.capture(size_of::<Cell>() + text.len())?;
                    grid.cells.push(Cell { text, is_header: cell.node.name() == "th" });
                }
                table.budget.capture(above.len() * size_of::<Option<usize>>())?;
                let slots = above.iter().map(|slot| slot.map(|(cell, _)| cell)).collect();
                grid.rows.extend(
                    (!dropped(row)).then(|| Row { in_head: group.node.name() == "thead", slots }),
                );
                above.iter_mut().for_each(|slot| {
                    *slot = slot.filter(|(_, rows)| *rows > 1).map(|(cell, rows)| (cell, rows - 1))
                });
                above.truncate(above.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
            }
        }
        Ok(grid)
    }

    fn texts<'g>(&'g self, row: &'g Row) -> impl Iterator<Item = &'g str> {
        row.slots.iter().map(|slot| slot.map_or("", |cell| &self.cells[cell].text))
    }

    /// Levels are joined by ` / `. A column without a header has its number, and a repeated header gains one.
    fn keys<N: Node>(
        &self,
        header: &[&Row],
        width: usize,
        table: Cursor<'_, N>,
    ) -> Result<Vec<String>, LimitError> {
        let (mut keys, mut uses) = (Vec::new(), foldhash::HashMap::<String, usize>::default());
        for column in 0..width {
            let cells = header.iter().filter_map(|row| *row.slots.get(column)?);
            let mut levels: Vec<_> = cells
                .map(|cell| self.cells[cell].text.as_str())
                .filter(|text| !text.is_empty())
                .collect();
            levels.dedup();
            table.budget.step(header.len());
            table.budget.capture(levels.iter().map(|text| 2 * text.len()).sum())?;
            let key = if levels.is_empty() { (column + 1).to_string() } else { levels.join(" / ") };
            keys.push(
                match *uses.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1) {
                    1 => key,
                    count => format!("{key} {count}"),
                },
            );
        }
        Ok(keys)
    }
}

/// The values within `element` by label: each `dd` under its `dt`, and in a table's row each cell under the one
/// before it. A label that has several values holds a list.
pub(crate) fn pairs<'b, N: Node>(
    element: Cursor<'b, N>,
    mut dropped: impl FnMut(Cursor<'b, N>) -> bool,
) -> Result<Value, LimitError> {
    let (mut found, mut terms, mut is_defined) = (Vec::new(), Vec::new(), false);
    element.walk(|edge| {
        let Edge::Enter(inner) = edge else { return Flow::Descend };
        match inner.node.name() {
            _ if inner.is_element() && dropped(inner) => {}
            "dt" => {
                terms.drain(..if std::mem::take(&mut is_defined) { terms.len() } else { 0 });
                terms.push(inner);
            }
            "dd" => {
                is_defined = true;
                found.extend(
                    terms
                        .iter()
                        .take_while(|_| element.budget.capture(size_of::<Value>()).is_ok())
                        .map(|term| (*term, inner)),
                );
            }
            "tr" => {
                let cells: Vec<_> = cells_of(inner).collect();
                let (pairs, odd) = cells.as_chunks::<2>();
                let is_labelled = |[label, value]: &[Cursor<'b, N>; 2]| {
                    value.node.name() == "td" && (label.node.name() == "th" || pairs.len() == 1)
                };
                if pairs.is_empty() || !odd.is_empty() || !pairs.iter().all(is_labelled) {
                    return Flow::Descend;
                }
                found.extend(pairs.iter().map(|[label, value]| (*label, *value)));
            }
            _ => return Flow::Descend,
        }
        Flow::Skip
    });
    let mut object = Map::new();
    for (label, value) in found {
        let (label, text) = (one_line(label, &mut dropped), content::lines(value, &mut dropped));
        element.budget.capture(size_of::<Value>() + label.len() + text.len())?;
        let label = label.trim_end_matches([':', '：', ' ']);
        if !label.is_empty() && !text.is_empty() {
            add(&mut object, label, text.into());
        }
    }
    Ok(object.into())
}

fn cells_of<N: Node>(row: Cursor<'_, N>) -> impl Iterator<Item = Cursor<'_, N>> {
    row.children().filter(|cell| matches!(cell.node.name(), "td" | "th"))
}

fn one_line<'b, N: Node>(
    cell: Cursor<'b, N>,
    dropped: impl FnMut(Cursor<'b, N>) -> bool,
) -> String {
    content::lines(cell, dropped).split_whitespace().collect::<Vec<_>>().join(" ")
}
