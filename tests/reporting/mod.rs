//! Reports and shell set-up.
