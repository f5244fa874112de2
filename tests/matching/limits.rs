//! Code that is very deep or very large.

use super::{mutants_of, project};

#[test]
fn long_chains_are_mutated_at_every_link() {
    let sandbox = project();
    let rules =
        "operator any.x { `$a + $b` => `$a - $b` }  rule r { match k: _  apply any.x at k }";
    sandbox.write("r.mbr", rules);
    sandbox.write("sum.py", format!("x = a{}\n", " + a".repeat(5_000)));
    sandbox.write("elif.py", format!("if a: pass\n{}", "elif a + 1: pass\n".repeat(1_000)));
    assert_eq!(mutants_of(&sandbox, "sum.py").len(), 5_000);
    assert_eq!(mutants_of(&sandbox, "elif.py").len(), 1_000);
}

#[test]
fn deeper_code_is_refused() {
    let sandbox = project();
    for link in ["(", "[", "-", "not ", "a + ", "a ** ", "lambda: ", "a if a else "] {
        for count in [30_000, 1_000_000] {
            let closing = match link {
                "(" => ",)",
                "[" => "]",
                _ => "",
            };
            sandbox
                .write("a.py", format!("x = {}1{}\n", link.repeat(count), closing.repeat(count)));
            let outcome = sandbox.run(&["mutants", "a.py", "--rules", "r.mbr"]).exits(2);
            outcome.says("a.py:1:").says("limit of 20000 levels");
        }
    }
}

#[test]
fn a_larger_file_is_refused() {
    let sandbox = project();
    sandbox.write("a.py", "\n".repeat((16 << 20) + 1));
    sandbox.run(&["mutants", "a.py", "--rules", "r.mbr"]).exits(2).says("limit of 16 MiB");
}
