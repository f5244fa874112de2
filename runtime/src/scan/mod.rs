//! Finds the code that still has a known mistake, and writes its fix.
//!
//! `pack` runs the `fix` rewrites of a pack. It gives [`Finding`]s, less those that a comment says
//! to `ignore`.

mod finding;
mod ignore;
mod pack;

pub use finding::{File, Finding, likeliest_first};
pub use ignore::Ignores;
pub use pack::findings_of_pack;
