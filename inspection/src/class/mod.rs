//! An inspection for a class: a different mutant for each student, and all their scores.

mod copying;
mod grades;
mod hand_ins;
mod handout;
mod names;

mod roster;

pub use grades::{Grades, Row};
pub use hand_ins::{HandIn, HandInError};
pub use handout::{ClassFolder, HandedOut, HandoutError, copy_names, keys_in};

pub use roster::{RosterError, read_roster};
