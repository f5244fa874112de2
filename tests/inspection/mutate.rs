//! `mutate`: which faults are planted, and what is written.

use std::collections::BTreeSet;

use super::{WINDOW, column, statuses};
use crate::sandbox::{Sandbox, in_repository};

/// The mutant of `source` with all of the rewrites that may be planted together.
fn mutant(source: &str, rewrites: &[&str]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write_faults(rewrites).write("a.py", source).mutate(&["a.py", "--rules", "faults.mbr"]);
    sandbox.read("mutant.py")
}

#[test]
fn the_key_holds_the_source_and_ten_mutations_as_mutants_lists_them() {
    let sandbox = Sandbox::with_window();
    let mutations = sandbox.mutate(&["window.py"]);
    let listed = sandbox.run(&["mutants", "window.py", "--json"]).json_lines();
    let mut spliced = WINDOW.to_owned();
    for mutation in mutations.iter().rev() {
        let same = listed.iter().find(|listed| listed["id"] == mutation["id"]).unwrap();
        assert!(same.as_object().unwrap().iter().all(|(field, value)| mutation[field] == *value));
        let [start, end] = ["start", "end"].map(|field| mutation[field].as_u64().unwrap() as usize);
        spliced.replace_range(start..end, mutation["replacement"].as_str().unwrap());
    }
    assert_eq!((mutations.len(), spliced), (10, sandbox.read("mutant.py")));
    assert!(column(&mutations, "operator").into_iter().collect::<BTreeSet<_>>().len() >= 6);
    assert_eq!(sandbox.read("window.py"), WINDOW);
}

