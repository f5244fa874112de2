//! The edit distance of two sequences, by Ukkonen's furthest-reaching fronts.
//!
//! Cell `(row, column)` stands for that many items of the old and of the new sequence, and lies on
//! diagonal `column - row`. Costs never fall along a diagonal, so one row for each diagonal says
//! which cells a number of edits can reach. Those rows are a front.

const UNREACHED: i32 = i32::MIN / 2;

/// The furthest row on each diagonal from `-edits` to `edits`.
pub(super) struct Front(Vec<i32>);

impl Front {
    fn first<T: Eq>(old: &[T], new: &[T]) -> Self {
        Self(vec![slide(old, new, 0, 0)])
    }

    fn edits(&self) -> i32 {
        (self.0.len() / 2) as i32
    }

    /// Negative where the diagonal is out of reach.
    pub(super) fn row(&self, diagonal: i32) -> i32 {
        self.0.get((diagonal + self.edits()) as usize).copied().unwrap_or(UNREACHED)
    }

    fn next<T: Eq>(&self, old: &[T], new: &[T]) -> Self {
        let (rows, columns) = (old.len() as i32, new.len() as i32);
        let furthest = |diagonal: i32| {
            if diagonal < -rows || diagonal > columns {
                return UNREACHED;
            }
            let substituted_or_deleted = self.row(diagonal).max(self.row(diagonal + 1)) + 1;
            let row = substituted_or_deleted.max(self.row(diagonal - 1));
            slide(old, new, row.min(rows).min(columns - diagonal), diagonal)
        };
        Self((-self.edits() - 1..=self.edits() + 1).map(furthest).collect())
    }

    fn is_last<T>(&self, old: &[T], new: &[T]) -> bool {
        self.row(new.len() as i32 - old.len() as i32) == old.len() as i32
    }
}

fn slide<T: Eq>(old: &[T], new: &[T], row: i32, diagonal: i32) -> i32 {
    let ahead = old[row as usize..].iter().zip(&new[(row + diagonal) as usize..]);
    row + ahead.take_while(|(old, new)| old == new).count() as i32
}

/// The fronts of two sequences, computed as they are asked for.
pub(super) struct Fronts<'a> {
    pub(super) old: &'a [u64],
    pub(super) new: &'a [u64],
    fronts: Vec<Front>,
}

impl<'a> Fronts<'a> {
    pub(super) fn new(old: &'a [u64], new: &'a [u64]) -> Self {
        Self { old, new, fronts: vec![Front::first(old, new)] }
    }

    pub(super) fn after(&mut self, edits: usize) -> &Front {
        while self.fronts.len() <= edits {
            self.fronts.push(self.fronts[self.fronts.len() - 1].next(self.old, self.new));
        }
        &self.fronts[edits]
    }

    /// The distance of the sequences, unless it is above `limit`.
    pub(super) fn distance(&mut self, limit: usize) -> Option<usize> {
        let (old, new) = (self.old, self.new);
        (old.len().abs_diff(new.len())..=limit).find(|&edits| self.after(edits).is_last(old, new))
    }
}

/// The distance of two sequences or `limit`, whichever is less. It keeps one front at a time.
pub(super) fn distance_up_to<T: Eq>(old: &[T], new: &[T], limit: usize) -> usize {
    if old.len().abs_diff(new.len()) >= limit {
        return limit;
    }
    std::iter::successors(Some(Front::first(old, new)), |front| Some(front.next(old, new)))
        .take(limit)
        .position(|front| front.is_last(old, new))
        .unwrap_or(limit)
}
