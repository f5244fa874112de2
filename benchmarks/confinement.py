"""Times `mbhmpi run` on one file with confinement and without.

    python benchmarks/confinement.py target/release/mbhmpi PROJECT FILE [--rounds N] [--jobs N]

Run it with the project's Python, on a project that you trust its mutants with: half of the runs are
unconfined. The two runs of a round go at once, each in a fresh copy, since a
virtual machine's speed drifts by more than the difference. Exits 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from cost import measure

MAX_RATIO = 1.03


def seconds_of(binary: str, project: Path, file: str, *flags: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(project, Path(scratch, "project"), ignore=lambda *_: [".mbhmpi"])
        command = [binary, "run", file, "--python", sys.executable, *flags]
        return measure(command, cwd=copy).seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", type=os.path.abspath, help="a release build")
    parser.add_argument("project", type=Path)
    parser.add_argument("file")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--jobs", default="1", help="workers for each run")
    options = parser.parse_args()
    ratios = []
    run = options.mbhmpi, options.project, options.file, "--jobs", options.jobs
    with ThreadPoolExecutor(2) as pool:
        for _ in range(options.rounds):
            confined, free = (
                pool.submit(seconds_of, *run, *flags) for flags in ((), ("--unconfined",))
            )
            ratios.append(confined.result() / free.result())
    typical = median(ratios)
    print(
        f"| {options.project.resolve().name} | {typical:.3f} ({min(ratios):.2f} to {max(ratios):.2f}) |"
    )
    return 0 if typical < MAX_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
