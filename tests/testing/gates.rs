//! A gate passes only if every chosen mutant has a verdict and every source was read.

use super::accepting::accept_all;
use super::commands::{commit, edit};
use super::{CHECK, check, shop, statuses};
use crate::sandbox::{Outcome, Sandbox};

const GATES: [&[&str]; 2] = [&["--fail-on-new"], &["--fail-under", "0"]];
const BROKEN: &str = "def half_typed(:\n";

/// The tests kill both of its mutants.
fn tested_shop() -> Sandbox {
    let sandbox = shop();
    edit(&sandbox, "tests/check.py", "== 100", "== 100 and shop.STOCK in (200, 300)");
    sandbox
}

/// Runs in a project of its own, and gives the directory of the results.
fn shard(sandbox: &Sandbox, arguments: &[&str]) -> String {
    check(sandbox, arguments).exits(0);
    sandbox.path(".mbhmpi").display().to_string()
}

fn merge(sandbox: &Sandbox, shards: &[&str]) -> Outcome {
    sandbox.run(&[&["merge", "--fail-on-new"], shards].concat())
}

/// Asserts whether every format of report calls the results incomplete.
#[track_caller]
fn reports_incomplete(sandbox: &Sandbox, expected: bool) {
    let marks = [
        ("markdown", "> [!CAUTION]"),
        ("junit", r#"errors="1""#),
        ("github", "::error "),
        ("sarif", r#""executionSuccessful":false"#),
        ("json", r#""config":{"incomplete":"#),
        ("html", r#""headline":"These results are incomplete""#),
    ];
    for (format, mark) in marks {
        sandbox.run(&["report", "--format", format, "-o", ".mbhmpi/report"]).exits(0);
        let text = sandbox.read(".mbhmpi/report");
        assert_eq!(text.contains(mark), expected, "{format}:\n{text}");
        assert!(!(expected && text.contains("No missed mutant needs attention")));
    }
}

#[test]
fn a_run_that_is_out_of_time_passes_no_gate_and_its_reports_say_so() {
    let sandbox = tested_shop();
    for gate in GATES {
        let late = check(&sandbox, &[&["--max-time", "0.001"], gate].concat());
        late.exits(2).says("Left to test: 2 mutants");
    }
    reports_incomplete(&sandbox, true);
    let viewed = sandbox.run(&["report", "--format", "json"]).json_lines().remove(0);
    assert_eq!(viewed["files"]["shop.py"]["mutants"][1]["status"], "Pending");
    check(&sandbox, &["--max-time", "0.001"]).exits(0);

    check(&sandbox, &["--max-time", "600", "--fail-under", "100"]).exits(0);
    check(&sandbox, &["--max-time", "0.001", "--fail-on-new"]).exits(0);
    reports_incomplete(&sandbox, false);
}

#[test]
fn a_miss_that_is_already_known_fails_a_partial_run() {
    let sandbox = shop();
    check(&sandbox, &["--shard", "2/2"]).exits(0);
    let late = |gate: &[&str]| check(&sandbox, &[&["--max-time", "0.001"], gate].concat());
    late(&["--fail-on-new"]).exits(1).says("Left to test: 1 mutant");
    late(&["--fail-under", "51"]).exits(1);
    late(&["--fail-under", "50"]).exits(2);
}

#[test]
fn the_reports_of_a_failed_run_are_not_those_of_the_run_before() {
    let sandbox = tested_shop();
    check(&sandbox, &[]).exits(0);
    check(&sandbox, &["--python", "absent"]).exits(2);
    reports_incomplete(&sandbox, true);
}

#[test]
fn a_file_that_cannot_be_read_passes_no_gate_that_is_about_it() {
    let sandbox = tested_shop();
    sandbox.write("rates.py", BROKEN);
    for gate in GATES {
        check(&sandbox, gate).exits(2).says("Could not be read: rates.py");
    }
    reports_incomplete(&sandbox, true);
    assert!(check(&sandbox, &[]).exits(0).stdout.contains("leaves out 1 file"));
    check(&sandbox, &["shop.py", "--fail-on-new"]).exits(0);

    commit(&sandbox);
    let of_change = || check(&sandbox, &["--diff", "HEAD", "--fail-on-new"]);
    edit(&sandbox, "shop.py", "200", "300");
    of_change().exits(0);
    reports_incomplete(&sandbox, false);
    sandbox.write("rates.py", format!("RATE = 400\n{BROKEN}"));
    of_change().exits(2).says("Could not be read: rates.py");
    let part = shard(&sandbox, &["--diff", "HEAD", "--shard", "1/1"]);
    merge(&Sandbox::new(), &[&part]).exits(2).says("Could not be read: rates.py");

    sandbox.write("pyproject.toml", "[tool.mbhmpi]\nexclude = ['rates.py']\n");
    check(&sandbox, &["--fail-on-new"]).exits(0);
}

#[test]
fn a_change_with_no_mutants_passes() {
    let sandbox = shop();
    commit(&sandbox);
    edit(&sandbox, "shop.py", "PRICE", "# In cents.\nPRICE");
    check(&sandbox, &["--diff", "HEAD", "--fail-on-new", "--fail-under", "100"]).exits(0);
    reports_incomplete(&sandbox, false);
}

#[cfg(unix)]
#[test]
fn an_accepted_survivor_that_awaits_the_type_checker_passes_no_gate() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    let gate = ["--fail-on-new", "--type-check", "python3 shop.py"];
    let late = || check(&sandbox, &[&["--max-time", "0.001"], &gate[..]].concat());
    late().exits(2).says("Left to type-check: 1 survivor");
    merge(&sandbox, &[".mbhmpi"]).exits(2).says("Left to type-check: 1 survivor");
    check(&sandbox, &gate).exits(0);
    edit(&sandbox, "shop.py", "PRICE", "# In cents.\nPRICE");
    check(&sandbox, &gate).exits(0);
    merge(&sandbox, &[".mbhmpi"]).exits(0);
}

#[test]
fn a_merge_passes_only_with_all_the_shards_of_one_run() {
    let (projects, whole) = ([(); 3].map(|()| tested_shop()), Sandbox::new());
    let first = shard(&projects[0], &["--shard", "1/2", "--fail-on-new"]);
    let second = shard(&projects[1], &["--shard", "2/2"]);
    merge(&whole, &[&first, &first]).exits(2).says("Missing shards: 2/2");
    reports_incomplete(&whole, true);
    merge(&whole, &[&first, &second]).exits(0);
    reports_incomplete(&whole, false);
    merge(&whole, &[&first]).exits(2).says("Missing shards: 2/2");

    let other = shard(&projects[2], &["--shard", "3/3"]);
    merge(&Sandbox::new(), &[&first, &other]).exits(2).says("not the shards of one run");
    edit(&projects[2], "tests/check.py", "import sys", "import sys, os");
    let other = shard(&projects[2], &["--shard", "2/2"]);
    merge(&whole, &[&first, &other]).exits(2).says("different Python files");

    whole.write("shop.py", "PRICE = 100\nSTOCK = 200\nUNTESTED = 300\n");
    merge(&whole, &[&first, &second]).exits(2).says("Python files have changed");
}

#[test]
fn the_shards_of_a_change_need_to_cover_only_that_change() {
    let projects = [(); 2].map(|()| {
        let sandbox = tested_shop();
        sandbox.write("other.py", "UNTESTED = 400\n");
        commit(&sandbox);
        edit(&sandbox, "shop.py", "200", "300");
        sandbox
    });
    let first = shard(&projects[0], &["--diff", "HEAD", "--shard", "1/2"]);
    let second = shard(&projects[1], &["--diff", "HEAD", "--shard", "2/2"]);
    merge(&Sandbox::new(), &[&first, &second]).exits(0);
    merge(&Sandbox::new(), &[&second]).exits(2).says("Missing shards: 1/2");

    let second = shard(&projects[1], &["shop.py", "--shard", "2/2"]);
    merge(&Sandbox::new(), &[&first, &second]).exits(2).says("No run has read: other.py");
}

#[test]
fn a_reader_that_leaves_does_not_open_the_gate() {
    let (sandbox, (reader, writer)) = (shop(), std::io::pipe().unwrap());
    drop(reader);
    let gate = [&["run", "--rules", "few.mbr", "--fail-on-new"], &CHECK[..]].concat();
    Outcome::of(sandbox.command(&gate).stdout(writer.try_clone().unwrap())).exits(1);
    sandbox.write("wrong.mbr", "operator any.one { `1` => `2`  example `1` => `3` }");
    Outcome::of(sandbox.command(&["check", "wrong.mbr"]).stdout(writer)).exits(1);
}

#[cfg(unix)]
#[test]
fn a_run_keeps_a_merge_away_and_passes_no_gate_once_it_is_stopped() {
    use std::process::{Command, Stdio};

    let sandbox = shop();
    let wait = "import time\nif shop.STOCK != 200: time.sleep(60)\nassert";
    edit(&sandbox, "tests/check.py", "assert", wait);
    sandbox.write("pyproject.toml", "[tool.mbhmpi]\ntimeout_seconds = 60\njobs = 1\n");
    let other = tested_shop();
    let results = shard(&other, &[]);
    let gate = [&["run", "--rules", "few.mbr", "--fail-on-new"], &CHECK[..]].concat();
    let child =
        sandbox.command(&gate).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    assert!((0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        sandbox.run(&["results", "--json"]).stdout.contains("killed")
    }));
    let refused = merge(&sandbox, &[&results]);
    Outcome::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    let stopped = child.wait_with_output().unwrap();
    refused.exits(2).says("another run or merge");
    assert_eq!(stopped.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&stopped.stderr).contains("Left to test: 1 mutant"));
    assert_eq!(statuses(&sandbox), ["killed"]);
    reports_incomplete(&sandbox, true);
}
