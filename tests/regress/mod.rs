//! `regress`, on a small shop with a history. The miner's own tests hold the following of fixes.

mod changes;
mod history;
mod reports;

use std::process::Command;

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox};
use crate::testing::python;

const CART: &str = "\
def total(prices, coupon):
    amount = sum(prices)
    return amount - coupon


def label(name):
    return name.title()
";
const TESTS: &str = "\
from cart import *
def test_all():
    assert total([5], 1) == 4
    assert label('a') == 'A'
";

struct Shop(Sandbox);

impl std::ops::Deref for Shop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Shop {
    /// Its first fix came with a test, and its second with none.
    fn new() -> Self {
        let shop = Self(Sandbox::new().with_variables(python::variables()));
        shop.git(&["init", "--initial-branch=main"]);
        shop.write("cart.py", CART).write("test_cart.py", TESTS);
        shop.commit("Start");
        shop.replace("cart.py", "amount - coupon", "max(amount - coupon, 0)");
        shop.add_test("test_large_coupon", "total([5], 9) == 0");
        shop.commit("Fix negative totals");
        shop.replace("cart.py", "name.title()", "name.strip().title()");
        shop.commit("Fix padded labels");
        shop
    }

    fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(arguments);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(self.path(""));
        Outcome::of(&mut git).exits(0);
    }

    fn commit(&self, title: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", title]);
    }

    fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no {old:?} in {name}");
        self.write(name, text.replace(old, new));
    }

    fn add_test(&self, name: &str, claim: &str) {
        self.write(
            "test_cart.py",
            format!("{}def {name}():\n    assert {claim}\n", self.read("test_cart.py")),
        );
    }

    fn regress(&self, flags: &[&str]) -> Outcome {
        self.run(&[&["regress", "--jobs", "1"], flags].concat())
    }

    fn rows(&self, flags: &[&str], code: i32) -> Vec<Value> {
        self.regress(&[&["--json"], flags].concat()).exits(code).json_lines()
    }
}

fn field<'v>(rows: &'v [Value], name: &str) -> Vec<&'v str> {
    rows.iter().map(|row| row[name].as_str().unwrap_or("null")).collect()
}
