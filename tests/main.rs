//! End-to-end tests, through the binary.

mod cluster;
mod compatibility;
mod inspection;
mod learning;
mod matching;
mod mining;
mod regress;
mod reporting;
mod repository;
mod sandbox;
mod suggest;
mod testing;
mod workbench;
