//! Plants mutations for a person to hunt, and scores the repair.
//!
//! A [`Planter`] makes a [`Key`], which holds the clean source and the mutant. [`score`] judges a
//! repair of that mutant.

mod complexity;
mod distance;
mod hotspots;
mod key;
mod mapping;
mod outline;
mod planting;
mod scoring;
mod stored;
mod text;

pub use distance::{Distance, OrderedTree};
pub use hotspots::{Hotspot, hotspots};
pub use key::{Key, Mutation};
pub use planting::{Focus, Planter};
pub use scoring::{
    Judged, OwnEdit, PaperFigures, Renamed, Score, Status, Thresholds, Verdict, score,
};
pub use stored::StoreError;
