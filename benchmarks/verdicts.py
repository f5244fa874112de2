"""Holds the verdicts of a finished `mbhmpi run` to plain pytest's.

    python benchmarks/verdicts.py target/release/mbhmpi PROJECT [--sample N] [-- PYTEST_ARG...]

Run it with the project's Python. Each mutant of a random sample, half caught and half missed, is
written into a copy of the project, and the whole suite is run in a new process. Exits 1 if a
verdict is wrong.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

CAUGHT, MISSED = ("killed", "timeout"), ("survived", "no_coverage")
MEMORY_BYTES = 2 << 30
# A .pyc is taken for current when the size and the second match, so no second is used twice.
SECONDS = itertools.count(1_000_000_000, 2)


def suite_passes(project: Path, arguments: Sequence[str], limit: float | None) -> bool:
    command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", "-p", "no:cacheprovider"]
    suite = subprocess.Popen(
        [*command, *arguments],
        cwd=project,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return suite.wait(limit) == 0
    except subprocess.TimeoutExpired:
        return False
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(suite.pid, signal.SIGKILL)


def write(file: Path, content: bytes) -> None:
    file.write_bytes(content)
    second = next(SECONDS)
    os.utime(file, (second, second))


def sample_of(mutants: list[Any], size: int) -> list[Any]:
    random.Random(0).shuffle(mutants)
    missed = [mutant for mutant in mutants if mutant["status"] in MISSED][: size // 2]
    caught = [mutant for mutant in mutants if mutant["status"] in CAUGHT]
    return missed + caught[: size - len(missed)]


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", type=os.path.abspath)
    parser.add_argument("project", type=Path)
    parser.add_argument("pytest_args", nargs="*", metavar="PYTEST_ARG")
    parser.add_argument("--sample", type=int, default=30)
    options = parser.parse_intermixed_args()
    listing = subprocess.check_output([options.mbhmpi, "results", "--json"], cwd=options.project)
    sample = sample_of([json.loads(line) for line in listing.splitlines()], options.sample)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, options.project.resolve().name)
        shutil.copytree(options.project, copy, ignore=shutil.ignore_patterns("__pycache__"))
        started = time.monotonic()
        if not suite_passes(copy, options.pytest_args, None):
            sys.exit("the suite fails without any mutant")
        limit = 3 * (time.monotonic() - started) + 2
        for mutant in sample:
            file = copy / mutant["file"]
            clean, new = file.read_bytes(), mutant["replacement"].encode()
            write(file, clean[: mutant["start"]] + new + clean[mutant["end"] :])
            if suite_passes(copy, options.pytest_args, limit) != (mutant["status"] in MISSED):
                wrong += 1
                print("{file}:{line} {id} is not {status}".format(**mutant), flush=True)
            write(file, clean)
    print(f"{wrong} wrong verdicts of {len(sample)}")
    return 1 if wrong or not sample else 0


if __name__ == "__main__":
    sys.exit(main())
