//! Each kind of project on which a shortcut gives a wrong verdict, held to plain pytest.

use std::process::Command;

use super::{project, results, run, statuses};
use crate::sandbox::Sandbox;

/// Slow enough to be a stretch of tests by itself, so that it may be left out.
const IDLE: &str = "import time\ndef pause(): time.sleep(0.06)\n";

#[track_caller]
fn judges(files: &str, expected: &[&str]) -> Sandbox {
    let sandbox = project(files);
    sandbox.write("tests/idle.py", IDLE);
    let outcome = run(&sandbox, &["--jobs", "1"]).exits(0);
    assert!(!outcome.stderr.contains("new process"), "{}", outcome.stderr);
    assert_eq!(statuses(&sandbox), expected);
    for mutant in results(&sandbox) {
        let file = sandbox.path(mutant["file"].as_str().unwrap());
        let clean = std::fs::read(&file).unwrap();
        sandbox.run(&["apply", mutant["id"].as_str().unwrap()]).exits(0);
        let mut pytest = Command::new("python3");
        pytest.args(["-m", "pytest", "-x"]).env("PYTHONDONTWRITEBYTECODE", "1");
        let passes = pytest.current_dir(sandbox.path("")).output().unwrap().status.success();
        assert_eq!(passes, mutant["status"] != "killed", "plain pytest disagrees on {mutant}");
        std::fs::write(file, clean).unwrap();
    }
    sandbox
}

