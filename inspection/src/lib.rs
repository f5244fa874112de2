//! Plants mutations for a person to hunt, and scores the repair.
//!
//! A [`Planter`] makes a [`Key`], which holds the clean source and the mutant. [`score`] judges a
//! repair of that mutant, and [`own_fixes`] keeps what is the author's in it. Both read files as an
//! `outline` of logical lines, and follow the edits with a `mapping`; `distance` measures them.

mod complexity;
mod distance;
mod history;
mod hotspots;
mod key;
mod mapping;
mod outline;
mod patch;
mod planting;
mod scoring;
mod session;
mod stored;
mod text;

pub use distance::{Distance, OrderedTree};
pub use history::{History, Tendency};
pub use hotspots::{Hotspot, hotspots};
pub use key::{Key, Mutation};
pub use patch::{OwnFixes, own_fixes, unified_diff};
pub use planting::{Focus, Planter};
pub use scoring::{
    Judged, OwnEdit, PaperFigures, Renamed, Score, Status, Thresholds, Verdict, score,
};
pub use session::{Hint, Session};
pub use stored::StoreError;
