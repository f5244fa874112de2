//! `--test` runs faults and repairs in a confined copy.

use std::os::unix::fs::symlink;

use super::session::{inspect, sed};
use super::{CHECK, LOOSEN, statuses};
use crate::sandbox::{Outcome, Sandbox};

const SWEEP: &str = "\
import os

def sweep(folder):
    for name in os.listdir(folder):
        if name.endswith('.tmp'):
            os.remove(os.path.join(folder, name))
";
const STRICT: &str = "assert (f(0), f(1)) == ('low', 'fine')\n";

fn run_in(sandbox: &Sandbox, directory: &str, arguments: &[&str]) -> Outcome {
    Outcome::of(sandbox.command(arguments).current_dir(sandbox.path(directory)))
}

/// Plants faults.mbr in `file`, makes one edit of the mutant, and has t.py judge that.
fn judge(sandbox: &Sandbox, directory: &str, file: &str, [old, new]: [&str; 2]) -> Outcome {
    let paths = ["faults.mbr", "mutant.py", "key.json"].map(|name| sandbox.path(name));
    let [rules, mutant, key] = paths.each_ref().map(|path| path.to_str().unwrap());
    let _ = std::fs::remove_file(mutant);
    run_in(sandbox, directory, &["mutate", file, "--rules", rules, "-o", mutant, "--key", key])
        .exits(0);
    sandbox.write("mutant.py", sandbox.read("mutant.py").replace(old, new));
    run_in(sandbox, directory, &["score", key, mutant, "--json", "--test", "python3 t.py"])
}

#[test]
fn neither_a_fault_nor_a_wrong_repair_deletes_a_file_of_the_users() {
    let sandbox = Sandbox::new();
    sandbox.write_faults(&["`$a.endswith($b)` => `not $a.endswith($b)`"]);
    sandbox.write("project/a.py", SWEEP).write("project/.gitignore", "cache/\n");
    let kept = ["outside/keep.txt", "project/data/keep.txt", "project/cache/keep.txt"];
    kept.iter().for_each(|file| _ = sandbox.write(file, "kept"));
    symlink(sandbox.path("outside"), sandbox.path("project/linked")).unwrap();
    let absolute = ["outside", "project/data"].map(|name| sandbox.path(name).display().to_string());
    for folder in ["linked", "data", "cache", &absolute[0], &absolute[1]] {
        let test = format!("import a, os\na.sweep({folder:?})\nassert os.listdir({folder:?})\n");
        sandbox.write("project/t.py", test);
        let planted = "not name.endswith('.tmp')";
        judge(&sandbox, "project", "a.py", [planted, "name[-4:] == '.tmp'"])
            .says("The tests confirm");
        let wrong = judge(&sandbox, "project", "a.py", [planted, "name[-4:] == '.txt'"]);
        let wrong = wrong.says("The tests fail on your repair");
        assert!(
            !folder.starts_with('/') || wrong.stderr.contains("keep.txt was refused"),
            "{wrong:?}"
        );
        assert_eq!(kept.map(|file| sandbox.read(file)), ["kept"; 3], "{folder}");
    }
}

#[test]
fn the_test_step_may_write_only_what_the_clean_code_writes() {
    let (sandbox, outside) = (Sandbox::new(), Sandbox::new());
    outside.write("low", "kept").write("fine", "");
    let test = format!("from a import f\nopen({:?} + f(1), 'w').write('ran')\n", outside.path(""));
    sandbox.write_faults(&[LOOSEN]).write("a.py", CHECK).write("t.py", test);
    let arguments = ["a.py", "--test", "python3 t.py"];
    let outcome = inspect(&sandbox, &arguments, "true", "test\n");
    outcome.says("The tests fail on your copy.").says("low was refused");
    let outcome = inspect(&sandbox, &arguments, &sed("s/n <= 1/n < -5/"), "test\n");
    outcome.says("The tests pass on your copy.");
    assert_eq!([outside.read("low"), outside.read("fine")], ["kept", "ran"]);
}

#[test]
fn one_run_leaves_nothing_for_the_next() {
    let sandbox = Sandbox::new();
    let test = format!("from a import f\nopen('once', 'x')\n{STRICT}");
    sandbox.write_faults(&[LOOSEN]).write("project/a.py", CHECK).write("project/t.py", test);
    judge(&sandbox, "project", "a.py", ["n <= 1", "n <= 0"]).says("The tests confirm");
}

#[test]
fn the_file_may_lie_above_or_beside_the_working_directory() {
    for is_repository in [false, true] {
        let sandbox = Sandbox::new();
        let module = format!("from . import LOW\n{}", CHECK.replace("'low'", "LOW"));
        sandbox.write_faults(&[LOOSEN]).write("src/shop/a.py", module);
        sandbox.write("src/shop/__init__.py", "LOW = 'low'\n");
        for (directory, file) in [("src/shop", "a.py"), ("checks", "../src/shop/a.py")] {
            sandbox.write(format!("{directory}/t.py"), format!("from shop.a import f\n{STRICT}"));
            if is_repository {
                sandbox.commit_everything();
            }
            let outcome = judge(&sandbox, directory, file, ["n <= 1", "n <= 0"]);
            assert_eq!(statuses(&outcome.json_lines()[0]), ["restored"], "{outcome:?}");
        }
    }
}
