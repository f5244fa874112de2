//! Specific operators: the very mistake of one fix, in the words of its project.
//!
//! A family says "leaves out a `with`". A specific operator says "closes without
//! `CancelScope(shield=True)`". It needs no second fix, because its evidence is of another kind:
//! the fix was small and sure, and the pattern is rare in healthy code.
//!
//! 1. `mistakes` groups a function's edits into those that belong together.
//! 2. `region` finds the code that a pattern must cover, and `speller` writes it as a [`Recipe`] at
//!    each level of detail. A [`Lesson`] keeps those.
//! 3. `trial` runs every recipe over today's tree, and `choice` takes the plainest that is rare.
//! 4. `worth` says which of them a maintainer would keep, and `fixes` reads those forwards.

mod choice;
mod fixes;
mod lesson;
mod mistakes;
mod operator;
mod region;
mod speller;
mod trial;
mod vocabulary;
mod witness;
mod worth;

pub(crate) use choice::{Terms, specific_operators};
pub(crate) use lesson::{Lesson, distinct, lessons};
