"""Times a whole project's first killed or surviving mutant, beside one plain run of its suite.

    python benchmarks/first_verdict.py target/release/mbhmpi PROJECT [-- PYTEST_ARG...]

Run it with the project's Python. Each of the two gets a fresh copy. Exits 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from cost import measure

MAX_RATIO = 3
POLL_SECONDS = 0.05
VERDICT = re.compile(r'"status": ?"(?:killed|survived)"')


def first_verdict(binary: str, project: Path, pytest_args: Sequence[str]) -> float:
    profile = project.with_name("profile.jsonl")
    profile.touch()
    command = [binary, "run", "--jobs", "2", "--python", sys.executable]
    started = time.monotonic()
    run = subprocess.Popen(
        [*command, f"--pytest-args={shlex.join(pytest_args)}"],
        cwd=project,
        env={**os.environ, "MBHMPI_PROFILE": str(profile)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )

    def is_stored() -> bool:
        results = [binary, "results", "--json"]
        listing = subprocess.run(results, cwd=project, capture_output=True, text=True, check=False)
        return bool(VERDICT.search(listing.stdout))

    try:
        # Reading the profile costs the run less than asking for the results.
        while not (VERDICT.search(profile.read_text()) and is_stored()):
            if run.poll() is not None and not is_stored():
                sys.exit(f"the run ended with {run.returncode} and no verdict")
            time.sleep(POLL_SECONDS)
        return time.monotonic() - started
    finally:
        run.terminate()
        run.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", type=os.path.abspath, help="a release build")
    parser.add_argument("project", type=Path)
    parser.add_argument("pytest_args", nargs="*", metavar="PYTEST_ARG")
    options = parser.parse_args()
    # The workers may still be clearing their copies away when this is removed.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        plain, ours = (shutil.copytree(options.project, Path(scratch, name)) for name in "ab")
        suite = measure([sys.executable, "-m", "pytest", "-q", *options.pytest_args], cwd=plain)
        seconds = first_verdict(options.mbhmpi, ours, options.pytest_args)
    ratio = seconds / suite.seconds
    print(f"| {options.project.name} | {suite.seconds:.1f} s | {seconds:.1f} s | {ratio:.1f} |")
    return 0 if ratio <= MAX_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
