//! A survivor that the type checker rejects is killed.

use super::commands::edit;
use super::{check, field, project, results, statuses};
use crate::sandbox::Sandbox;

/// The tests kill the first mutant, and a type checker rejects the second. The third changes the
/// words of an error that the clean code has too.
fn typed() -> Sandbox {
    project(
        "
--- shop.py
from typing import Literal
PRICE = 100
STOCK: Literal[200] = 200
OLD: Literal[1] = 300
--- tests/check.py
import sys
sys.path.insert(0, '.')
import shop
assert shop.PRICE == 100",
    )
}

#[track_caller]
fn kills_the_second(sandbox: &Sandbox, arguments: &[&str], error: &str) {
    check(sandbox, arguments).exits(0).says("on 2 survivors").says("killed 1 survivor");
    assert_eq!(statuses(sandbox), ["killed", "killed", "survived"]);
    let killer = results(sandbox)[1]["killed_by"].to_string();
    assert!(killer.contains("type check") && killer.contains(error), "{killer}");
}

#[test]
#[ignore = "needs mypy"]
fn mypy_kills_by_a_new_error_and_is_not_asked_twice() {
    let (sandbox, mypy) = (typed(), ["--type-check", "mypy shop.py"]);
    kills_the_second(&sandbox, &mypy, "shop.py:3: error: Incompatible types");
    assert!(!check(&sandbox, &mypy).exits(0).stderr.contains("type checker"));
    assert!(!sandbox.path(".mypy_cache").exists());
    check(&sandbox, &[]).says("Tested 0 mutants");
    assert_eq!(statuses(&sandbox), ["killed", "survived", "survived"]);
}

#[test]
#[ignore = "needs ty"]
fn ty_is_read_as_text_and_as_the_json_that_mutmut_asks_for() {
    let sandbox = typed();
    sandbox.write(".gitignore", ".mbhmpi\n");
    kills_the_second(&sandbox, &["--type-check", "ty check"], "invalid-assignment");
    let command = "['ty', 'check', 'shop.py', '--output-format', 'gitlab']";
    sandbox.write("pyproject.toml", format!("[tool.mutmut]\ntype_check_command = {command}\n"));
    kills_the_second(&sandbox, &[], "is not assignable");
}

#[test]
#[ignore = "needs ty"]
fn a_warning_neither_ends_the_run_nor_kills() {
    let sandbox = typed();
    edit(
        &sandbox,
        "shop.py",
        "OLD: Literal[1] = 300",
        "OLD = 300  # ty: ignore[invalid-assignment]",
    );
    let checker = "ty check shop.py --error-on-warning --warn unused-ignore-comment";
    kills_the_second(&sandbox, &["--type-check", checker], "invalid-assignment");
}

#[cfg(unix)]
#[test]
fn a_rejection_falls_with_the_code_that_it_was_about() {
    let (sandbox, checker) = (typed(), ["--type-check", "! grep 'Literal.200. = 201' shop.py"]);
    kills_the_second(&sandbox, &checker, "= 201");
    edit(&sandbox, "shop.py", "OLD", "OLDER");
    check(&sandbox, &[&field(&sandbox, "id")[0]]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed"]);
}

#[cfg(unix)]
#[test]
fn a_checker_that_is_absent_crashes_or_looks_elsewhere_kills_nothing() {
    let sandbox = typed();
    check(&sandbox, &["--type-check", "no-such-checker"]).exits(2).says("names no type error");
    let crash = "grep -q 201 shop.py && exit 2; true";
    check(&sandbox, &["--type-check", crash]).exits(2).says("broke down");
    check(&sandbox, &["--type-check", "true"]).exits(0).says("does not read shop.py");
    assert_eq!(statuses(&sandbox), ["killed", "survived", "survived"]);
}
