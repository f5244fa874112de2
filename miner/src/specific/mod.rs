//! Specific operators: the very mistake of one fix, in the words of its project.
//!
//! A family says "leaves out a `with`". A specific operator says "closes without
//! `CancelScope(shield=True)`". It needs no second fix, because its evidence is of another kind:
//! the fix was small and sure, and the pattern is rare in healthy code.
//!
//! `trial` runs each rewrite of each mistake over the current tree, and `choice` takes the plainest
//! that is rare. `worth` says which of them a maintainer would keep, and `fixes` reads those
//! forwards.

mod candidate;
mod choice;
mod example;
mod fixes;
mod operator;
mod trial;
mod worth;

pub(crate) use choice::{SpecificOptions, specific_operators};
