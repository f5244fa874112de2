//! Runs a test suite against mutants and stores the verdicts.
