//! Rule text (.mbr) to a syntax tree and back.
