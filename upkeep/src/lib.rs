//! Keeps a curated pack up to date with a history.
//!
//! `ledger` is the comment in which a pack remembers what `mine` has offered. `update` measures the
//! pack's operators again, has `figures` write the results into their text, and has `offers` append
//! the mined operators that are new. Nothing else in the text changes.


mod figures;
mod ledger;
mod offers;
mod update;

pub use figures::{Figures, Refreshed};
pub use ledger::{is_unedited, stamped};
pub use update::{Curated, Scope, Update, rejections_path};
