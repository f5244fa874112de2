//! The compiled pack (.mbc): its format, verifier and disassembler.
