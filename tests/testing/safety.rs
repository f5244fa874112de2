//! Hangs, memory hogs, stray processes, damage to files, and being killed.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{CHECK, check, project, results, run, statuses};
use crate::sandbox::{Outcome, Sandbox};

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

/// Whether a process or a copy of a run is left. Each is known by the project's directory's name.
fn has_traces(sandbox: &Sandbox) -> bool {
    let name = sandbox.path("").file_name().unwrap().to_owned();
    let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
    let mut copies = std::fs::read_dir(std::env::temp_dir()).unwrap().flatten();
    let has_name = |path: PathBuf| path.to_string_lossy().contains(name.to_str().unwrap());
    processes.any(|process| process.path().join("cwd").read_link().is_ok_and(has_name))
        || copies.any(|copy| copy.path().join("a/copy").join(&name).exists())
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
    assert!(sandbox.path("data.txt").exists() && !has_traces(sandbox));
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
fn the_memory_cap_leaves_room_for_what_the_clean_tests_take() {
    let sandbox = project(
        "
--- app.py
import mmap
def work():
    mmap.mmap(-1, (3 + 100 % 2 * 4) << 30, flags=mmap.MAP_PRIVATE)
    return 200
--- test_app.py
import app
def test(): app.work()",
    );
    run(&sandbox, &["--jobs", "2"]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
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
    let settings = format!("timeout_seconds = 60\nwritable = [{:?}]", signals.path(""));
    sandbox.write("pyproject.toml", format!("[tool.mbhmpi]\n{settings}\n"));
    let arguments = [&["run", "--rules", "few.mbr", "--jobs", "1"], &CHECK[..]].concat();
    let mut first = sandbox.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| stuck.exists() && statuses(&sandbox).len() == 1);
    check(&sandbox, &[]).exits(2).says("another run");
    first.kill().unwrap();
    first.wait().unwrap();
    eventually(|| !has_traces(&sandbox));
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

const NOTES: &str = "
--- app.py
import os, subprocess
def save(path):
    open(os.path.expanduser('~/notes') if 100 % 2 else path, 'w').close()
def discard(clone):
    subprocess.run(['git', 'reset', '-q', '--hard'], cwd=None if 200 % 2 else clone, check=True)
--- test_app.py
import app, subprocess
def test_save(tmp_path): app.save(tmp_path / 'notes')
def test_discard(tmp_path):
    assert b'app.py' in subprocess.check_output(['git', 'ls-files'])
    subprocess.run('echo . >> ~/log; touch ~/lock$$; rm ~/lock$$', shell=True, check=True)
    subprocess.run(['git', 'init', tmp_path], check=True)
    app.discard(tmp_path)
--- work.txt
committed";

#[test]
fn a_mutant_reaches_neither_the_home_directory_nor_the_work_tree() {
    for command in [&[][..], &["--test-command", "python -m pytest"]] {
        let (sandbox, home) = (project(NOTES), Sandbox::new());
        let commit = "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm Start";
        Outcome::of(Command::new("sh").args(["-ec", commit]).current_dir(sandbox.path("")))
            .exits(0);
        sandbox.write("work.txt", "a day's work");
        home.write("notes", "years of notes");
        let mut run = sandbox.command(&[&["run", "--rules", "few.mbr"], command].concat());
        Outcome::of(run.env("HOME", home.path(""))).exits(0);
        assert_eq!(statuses(&sandbox), ["killed", "survived"]);
        let reason = format!("a write to {} was refused", home.path("notes").display());
        assert_eq!(results(&sandbox)[0]["reason"], reason);
        assert_eq!(sandbox.read("work.txt") + &home.read("notes"), "a day's workyears of notes");
        assert!(home.read("log").starts_with(".\n"));
    }
}

#[test]
fn what_the_clean_tests_write_in_the_project_is_copied_first() {
    let sandbox = project(
        "
--- app.py
def note(path):
    with open(path, 'w' if 100 % 2 else 'a') as file: file.write('.')
--- test_app.py
import app, os, pathlib
def test_note():
    for path in pathlib.Path('data/large').resolve(), os.environ['DEEP']: app.note(path)
    assert os.path.getsize('data/large') > 1 << 20 and open('data/deep/file').read() != 'kept'",
    );
    write_data(&sandbox);
    sandbox.write(".gitignore", "data/\n");
    let mut run = sandbox.command(&["run", "--rules", "few.mbr"]);
    Outcome::of(run.env("DEEP", sandbox.path("data/deep/file"))).exits(0);
    assert_eq!(statuses(&sandbox), ["killed"]);
    keeps_data(&sandbox);
}

#[test]
fn tests_that_name_the_real_project_are_told_why_they_fail() {
    let sandbox = super::shop();
    let test =
        format!("import shop\ndef test(): open({:?}, 'w').close()\n", sandbox.path("shop.py"));
    sandbox.write("test_shop.py", test);
    run(&sandbox, &[])
        .exits(2)
        .says("shop.py was refused, since the real project is never written");
    assert_eq!(sandbox.read("shop.py"), "PRICE = 100\nSTOCK = 200\n");
}

#[test]
fn only_a_flag_lifts_the_confinement() {
    let (sandbox, outside) = (super::shop(), Sandbox::new());
    let write = format!("if shop.STOCK != 200: open({:?}, 'w').close()\n", outside.path("made"));
    sandbox.write("tests/check.py", sandbox.read("tests/check.py") + &write);
    check(&sandbox, &[]).exits(0);
    assert!(statuses(&sandbox) == ["killed", "killed"] && !outside.path("made").exists());
    check(&sandbox, &["shop.py", "--unconfined"]).exits(0);
    assert!(statuses(&sandbox) == ["killed", "survived"] && outside.path("made").exists());
}

#[test]
fn a_kernel_without_landlock_stops_the_run_and_names_the_flag() {
    // A seccomp filter answers `landlock_create_ruleset` as a kernel before 5.13 does.
    const OLD_KERNEL: &str = "
import ctypes, errno, os, struct, sys
LOAD_NUMBER, JUMP_IF_EQUAL, RETURN, FAIL, ALLOW = 0x20, 0x15, 0x06, 0x50000, 0x7fff0000
steps = [(LOAD_NUMBER, 0, 0, 0), (JUMP_IF_EQUAL, 0, 1, 444), (RETURN, 0, 0, FAIL | errno.ENOSYS), (RETURN, 0, 0, ALLOW)]
code = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *step) for step in steps))
NO_NEW_PRIVILEGES, SECCOMP, prctl = 38, 22, ctypes.CDLL(None).prctl
assert prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
assert prctl(SECCOMP, 2, struct.pack('HP', len(steps), ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])";
    let sandbox = super::shop();
    let run = |flags: &[&str]| {
        let mut python = super::python::command(&["-c", OLD_KERNEL, env!("CARGO_BIN_EXE_mbhmpi")]);
        python.args(["run", "--rules", "few.mbr"]).args(CHECK).args(flags);
        Outcome::of(python.current_dir(sandbox.path("")))
    };
    run(&[]).exits(2).says("Landlock").says("--unconfined");
    run(&["--unconfined"]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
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
