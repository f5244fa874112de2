//! Mutation testing: `run`, `results`, `show`, `apply` and `merge`.

mod accepting;
#[cfg(unix)]
mod browsing;
mod choosing;
mod commands;
mod following;
mod frameworks;
mod gates;
#[cfg(unix)]
mod installs;
mod killers;
pub(crate) mod python;
mod reliability;
mod reruns;
#[cfg(target_os = "linux")]
mod safety;
mod settings;
mod sources;
mod storage;
mod type_checks;
mod verdicts;

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox};

/// Few mutants, and only where a test asks for one: at numbers from 100 to 999, at calls of
/// `undo`, and at `yield from ()`.
const RULES: &str = "
operator any.bump { tags number  `$n` => `${n + 1}` where $n is int and $n ~ /^\\d{3}$/ }
operator any.drop { `undo($$_)` => ``  `yield from ()` => `` }
rule all { match k: _  apply any.* at k }
";

/// A test command that needs no pytest.
const CHECK: [&str; 2] = ["--test-command", "python3 tests/check.py"];

/// A project of files that each begin with a line `--- NAME`.
pub(crate) fn project(files: &str) -> Sandbox {
    let sandbox = Sandbox::new().with_variables(python::variables());
    sandbox.write("few.mbr", RULES);
    for file in files.split("\n--- ").skip(1) {
        let (name, text) = file.split_once('\n').unwrap_or((file, ""));
        sandbox.write(name, format!("{text}\n"));
    }
    sandbox
}

/// The mutant on line 1 of shop.py is killed, and the one on line 2 survives.
fn shop() -> Sandbox {
    project(
        "
--- shop.py
PRICE = 100
STOCK = 200
--- tests/check.py
import sys
sys.path.insert(0, '.')
import shop
assert shop.PRICE == 100",
    )
}

fn run(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    sandbox.run(&[&["run", "--rules", "few.mbr"], arguments].concat())
}

fn check(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    run(sandbox, &[&CHECK, arguments].concat())
}

fn results(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run(&["results", "--json"]).exits(0).json_lines()
}

fn field(sandbox: &Sandbox, name: &str) -> Vec<String> {
    results(sandbox).iter().map(|mutant| mutant[name].as_str().unwrap().to_owned()).collect()
}

fn statuses(sandbox: &Sandbox) -> Vec<String> {
    field(sandbox, "status")
}
