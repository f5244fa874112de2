//! Finds why the tests miss a mutant, and writes a test that kills it. docs/suggest.md has the method.
//!
//! A `session` has the workers `start`, and their `trials` hold an `inquiry` for each function with
//! missed mutants. For inspection they tell a fault's `effect`, and `replay` judges its repair.
//!
//! | question | modules |
//! |---|---|
//! | Did a value differ? | A `target` has a `site` for each edit, with `marks` around it. `infection` compares what those note. |
//! | Could a test see it? | A `seed` is cut into each `scenario`, and a `sighting` is a difference at its end. `explanation` words the answer. |
//! | Which input shows it? | `search` tries `calls` and each `variation`, a `round` at a time. Those take `values` from `hints` and the `catalogue`, edit `embedded` code, add `steps`, or call one of the `siblings`. |
//! | What should be asserted? | `check` ranks the assertions, with an `excerpt` for a long text. `draft` and `layout` write the test, and `verification` proves it. |

mod calls;
mod catalogue;
mod check;
mod draft;
mod effect;
mod embedded;
mod excerpt;
mod explanation;
mod hints;
mod imports;
mod infection;
mod inquiry;
mod job;
mod lab;
mod layout;
mod marks;
mod material;
mod naming;
mod parallel;
mod replay;
mod round;
mod scenario;
mod search;
mod seed;
mod session;
mod siblings;
mod sighting;
mod site;
mod special;
mod start;
mod steps;
mod study;
mod suggestion;
mod syntax;
mod target;
mod test_file;
mod trials;
mod values;
mod variation;
mod verification;

pub use self::effect::{Effect, Trial};
pub use self::session::{Progress, Session};
pub use self::study::{Study, Why};
pub use self::suggestion::{CAVEAT, Suggestion};
pub use self::trials::Trials;
