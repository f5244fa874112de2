//! Keeps a curated pack up to date with a history.
//!
//! `ledger` is the comment in which a pack remembers what `mine` has offered. `curated` measures the
//! pack's operators again, has `figures` write the results into their text, and has `offers` append
//! the mined operators that are new. Nothing else in the text changes.

mod curated;
mod figures;
mod ledger;
mod offers;

pub use curated::{Curated, Scope, Update};
pub use figures::{Figures, Refreshed};
pub use ledger::{is_unedited, stamped};
