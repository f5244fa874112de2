"""Times `mbhmpi run` after each of a project's real commits, with the results of the one before.

    python benchmarks/replay.py target/release/mbhmpi CLONE REVISION [PATH...] [--commits N]

Run it with a Python that has what the tests need, but not the project. It replays the commits up to
REVISION that change a Python file, in a copy of the clone. A second run should take at most a tenth
of a full run plus one plain suite, and the last should end with a fresh run's verdicts. Exits 1 if
either is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

SHARE_OF_FULL_RUN = 0.1


def output_of(project: Path, *command: str) -> str:
    variables = {"PYTHONPATH": "src"} if (project / "src").is_dir() else {}
    done = subprocess.run(
        command, cwd=project, env={**os.environ, **variables}, capture_output=True, check=False
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)}: {(done.stdout + done.stderr).decode()}")
    return done.stdout.decode()


def seconds_of(project: Path, command: Sequence[str]) -> float:
    started = time.monotonic()
    output_of(project, *command)
    return time.monotonic() - started


def verdicts_in(project: Path, binary: str) -> dict[str, str]:
    """A mutant that one test fails on and another hangs on may get either status."""
    mutants = map(json.loads, output_of(project, binary, "results", "--json").splitlines())
    return {one["id"]: one["status"].replace("timeout", "killed") for one in mutants}


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", type=os.path.abspath, help="a release build")
    parser.add_argument("clone", type=os.path.abspath)
    parser.add_argument("revision")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="directories to mutate")
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--pytest-args", default="", metavar="WORDS")
    options = parser.parse_args()
    run = [options.mbhmpi, "run", *options.paths, "--python", sys.executable]
    run.append(f"--pytest-args={options.pytest_args}")
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        output_of(Path(scratch), "git", "clone", "--shared", options.clone, str(project))
        count = f"--max-count={options.commits + 1}"
        listing = ("rev-list", "--first-parent", "--reverse", count, options.revision, "--", "*.py")
        times = []
        for commit in output_of(project, "git", *listing).split():
            output_of(project, "git", "checkout", "--detach", commit)
            times.append(seconds_of(project, run))
            print(f"{commit[:8]} {times[-1]:.1f} s", flush=True)
        replayed = verdicts_in(project, options.mbhmpi)
        shutil.rmtree(project / ".mbhmpi")
        full = seconds_of(project, run)
        fresh = verdicts_in(project, options.mbhmpi)
        plain = seconds_of(project, [sys.executable, "-m", "pytest", *options.pytest_args.split()])
    differing = sorted(set(replayed.items()) ^ set(fresh.items()))
    later, allowed = times[1:], SHARE_OF_FULL_RUN * full + plain
    print(f"a full run {full:.1f} s, a plain suite {plain:.1f} s, so the target is {allowed:.1f} s")
    print(f"a second run {median(later):.1f} s ({min(later):.1f} to {max(later):.1f})")
    print(f"of {len(fresh)} verdicts, these differ: {differing}")
    return 0 if median(later) <= allowed and not differing else 1


if __name__ == "__main__":
    sys.exit(main())
