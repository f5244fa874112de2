//! Hangs, memory hogs, stray processes, damage to files, and being killed.

use std::process::Stdio;
use std::time::{Duration, Instant};

use super::{CHECK, check, project, run, statuses};
use crate::sandbox::Sandbox;

const WILD: &str = "
--- pyproject.toml
[tool.mbhmpi]
memory_limit_mib = 500
timeout_factor = 1
--- data.txt
precious
--- app.py
import os, time
def work():
    while 100 % 2: time.sleep(1)
    hoard = bytearray(200 % 2 << 30)
    if 300 % 2: os.remove('data.txt'), os.mkdir('stray'), os._exit(3)
    return 400
--- tests/check.py
import os, subprocess, sys
sys.path.insert(0, '.')
import app
def test_work():
    subprocess.Popen(['sleep', '60'], start_new_session=True)
    assert os.path.exists('data.txt') and not os.path.exists('stray')
    app.work()
if __name__ == '__main__': test_work()";

fn has_processes(sandbox: &Sandbox) -> bool {
    let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
    processes.any(|process| {
        process.path().join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(sandbox.path("")))
    })
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn is_tamed(sandbox: &Sandbox) {
    assert_eq!(statuses(sandbox), ["timeout", "killed", "killed", "survived"]);
    assert!(sandbox.path("data.txt").exists() && !has_processes(sandbox));
}

#[test]
fn wild_mutants_are_contained_under_a_command() {
    let sandbox = project(WILD);
    check(&sandbox, &["--jobs", "1"]).exits(0);
    is_tamed(&sandbox);
}

#[test]
fn wild_mutants_are_contained_in_forks() {
    let sandbox = project(WILD);
    sandbox.write("pytest.ini", "[pytest]\npython_files = check.py\n");
    run(&sandbox, &["--jobs", "1"]).exits(0);
    is_tamed(&sandbox);
}

#[test]
fn a_killed_run_leaves_no_trace_and_resumes() {
    let (sandbox, signals) = (super::shop(), Sandbox::new());
    let stuck = signals.path("stuck");
    let stick_once = format!(
        "import os, time
if shop.STOCK != 200 and not os.path.exists({stuck:?}): os.mkdir({stuck:?}), time.sleep(60)"
    );
    sandbox.write("tests/check.py", sandbox.read("tests/check.py") + &stick_once);
    sandbox.write("pyproject.toml", "[tool.mbhmpi]\ntimeout_seconds = 60\n");
    let arguments = [&["run", "--rules", "few.mbr", "--jobs", "1"], &CHECK[..]].concat();
    let mut first = sandbox.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| stuck.exists() && statuses(&sandbox).len() == 1);
    check(&sandbox, &[]).exits(2).says("another run");
    first.kill().unwrap();
    first.wait().unwrap();
    eventually(|| !has_processes(&sandbox));
    assert_eq!(sandbox.read("shop.py"), "PRICE = 100\nSTOCK = 200\n");
    check(&sandbox, &[]).exits(0).says("Tested 1 mutant ");
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
}

#[test]
fn tests_that_share_a_file_get_one_worker() {
    let (sandbox, outside) = (super::shop(), Sandbox::new());
    let test = format!("import shop\ndef test(): open({:?}, 'w').close()\n", outside.path("lock"));
    sandbox.write("test_shop.py", test);
    run(&sandbox, &["--jobs", "2"]).exits(0).says("Using one worker: the tests use the file");
}

const SWEEPER: &str = "
--- app.py
import os, shutil
def sweep():
    if 100 % 2: os.remove('data/small'), open('data/large', 'w').close()
    if 200 % 2: shutil.rmtree('data/deep')
--- test_app.py
import app, os
def test_sweep():
    app.sweep()
    assert os.path.getsize('data/large') and os.path.exists('data/deep/file')";

fn write_data(sandbox: &Sandbox) {
    sandbox.write("data/small", "kept").write("data/deep/file", "kept");
    sandbox.write("data/large", vec![1; 1 << 20]);
    // There are too many to copy.
    for number in 0..1001 {
        sandbox.write(format!("data/deep/{number}"), "");
    }
}

#[track_caller]
fn keeps_data(sandbox: &Sandbox) {
    assert_eq!(sandbox.read("data/small") + &sandbox.read("data/deep/file"), "keptkept");
    assert_eq!(sandbox.read("data/large").len(), 1 << 20);
}

#[test]
fn no_mutant_writes_through_a_link_that_leaves_the_project() {
    let (sandbox, outside) = (project(SWEEPER), Sandbox::new());
    write_data(&outside);
    std::os::unix::fs::symlink(outside.path("data"), sandbox.path("data")).unwrap();
    run(&sandbox, &["--jobs", "1"]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "killed"]);
    keeps_data(&outside);
}

#[test]
fn large_ignored_data_is_linked_and_still_safe() {
    let sandbox = project(SWEEPER);
    write_data(&sandbox);
    sandbox.write(".gitignore", "data/\n");
    let is_linked = "import os\ndef test(): assert os.path.islink('data/large')\n";
    sandbox.write("test_a_link.py", is_linked);
    run(&sandbox, &["--jobs", "1"]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "killed"]);
    keeps_data(&sandbox);
}

#[test]
fn what_mutmut_left_behind_is_not_collected() {
    let sandbox = project(
        "
--- app.py
FEE = 100
--- test_app.py
import app
def test_fee(): assert app.FEE == 100
--- mutants/test_app.py
--- mutants/mutmut-stats.json",
    );
    run(&sandbox, &["--fail-under", "100"]).exits(0);
}
