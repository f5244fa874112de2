//! Finds the code that still has a known mistake, and writes its fix.
//!
//! The knowledge comes from the `fix` rewrites of a pack, in `pack`, or from one commit, in `like`.
//! Both give [`Finding`]s, less those that a comment says to `ignore`.


mod finding;
mod ignore;
mod like;
mod pack;

pub use finding::{File, Finding, likeliest_first};
pub use like::{Example, Search, Twins};
pub use pack::findings_of_pack;
