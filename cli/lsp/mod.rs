//! The language server for .mbr: diagnostics, completion, hover, definitions, symbols, formatting.
//!
//! `context` tells from the tokens before a place which kind of word belongs there, and `meanings`
//! lists the words of that kind. Completion offers them all; hover and go to definition pick the
//! one under the cursor. So all three work in a file that does not parse.

mod context;
mod convert;
mod features;
mod glossary;
mod meanings;
mod server;
mod workspace;

pub(crate) use server::serve;
