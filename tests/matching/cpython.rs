//! CPython's own `compile()` as the judge of mutants.

use std::process::Command;

use crate::sandbox::{Outcome, Sandbox, in_repository};

#[test]
fn cpython_compiles_the_mutants_of_every_standard_pack() {
    let sandbox = Sandbox::new();
    let copy = "import asyncio.locks, shlex, shutil\n\
                for module in asyncio.locks, shlex: shutil.copy(module.__file__, '.')";
    Outcome::of(Command::new("python3").args(["-c", copy]).current_dir(sandbox.path(""))).exits(0);
    for pack in mbhmpi_rules::names() {
        let mut audit = Command::new("python3");
        audit.arg(in_repository("benchmarks/validity.py")).arg(env!("CARGO_BIN_EXE_mbhmpi"));
        audit.args(["--sample", "200", "--rules", &format!("std:{pack}")]).arg(sandbox.path(""));
        let report = Outcome::of(&mut audit).exits(0).stdout;
        assert!(report.contains(", 0 refused"), "{pack}: {report}");
    }
}
