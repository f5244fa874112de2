//! `check`, `fmt`, `operators`, `lsp`, the standard packs and the manual's rule examples.

mod commands;
mod editors;
mod manual;
mod packs;
