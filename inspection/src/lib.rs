//! Plants mutations for a person to hunt, and scores the repair.
//!
//! A [`Planter`] makes a [`FileKey`], which holds the clean source and the mutant. A [`Score`] judges
//! a repair of that mutant, and a [`Patch`] keeps what is the author's in it. Both read files as an
//! `outline` of logical lines, and follow the edits with a `mapping`; `equivalence` sees through
//! other words, and `distance` measures what is left. On these stand a `session` of several rounds,
//! the `review` of a tool's findings, and the grading of a `class`.

mod change;
mod class;
mod complexity;
mod copied_file;
mod diff;
mod distance;
mod equivalence;
mod history;
mod hotspots;
mod key;
mod mapping;
mod outline;
mod patch;
mod paths;
mod planting;
mod repairs;
mod review;
mod scoring;
mod session;
mod stored;
mod test_command;
#[cfg(test)]
mod testing;
mod text;

pub use class::{
    ClassFolder, Grades, HandIn, HandInError, HandedOut, HandoutError, RosterError, Row,
    copy_names, keys_in, read_roster,
};
pub use copied_file::CopiedFile;
pub use diff::{changed_file_diff, unified_diff};
pub use distance::{Distance, OrderedTree};
pub use history::{History, Tendency};
pub use hotspots::{Hotspot, hotspots};
pub use key::{FileKey, Key, Planted};
pub use patch::{BrokenFile, Conflict, Edit, Patch, Resolution};
pub use paths::real_path;
pub use planting::{
    CleanFile, Focus, Lines, Passage, PastBug, Planter, Shortlisted, Trial, drop_crashes,
    plant_across, proven_places, shortlist,
};
pub use repairs::RepairToTest;
pub use review::{
    FindingsError, OperatorTally, Review, ReviewFinding, Reviewed, ReviewerCopy, all_files,
};
pub use scoring::{Judged, OwnEdit, PaperFigures, Renamed, Score, Status, Thresholds, Verdict};
pub use session::{Applied, Hint, Next, OpenSession, Session, SessionFile, SessionRecord, Step};
pub use stored::{FileError, FormatError, set_aside};
pub use test_command::{TestCommand, TestError, TestOutcome};
pub use text::dedented;
