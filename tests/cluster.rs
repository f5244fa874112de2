//! The driver for Dask, whose own tests are Python.

use std::process::Command;

use crate::sandbox::{Outcome, in_repository};

#[test]
#[ignore = "needs pytest and distributed"]
fn sources_are_extracted_on_a_real_cluster() {
    let mut pytest = Command::new("python3");
    pytest.args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]);
    pytest.env("MBHMPI", env!("CARGO_BIN_EXE_mbhmpi"));
    Outcome::of(pytest.current_dir(in_repository("miner/dask"))).exits(0);
}
