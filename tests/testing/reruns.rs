//! Only what may have changed runs again.

use super::{RULES, check, field, project, run, shop, statuses};
use crate::sandbox::Outcome;

#[test]
fn an_unchanged_rerun_starts_no_test() {
    let sandbox = shop();
    check(&sandbox, &[]).says("Tested 2 mutants");
    let again = check(&sandbox, &[]).exits(0).says("Tested 0 mutants");
    assert!(!again.stderr.contains("Running") && again.stdout.contains("50.0%"));
}

#[test]
fn an_id_or_a_file_is_judged_again() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    check(&sandbox, &[&field(&sandbox, "id")[1]]).says("Tested 1 mutant ");
    check(&sandbox, &["./shop.py"]).says("Tested 2 mutants");
    check(&sandbox, &["."]).says("Tested 0 mutants");
    check(&sandbox, &["--confirm"]).says("Tested 1 mutant ");
    check(&sandbox, &["0123456789ab"]).exits(2).says("neither a path nor the id");
}

#[test]
fn a_new_rule_adds_only_its_own_mutants() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    sandbox.write("few.mbr", format!("{RULES} operator any.zero {{ `200` => `0` }}"));
    check(&sandbox, &[]).says("Tested 1 mutant ");
    assert_eq!(statuses(&sandbox), ["killed", "survived", "survived"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_edit_reruns_the_survivors_and_the_kills_that_rest_on_it() {
    let sandbox = project(
        "
--- app.py
def helper(n):
    return n
def fee():
    return helper(100)
def tax():
    return 200
def weak():
    return 300
--- tax.txt
200
--- test_app.py
import app
def test_fee(): assert app.fee() == 100
def test_tax(): assert str(app.tax()) in open('tax.txt').read()
def test_weak(): app.weak()",
    );
    let edit = |name, old, new| sandbox.write(name, sandbox.read(name).replace(old, new));
    run(&sandbox, &[]).says("Tested 3 mutants");
    sandbox.write("NOTES.md", "No test reads this.");
    run(&sandbox, &[]).says("Tested 0 mutants");

    edit("test_app.py", "app.weak()", "assert app.weak() == 300");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    assert_eq!(statuses(&sandbox), ["killed"; 3]);

    edit("app.py", "return n", "return n - n % 2");
    run(&sandbox, &[]).says("Tested 1 mutant ");
    edit("tax.txt", "200", "200 201");
    run(&sandbox, &[]).says("Tested 2 mutants");
    assert_eq!(statuses(&sandbox), ["survived", "survived", "killed"]);

    sandbox.write("test_new.py", "def test_red(): assert False\n");
    run(&sandbox, &["--shard", "3/3"]).exits(2).says("fail without any mutant");
}

#[test]
#[ignore = "needs pytest"]
fn a_survivor_is_not_run_again_until_a_test_that_reaches_it_changes() {
    let sandbox = project(
        "
--- app.py
def weak():
    return 100
def other():
    return 1
--- test_app.py
import app, os
def test_weak(): assert app.weak() == 100 or 'SPY' not in os.environ
def test_other(): app.other()",
    );
    // No verdict rests on this variable, so the mutant dies only if its test really runs.
    let spied = |arguments: &[&str]| {
        let arguments = [&["run", "--rules", "few.mbr"], arguments].concat();
        Outcome::of(sandbox.command(&arguments).env("SPY", "1")).exits(0);
        statuses(&sandbox)
    };
    run(&sandbox, &[]).exits(0);
    sandbox.write("app.py", sandbox.read("app.py").replace("return 1\n", "return 2\n"));
    sandbox.write("test_app.py", sandbox.read("test_app.py") + "def test_more(): app.other()\n");
    assert_eq!(spied(&[]), ["survived"]);
    assert_eq!(spied(&["app.py"]), ["killed"]);

    run(&sandbox, &["app.py"]).exits(0);
    sandbox.write("test_new.py", "import app\ndef test(): assert app.weak() == 100\n");
    run(&sandbox, &[]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed"]);
}
