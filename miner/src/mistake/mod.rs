//! The mistakes that a fix repaired in one function, each as rewrites at several levels of detail.
//!
//! `groups` finds the edits that belong together, `region` the code that a pattern must cover, and
//! `speller` writes that as a rewrite. `versions` keeps one for each level.

mod groups;
mod region;
mod speller;
mod versions;
mod vocabulary;

pub(crate) use speller::Detail;
pub(crate) use versions::{Mistake, Version, distinct, mistakes};
