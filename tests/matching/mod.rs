//! `compile`, `mutants` and `explain`.

mod compile;
mod cpython;
mod explain;
mod files;
mod limits;
mod mutants;
mod stored;

use crate::sandbox::Sandbox;

const RULES: &str = "\
operator for.boundary { in header `range($n)` => `range($n + 1)` }
rule loops { match k: for  apply for.boundary at k }
";

const LOOP: &str = "def f(n):\n    for i in range(n):\n        use(i)\n";

/// Holds the rules as `r.mbr`, and a file with one mutant as `a.py`.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("r.mbr", RULES).write("a.py", LOOP);
    sandbox
}

/// The mutants of `path` by the rules in `r.mbr`.
fn mutants_of(sandbox: &Sandbox, path: &str) -> Vec<serde_json::Value> {
    sandbox.run(&["mutants", "--rules", "r.mbr", "--json", "--", path]).exits(0).json_lines()
}
