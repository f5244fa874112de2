//! Accepted mutants, and the gate that rests on them.

use super::commands::{commit, edit};
use super::{CHECK, check, field, project, results, run, shop};
use crate::sandbox::{Outcome, Sandbox, in_repository};

const FILE: &str = "mbhmpi-accepted.toml";

pub(super) fn accept_all(sandbox: &Sandbox) {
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

fn sample(version: u8) -> String {
    std::fs::read_to_string(in_repository(&format!("tests/testing/accepted-v{version}.toml")))
        .unwrap()
}

fn cart() -> Sandbox {
    let sandbox = shop();
    sandbox
        .write("shop.py", "PRICE = 100\nclass Cart:\n    def fits(n):\n        return n < 200\n");
    sandbox
}

#[test]
fn each_format_is_read_however_it_was_saved_and_outlives_a_renamed_file() {
    for version in [1, 2] {
        let sandbox = cart();
        sandbox.write(FILE, format!("\u{feff}{}", sample(version).replace('\n', "\r\n")));
        check(&sandbox, &["--fail-on-new"]).exits(0);
        std::fs::rename(sandbox.path("shop.py"), sandbox.path("store.py")).unwrap();
        edit(&sandbox, "tests/check.py", "shop", "store");
        check(&sandbox, &["--fail-on-new"]).exits(0);
    }
}

#[test]
fn the_second_format_is_what_is_written_and_what_the_first_becomes() {
    let sandbox = cart();
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    assert_eq!(sandbox.read(FILE), sample(2));
    sandbox.write(FILE, sample(1)).run(&["accept", "--prune"]).exits(0);
    assert_eq!(sandbox.read(FILE), sample(2));
}

#[test]
fn an_acceptance_ends_once_its_mutant_is_killed() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    let (id, weak_test) = (&field(&sandbox, "id")[1], sandbox.read("tests/check.py"));
    edit(&sandbox, "tests/check.py", "== 100", "== 100 and shop.STOCK == 200");
    check(&sandbox, &["--fail-on-new"]).exits(0);
    sandbox.write("tests/check.py", weak_test);
    check(&sandbox, &["--fail-on-new"]).exits(1).says("no longer holds");

    // Somebody whose own results never saw the kill can accept it again for this machine too.
    let elsewhere = shop();
    check(elsewhere.write(FILE, sandbox.read(FILE)), &[]).exits(0);
    elsewhere.run(&["accept", id, "--reason", "older than the gate"]).exits(0);
    check(sandbox.write(FILE, elsewhere.read(FILE)), &["--fail-on-new"]).exits(0);
}

#[test]
fn a_gap_is_accepted_whole_with_the_same_change_in_other_functions() {
    let sandbox = shop();
    let code = "PRICE = 100\ndef f(a):\n    return 200 < a < 300\ndef g(b):\n    return 200 < b < 300\n\
                def h(c):\n    return c > 200\n";
    check(sandbox.write("shop.py", code), &[]).exits(0);
    let text = sandbox.run(&["results"]).stdout;
    assert!(text.contains("The same in 1 other place:\n  shop.py:5 in `g`\n"), "{text}");
    let id = &field(&sandbox, "id")[3];
    sandbox
        .run(&["accept", id, "--gap", "--reason", "a range"])
        .exits(0)
        .says("Accepted 4 mutants");
    check(&sandbox, &["--fail-on-new"]).exits(1).says("not accepted: 1 mutant");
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
    let markdown = sandbox.run(&["report", "--format", "markdown"]).exits(0).stdout;
    assert!(markdown.contains("\nThe tests catch 0.0% of the chosen mutants."), "{markdown}");
    assert!(markdown.contains("`test_fee.py::test_fee` used to kill it."), "{markdown}");
    assert_eq!(results(&sandbox)[0]["once_killed_by"], "test_fee.py::test_fee");
}

