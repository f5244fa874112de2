//! `suggest`: why each mutant survived, and the tests that it writes.

mod command;
mod reasons;
mod writing;

use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::testing::project;

/// A project of these `files`, after a run that makes these rewrites and removes guards.
fn after_run(rewrites: &str, files: &str) -> Sandbox {
    let sandbox = project(files);
    let rule = "operator any.guard { in statement  `if $_: raise $_` => `` }
                rule all { match k: _  apply any.* at k }";
    sandbox.write("one.mbr", format!("operator any.one {{ {rewrites} }}\n{rule}\n"));
    run(&sandbox);
    sandbox
}

fn run(sandbox: &Sandbox) {
    sandbox.run(&["run", "--rules", "one.mbr", "--jobs", "1"]).exits(0);
}

fn suggest(sandbox: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    sandbox.run(&[&["suggest", "--json", "--jobs", "1"], arguments].concat()).exits(0).json_lines()
}

fn texts<'v>(mutants: &'v [Value], field: &str) -> Vec<&'v str> {
    mutants.iter().map(|mutant| mutant[field].as_str().unwrap_or("null")).collect()
}

/// The mutants' statuses after a new run.
fn statuses_now(sandbox: &Sandbox) -> Vec<String> {
    run(sandbox);
    let results = sandbox.run(&["results", "--json"]).exits(0).json_lines();
    texts(&results, "status").into_iter().map(String::from).collect()
}

/// One mutant is unchecked, one never gives another value, and one's value is lost.
fn invoices() -> Sandbox {
    after_run(
        "`5` => `6`  `$a > $b` => `$a >= $b`  `$a + 1` => `$a + 2`",
        "
--- invoice.py
class Invoice:
    def __init__(self, net):
        self.net = net
        self.tax = net // 5

def fee(count):
    return 0 if count > 10 else 3

def size(items):
    hint = len(items) + 1
    return len(items) if hint else 0
--- test_invoice.py
from invoice import Invoice, fee, size


def test_invoice():
    invoice = Invoice(100)
    assert invoice.net == 100


def test_fee():
    assert fee(20) == 0
    assert fee(2) == 3


def test_size():
    assert size([1]) == 1",
    )
}
