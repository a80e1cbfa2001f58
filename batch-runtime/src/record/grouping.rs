//! Splitting joined rows into heads and details, for queries and files alike.

use std::ops::Range;

use super::{Plan, RowEntry, Rows};

/// Follows the keys of consecutive joined rows, whose columns are `Plan::fields`.
pub(crate) struct KeyedGroups {
    levels: Vec<Level>,
    started: bool,
}

struct Level {
    columns: Range<usize>,
    /// Each key's column and last value. Every row is a new detail, so the last level has none.
    keys: Vec<(usize, String)>,
}

impl KeyedGroups {
    pub fn new(plan: &Plan) -> Self {
        let mut levels = Vec::<Level>::new();
        for (depth, line) in plan.lines.iter().enumerate() {
            let first = levels.last().map_or(0, |level| level.columns.end);
            let is_detail = depth > 0 && depth + 1 == plan.lines.len();
            let keys = (first..)
                .zip(line.layout.fields)
                .filter(|(_, spec)| spec.key && !is_detail);
            let keys = keys.map(|(column, _)| (column, String::new())).collect();
            levels.push(Level {
                columns: first..first + line.layout.fields.len(),
                keys,
            });
        }
        Self {
            levels,
            started: false,
        }
    }

    /// Makes the next row start an item.
    pub fn reset(&mut self) {
        self.started = false;
    }

    /// The outermost level at which this row differs from the one before: 0 starts an item. None
    /// if a record that is no group repeats its key.
    #[inline]
    pub fn advance<'a>(&mut self, column: impl Fn(usize) -> &'a str) -> Option<usize> {
        let differs = |level: &Level| {
            level.keys.is_empty() || level.keys.iter().any(|(at, last)| last != column(*at))
        };
        let depth = match std::mem::replace(&mut self.started, true) {
            true => self.levels.iter().position(differs)?,
            false => 0,
        };
        for (at, last) in self.levels[depth..]
            .iter_mut()
            .flat_map(|level| &mut level.keys)
        {
            last.clear();
            last.push_str(column(*at));
        }
        Some(depth)
    }

    /// Adds an entry for each level from `depth` on. `joined` points at the row's first cell. The
    /// empty side of an outer join is left out.
    #[inline]
    pub fn push(&self, rows: &mut Rows, joined: RowEntry, depth: usize) {
        for (line, level) in self.levels.iter().enumerate().skip(depth) {
            let cell = joined.cell as usize + level.columns.start;
            let cells = &rows.cells[cell..joined.cell as usize + self.width()];
            if line > 0 && cells.iter().all(|&cell| rows.is_absent(cell)) {
                return;
            }
            rows.rows.push(RowEntry {
                line: line as u32,
                cell: cell as u32,
                ..joined
            });
        }
    }

    fn width(&self) -> usize {
        self.levels.last().map_or(0, |level| level.columns.end)
    }
}
