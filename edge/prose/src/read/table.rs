//! Tables of data. One that only lays a page out is read as its blocks.

use sitely_extract::FlatNode;

use super::marks::Marks;
use super::{Reader, code};
use crate::block::{Block, Line};
use crate::view::Role;

const MAX_COLUMNS: usize = 64;
/// A cell with more nodes than this holds a part of the page.
const MAX_CELL_NODES: usize = 120;
/// Spans may not make a table this many times larger than its markup.
const MAX_GROWTH: usize = 16;

impl Reader<'_> {
    /// Its caption and itself, unless it is for layout.
    pub(super) fn table(&mut self, table: FlatNode<'_>, marks: &Marks) -> Option<Vec<Block>> {
        let rows = self.cells_by_row(table)?;
        let mut grid: Vec<Vec<Line>> = Vec::new();
        // For each column, how many more rows the cell above it spans.
        let mut spanned = [0_usize; MAX_COLUMNS];
        for cells in &rows {
            let mut row: Vec<Line> = Vec::new();
            for &cell in cells {
                while spanned.get(row.len()).is_some_and(|rows| *rows > 0) {
                    row.push(Line::new());
                }
                let span = |name: &str| {
                    cell.attribute(name)
                        .and_then(|own| own.trim().parse().ok())
                        .unwrap_or(1_usize)
                        .max(1)
                };
                let columns = row.len()
                    ..row.len()
                        + span("colspan")
                            .min(MAX_COLUMNS.checked_sub(row.len()).filter(|left| *left > 0)?);
                spanned[columns.clone()].fill(span("rowspan"));
                row.push(if self.is_kept(cell) { self.line(cell, marks) } else { Line::new() });
                row.resize(columns.end, Line::new());
            }
            spanned.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
            grid.extend(row.iter().any(|cell| !cell.is_empty()).then_some(row));
        }
        let is_used = |column: &usize| {
            grid.iter().any(|row| row.get(*column).is_some_and(|cell| !cell.is_empty()))
        };
        let columns: Vec<_> = (0..MAX_COLUMNS).filter(is_used).collect();
        let room = MAX_GROWTH * rows.iter().map(Vec::len).sum::<usize>();
        if columns.len() < 2 || grid.len() < 2 || columns.len() * grid.len() > room {
            return None;
        }
        let compact = |mut row: Vec<Line>| {
            columns
                .iter()
                .map(|&column| row.get_mut(column).map(std::mem::take).unwrap_or_default())
                .collect()
        };
        let mut grid: Vec<Vec<Line>> = grid.into_iter().map(compact).collect();
        // Markdown has no table without a header, and the first of several labelled values is none.
        let is_label = |cell: &FlatNode<'_>| {
            cell.name() == "th"
                || cell.inside().len() == 1 && self.view.text(*cell, 100).ends_with(':')
        };
        if rows.first().is_some_and(
            |cells| matches!(&cells[..], [first, .., last] if is_label(first) && !is_label(last)),
        ) {
            grid.insert(0, vec![Line::new(); columns.len()]);
        }
        let caption =
            table.children().find(|child| child.name() == "caption" && self.is_kept(*child));
        let mut blocks =
            caption.map_or_else(Vec::new, |caption| self.blocks(caption.inside(), &marks.deeper()));
        blocks.push(Block::Table(grid));
        Some(blocks)
    }

    /// `None` if the table holds what no table of data does.
    fn cells_by_row<'t>(&self, table: FlatNode<'t>) -> Option<Vec<Vec<FlatNode<'t>>>> {
        if table.attribute("role").is_some_and(|role| role == "presentation") {
            return None;
        }
        let (mut rows, mut index) = (Vec::<Vec<_>>::new(), table.inside().start);
        for node in table.descendants() {
            if node.index() < index {
                continue;
            }
            match self.view.role(node) {
                Role::Row => rows.push(Vec::new()),
                Role::Cell if self.is_for_layout(node) => return None,
                Role::Cell => {
                    rows.last_mut()?.push(node);
                    index = node.end();
                }
                Role::Block if node.name() == "caption" => index = node.end(),
                Role::Text if node.raw_text().trim().is_empty() => {}
                Role::Text | Role::Picture | Role::Math => return None,
                _ => {}
            }
        }
        Some(rows)
    }

    fn is_for_layout(&self, cell: FlatNode<'_>) -> bool {
        let is_large = |node: FlatNode<'_>| {
            matches!(self.view.role(node), Role::Table | Role::Pre | Role::Quote)
                || matches!(node.name(), "h1" | "h2")
        };
        cell.inside().len() > MAX_CELL_NODES
            || code::is_gutter(cell)
            || cell.descendants().any(is_large)
    }
}