#[test]
#[ignore = "needs pytest"]
fn code_that_runs_at_import_or_collection() {
    let files = "
--- app.py
def rate(): return 100
RATE = rate()
class Box:
    size = 200
def pack(limit=300): return limit
assert 400 % 2 == 0
UNUSED = 500
def cases(): return [600]
def never():
    return 700
--- tests/test_app.py
import app, pytest
def test_weak(): app.rate()
def test_values(): assert (app.RATE, app.Box.size, app.pack()) == (100, 200, 300)
@pytest.mark.parametrize('case', app.cases())
def test_case(case): assert case == 600";
    judges(files, &["killed", "killed", "killed", "killed", "survived", "killed", "no_coverage"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_branch_that_import_did_not_take_and_a_cache_that_a_mutant_filled() {
    let files = "
--- app.py
def count():
    yield 0
    yield 100
COUNT = count()
next(COUNT)
CACHE = {}
def fee(key):
    if not key: return 0
    if key not in CACHE: CACHE[key] = 200
    return CACHE[key] + 0 * 300
fee('')
--- tests/test_app.py
import app
def test_fee(): assert app.fee('a') == 200
def test_count(): assert next(app.COUNT) == 100";
    judges(files, &["killed", "killed", "survived"]);
}

#[test]
#[ignore = "needs pytest"]
fn values_kept_by_a_cache_a_wide_fixture_or_a_late_import() {
    let files = "
--- app.py
import functools
@functools.lru_cache(None)
def cached():
    return 100
def build():
    return [200]
def weak():
    return 300
--- late.py
LIMIT = 400
--- tests/test_app.py
import app, pytest
from idle import pause
@pytest.fixture(scope='module')
def built(): return app.build()
def test_fills(built):
    import late
    app.cached(), app.weak(), pause()
def test_idle(): pause()
def test_cache(): pause(); assert app.cached() == 100
def test_fixture(built): pause(); assert built == [200]
def test_import():
    import late
    assert late.LIMIT == 400";
    judges(files, &["killed", "killed", "survived", "killed"]);
}

#[test]
#[ignore = "needs pytest"]
fn state_that_one_test_leaves_for_another() {
    let files = "
--- app.py
import io, os
LOG, TEXT = [], io.StringIO()
def note():
    LOG.append(100)
def undo(name): del os.environ[name]
def borrow():
    os.environ['BORROWED'] = 'yes'
    undo('BORROWED')
def write():
    TEXT.write(str(200))
def save():
    with open('saved', 'w') as file: file.write(str(300))
--- tests/test_app.py
import app, os
from idle import pause
def test_borrow(): app.borrow(); pause()
def test_environment(): pause(); assert 'BORROWED' not in os.environ
def test_note(): app.note(); pause()
def test_log(): pause(); assert all(entry == 100 for entry in app.LOG)
def test_write(): app.write(); pause()
def test_text(): pause(); assert '201' not in app.TEXT.getvalue()
def test_save(): app.save(); pause()
def test_file(): assert open('saved').read() == '300'; os.remove('saved')";
    judges(files, &["killed"; 4]);
}

#[test]
#[ignore = "needs pytest"]
fn state_that_native_code_holds() {
    let files = "
--- app.py
import functools, random
DICE, SEEN = random.Random(0), {}.setdefault
@functools.lru_cache(8)
def cached():
    return 100
def seed():
    DICE.seed(200)
def see():
    SEEN('first', 300)
--- tests/test_app.py
import app, random
from idle import pause
def test_fills(): app.cached(); pause()
def test_cache(): pause(); assert app.cached() == 100
def test_seeds(): app.seed(); pause()
def test_dice(): pause(); assert app.DICE.getstate() != random.Random(201).getstate()
def test_sees(): app.see(); pause()
def test_seen(): pause(); assert app.SEEN('first', 0) != 301";
    judges(files, &["killed"; 3]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_fails_only_out_of_order_kills_nothing() {
    let files = "
--- app.py
import json
BONUS = [0]
def total():
    return BONUS[0] - 100
def weak():
    return 200
--- tests/test_app.py
import app, json
from idle import pause
def test_prepares(): app.BONUS[0] = 50; json.JSONEncoder.seen = True; pause()
def test_idle(): pause()
def test_passes_either_way(): assert app.total() >= -100
def test_needs_the_first(): app.weak(); assert json.JSONEncoder.seen";
    judges(files, &["survived", "survived"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_fails_only_when_a_clean_up_is_left_out_kills_nothing() {
    let files = "
--- app.py
MODE = []
def weak():
    return 100
--- tests/test_app.py
import app
from idle import pause
def test_first(): pause()
def test_enters(): app.weak(), app.MODE.append('on')
def test_leaves(): app.MODE.clear()
def test_needs_it_off():
    try: assert app.weak() and not app.MODE
    finally: app.MODE.clear()";
    judges(files, &["survived"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_slow_set_up_that_an_earlier_test_paid_for_is_no_timeout() {
    let files = "
--- pyproject.toml
[tool.mbhmpi]
timeout_seconds = 0
--- app.py
def weak():
    return 100
--- tests/test_app.py
import app, pytest, time
@pytest.fixture(scope='session', autouse=True)
def slow():
    done = time.process_time() + 1.2
    while time.process_time() < done: pass
def test_first(): pass
def test_weak(): app.weak()";
    judges(files, &["survived"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs pytest"]
fn a_native_thread_started_at_import() {
    let files = "
--- app.py
import ctypes
libc = ctypes.CDLL(None)
libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
def fee():
    return 100
--- tests/test_app.py
import app, os
def test_fee(): assert len(os.listdir('/proc/self/task')) == 1 or app.fee() == 100";
    judges(files, &["killed"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_thread_started_at_import() {
    let files = "
--- app.py
import queue, threading
questions, answers = queue.Queue(), queue.Queue()
def answer(n):
    return n + 100
def weak():
    return 200
def serve():
    while True: answers.put(answer(questions.get()))
threading.Thread(target=serve, daemon=True).start()
--- tests/test_app.py
import app
def test_answer():
    app.weak(), app.questions.put(0)
    assert app.answers.get() == 100";
    judges(files, &["killed", "survived"]);
}

#[test]
#[ignore = "needs pytest"]
fn child_processes_and_readers_of_the_source() {
    let files = "
--- app.py
def shout():
    print(100)
def square(n):
    return n * 200
def shown():
    return 300
--- tests/test_app.py
import app, inspect, multiprocessing, os, subprocess, sys
def test_source(): assert '300' in inspect.getsource(app.shown)
def test_child(tmp_path):
    code = f'import sys; sys.path.append({os.getcwd()!r}); import app; app.shout()'
    assert subprocess.check_output([sys.executable, '-Ic', code], cwd=tmp_path, env={}) == b'100\\n'
def test_pool():
    with multiprocessing.get_context('spawn').Pool(1) as pool:
        assert pool.apply(app.square, [1]) == 200";
    judges(files, &["killed"; 3]);
}

#[test]
#[ignore = "needs pytest"]
fn closures_and_changes_of_kind_or_scope() {
    let files = "
--- app.py
def add(function):
    def wrapper():
        return function() + 100
    return wrapper
@add
def base():
    return 200
def undo(*_): pass
def nothing():
    return
    yield from ()
def outer(x):
    def inner():
        undo(x)
    return inner
INNER = outer(0)
def unbound():
    if INNER: return len
    undo(len := 0)
--- tests/test_app.py
import app, pytest
def test_wrapped(): assert app.base() == 300
def test_generator(): assert list(app.nothing()) == []
def test_closure(): assert app.INNER.__closure__
def test_scope():
    with pytest.raises(UnboundLocalError): app.unbound()";
    judges(files, &["killed"; 5]);
}

#[test]
#[ignore = "needs pytest"]
fn doctests_xdist_warnings_and_a_seed() {
    let files = "
--- pytest.ini
[pytest]
addopts = --doctest-modules -n 2 -p no:asyncio
testpaths = app tests
filterwarnings = error
--- app/__init__.py
import warnings
def fee():
    '''
    >>> fee()
    100
    '''
    return 100
def quiet(n):
    if n < 200: warnings.warn('small')
def weak():
    return 300
--- tests/conftest.py
import random
random.seed(1)
--- tests/test_app.py
import app, random
def test_quiet(): app.quiet(200)
def test_seeded(): app.weak(); assert random.random() == random.Random(1).random()";
    judges(files, &["killed", "killed", "survived"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_floor_on_coverage_and_a_check_at_the_end_of_the_session() {
    let files = "
--- pytest.ini
[pytest]
addopts = --cov=app --cov-fail-under=100
--- app.py
def sign(n):
    if n >= 100:
        return 200
    return 0
def final():
    return 300
--- tests/conftest.py
import app
def pytest_sessionfinish(session):
    if app.final() != 300: session.exitstatus = 1
--- tests/test_app.py
import app, pytest
@pytest.fixture(autouse=True)
def covered(): app.final()
def test_weak(): app.sign(0), app.sign(100)";
    judges(files, &["killed", "survived", "killed"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_process_that_a_plugin_starts_or_that_outlives_its_test() {
    let files = "
--- app.py
def served():
    print(100)
def echo():
    for line in open(0): print(200, flush=True)
--- tests/conftest.py
import functools, pytest, subprocess, sys
command = [sys.executable, '-c', 'import app; app.served()']
library = {'pytest': pytest, 'fetch': functools.partial(subprocess.check_output, command)}
exec(compile('page = pytest.fixture(name=\"page\")(lambda: fetch())', 'plugin', 'exec'), library)
page = library['page']
--- tests/test_app.py
import app, os, sys
from idle import pause
PIPES = []
def test_page(page): assert page == b'100\\n'
def test_starts():
    (its_in, questions), (answers, its_out) = os.pipe(), os.pipe()
    if not os.fork():
        os.dup2(its_in, 0), os.close(questions), setattr(sys, 'stdout', open(its_out, 'w'))
        app.echo(), os._exit(0)
    PIPES.extend([questions, answers]), pause()
def test_idle(): pause()
def test_asks(): os.write(PIPES[0], b'\\n'); assert os.read(PIPES[1], 3) == b'200'";
    judges(files, &["killed"; 2]);
}

#[test]
#[ignore = "needs pytest"]
fn a_file_that_a_child_leaves_for_a_later_test() {
    let files = "
--- app.py
def save():
    open(str(100), 'w').close()
--- tests/test_app.py
import app, os, subprocess, sys
from idle import pause
def test_child(): subprocess.run([sys.executable, '-c', 'import app; app.save()']); pause()
def test_idle(): pause()
def test_looks(): pause(); assert not os.path.exists('101')
def test_last(): pause()";
    judges(files, &["killed"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_exit_with_zero_passes_and_a_slow_mutant_is_waited_for() {
    let files = "
--- app.py
import os, sys, time
if 100 % 2: sys.exit(0)
def work():
    if 200 % 2: os._exit(0)
    if 300 % 2: os._exit(1)
    time.sleep(400 % 2)
--- conftest.py
import app
--- tests/test_app.py
import app
def test_work(): app.work()";
    judges(files, &["survived", "survived", "killed", "survived"]);
}

#[test]
#[ignore = "needs pytest"]
fn what_one_mutant_leaves_open_does_not_kill_the_next() {
    let files = "
--- pytest.ini
[pytest]
addopts = -p no:asyncio
filterwarnings = error
--- app.py
def undo(file): file.close()
def read():
    cycle = [open(__file__ + 'x', 'rb')]
    cycle.append(cycle)
    undo(cycle[0])
def weak():
    return 100
--- app.pyx
--- tests/test_app.py
import app, gc
def test_read(): app.read()
def test_weak(): app.weak(), gc.collect()";
    judges(files, &["killed", "survived"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_file_with_a_coding_line() {
    let sandbox =
        project("\n--- test_app.py\nimport app\ndef test(): assert app.f() == ('é', 100)");
    let text = b"# coding: latin-1\r\ndef f():\r\n\treturn '\xe9', 100 + 0 * 200";
    sandbox.write("app.py", text);
    run(&sandbox, &["--confirm"]).exits(0);
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
    sandbox.run(&["apply", &super::field(&sandbox, "id")[1]]).exits(0);
    assert!(std::fs::read(sandbox.path("app.py")).unwrap().ends_with(b"'\xe9', 100 + 0 * 201"));
}

#[test]
#[ignore = "needs pytest"]
fn a_red_or_empty_suite_stops_the_run() {
    let sandbox = project("\n--- app.py\nA = 100");
    run(&sandbox, &[]).exits(2).says("no tests were found");
    sandbox.write("test_app.py", "import app\ndef test_a(): assert app.A == 0\n");
    run(&sandbox, &[]).exits(2).says("fail without any mutant").says("test_a");
}
