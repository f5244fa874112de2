//! Turns a cluster into the text of an operator: its rewrite, its words and its example.

mod difference;
mod draft;
mod example;
mod hole_names;
mod nouns;
mod reach;
mod specific_wording;
mod spelling;
mod wording;

pub(crate) use draft::{Draft, numbered, place};
pub(crate) use example::made_up;
pub(crate) use specific_wording::specific_wording;
pub(crate) use spelling::Spelling;
pub(crate) use wording::Wording;
