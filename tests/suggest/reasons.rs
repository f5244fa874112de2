//! Why a mutant survived.

use super::{after_run, invoices, suggest, texts};

#[test]
fn each_survivor_says_why_with_its_values() {
    let sandbox = invoices();
    let mutants = suggest(&sandbox, &[]);
    assert_eq!(texts(&mutants, "why"), ["unchecked", "same_value", "lost"]);
    let expected = [
        "In `test_invoice`, `invoice.tax` is 20, with the mutant 16, and nothing checks it.",
        "`count > 10` and `count >= 10` gave the same value both times that they ran: \
         `count` was 2 and 20, and never 10.",
        "In `test_size`, `hint` is 2, with the mutant 3, but nothing that the test can see differs.",
    ];
    assert_eq!(texts(&mutants, "explanation"), expected);
    let stored = sandbox.run(&["results", "--json"]).exits(0).json_lines();
    assert_eq!(texts(&stored, "explanation"), expected);
}

#[test]
fn statements_and_code_that_does_not_run_have_their_reasons_too() {
    let sandbox = after_run(
        "`100` => `101`",
        "
--- shop.py
def order(count):
    if count < 0:
        raise ValueError
    return count and (count > 0 or limit(size=100))

def limit(size):
    return size * 100
--- test_shop.py
import shop
def test_order():
    assert shop.order(3)",
    );
    let expected = [
        "The clean code and the mutant left the same values the one time that they ran: \
         `count < 0` was always false.",
        "The tests come to this statement, but never evaluate `100`.",
        "No test calls `limit`.",
    ];
    assert_eq!(texts(&suggest(&sandbox, &[]), "explanation"), expected);
}

#[test]
fn a_value_that_changes_by_itself_is_not_laid_to_the_mutant() {
    let sandbox = after_run(
        "`$a > 100` => `$a >= 100`  `os.urandom(8)` => `os.urandom(8)[:]`",
        "
--- shop.py
import os
class Cart:
    def __init__(self, size):
        self.token = os.urandom(8)
        self.is_large = size > 100
--- test_shop.py
import shop
def test_cart():
    assert not shop.Cart(3).is_large",
    );
    let mutants = suggest(&sandbox, &[]);
    assert_eq!(texts(&mutants, "why"), ["unknown", "same_value"]);
    assert!(mutants[0]["patch"].is_null());
}

#[test]
fn a_call_that_acts_outside_python_is_never_said_to_change_nothing() {
    let sandbox = after_run(
        "`$f($a, mode=$_)` => `$f($a)`  `self.$_()` => `None`",
        "
--- log.py
import os
def store(path, mode=0o600):
    os.chmod(path, mode)
class Log:
    def flush(self):
        os.utime(self.path)
    def check(self):
        if len(self.path) > 4000:
            self.path = None
    def write(self, path, mode):
        self.path = path
        store(path, mode=0o644)
        store(path, mode=mode)
        self.flush()
        self.check()
--- test_log.py
from log import Log
def test_write(tmp_path):
    (tmp_path / 'log').touch()
    Log().write(str(tmp_path / 'log'), 0o600)",
    );
    let mutants = suggest(&sandbox, &[]);
    assert_eq!(texts(&mutants, "why"), ["lost", "same_value", "lost", "same_value"]);
    let expected = "In `test_write`, the argument `mode` is 420, with the mutant 384, but";
    assert!(texts(&mutants, "explanation")[0].starts_with(expected), "{mutants:?}");
}

#[test]
fn an_inherited_test_and_one_that_draws_random_numbers_are_looked_into() {
    let sandbox = after_run(
        "`100` => `101`",
        "
--- dice.py
import random
class Cup:
    def __init__(self):
        self.score = random.randrange(10**6) + 100
--- test_base.py
class Base:
    def test_make(self):
        cup = self.make()
        assert cup
def test_nothing():
    pass
--- test_dice.py
import dice, test_base
class TestCup(test_base.Base):
    make = dice.Cup",
    );
    let mutants = suggest(&sandbox, &[]);
    assert_eq!(texts(&mutants, "why"), ["unchecked"]);
    assert!(mutants[0]["patch"].is_null());
}
