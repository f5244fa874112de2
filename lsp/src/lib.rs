//! The language server for .mbr.
