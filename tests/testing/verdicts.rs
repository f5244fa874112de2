//! Each kind of project on which a shortcut gives a wrong verdict, held to plain pytest.
//!
//! A case is a file in `cases/`. It begins with its reason, and a line `expect:` with the status of
//! each mutant. Its files follow, as `project` takes them. `CASE=NAME cargo test` runs one.

use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;
use std::{env, fs, panic, thread};

use super::{project, python, results, run, statuses};
use crate::sandbox::{Outcome, Sandbox, in_repository};

/// The cases are small enough for every mutant to meet the whole suite. With a test that is slow in
/// the baseline, they take the shortcuts of a large project too.
const SLOW: &str =
    "import os, time\ndef test_slow(): os.path.exists(MARK) or (os.mkdir(MARK), time.sleep(3))\n";
const IDLE: &str = "import time\ndef pause(): time.sleep(0.06)\n";

#[test]
fn every_case_gets_plain_pytests_verdicts() {
    let wanted = env::var("CASE").unwrap_or_default();
    let paths = fs::read_dir(in_repository("tests/testing/cases")).unwrap();
    let paths = paths.map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.filter(|path| path.to_str().unwrap().contains(&wanted)).collect();
    assert!(!cases.is_empty());
    let (waiting, failed) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    thread::scope(|scope| {
        // The cases sleep for much of their time.
        for _ in 0..2 * thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(path) = next() {
                    let case = fs::read_to_string(path).unwrap();
                    if panic::catch_unwind(|| check(&case)).is_err() {
                        failed.lock().unwrap().push(path);
                    }
                }
            });
        }
    });
    assert_eq!(failed.into_inner().unwrap(), Vec::<&std::path::PathBuf>::new());
}

fn check(case: &str) {
    let header = |name: &str| case.lines().find_map(|line| line.strip_prefix(name));
    if header("only on: ").is_some_and(|system| system != env::consts::OS) {
        return;
    }
    let (sandbox, outside) = (project(case), Sandbox::new());
    sandbox.write("tests/idle.py", IDLE);
    let expected = header("expect: ").unwrap();
    for is_large in [true, false] {
        sandbox
            .write("tests/test_zz_slow.py", format!("MARK = {:?}\n{SLOW}", outside.path("mark")));
        let _ = fs::remove_dir_all(sandbox.path(".mbhmpi"));
        let outcome = run(&sandbox, &["--jobs", "1"]).exits(0);
        assert!(!outcome.stderr.contains("new process"), "{}", outcome.stderr);
        let expected =
            header("expect in a large project: ").filter(|_| is_large).unwrap_or(expected);
        assert_eq!(statuses(&sandbox).join(" "), expected, "as a large project: {is_large}");
    }
    for mutant in results(&sandbox) {
        let file = sandbox.path(mutant["file"].as_str().unwrap());
        let clean = fs::read(&file).unwrap();
        sandbox.run(&["apply", mutant["id"].as_str().unwrap()]).exits(0);
        let mut pytest = python::command(&["-B", "-m", "pytest", "-x"]);
        let mut pytest =
            pytest.current_dir(sandbox.path("")).stdout(Stdio::null()).spawn().unwrap();
        if mutant["status"] == "timeout" {
            thread::sleep(Duration::from_secs(5));
            assert_eq!(pytest.try_wait().unwrap(), None, "plain pytest ends on {mutant}");
            pytest.kill().unwrap();
        }
        let is_missed = ["survived", "no_coverage"].contains(&mutant["status"].as_str().unwrap());
        assert_eq!(
            pytest.wait().unwrap().success(),
            is_missed,
            "plain pytest disagrees on {mutant}"
        );
        fs::write(file, clean).unwrap();
    }
}

/// Each pair of mutants overlaps, so there are two groups, and only one meets the early test.
#[test]
fn a_further_check_leaves_out_a_slow_start_and_still_sees_a_leak() {
    let outside = Sandbox::new();
    let sandbox = project(&format!(
        "
--- app.py
import mimetypes
def undo(n, extension): mimetypes.add_type(f'text/{{n}}', extension)
def teach():
    undo(100, '.shop')
def idle():
    undo(200, '.idle')
--- tests/test_a_early.py
import os, time
def test_early():
    os.path.exists({log:?}) or time.sleep(3.5)
    open({log:?}, 'a').write('.')
--- tests/test_b_own.py
import app
def test_own(): app.idle(), app.teach()
--- tests/test_c_late.py
import mimetypes
def test_late(): assert mimetypes.guess_type('a.shop')[0] != 'text/101'",
        log = outside.path("log"),
    ));
    run(&sandbox, &["--jobs", "1"]).exits(0);
    assert_eq!(statuses(&sandbox), ["survived", "killed", "survived", "survived"]);
    assert_eq!(outside.read("log"), "..", "the baseline and the first check");
}

#[test]
fn the_workers_unit_tests_pass() {
    let mut pytest = python::command(&["-B", "-m", "pytest", "-p", "no:cacheprovider"]);
    pytest.current_dir(in_repository("tests/testing/worker"));
    Outcome::of(pytest.env("PYTHONPATH", in_repository("runner/worker"))).exits(0);
}

#[test]
fn a_file_with_a_coding_line() {
    let sandbox =
        project("\n--- test_app.py\nimport app\ndef test(): assert app.f() == ('é', 100)");
    let text = b"# coding: latin-1\r\ndef f():\r\n\treturn '\xe9', 100 + 0 * 200";
    sandbox.write("app.py", text);
    run(&sandbox, &["--confirm"]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
    sandbox.run(&["apply", &super::field(&sandbox, "id")[1]]).exits(0);
    assert!(std::fs::read(sandbox.path("app.py")).unwrap().ends_with(b"'\xe9', 100 + 0 * 201"));
}

#[test]
fn a_red_or_empty_suite_stops_the_run() {
    let sandbox = project("\n--- app.py\nA = 100");
    run(&sandbox, &[]).exits(2).says("no tests were found");
    sandbox.write("test_app.py", "import app\ndef test_a(): assert app.A == 0\n");
    run(&sandbox, &[]).exits(2).says("fail without any mutant").says("test_a");
}
