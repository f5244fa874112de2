//! An inspection for a class: a different mutant for each student, and all their scores.

mod grades;
mod hand_ins;
mod handout;
mod names;
mod origin;
mod roster;

pub use grades::{Grades, Row};
pub use hand_ins::{HandIn, HandInError};
pub use handout::{TooFew, distinct_mutants};
pub use names::same_name;
pub use roster::{RosterError, read_roster};
