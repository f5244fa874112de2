//! Lints rule packs and runs their examples.
