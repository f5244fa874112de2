//! Rule text to a compiled pack.
