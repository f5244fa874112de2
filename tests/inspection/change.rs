//! `inspect --diff`: a change as one session.

use super::session::{inspect, sed};
use super::{CHECK, LOOSEN, assert_holds};
use crate::sandbox::Sandbox;

const FILES: [&str; 3] = ["a.py", "b.py", "tests/test_a.py"];
const OLD: &str = "def g(n):\n    if n < 7:\n        return 0\n    return n\n";

/// In each file, the last commit adds `f`, and edits a line of `g` that has no place for a fault.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&[LOOSEN]);
    FILES.iter().for_each(|file| _ = sandbox.write(file, OLD));
    sandbox.commit_everything();
    FILES.iter().for_each(|file| _ = sandbox.write(file, OLD.replace("n 0", "n 1") + CHECK));
    sandbox.commit_everything();
    sandbox
}

/// The planted comparisons of the newest session.
fn planted(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let _ = std::fs::remove_dir_all(sandbox.path(".mbhmpi"));
    inspect(sandbox, arguments, "true", "").exits(1);
    let faults = FILES.iter().flat_map(|file| {
        let copy = sandbox.path(format!(".mbhmpi/inspect/1/round-1/{file}"));
        let copy = std::fs::read_to_string(copy).unwrap_or_default();
        let tests = copy.lines().filter(|line| line.contains("<="));
        tests.map(|line| format!("{file} {}", line.trim())).collect::<Vec<_>>()
    });
    faults.collect()
}

#[test]
fn the_faults_go_to_the_changed_lines_first_and_never_to_tests() {
    let sandbox = project();
    let changed = ["a.py if n <= 1:", "b.py if n <= 1:"];
    assert_eq!(planted(&sandbox, &["--diff", "HEAD~1", "-n", "2"]), changed);
    assert_eq!(planted(&sandbox, &["--diff", "HEAD~1", "-n", "3"]).len(), 3);
    assert_eq!(planted(&sandbox, &["--diff", "HEAD~1", "-n", "9"]).len(), 4);
    assert_eq!(planted(&sandbox, &["--diff", "HEAD~1", "-n", "1", "b.py"]), changed[1..]);

    sandbox.write("a.py", format!("import os\n\n\n{}", sandbox.read("a.py"))).commit_everything();
    assert_eq!(planted(&sandbox, &["--diff", "HEAD~2..HEAD~1", "-n", "2"]), changed);
}

#[test]
fn a_change_counts_in_the_files_that_are_the_product_by_evidence() {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&[LOOSEN]).write("a.py", "import tools.rates\n").commit_everything();
    for file in ["tools/rates.py", "tools/release.py", "bin/serve"] {
        sandbox.write(file, format!("#!/usr/bin/env python\n{CHECK}"));
    }
    inspect(&sandbox, &["--diff", "HEAD", "-n", "9"], "true", "")
        .says("Left out: scripts (tools/release.py).")
        .says("2 faults planted in 2 files");
    inspect(&sandbox, &["--diff", "HEAD", "-n", "9", "tools/release.py"], "true", "")
        .says("1 fault planted");
}

#[test]
fn one_session_names_its_functions_and_goes_from_file_to_file() {
    let sandbox = project();
    let (arguments, editor) = (["--diff", "HEAD~1", "-n", "2"], sed("s/<=/</; s/fine/good/"));
    let outcome = inspect(&sandbox, &arguments, &editor, "quit\n").exits(1);
    assert_holds(&outcome.stdout, "Restored     1 of 2 planted faults");
    assert_holds(&outcome.stdout, "File 1 of 2  a.py\nNext file    b.py: lines 1-4 (g), 5-8 (f)\n");
    outcome.says("2 faults planted in 2 files").says("  a.py: lines 1-4 (g), 5-8 (f)\n  b.py");
    inspect(&sandbox, &arguments, &editor, "next\nfinish\nyes\n").says("Resuming").says("Applied");
    assert!(["a.py", "b.py"].iter().all(|file| sandbox.read(file).contains("'good'")));
}

#[test]
fn an_edit_that_uses_a_fault_in_another_file_is_held_back() {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&[LOOSEN]).commit_everything();
    let user = "from a import f as rate\n\ndef g(n):\n    return rate(n), n < 9\n\ndef h():\n    return 3\n";
    sandbox.write("a.py", CHECK).write("b.py", user);
    let editor = sed("s/<= 9/< 9/; s/rate(n)/rate(n + 1)/; s/3/4/");
    let outcome = inspect(&sandbox, &["--diff", "HEAD"], &editor, "next\nfinish\nyes\n");
    outcome.says("Held back: 1 edit");
    assert_eq!(sandbox.read("b.py"), user.replace('3', "4"));
}
