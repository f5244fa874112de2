//! Finds the bug fixes in a git history, on GitHub or in a file of pairs.
