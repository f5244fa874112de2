//! Which files a run mutates, and what it says of the others.

use super::{check, field, project, python, run, shop, statuses};
use crate::sandbox::{Outcome, Sandbox};

fn git(sandbox: &Sandbox, arguments: &[&str]) {
    let mut git = std::process::Command::new("git");
    git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(arguments);
    Outcome::of(git.current_dir(sandbox.path(""))).exits(0);
}

#[test]
fn a_run_mutates_what_the_product_imports_and_names_the_rest() {
    let sandbox = shop();
    sandbox.write("shop.py", "PRICE = 100\nimport tools.rates\n");
    for name in ["tools/rates.py", "tools/release.py", "order_pb2.py"] {
        sandbox.write(name, "A = 200\n");
    }
    check(&sandbox, &["--fail-on-new"])
        .exits(1)
        .says("Left out: scripts (tools/release.py), generated (order_pb2.py), tests (tests/).\n");
    assert_eq!(field(&sandbox, "file"), ["shop.py", "tools/rates.py"]);
    assert!(
        !check(&sandbox, &["order_pb2.py"]).says("Tested 1 mutant ").stderr.contains("Left out")
    );
}

#[test]
fn a_change_to_a_tracked_file_is_tested_whatever_gitignore_says() {
    let sandbox = shop();
    sandbox.write("lib/rates.py", "").write("docs/conf.py", "").write("docs/old.py", "");
    git(&sandbox, &["init", "-b", "main"]);
    git(&sandbox, &["add", "."]);
    git(&sandbox, &["commit", "-m", "Start"]);
    sandbox.write(".gitignore", "lib/\n").write("lib/rates.py", "RATE = 300\n");
    sandbox.write("docs/conf.py", "A = 400\n");
    check(&sandbox, &["--diff", "main", "--fail-on-new"])
        .exits(1)
        .says("Left out: docs and examples (docs/conf.py).\n");
}

#[test]
fn a_script_with_a_shebang_is_mutated() {
    let sandbox = project(
        "
--- bin/price
#!/usr/bin/env python3
print(100)
STOCK = 200
--- test_price.py
import subprocess, sys
def test_price(): assert subprocess.check_output([sys.executable, 'bin/price']) == b'100\\n'",
    );
    run(&sandbox, &[]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
}

#[test]
fn a_source_that_a_compiled_module_hides_is_named_and_passes_no_gate() {
    let sandbox = shop();
    sandbox.write("shop.py", "PRICE = 100\n").write("rate.py", "RATE = 200\n");
    sandbox.write("rate.cpython-27-other.so", "");
    check(&sandbox, &["--fail-on-new"]).exits(1);

    let script = "import sysconfig; print('rate' + sysconfig.get_config_var('EXT_SUFFIX'), end='')";
    let compiled = Outcome::of(&mut python::command(&["-c", script])).exits(0).stdout;
    check(sandbox.write(&compiled, ""), &["--fail-on-new"])
        .exits(2)
        .says(&format!("skipped rate.py: Python imports {compiled} in its place"));
    assert_eq!(field(&sandbox, "file"), ["shop.py"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_whose_name_is_not_utf_8_is_skipped_and_passes_no_gate() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = shop();
    sandbox.write(std::ffi::OsStr::from_bytes(b"caf\xe9.py"), "A = 100\n");
    check(&sandbox, &[]).exits(0).says("its name is not UTF-8").says("Tested 2 mutants");
    check(&sandbox, &["--fail-under", "1"]).exits(2);
    sandbox.write("pyproject.toml", "[tool.mbhmpi]\nexclude = ['caf*']\n");
    check(&sandbox, &["--fail-under", "1"]).exits(0);
}
