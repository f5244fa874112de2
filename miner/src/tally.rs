//! A count of what became of the fixes.

use serde::Serialize;

/// What became of the fixes that were read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// Fixes that gave at least one new edit.
    pub fixes: usize,
    pub edits: usize,
    /// Edits that an earlier fix had made, as in a backport.
    pub repeated: usize,
    /// Edits whose buggy code no pattern can make from the fixed code, as when a message changed.
    pub particular: usize,
    /// Files in Python 2.
    pub python2: usize,
    /// Other files that do not parse.
    pub unparsable: usize,
    /// Fixes that changed only layout, comments, docstrings, annotations or imports.
    pub reformatted: usize,
    /// Fixes that changed too many statements to say what the mistake was.
    pub too_large: usize,
    /// Fixes that there was no room for, beside plainer ones.
    pub unsampled: usize,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.fixes += other.fixes;
        self.edits += other.edits;
        self.repeated += other.repeated;
        self.particular += other.particular;
        self.python2 += other.python2;
        self.unparsable += other.unparsable;
        self.reformatted += other.reformatted;
        self.too_large += other.too_large;
        self.unsampled += other.unsampled;
    }
}
