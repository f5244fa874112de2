//! Specific operators: the very mistake of one fix, in the words of its project.
//!
//! A family says "leaves out a `with`". A specific operator says "undoes the fix of a leak in `close`".
//! It needs no second fix, because its evidence is of another kind: the code of its fix is still there.
//!
//! The fix is undone on today's tree, and `mistake` reads the difference. `trial` writes each mistake
//! at every level, both ways, and keeps the rules that work in its own function. `choice` runs those
//! over the whole tree, and takes the plainest that are rare there. `operator` words and weighs them.

mod choice;
mod mistake;
mod operator;
mod trial;

pub(crate) use choice::{SpecificOptions, specific_operators};
