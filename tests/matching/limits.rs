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

#[cfg(target_os = "linux")]
#[test]
fn a_cap_on_address_space_is_no_obstacle_on_many_cores() {
    let sandbox = project();
    sandbox.write("deep.py", format!("x = {}1\n", "(".repeat(49_000)));
    let run = |file| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", r#"ulimit -v 1000000; exec "$@""#, "-", env!("CARGO_BIN_EXE_mbhmpi")]);
        shell.args(["mutants", file, "--rules", "r.mbr", "--json"]).current_dir(sandbox.path("."));
        crate::sandbox::Outcome::of(shell.env("RAYON_NUM_THREADS", "128"))
    };
    assert_eq!(run("a.py").exits(0).json_lines().len(), 1);
    run("deep.py").exits(2).says("deep.py:1:");
}

#[test]
fn a_long_listing_is_printed_in_parts_and_stays_in_order() {
    let sandbox = project();
    let rules =
        "operator any.x { `[$$_, $x, $$_]` => `$x` }  rule r { match k: _  apply any.x at k }";
    let items: Vec<_> = (0..300).map(|index| format!("item_{index:0>50}")).collect();
    let list = format!("x = [{}]\n", items.join(", "));
    sandbox.write("r.mbr", rules).write("long/a.py", &list).write("long/b.py", &list);
    let mutants = mutants_of(&sandbox, "long");
    let files = mutants.iter().map(|mutant| mutant["file"].as_str().unwrap());
    assert!(files.eq(["long/a.py", "long/b.py"].into_iter().flat_map(|name| [name; 300])));
}
