//! Runs a compiled pack over Python source and lists its mutants.
