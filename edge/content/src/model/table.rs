//! Features as small integers, a column to each, so that one instruction compares sixteen segments.

/// A feature is less than this.
pub const LEVELS: usize = 64;
/// With more features than this, the cells would be copied into twice the memory.
const EXPECTED_COLUMNS: usize = 152;

/// A row to each segment, and a column to each feature.
#[derive(Clone, Default)]
pub struct Table {
    /// How many segments there are.
    pub rows: usize,
    cells: Vec<u8>,
}

impl Table {
    pub(crate) fn new(rows: usize) -> Self {
        Self { rows, cells: Vec::with_capacity(rows * EXPECTED_COLUMNS) }
    }

    /// How many features there are.
    pub fn columns(&self) -> usize {
        self.cells.len().checked_div(self.rows).unwrap_or(0)
    }

    /// Each row's value of one feature.
    pub fn column(&self, feature: usize) -> &[u8] {
        self.cells.get(feature * self.rows..(feature + 1) * self.rows).unwrap_or_default()
    }

    /// Adds a feature, as a function of the row.
    #[inline]
    pub(crate) fn add(&mut self, feature: impl FnMut(usize) -> u8) {
        self.cells.extend((0..self.rows).map(feature));
    }

    /// The rows of all the tables that `keeps` chooses, by their table and their row in it.
    pub fn joined(tables: &[&Self], keeps: impl Fn(usize, usize) -> bool) -> Self {
        let kept = |(index, table): (usize, &&Self)| {
            (0..table.rows).filter(|row| keeps(index, *row)).collect()
        };
        let kept: Vec<Vec<_>> = tables.iter().enumerate().map(kept).collect();
        let mut all = Self::new(kept.iter().map(Vec::len).sum());
        for feature in 0..tables.iter().map(|table| table.columns()).max().unwrap_or(0) {
            for (table, rows) in tables.iter().zip(&kept) {
                all.cells.extend(rows.iter().map(|row| table.column(feature)[*row]));
            }
        }
        all
    }
}

/// A count as a feature: four levels to each doubling.
#[inline]
pub(crate) fn amount(count: f32) -> u8 {
    (((count.max(0.0) + 1.0).to_bits() - 1.0_f32.to_bits()) >> 21).min(LEVELS as u32 - 1) as u8
}

/// A fraction as a feature.
#[inline]
pub(crate) fn share(part: f32, whole: f32) -> u8 {
    ((part / whole.max(1e-6)).min(1.0) * (LEVELS - 1) as f32 + 0.5) as u8
}
