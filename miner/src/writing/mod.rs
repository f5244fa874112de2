//! Turns a rewrite into the text of an operator: `spelling` writes its rule and `example` shows it at
//! work, `wording` says what it gets wrong, and `title` names it after its fix.

mod difference;
mod example;
mod hole_names;
mod nouns;
mod scales;
mod spelling;
mod title;
mod wording;

pub(crate) use hole_names::numbered;
pub(crate) use scales::holes_in;
pub(crate) use spelling::{Home, Import, Spelling, place, unreached};
pub(crate) use title::PastFix;
pub(crate) use wording::Wording;
