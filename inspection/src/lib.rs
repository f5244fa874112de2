//! Plants mutations for a person to hunt, and scores the repair.
//!
//! A [`Planter`] makes a [`Key`], which holds the clean source and the mutant. [`score`] judges a
//! repair of that mutant, and [`own_fixes`] keeps what is the author's in it. Both read files as an
//! `outline` of logical lines, and follow the edits with a `mapping`; `equivalence` sees through
//! other words, and `distance` measures what is left. On these stand an `inspection` of several
//! files, the `review` of a tool's findings, and the grading of a `class`.

mod class;
mod complexity;
mod copies;
mod diff;
mod distance;
mod equivalence;
mod history;
mod hotspots;
mod inspection;
mod key;
mod mapping;
mod outline;
mod patch;
mod planting;
mod project_key;
mod review;
mod scoring;
mod session;
mod stored;
mod test_command;
mod text;

pub use class::{
    Grades, HandIn, HandInError, RosterError, Row, TooFew, distinct_mutants, read_roster, same_name,
};
pub use copies::{CopyError, Placed, all_files, real_path, write_copy};
pub use diff::changed_file_diff;
pub use diff::unified_diff;
pub use distance::{Distance, OrderedTree};
pub use history::{History, Tendency};
pub use hotspots::{Hotspot, hotspots};
pub use inspection::{Inspection, Subject};
pub use key::{Key, Planted};
pub use patch::{Broken, Choice, Conflict, Edit, Patch};
pub use patch::{OwnFixes, own_fixes};
pub use planting::{Focus, Planter};
pub use planting::{Lines, plant_across};
pub use project_key::ProjectKey;
pub use review::{Finding, FindingsError, OperatorTally, Review, Reviewed};
pub use scoring::Assessment;
pub use scoring::{
    Judged, OwnEdit, PaperFigures, Renamed, Score, Status, Thresholds, Verdict, score,
};
pub use session::{Hint, Session};
pub use stored::StoreError;
pub use test_command::{TestCommand, TestError, TestOutcome, Tested};
pub use text::dedented;
