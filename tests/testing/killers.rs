//! Every test that kills each mutant.

use serde_json::{Value, json};

use super::{project, run};
use crate::sandbox::Sandbox;

/// Two tests kill the mutant of `fee`, one kills that of `tax`, and none that of `size`.
fn shop() -> Sandbox {
    project(
        "
--- app.py
def fee():
    return 100
def tax():
    return 200
def size():
    return 300
--- test_app.py
import app
def test_fee(): assert app.fee() == 100
def test_sum(): assert app.fee() + app.tax() == 300
def test_smoke(): assert app.fee() and app.size()
def test_apart(): pass",
    )
}

#[test]
fn all_killers_show_the_tests_that_kill_nothing() {
    let sandbox = shop();
    run(&sandbox, &[]).exits(0);
    sandbox.run(&["results", "--tests"]).exits(2).says("--all-killers");
    assert!(!sandbox.run(&["report", "--format", "json"]).stdout.contains("coveredBy"));

    run(&sandbox, &["--all-killers"]).exits(0);
    insta::assert_snapshot!(sandbox.run(&["results", "--tests"]).exits(0).stdout, @r"
       runs  kills  alone  test
          2      2      1  test_app.py::test_sum
          1      1      0  test_app.py::test_fee

    kill nothing (they run mutated code, and pass with every mutant)
          2      0      0  test_app.py::test_smoke

    4 tests: 2 with a kill, 1 with none, and 1 that no mutant touches.
    ");
    let fee = sandbox.run(&["results", "--json", "app.py::fee"]).json_lines().remove(0);
    assert_eq!(fee["killers"], json!(["test_app.py::test_fee", "test_app.py::test_sum"]));

    let report = sandbox.run(&["report", "--format", "json"]).json_lines().remove(0);
    let tests = report["testFiles"]["test_app.py"]["tests"].as_array().unwrap();
    let names = |mutant: usize, field: &str| -> Vec<_> {
        let name = |id: &Value| tests.iter().find(|test| test["id"] == *id)?["name"].as_str();
        let ids = report["files"]["app.py"]["mutants"][mutant][field].as_array().unwrap();
        ids.iter().map(|id| name(id).unwrap().trim_start_matches("test_app.py::test_")).collect()
    };
    assert_eq!(names(0, "coveredBy"), ["fee", "sum", "smoke"]);
    assert_eq!(names(0, "killedBy"), ["fee", "sum"]);
    assert_eq!([names(2, "coveredBy"), names(2, "killedBy")], [vec!["smoke"], vec![]]);
}

#[test]
fn a_new_test_puts_the_lists_of_killers_out_of_date() {
    let sandbox = shop();
    run(&sandbox, &["--all-killers"]).exits(0);
    sandbox.write("test_more.py", "import app\ndef test_tax(): assert app.tax() == 200\n");
    sandbox.run(&["results", "--tests"]).exits(0).says("out of date");
    run(&sandbox, &["--all-killers"]).exits(0);
    let tax = sandbox.run(&["results", "--json", "app.py::tax"]).json_lines().remove(0);
    assert_eq!(tax["killers"], json!(["test_app.py::test_sum", "test_more.py::test_tax"]));
}
