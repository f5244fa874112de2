"""Runs the real binary on real clusters on loopback: MBHMPI=target/debug/mbhmpi pytest miner/dask"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import dask
import psutil
import pytest
from distributed import LocalCluster
from mbhmpi_dask.store import Store

BINARY = Path(os.environ["MBHMPI"]).resolve()

# Stands in front of the binary, so that a test can see each try, and make one hang or fail.
WRAPPER = """#!/bin/sh
for source; do :; done
echo "$source" >> tries
if mv "$source.hang" "$source.hung" 2> /dev/null; then
    sh -c 'echo $0 $PPID $$ > pids; exec sleep 60' $PPID
    exit 2
fi
if rm "$source.fail" 2> /dev/null; then echo "a passing fault" >&2; exit 2; fi
exec "$MBHMPI" "$@"
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    wrapper = tmp_path / "bin" / "mbhmpi"
    wrapper.parent.mkdir()
    wrapper.write_text(WRAPPER)
    wrapper.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MBHMPI", str(BINARY))
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))


def add_fix(source, name):
    buggy = f"def f(items, {name}):\n    return items.pop({name})\n"
    fixed = f"def f(items, {name}):\n    return items.pop({name}, None)\n"
    with open(source, "a") as file:
        print(json.dumps({"buggy": buggy, "fixed": fixed}), file=file)


def make_sources(*names):
    sources = [f"{name}.jsonl" for name in names]
    for source, name in zip(sources, names):
        add_fix(source, name)
    Path("sources.txt").write_text("\n".join(sources))
    return sources


def start(*arguments):
    command = [sys.executable, "-m", "mbhmpi_dask", "-o", "out", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)


def finish(process):
    _, said = process.communicate(timeout=120)
    return process.returncode, said


def tries():
    return sorted(Path("tries").read_text().split())


def hanging(process):
    """The ids of the worker, its child and that one's child, once a try hangs."""
    pids = Path("pids")
    while not (pids.exists() and pids.read_text().endswith("\n")):
        assert process.poll() is None
        time.sleep(0.05)
    return [int(pid) for pid in pids.read_text().split()]


def is_running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def mined(*sources):
    subprocess.run([BINARY, "mine", *sources, "--min-support", "1", "-o", "p.mbr"], check=True)
    pack = Path("p.mbr").read_text()
    Path("p.mbr").unlink()
    assert "operator" in pack
    return pack


@pytest.mark.parametrize(("allowed_failures", "retries"), [(3, "0"), (0, "1")])
def test_the_task_of_a_killed_worker_is_finished_by_another(allowed_failures, retries):
    sources = make_sources("a", "b", "c", "d", "e")
    Path("b.jsonl.hang").touch()
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": allowed_failures}),
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
    ):
        address = cluster.scheduler_address
        process = start("sources.txt", "--scheduler", address, "--retries", retries)
        for pid in hanging(process):
            os.kill(pid, signal.SIGKILL)
        code, said = finish(process)
    assert code == 0, said
    assert tries().count("b.jsonl") == 2
    assert "[5/5]" in said
    assert mined(*Path("out").iterdir()) == mined(*sources)


def test_failures_are_retried_and_listed_and_a_second_run_does_only_the_rest():
    make_sources("a", "b")
    Path("a.jsonl.fail").touch()
    listed = "\ufeff# Ours\r\na.jsonl\r\n\r\n b.jsonl \r\nb.jsonl\r\nlate.jsonl"
    Path("sources.txt").write_bytes(listed.encode())
    code, said = finish(start("sources.txt", "--workers", "2", "--retries", "1"))
    assert code == 1, said
    assert tries() == ["a.jsonl", "a.jsonl", "b.jsonl", "late.jsonl", "late.jsonl"]
    cause, source = Path("out/failed.txt").read_text().splitlines()
    assert cause.startswith("# ") and "late.jsonl" in cause
    assert source == "late.jsonl"

    Path("tries").unlink()
    add_fix("late.jsonl", "late")
    code, said = finish(start("sources.txt", "--workers", "1"))
    assert (code, tries()) == (0, ["late.jsonl"]), said
    assert [path.suffix for path in Path("out").iterdir()] == [".mbx"] * 3


def test_an_update_reads_what_is_new_and_keeps_the_extract_of_a_source_that_fails():
    make_sources("a", "b")
    assert finish(start("sources.txt", "--workers", "1"))[0] == 0
    store = Store(Path("out"))
    earlier = store.read("b.jsonl")
    add_fix("a.jsonl", "key")
    Path("b.jsonl.hang").touch()
    arguments = ["--workers", "2", "--update", "--retries", "0", "--timeout", "5"]
    code, said = finish(start("sources.txt", *arguments))
    assert code == 1, said
    assert "timed out" in store.failure_list.read_text()
    assert not any(is_running(int(pid)) for pid in Path("pids").read_text().split())
    assert store.read("b.jsonl") == earlier
    assert mined(store.path_of("a.jsonl")) == mined("a.jsonl")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_ends_every_process_without_a_traceback(send):
    make_sources("a", "b")
    Path("a.jsonl.hang").touch()
    process = start("sources.txt", "--workers", "1")
    pids = hanging(process)
    send(process.pid, signal.SIGINT)
    code, said = finish(process)
    assert (code, "Traceback" in said) == (130, False), said
    assert not any(map(is_running, pids))


def test_a_login_in_a_url_reaches_neither_the_log_nor_the_list_of_failures():
    Path("sources.txt").write_text("https://me:otter@localhost/no-repository")
    code, said = finish(start("sources.txt", "--workers", "1", "--retries", "0"))
    assert code == 1, said
    assert "otter" not in said + Path("out/failed.txt").read_text()


def test_a_person_s_file_in_the_place_of_the_list_of_failures_is_kept():
    make_sources("a")
    Path("out").mkdir()
    Path("out/failed.txt").write_text("Notes\n")
    code, said = finish(start("sources.txt"))
    assert (code, Path("out/failed.txt").read_text()) == (2, "Notes\n"), said


def test_a_list_that_is_not_utf8_is_refused_by_name():
    Path("sources.txt").write_text("a/b\n", encoding="utf-16")
    code, said = finish(start("sources.txt"))
    assert code == 2
    assert "sources.txt must be saved as UTF-8" in said


def test_each_source_has_a_file_of_its_own_within_the_directory():
    sources = ["a/b-c", "a-b/c", "x/a/b-c", "../..", "-", "é" * 300, "a" * 300]
    paths = {Store(Path("out")).path_of(source) for source in sources}
    assert len(paths) == len(sources)
    assert all(path.parent == Path("out") and len(path.name) < 255 for path in paths)
    assert "secret" not in Store(Path("out")).path_of("https://me:secret@host/a/b").name