#[test]
fn a_seed_gives_the_same_mutant_on_every_machine() {
    let sandbox = Sandbox::with_window();
    sandbox.write_faults(&[
        "`$n` => `${n + 1}` where $n is int",
        "`$a > $b` => `$a >= $b`",
        "`size` => `2`",
    ]);
    let places = |file: &str, seed: &str| {
        let mutations = sandbox.mutate(&[file, "-n", "4", "--seed", seed, "--rules", "faults.mbr"]);
        mutations
            .iter()
            .map(|mutation| format!("{}:{}", mutation["line"], mutation["column"]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    sandbox.write("elsewhere/w.py", WINDOW.replace('\n', "\r\n"));
    for file in ["window.py", "elsewhere/w.py"] {
        assert_eq!(places(file, "1"), "6:8 9:38 10:16 22:12");
        assert_eq!(places(file, "18446744073709551615"), "6:20 10:16 11:43 21:56");
    }
}

#[test]
fn cpython_compiles_the_mutations_of_every_pack_together() {
    let sandbox = Sandbox::new();
    for pack in ["inspect", "classic", "mined"] {
        for script in ["scoring", "distance"] {
            let file = in_repository(&format!("benchmarks/{script}.py"));
            let options = ["-n", "60", "--copies", "2", "--rules", &format!("std:{pack}")];
            let handout = ["handout", file.to_str().unwrap(), "-o", &format!("{pack}/{script}")];
            sandbox.run(&[&handout[..], &options].concat()).exits(0);
        }
    }
    sandbox.tool("python3", &["-m", "compileall", "-q", "."]);
}

#[test]
fn mutations_that_are_valid_only_alone_are_not_planted_together() {
    let clashes = [
        ("f(a=1, b=2)\n", ["`f(a=1, $$r)` => `f(c=1, $$r)`", "`f($$r, b=2)` => `f($$r, c=2)`"]),
        ("for x in y:\n    if x: f()\n", ["`for $x in $y:` => `if $y:`", "`f()` => `break`"]),
        ("def f():\n    a()\n    b()\n", ["`a()` => ``", "`b()` => ``"]),
    ];
    for (source, rewrites) in clashes {
        let sandbox = Sandbox::new();
        sandbox.write_faults(&rewrites).write("a.py", source);
        assert_eq!(sandbox.mutate(&["a.py", "--rules", "faults.mbr"]).len(), 1, "{source}");
        sandbox.tool("python3", &["-m", "py_compile", "mutant.py"]);
    }
}

#[test]
fn no_mutation_cancels_or_hides_another() {
    let cancelling = mutant("x = a - b\n", &["`$a - $b` => `$a + $b`", "`b` => `-b`"]);
    assert!(["x = a + b\n", "x = a - -b\n"].contains(&&*cancelling), "{cancelling}");
    let apart = mutant("x = a < 50 or a > 90\n", &["`$a < $b` => `$a <= $b`", "`90` => `91`"]);
    assert_eq!(apart, "x = a <= 50 or a > 91\n");
    let source = "if a:\n    f(b)\nelse:\n    f(1)\n";
    let hiding = mutant(source, &["`if $c:` => `if True:`", "`1` => `2`"]);
    assert_ne!(hiding.contains("True"), hiding.contains('2'), "{hiding}");
}

#[test]
fn logging_and_dead_code_are_left_alone() {
    let source = "\
def f(x):
    logger.info('%d', 1)
    if x > 1:
        self.log.debug(1)
    if False:
        g(1)
    if TYPE_CHECKING:
        g(1)
    return math.log(1)
    g(1)
";
    assert_eq!(mutant(source, &["`1` => `2`"]), source.replace("log(1)", "log(2)"));
}

#[test]
fn a_deletion_leaves_no_orphaned_comment_and_no_gap() {
    let source = "def f():\n    a()\n\n    # Tidy up.\n    b()\n\n    c()\n";
    assert_eq!(mutant(source, &["`b()` => ``"]), "def f():\n    a()\n\n    c()\n");
}

#[test]
fn a_telltale_pass_is_planted_only_when_nothing_else_is_left() {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&["`b()` => ``", "`1` => `2`"]).write("a.py", "if a:\n    b()\nc(1)\n");
    for seed in ["0", "1", "2", "3"] {
        sandbox.mutate(&["a.py", "-n", "1", "--seed", seed, "--rules", "faults.mbr"]);
        assert_eq!(sandbox.read("mutant.py"), "if a:\n    b()\nc(2)\n");
    }
}

#[test]
fn faults_go_to_the_riskiest_functions_or_to_the_one_named() {
    let sandbox = Sandbox::with_window();
    let in_first = |file: &str, count: &str| {
        let mutations = sandbox.mutate(&[file, "-n", count]);
        mutations.iter().filter(|mutation| mutation["line"].as_u64() < Some(18)).count()
    };
    assert_eq!(in_first("window.py", "2"), 2);
    assert_eq!(in_first("window.py", "6"), 4);
    assert_eq!(in_first("window.py::first_alarm", "10"), 0);
    sandbox.try_mutate(&["window.py::alarm"]).exits(2).says("window.py defines no alarm");
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends_from_mutant_to_patch() {
    let source = "def f(a):\n\tprint('é')\n\n\treturn a < 5\ndef g(): return 9";
    let latin = format!("# coding: latin-1\n{source}").chars().map(|c| c as u8).collect();
    let replaced = |bytes: &[u8], old: u8, new: u8| {
        bytes.iter().map(|&byte| if byte == old { new } else { byte }).collect::<Vec<_>>()
    };
    let texts =
        [format!("\u{feff}{source}"), source.replace('\n', "\r\n"), source.replace('\n', "\r")];
    for clean in texts.map(String::into_bytes).into_iter().chain([latin]) {
        let sandbox = Sandbox::new();
        sandbox.write_faults(&["`5` => `6`"]).write("a é.py", &clean);
        let mutations = sandbox.mutate(&["a é.py", "--rules", "faults.mbr"]);
        assert_eq!(clean[mutations[0]["start"].as_u64().unwrap() as usize], b'5');
        assert_eq!(sandbox.bytes("mutant.py"), replaced(&clean, b'5', b'6'));
        sandbox.write("b.py", replaced(&sandbox.bytes("mutant.py"), b'9', b'8'));
        assert_eq!(statuses(&sandbox.score_and_patch("b.py")), ["missed"]);
        assert_eq!(sandbox.bytes("a é.py"), replaced(&clean, b'9', b'8'));
    }
}

#[test]
fn long_chains_are_planted_in_and_scored() {
    let sum = format!("def f(x):\n    return x{}\n", " + x".repeat(5000));
    let branches: String =
        (0..1000).map(|n| format!("    elif x == {n}:\n        y = {n}\n")).collect();
    for source in [sum, format!("def f(x):\n    if x:\n        y = x\n{branches}    return y\n")] {
        let sandbox = Sandbox::new();
        let planted = sandbox.write("a.py", source).mutate(&["a.py"]).len();
        assert_eq!(statuses(&sandbox.score(&["a.py"])), ["restored"].repeat(planted));
        assert_eq!(statuses(&sandbox.score(&["mutant.py"])), ["missed"].repeat(planted));
    }
}

#[test]
fn no_output_overwrites_the_source_or_the_other() {
    let sandbox = Sandbox::with_window();
    for [mutant, key] in [["./window.py", "k"], ["m.py", "window.py"], ["same", "same"]] {
        let outcome = sandbox.run(&["mutate", "window.py", "-o", mutant, "--key", key]);
        outcome.exits(2).says("would overwrite");
    }
    assert_eq!(sandbox.read("window.py"), WINDOW);
}

#[test]
fn a_file_without_a_place_for_a_fault_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "pass\n").try_mutate(&["a.py"]).exits(2).says("nothing to plant in a.py");
    sandbox.write("a.py", "def f(:\n").try_mutate(&["a.py"]).exits(2).says("a.py:1:6");
    assert!(!sandbox.path("mutant.py").exists() && !sandbox.path("key.json").exists());
}

#[test]
fn a_fault_that_a_tool_would_report_is_planted_only_when_nothing_else_is_left() {
    let source = "\
import os

def f(rows: list | None, n: int) -> int:
    if rows is None:
        return 0
    total = len(rows)
    if n:
        n = n + 1
        use(os.sep)
    try:
        return total + 7
    except (OSError, KeyError):
        return n
";
    let obvious = [
        "`$a is $b` => `$a is not $b`",
        "`if n:` => `if True:`",
        "`n + 1` => `n`",
        "`use($_)` => ``",
        "`total + $x` => `n + $x`",
        "`(OSError, $$_)` => `(OSError,)`",
        "`return n` => `return`",
        "`return n` => `use(n)`",
    ];
    for rewrite in obvious {
        let sandbox = Sandbox::new();
        sandbox
            .write_faults(&[&format!("weight 100 {rewrite}"), "`0` => `1`"])
            .write("a.py", source);
        sandbox.mutate(&["a.py", "-n", "1", "--rules", "faults.mbr"]);
        assert_eq!(sandbox.read("mutant.py"), source.replace("return 0", "return 1"), "{rewrite}");
        assert_ne!(mutant(source, &[rewrite]), source);
    }
}

#[test]
fn a_fault_that_a_type_checker_may_refuse_yields_to_one_that_it_accepts() {
    let source = "\
def f(rows: set[str], size: int, step: int, name: str):
    found = []
    for row in rows:
        found.append(row + name)
        use(size, step, name)
    match = search(name)
    if match is not None and match.end is not None:
        use(size + step, found, match.start or ())
    text = name
    use(text, 7)
";
    let cases = [
        ("`for $x in rows:` => `for $x in rows[1:]:`", false),
        ("`for row in $xs:` => `for text in $xs:`", false),
        ("`row + name` => `row - name`", false),
        ("`found.append($_)` => ``", false),
        ("`use(size, step, name)` => `use(size, name, step)`", false),
        ("`def f($a, $b, $$c):` => `def f($b, $a, $$c):`", false),
        ("`match is not None` => `match is None`", false),
        ("`match is not None and $b` => `$b`", false),
        ("`use(size, step, name)` => `use(step, size, name)`", true),
        ("`size + step` => `size - step`", true),
        ("`match is not None` => `match`", true),
    ];
    for (rewrite, is_accepted) in cases {
        let sandbox = Sandbox::new();
        sandbox.write_faults(&[&format!("weight 1000 {rewrite}"), "`7` => `8`"]);
        sandbox.write("a.py", source).mutate(&["a.py", "-n", "1", "--rules", "faults.mbr"]);
        assert_eq!(sandbox.read("mutant.py").contains('7'), is_accepted, "{rewrite}");
    }
}

#[test]
fn an_id_does_not_depend_on_how_the_path_was_typed_or_where() {
    let sandbox = crate::sandbox::Sandbox::new();
    sandbox.write("pyproject.toml", "").write("lib/a.py", "def f(a):\n    return a + 1\n");
    let id = |folder: &str, path: &str, name: &str| {
        let (copy, key) = (format!("{name}.txt"), format!("{name}.json"));
        let mut command = sandbox.command(&["mutate", path, "-n1", "-o", &copy, "--key", &key]);
        crate::sandbox::Outcome::of(command.current_dir(sandbox.path(folder))).exits(0);
        let key = sandbox.read(format!("{folder}/{key}"));
        serde_json::from_str::<serde_json::Value>(&key).unwrap()["mutations"][0]["id"].to_string()
    };
    let from_root = id(".", "lib/a.py", "one");
    assert!(sandbox.run(&["mutants", "lib/a.py", "--json"]).stdout.contains(&from_root));
    assert_eq!([id("lib", "a.py", "two"), id("lib", "../lib/a.py", "three")], [&*from_root; 2]);
}
