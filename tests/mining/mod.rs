//! Learning rules from history.
