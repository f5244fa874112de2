//! Turns a cluster into the text of an operator: its rewrite, its words and its example.

mod draft;
mod example;
mod hole_names;
mod nouns;
mod print;
mod wording;

pub(crate) use draft::{Draft, numbered};
pub(crate) use example::made_up;
pub(crate) use wording::Wording;
