//! Which mutants `run` tests and `results` lists.

use super::{check, field, python, results, shop, statuses};
use crate::sandbox::{Outcome, Sandbox};

fn cart() -> Sandbox {
    let sandbox = shop();
    let code = "\
PRICE = 100
class Cart:
    SIZE = 200
    def total(self, tax=300):
        return 400
def total():
    return 500
";
    sandbox.write("shop.py", code).write("other.py", "A = 600\n");
    sandbox
}

#[test]
fn a_run_tests_a_function_or_some_lines_and_does_so_again() {
    let cases: [(_, &[u64]); 6] = [
        ("shop.py::total", &[7]),
        ("shop.py::Cart.total", &[4, 5]),
        ("./shop.py::Cart::total", &[4, 5]),
        ("shop.py::Cart", &[3, 4, 5]),
        ("shop.py:1-3", &[1, 3]),
        ("shop.py:5", &[5]),
    ];
    for (target, expected) in cases {
        let sandbox = cart();
        check(&sandbox, &[target]).exits(0);
        let lines: Vec<_> = results(&sandbox).iter().map(|one| one["line"].clone()).collect();
        assert_eq!(lines, expected, "{target}");
        check(&sandbox, &[target]).exits(0).says(&format!("Tested {} mutant", expected.len()));
    }
}

#[test]
fn results_show_and_score_only_what_is_named() {
    let sandbox = cart();
    check(&sandbox, &[]).exits(0);
    let text = sandbox.run(&["results", "shop.py:1-3"]).exits(0).stdout;
    assert!(text.contains("│ SIZE = 200\n") && !text.contains("400 → "), "{text}");
    assert!(text.ends_with("The tests catch 50.0% of the chosen mutants.\n"), "{text}");
    let chosen = sandbox.run(&["results", "--json", "other.py", "shop.py::total"]).json_lines();
    assert_eq!(chosen.iter().map(|one| &one["original"]).collect::<Vec<_>>(), ["600", "500"]);
}

#[test]
fn a_survivor_that_waits_for_its_check_is_listed_and_counts_nowhere() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    let id = &field(&sandbox, "id")[1];
    // A run that is stopped between a survivor's own tests and its check leaves it so.
    let stop = "import sqlite3; sqlite3.connect('.mbhmpi/results.sqlite').executescript(\
                \"UPDATE verdicts SET code = 'unchecked' WHERE status = 'survived'\")";
    Outcome::of(python::command(&["-c", stop]).current_dir(sandbox.path(""))).exits(0);

    let text = sandbox.run(&["results"]).exits(0).stdout;
    assert!(text.starts_with("not yet checked") && text.contains(id), "{text}");
    assert!(text.contains("1 unchecked") && text.contains("There is no score yet"), "{text}");
    assert!(sandbox.run(&["show", id]).exits(0).says("awaits").stdout.contains("+STOCK = 201"));
    assert_eq!(statuses(&sandbox), ["killed"]);
    sandbox.run(&["merge", ".mbhmpi", "--fail-on-new"]).exits(2).says("Left to test: 1 mutant");
}

#[test]
fn a_part_that_is_not_there_is_refused() {
    let sandbox = cart();
    check(&sandbox, &[]).exits(0);
    let cases = [
        ("shop.py::totl", "no function or class `totl`; the nearest is"),
        ("shop.py:8-9", "it ends at line 7"),
        ("shop.py:3-1", "FILE:FIRST-LAST"),
        ("store.py::total", "there is no file store.py"),
    ];
    for (target, cause) in cases {
        check(&sandbox, &[target]).exits(2).says(cause);
        sandbox.run(&["results", target]).exits(2).says(cause);
    }
}
