//! Accepted mutants, and the gate that rests on them.

use super::commands::{commit, edit};
use super::{CHECK, check, field, project, results, run, shop};
use crate::sandbox::{Sandbox, in_repository};

const FILE: &str = "mbhmpi-accepted.toml";

fn accept_all(sandbox: &Sandbox) {
    sandbox.run(&["accept", "--all", "--reason", "older than the gate"]).exits(0);
}

#[test]
fn an_accepted_mutant_keeps_its_status_and_leaves_the_list() {
    let sandbox = shop();
    check(&sandbox, &["--fail-on-new"]).exits(1).says("not accepted: 1 mutant");
    let ids = field(&sandbox, "id");
    sandbox.run(&["accept", &ids[1]]).exits(2).says("--reason");
    sandbox.run(&["accept", &ids[1], &ids[0], "--reason", "a"]).exits(2).says("is killed");
    assert!(!sandbox.path(FILE).exists());

    let reason = "It is \"only\" a default.\n[mutants.x]";
    sandbox.run(&["accept", &ids[1], "--reason", reason]).exits(0);
    let mutant = &results(&sandbox)[1];
    assert!(mutant["status"] == "survived" && mutant["accepted"] == reason, "{mutant}");
    assert!(!sandbox.run(&["results"]).stdout.contains(&ids[1]));
    assert!(sandbox.run(&["results", "--all"]).stdout.contains("a default"));
    check(&sandbox, &["--fail-on-new"]).exits(0).says("Tested 0 mutants");
}

#[test]
fn the_first_format_is_read_and_is_what_is_written() {
    let sandbox = shop();
    sandbox
        .write("shop.py", "PRICE = 100\nclass Cart:\n    def fits(n):\n        return n < 200\n");
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    let sample = std::fs::read_to_string(in_repository("tests/testing/accepted-v1.toml")).unwrap();
    assert_eq!(sandbox.read(FILE), sample);
    sandbox.write(FILE, format!("\u{feff}{}", sample.replace('\n', "\r\n")));
    check(&sandbox, &["--fail-on-new"]).exits(0);
}

#[test]
fn only_a_new_miss_fails_the_gate_under_the_default_rules() {
    let code = "def total(price, count):\n    if count > 10:\n        return min(price * count - 5, \
                len('a b'.split(' ')) * 99)\n    return price * count\n";
    let test =
        "import runpy\ntotal = runpy.run_path('shop.py')['total']\nassert total(2, 20) == 35\n";
    let sandbox = Sandbox::new();
    sandbox.write("shop.py", code).write("tests/check.py", test);
    let gate = || sandbox.run(&[&["run", "--fail-on-new"], &CHECK[..]].concat());
    gate().exits(1);
    accept_all(&sandbox);

    edit(&sandbox, "shop.py", "> 10:", "> (10):  # For bulk orders, count matters.");
    edit(&sandbox, "shop.py", "min(", "min(\n            # The price has a cap.\n            ");
    edit(&sandbox, "shop.py", "99)", "99,\n        )\n");
    edit(&sandbox, "shop.py", "'", "\"");
    edit(&sandbox, "shop.py", "def total", "'''Prices.'''\n\n\ndef total");
    assert!(!gate().exits(0).stderr.contains("--prune"));

    edit(&sandbox, "tests/check.py", "assert total(2, 20) == 35", "total(2, 20)");
    gate().exits(1);
}

#[test]
fn an_entry_whose_mutant_is_killed_or_gone_is_reported_and_pruned() {
    let sandbox = shop();
    sandbox.write("shop.py", "PRICE = 100\nSTOCK = 200\nA = 300\nB = 400\n");
    sandbox.write("other.py", "C = 500\n");
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    edit(&sandbox, "shop.py", "A = 300\n", "");
    edit(&sandbox, "other.py", "C", "\nC");
    edit(&sandbox, "tests/check.py", "== 100", "== 100 and shop.STOCK == 200");
    sandbox.run(&["accept", "--prune"]).exits(2).says("changed since the last run");

    check(&sandbox, &["shop.py", "--fail-on-new"]).exits(0).says("now killed").says("is gone");
    sandbox.run(&["accept", "--prune"]).exits(0).says("Removed 2 mutants");
    let text = sandbox.read(FILE);
    let kept: Vec<_> = text.lines().filter(|line| line.starts_with("clean")).collect();
    assert_eq!(kept, [r#"clean = "C = 500""#, r#"clean = "B = 400""#]);
}

#[test]
fn merged_shards_are_gated_too() {
    let (shards, whole) = ([shop(), shop()], Sandbox::new());
    check(&shards[0], &["--shard", "1/2"]).exits(0);
    check(&shards[1], &["--shard", "2/2"]).exits(0);
    let paths = shards.each_ref().map(|shard| shard.path(".mbhmpi").display().to_string());
    let merge = || whole.run(&["merge", &paths[0], &paths[1], "--fail-on-new"]);
    merge().exits(1);
    accept_all(&whole);
    merge().exits(0);
}

#[test]
fn a_diff_that_weakens_a_test_fails_the_gate() {
    let sandbox = project(
        "
--- app.py
def fee():
    return 100
def tax():
    return 200
--- test_fee.py
import app
def test_fee(): assert app.fee() == 100
--- test_tax.py
import app
def test_tax(): assert app.tax() == 200",
    );
    commit(&sandbox);
    run(&sandbox, &[]).exits(0);
    edit(&sandbox, "test_fee.py", "assert app.fee() == 100", "app.fee()");
    run(&sandbox, &["--diff", "HEAD", "--fail-under", "100"]).exits(0).says("Tests have changed");
    let gate = || run(&sandbox, &["--diff", "HEAD", "--fail-on-new"]).exits(1);
    gate().says("Tested 1 mutant ");
    gate().says("Tested 0 mutants");
}
