//! Writing and keeping rules.
