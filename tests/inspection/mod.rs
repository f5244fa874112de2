//! The inspection loop.
