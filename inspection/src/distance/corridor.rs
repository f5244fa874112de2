//! The cells through which two sequences can be aligned within a number of edits.

use std::ops::Range;

use super::fronts::Fronts;

/// A range of columns for each row. Neither end ever moves left from one row to the next.
pub(super) struct Corridor {
    columns: Vec<Range<usize>>,
    /// How many cells lie before each row, and at last how many there are.
    offsets: Vec<usize>,
}

impl Corridor {
    /// `backward` is over the reversed sequences, and `limit` is at least their distance.
    pub(super) fn new(forward: &mut Fronts, backward: &mut Fronts, limit: usize) -> Self {
        let rows = forward.old.len() as i32;
        let last_diagonal = forward.new.len() as i32 - rows;
        let mut columns = vec![Range { start: usize::MAX, end: 0 }; rows as usize + 1];
        // The first row of each diagonal that has not been looked at.
        let mut unseen = vec![0; 2 * limit + 1];
        for spent in 0..=limit {
            let (from_start, from_end) = (forward.after(spent), backward.after(limit - spent));
            for diagonal in -(spent as i32)..=spent as i32 {
                let unseen = &mut unseen[(diagonal + limit as i32) as usize];
                let first = (rows - from_end.row(last_diagonal - diagonal)).max(*unseen);
                for row in first..=from_start.row(diagonal) {
                    let (range, column) = (&mut columns[row as usize], (row + diagonal) as usize);
                    *range = range.start.min(column)..range.end.max(column + 1);
                    *unseen = row + 1;
                }
            }
        }
        let mut offsets = vec![0];
        for range in &columns {
            offsets.push(offsets[offsets.len() - 1] + range.len());
        }
        Self { columns, offsets }
    }

    pub(super) fn cells(&self) -> usize {
        self.offsets[self.columns.len()]
    }

    pub(super) fn columns(&self, row: usize) -> Range<usize> {
        self.columns[row].clone()
    }

    /// The place of a cell in a table of [`Self::cells`] entries.
    pub(super) fn index(&self, row: usize, column: usize) -> usize {
        self.offsets[row] + column - self.columns[row].start
    }
}
