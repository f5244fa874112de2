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
#[ignore = "needs pytest"]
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
#[ignore = "needs pytest"]
fn tests_that_share_a_file_get_one_worker() {
    let (sandbox, outside) = (super::shop(), Sandbox::new());
    let test = format!("import shop\ndef test(): open({:?}, 'w').close()\n", outside.path("lock"));
    sandbox.write("test_shop.py", test);
    run(&sandbox, &["--jobs", "2"]).exits(0).says("Using one worker: the tests use the file");
}
