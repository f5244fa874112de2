//! With tests at hand, faults are tried before they are planted, and repairs are run.

use super::session::{inspect, sed};
use super::{CHECK, LOOSEN, column, statuses};
use crate::sandbox::Sandbox;
use crate::testing::project;

/// Each function has one place for a fault, and its name says what the tests make of that fault.
const SHOP: &str = "
--- shop.py
def raises(price):
    return price * 2


def never_run(price):
    return price * 3


def caught(price):
    return price * 4


def missed(price):
    return price * 5
--- test_shop.py
from shop import caught, missed, raises


def test_raises():
    assert raises('a') == 'aa'


def test_caught():
    assert caught(3) == 12


def test_missed():
    price = missed(3)
    assert price > 0";

fn shop() -> Sandbox {
    let sandbox = project(SHOP);
    sandbox.write_faults(&["`$a * $b` => `$a + $b`"]);
    sandbox
}

fn planted_lines(sandbox: &Sandbox, more: &[&str]) -> Vec<u64> {
    let mutations = sandbox.mutate(&[&["shop.py", "--rules", "faults.mbr"], more].concat());
    mutations.iter().map(|mutation| mutation["line"].as_u64().unwrap()).collect()
}

#[test]
fn missed_faults_come_first_and_one_that_always_raises_is_left_out() {
    let sandbox = shop();
    assert_eq!(planted_lines(&sandbox, &["-n", "1"]), [14]);
    assert_eq!(planted_lines(&sandbox, &["-n", "2", "--seed", "5"]), [10, 14]);
    assert_eq!(planted_lines(&sandbox, &["-n", "4"]), [6, 10, 14]);
    let key = sandbox.read("key.json");
    sandbox
        .try_mutate(&["shop.py", "--rules", "faults.mbr", "-n", "4"])
        .says("Shown to change a value: 2 of the 3 planted. Of those, the tests tried miss 1.")
        .says("the static choice gave 1");
    assert_eq!(sandbox.read("key.json"), key);
    assert_eq!(planted_lines(&sandbox, &["-n", "4", "--no-tests"]), [2, 6, 10, 14]);
    assert_eq!(planted_lines(&sandbox, &["-n", "1", "--test", "pytest -k caught"]), [10]);
}

#[test]
fn faults_are_shared_among_files_by_what_the_tests_show() {
    let sandbox = shop();
    let source = sandbox.read("shop.py");
    sandbox.write("shop.py", "").write("a.py", "").commit_everything();
    sandbox.write("shop.py", &source).write("a.py", &source);
    let command = "mutate --diff HEAD -n 2 --rules faults.mbr -o .mbhmpi/copy --key key.json";
    sandbox.run(&command.split(' ').collect::<Vec<_>>()).exits(0);
    let key: serde_json::Value = serde_json::from_str(&sandbox.read("key.json")).unwrap();
    assert_eq!(column(key["mutations"].as_array().unwrap(), "file"), ["shop.py"; 2]);
}

#[test]
fn without_tests_that_run_the_choice_is_static_and_says_so() {
    let sandbox = shop();
    let mutate = || sandbox.try_mutate(&["shop.py", "--rules", "faults.mbr"]).exits(0);
    sandbox.write("test_shop.py", "import nowhere\n");
    mutate().says("a static choice, as none can be tried").says("Planted 4 faults");
    std::fs::remove_file(sandbox.path("test_shop.py")).unwrap();
    mutate().says("a static choice, as no tests are at hand").says("Planted 4 faults");
}

#[test]
fn a_repair_is_judged_by_the_input_that_shows_its_fault() {
    let sandbox = shop();
    planted_lines(&sandbox, &["-n", "2"]);
    let repaired = |caught: &str, missed: &str| {
        let text = sandbox.read("mutant.py").replace("price + 4", caught);
        sandbox.write("b.py", text.replace("price + 5", missed))
    };
    let right = repaired("price << 2", "sum(price for _ in range(5))");
    assert_eq!(statuses(&right.score(&["b.py"])), ["restored"; 2]);
    assert_eq!(statuses(&right.score(&["b.py", "--test", "pytest -q"])), ["restored"; 2]);
    assert_eq!(statuses(&right.score(&["b.py", "--no-tests"])), ["changed"; 2]);
    (repaired("abs(price)", "max(price, 1)").run(&["score", "key.json", "b.py"]).exits(1))
        .says("The tests fail on your repair at shop.py:10.")
        .says("your repair at shop.py:14 does not do what the clean code does");
}

#[test]
fn a_later_round_is_tried_with_the_authors_edits() {
    let (sandbox, editor) = (shop(), sed("s/+ 5/* 5/; s/price \\* 4/2 * (price + price)/"));
    let outcome = inspect(&sandbox, &["shop.py", "-n", "1"], &editor, "mutate\nquit\n");
    assert_eq!(outcome.says("Round 2").stderr.matches("the tests tried miss 1").count(), 2);
    assert!(sandbox.read(".mbhmpi/inspect/1/round-2/shop.py").contains("2 * (price + price)"));
}

#[test]
fn the_tests_run_only_for_a_repair_that_they_have_not_judged() {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&[LOOSEN]).write("a.py", CHECK);
    sandbox.write("t.py", "from a import f\nassert (f(0), f(1)) == ('low', 'fine')\n");
    let runs = |script: &str, answers: &str| {
        let arguments = ["a.py", "--restart", "--test", "python3 t.py"];
        let outcome = inspect(&sandbox, &arguments, &sed(script), answers);
        outcome.stderr.matches("Running the tests on 1 edit").count()
    };
    assert_eq!(runs("s/n <= 1/n > 1/; s/$/ /", "edit\nscore\n"), 1);
    assert_eq!(runs("s/fine/good/", "edit\n"), 0);
    assert_eq!(runs("s/fine/good/", "test\n"), 1);
}
