"""Times `mbhmpi regress` on a project, and holds its verdicts to plain pytest.

    python3 benchmarks/regress.py target/release/mbhmpi WORK_TREE --python PYTHON CHECK...

    time      `--list` beside `git log -p`, and a run with no stored verdict beside the plain suite
    verdicts  each of a sample of undoings is written into a copy, and the plain suite is run there
    own       of the fixes whose own test still exists, passes with the fix and fails on its parent,
              the share that is `guarded` or `partly`

WORK_TREE is a clone with nothing uncommitted, whose code is at its top or in src/. Only its
.mbhmpi/regress is changed. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from past_fixes import edited_files, functions, git

MAX_SUITES = 5
SECONDS_ALWAYS_ALLOWED = 60
MIN_GUARDED = 0.9
# A test that runs this long without its fix counts as failing.
LIMIT_SECONDS = 120
TESTS_FAILED = 1


class Project:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.binary: str = str(arguments.binary.resolve())
        self.root: Path = arguments.work_tree.resolve()
        self.python: str = os.path.abspath(arguments.python)
        self.pytest_args: str = arguments.pytest_args

    def run(
        self, folder: Path, command: Sequence[str], limit: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs a command for which the code in `folder` comes before any that is installed."""
        code = folder / "src" if (folder / "src").is_dir() else folder
        variables = {**os.environ, "PYTHONPATH": str(code), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run(
            command, cwd=folder, env=variables, capture_output=True, timeout=limit, check=False
        )

    def pytest(self, folder: Path, *arguments: str) -> int:
        command = [self.python, "-m", "pytest", "-xq", "-p", "no:cacheprovider", *arguments]
        try:
            return self.run(folder, command, LIMIT_SECONDS).returncode
        except subprocess.TimeoutExpired:
            return TESTS_FAILED

    def suite_passes(self, folder: Path) -> bool:
        return self.pytest(folder, *shlex.split(self.pytest_args)) == 0

    def regress(self, *flags: str) -> list[Any]:
        tests = ["--python", self.python, f"--pytest-args={self.pytest_args}"]
        outcome = self.run(self.root, [self.binary, "regress", "--json", *tests, *flags])
        if outcome.returncode not in (0, 1):
            sys.exit(outcome.stderr.decode())
        return [json.loads(line) for line in outcome.stdout.splitlines()]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def is_fast(project: Project, _: int) -> bool:
    log = seconds(lambda: git(project.root, "log", "-p"), 3)
    listing = seconds(lambda: project.regress("--list"), 3)
    print(f"--list takes {listing:.2f} s, and git log -p {log:.2f} s")
    shutil.rmtree(project.root / ".mbhmpi/regress", ignore_errors=True)
    suite, whole = seconds(lambda: project.suite_passes(project.root)), seconds(project.regress)
    print(f"a whole run takes {whole:.1f} s, and the plain suite {suite:.1f} s")
    return listing <= log and whole <= max(MAX_SUITES * suite, SECONDS_ALWAYS_ALLOWED)


def agrees_with_pytest(project: Project, size: int) -> bool:
    pieces = {}
    for row in project.regress():
        pieces.update(
            {
                part["id"]: (part["undo"], part["status"] in ("killed", "timeout"))
                for part in row["parts"]
            }
        )
        if row["undo"]:
            pieces[row["id"]] = (row["undo"], row["status"] != "unguarded")
    sample, wrong = random.Random(0).sample(sorted(pieces), min(size, len(pieces))), 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(
            shutil.copytree(
                project.root,
                Path(folder, "copy"),
                ignore=shutil.ignore_patterns(".git", ".mbhmpi", "__pycache__"),
            )
        )
        if not project.suite_passes(copy):
            sys.exit("the tests fail with no undoing")
        for piece in sample:
            edits, is_caught = pieces[piece]
            files = edited_files(project.root, edits)
            for file, text in files.items():
                (copy / file).write_bytes(text)
            if project.suite_passes(copy) == is_caught:
                wrong += 1
                print(f"  {piece} is said to be {'caught' if is_caught else 'missed'}")
            for file in files:
                shutil.copyfile(project.root / file, copy / file)
    missed = sum(not pieces[piece][1] for piece in sample)
    print(f"{wrong} of {len(sample)} verdicts differ from plain pytest's; {missed} are misses")
    return wrong == 0


def tests_in(source: bytes) -> dict[str, str]:
    try:
        return {
            name: text
            for name, text in functions(source).items()
            if name.rpartition(".")[2].startswith("test")
        }
    except (SyntaxError, ValueError):
        return {}


def own_tests(root: Path, commit: str, living: set[str]) -> list[str]:
    """The ids of the tests that a commit added or changed, and whose names are still in use."""
    tests = []
    for file in (
        git(root, "diff", "--name-only", f"{commit}^", commit, "--", "*test*.py")
        .decode()
        .splitlines()
    ):
        old, new = (tests_in(git(root, "show", f"{at}:{file}")) for at in (f"{commit}^", commit))
        changed = [name for name in new if new[name] != old.get(name)]
        tests += [
            f"{file}::{name.replace('.', '::')}"
            for name in changed
            if name.rpartition(".")[2] in living
        ]
    return tests


def guards_tested_fixes(project: Project, size: int) -> bool:
    root, rows = project.root, [row for row in project.regress() if row["undo"]]
    files = git(root, "ls-files", "*test*.py").decode().splitlines()
    living = {
        name.rpartition(".")[2] for file in files for name in tests_in((root / file).read_bytes())
    }
    tested = guarded = 0
    with tempfile.TemporaryDirectory() as folder:
        past = Path(folder)
        git(past, "clone", "--shared", str(root), ".")
        for row in random.Random(0).sample(rows, min(size, len(rows))):
            commit = row["commit"]
            tests = own_tests(root, commit, living)
            git(past, "checkout", "--force", commit)
            if not tests or project.pytest(past, "-W", "default", *tests) != 0:
                continue
            git(past, "checkout", f"{commit}^", "--", "*.py", ":!*test*")
            if project.pytest(past, "-W", "default", *tests) != 0:
                tested += 1
                guarded += row["status"] != "unguarded"
                if row["status"] == "unguarded":
                    print(f"  {commit[:10]} is unguarded, although it came with {', '.join(tests)}")
    print(f"{guarded} of {tested} fixes whose own test failed before them are guarded, or partly")
    return guarded >= MIN_GUARDED * tested


CHECKS = {"time": is_fast, "verdicts": agrees_with_pytest, "own": guards_tested_fixes}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("work_tree", type=Path)
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--pytest-args", default="")
    parser.add_argument("--sample", type=int, default=100, help="how many undoings, or fixes")
    arguments = parser.parse_args()
    project = Project(arguments)
    outcomes = [CHECKS[check](project, arguments.sample) for check in arguments.checks]
    return int(not all(outcomes))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(main())
