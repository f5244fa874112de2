"""Runs the real binary on real clusters on loopback: MBHMPI=target/debug/mbhmpi pytest miner/dask"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import LocalCluster
from mbhmpi_dask.store import Store

BINARY = Path(os.environ["MBHMPI"]).resolve()

# Stands in front of the binary, so that a test can see each try, and make one hang or fail.
WRAPPER = """#!/bin/sh
for source; do :; done
echo "$source" >> tries
if mv "$source.hang" "$source.hung" 2> /dev/null; then echo $PPID $$ > pids; exec sleep 60; fi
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
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def finish(process):
    _, said = process.communicate(timeout=120)
    return process.returncode, said


def tries():
    return sorted(Path("tries").read_text().split())


def mined(*sources):
    subprocess.run([BINARY, "mine", *sources, "--min-support", "1", "-o", "p.mbr"], check=True)
    pack = Path("p.mbr").read_text()
    Path("p.mbr").unlink()
    assert "operator" in pack
    return pack


def test_the_task_of_a_killed_worker_is_finished_by_another():
    sources = make_sources("a", "b", "c", "d", "e")
    Path("b.jsonl.hang").touch()
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        process = start("sources.txt", "--scheduler", cluster.scheduler_address, "--retries", "0")
        pids = Path("pids")
        while not (pids.exists() and pids.read_text().endswith("\n")):
            assert process.poll() is None
            time.sleep(0.05)
        for pid in pids.read_text().split():
            os.kill(int(pid), signal.SIGKILL)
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
    assert store.read("b.jsonl") == earlier
    assert mined(store.path_of("a.jsonl")) == mined("a.jsonl")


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
