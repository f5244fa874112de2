//! Finds the code that has a known mistake, and writes its fix.
//!
//! `pack` runs the `fix`es and `find`s of packs. It gives [`Finding`]s, less those that a comment says
//! to `ignore`, and each fix keeps its `comments`. `novelty` picks the findings that a change brought,
//! and `mending` makes the fixes. `sound` checks a fix that was learned at another place.

mod comments;
mod finding;
mod ignore;
mod mending;
mod novelty;
mod pack;
mod sound;

pub use finding::{File, Finding, Remedy, likeliest_first};
pub use ignore::Ignores;
pub use mending::{Mended, mend};
pub use novelty::{is_on_old_line, new_findings};
pub use pack::Scanner;
pub use sound::{Flaw, MINED_TAG, flaws, flaws_between};
