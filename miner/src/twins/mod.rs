//! Finds the twins of a fixed bug: the places where the same edit is still to be made.
//!
//! 1. `mistake` has the generaliser write each mistake of the fix as a rule that asks only for the code
//!    that the fix took away, and the matcher finds the sites that have it.
//! 2. `likeness` compares the words at each site with those at the fix, and `search` keeps the best.
//! 3. `repair` writes the fix at such a site, in the `variables` that it has, unless the site has the
//!    fix already or the fix would break it.
//! 4. `twin` masks what is shown of a finding.

mod example;
mod likeness;
mod mistake;
mod repair;
mod search;
mod twin;
mod variables;

pub use example::Example;
pub use search::{Search, Twins};
pub use twin::Twin;
