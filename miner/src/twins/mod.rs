//! Finds the twins of a fixed bug: the places where the same edit is still to be made.
//!
//! One fix does not say which of its details matter, so no pattern is written. Instead:
//!
//! 1. `lesson` reads each edit of the fix as old code, new code and what the two share.
//! 2. `form` finds the sites that have all that the edit takes away, and room for what it adds.
//! 3. `context` scores a site by the words that it shares with the edit's own, which count for more
//!    the nearer they are and, by `words`, the rarer.
//! 4. `repaired` drops the sites that have the fix already. For the others, `adaptation` makes the
//!    fix: `names` finds the variables that it needs there, and `spelling` writes it.
//!
//! `search` runs these over a project and keeps the best, and `plan` joins the edits of one function
//! into one finding. `twin` masks what is shown of it.

mod adaptation;
mod context;
mod example;
mod form;
mod lesson;
mod names;
mod plan;
mod repaired;
mod search;
mod spelling;
mod twin;
mod words;

pub use example::Example;
pub use search::{Search, Twins};
pub use twin::Twin;
