//! No kill rests on a test that would have failed anyway, and a baseline is taken only once.

use super::{project, run, statuses};
use crate::sandbox::{Outcome, Sandbox, in_repository};

const MUTANTS: usize = 12;

/// A project whose mutants no test can notice. Its tests can count their runs with `tick`.
fn untested(tests: &str) -> (Sandbox, Sandbox) {
    let (sandbox, outside) = (project(""), Sandbox::new());
    let lines: String = (100..100 + MUTANTS).map(|number| format!("    x = {number}\n")).collect();
    let log = outside.path("log");
    let tick = format!(
        "import app, os, time
def tick():
    with open({log:?}, 'a') as log: log.write('.')
    return os.path.getsize({log:?})
"
    );
    sandbox.write("app.py", format!("def f():\n{lines}")).write("test_app.py", tick + tests);
    (sandbox, outside)
}

fn run_alone(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    run(sandbox, &[&["--jobs", "1"], arguments].concat())
}

#[test]
fn a_service_that_goes_down_stops_the_run_and_kills_nothing() {
    for command in [&[][..], &["--test-command", "python -m pytest"]] {
        let (sandbox, outside) = untested("def test_f(): app.f(); assert tick() < 6");
        run_alone(&sandbox, command).exits(2).says("begun to fail").says("test_f");
        assert!(!statuses(&sandbox).contains(&"killed".to_owned()));
        assert!(outside.read("log").len() < 30);
    }
}

#[test]
fn what_goes_stale_after_import_is_made_afresh() {
    let tests = "EXPIRES = tick() + 9\ndef test_f(): app.f(); assert tick() < EXPIRES";
    let (sandbox, _outside) = untested(tests);
    assert!(!run_alone(&sandbox, &[]).exits(0).stderr.contains("test_f"));
    assert_eq!(statuses(&sandbox), ["survived"; MUTANTS]);
}

#[test]
fn a_flaky_test_is_named_and_kills_nothing() {
    for failure in ["tick() % 7 == 0", "tick() % 2 == 0", "tick() == 1"] {
        let tests =
            format!("def test_calm(): app.f()\ndef test_moody(): app.f(); assert not {failure}");
        let (sandbox, _outside) = untested(&tests);
        run_alone(&sandbox, &[]).exits(0).says("test_moody");
        assert_eq!(statuses(&sandbox), ["survived"; MUTANTS], "{failure}");
    }
}

#[test]
fn failing_tests_are_all_named_and_can_be_left_out() {
    let sandbox = project(
        "
--- app.py
def fee(): return 100
def tax(): return 200
--- test_app.py
import app
def test_first(): assert app.tax() == 0
def test_first_of_all(): assert app.fee() == 100; app.tax()
def test_second(): assert 0
--- test_broken.py
import missing",
    );
    let names = ["test_app.py::test_first\n", "test_app.py::test_second", "test_broken.py"];
    names
        .into_iter()
        .fold(run_alone(&sandbox, &[]).exits(2), Outcome::says)
        .says("--ignore-failing");
    run_alone(&sandbox, &["--ignore-failing", "--confirm"]).exits(0).says("test_second");
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
}

const TWO_TESTS: &str = "
--- app.py
def fee():
    return 100
--- test_app.py
import app, os
def test_fee(): assert app.fee() == 100
def test_other(): assert os.environ.get('LOGNAME') != 'spy'";

/// No verdict rests on the variable, so the run fails only if it takes a baseline.
fn run_without_baseline(sandbox: &Sandbox) {
    let mut again = sandbox.command(&["run", "--rules", "few.mbr", "app.py"]);
    Outcome::of(again.env("LOGNAME", "spy")).exits(0).says("Tested 1 mutant ");
    assert_eq!(statuses(sandbox), ["killed"]);
}

#[test]
fn a_baseline_that_stands_is_not_taken_again() {
    let sandbox = project(TWO_TESTS);
    run(&sandbox, &[]).exits(0);
    run_without_baseline(&sandbox);

    // A baseline in a format that is not this release's is taken again.
    let sample = std::fs::read(in_repository("tests/testing/baseline-v1.json")).unwrap();
    for other in [sample, br#"{"version": 3}"#.to_vec()] {
        sandbox.write(".mbhmpi/baseline.json", other);
        run(&sandbox, &["app.py"]).exits(0);
        run_without_baseline(&sandbox);
    }
}