/// Asserts that nothing advises pruning, and that pruning changes nothing.
#[track_caller]
fn keeps_every_entry(sandbox: &Sandbox, run: &Outcome) -> Outcome {
    let before = sandbox.read(FILE);
    let markdown = sandbox.run(&["report", "--format", "markdown"]).stdout;
    for advice in [&run.stderr, &sandbox.run(&["results"]).stderr, &markdown] {
        assert!(!advice.contains("--prune"), "{advice}");
    }
    let pruning = sandbox.run(&["accept", "--prune"]);
    assert_eq!(sandbox.read(FILE), before);
    pruning
}

#[test]
fn a_failed_or_late_run_prunes_nothing() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    edit(&sandbox, "shop.py", "STOCK = 200", "def half_typed(:");
    keeps_every_entry(&sandbox, &check(&sandbox, &[]).exits(2)).exits(2).says("last run failed");
    edit(&sandbox, "shop.py", "def half_typed(:", "STOCK = 300");
    let late = check(&sandbox, &["--max-time", "0.001"]).exits(0);
    keeps_every_entry(&sandbox, &late).exits(2).says("Left to test");
}

#[test]
fn other_rules_other_paths_and_an_unreadable_file_make_no_entry_stale() {
    let sandbox = shop();
    sandbox.write("rates.py", "def rate():\n    return max(300, len('a'))\n");
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    let rules = sandbox.read("few.mbr");
    edit(&sandbox, "few.mbr", "n + 1", "n + 2");
    edit(
        &sandbox,
        "rates.py",
        "(300, len('a'))",
        "(\n        300,  # Cents.\n        len(\"a\"),\n    )",
    );
    keeps_every_entry(&sandbox, &check(&sandbox, &[])).exits(0).says("Kept 2 mutants");

    sandbox.write("few.mbr", rules).write("pyproject.toml", "[tool.mbhmpi]\npaths = ['shop.py']\n");
    keeps_every_entry(&sandbox, &check(&sandbox, &[])).exits(0).says("Kept 1 mutant ");
    sandbox.write("pyproject.toml", "").write("rates.py", "def half_typed(:\n");
    keeps_every_entry(&sandbox, &check(&sandbox, &[])).exits(0).says("Kept 1 mutant ");
}

#[test]
fn an_entry_goes_with_its_file_or_when_its_change_has_a_new_id() {
    let sandbox = shop();
    sandbox.write("rates.py", "RATE = 300\n");
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    std::fs::remove_file(sandbox.path("rates.py")).unwrap();
    edit(&sandbox, "shop.py", "200", "200 * PRICE");
    check(&sandbox, &[]).exits(0).says("no longer needs to accept 2 mutants");
    sandbox.run(&["accept", "--prune", "--all", "--reason", "again"]).exits(0).says("Removed 2");
    assert_eq!(sandbox.read(FILE).matches("\n[mutants.").count(), 1);
    check(&sandbox, &["--fail-on-new"]).exits(0);
}

#[test]
fn a_new_reason_keeps_the_comments_of_its_entry() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    accept_all(&sandbox);
    edit(&sandbox, FILE, "[mutants", "# Ask Ana.\n[mutants");
    edit(&sandbox, FILE, "gate\"", "gate\"  # Until May.\nticket = 7");
    let expected = sandbox.read(FILE).replace("older than the gate", "newer");
    sandbox.run(&["accept", &field(&sandbox, "id")[1], "--reason", "newer"]).exits(0);
    assert_eq!(sandbox.read(FILE), expected);
}

#[test]
fn commands_that_accept_at_once_lose_no_entry() {
    let sandbox = shop();
    let unchecked: String = (200..216).map(|number| format!("N{number} = {number}\n")).collect();
    sandbox.write("shop.py", format!("PRICE = 100\n{unchecked}"));
    check(&sandbox, &[]).exits(0);
    let (sandbox, ids) = (&sandbox, &field(&sandbox, "id")[1..]);
    std::thread::scope(|scope| {
        for id in ids {
            scope.spawn(move || sandbox.run(&["accept", id, "--reason", "a default"]).exits(0));
        }
    });
    assert_eq!(sandbox.read(FILE).matches("\n[mutants.").count(), 16);
}
