//! Learns ranked mutation operators from bug fixes.
