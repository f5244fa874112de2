"""Measures `mbhmpi suggest` on real test suites: what its tests kill, its reasons and its time.

    python benchmarks/suggestions.py target/release/mbhmpi PROJECTS [NAME...] [--shard K/N] [--keep DIR]

PROJECTS holds each project's unpacked sdist as NAME, and a virtualenv as NAME.venv with what its tests
need. Each project is copied, run, and given the suggested tests with `suggest --write`. Plain pytest
must then pass three times, twice in a random order, and a new run shows which of the missed mutants
are killed. `--keep` saves each project's studies as NAME.jsonl, for labelling. Times are by the clock,
with two workers. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MIN_KILLED, MAX_UNKNOWN, MAX_TIME_RATIO = 0.30, 0.15, 2
# None stands for the suite's own order.
ORDERS = (None, 1, 2)
SHUFFLER = """
import os, random

def pytest_collection_modifyitems(items):
    if seed := os.environ.get("ORDER"):
        random.Random(seed).shuffle(items)
"""


@dataclass(frozen=True)
class Workload:
    paths: Sequence[str]
    pytest_args: Sequence[str] = ()


WORKLOADS = {
    "aiosqlite": Workload(
        ["aiosqlite/core.py", "aiosqlite/cursor.py", "aiosqlite/context.py"],
        ["aiosqlite/tests/smoke.py"],
    ),
    "click": Workload(["src/click/formatting.py", "src/click/types.py"], ["-k", "not pager"]),
    "jinja2": Workload(["src/jinja2/filters.py", "src/jinja2/utils.py"]),
    "marshmallow": Workload(["src/marshmallow"]),
    "tomlkit": Workload(["tomlkit/api.py", "tomlkit/container.py", "tomlkit/items.py"]),
}


@dataclass(frozen=True)
class Measurement:
    missed: int
    killed: int
    survivors: int
    killed_survivors: int
    unknown: int
    tests: int
    # The tests that fail in any order with the new ones, and in none without them.
    broken: set[str]
    run_seconds: float
    suggest_seconds: float

    def meets_targets(self) -> bool:
        return (
            not self.broken
            and self.killed >= MIN_KILLED * self.missed
            and self.unknown <= MAX_UNKNOWN * self.missed
            and self.suggest_seconds <= MAX_TIME_RATIO * self.run_seconds
        )

    def __str__(self) -> str:
        cells = (
            f"{self.killed} of {self.missed} ({self.killed / max(self.missed, 1):.0%})",
            f"{self.killed_survivors} of {self.survivors}",
            self.tests,
            ", ".join(sorted(self.broken)) or "none",
            self.unknown,
            f"{self.run_seconds:.1f} s",
            f"{self.suggest_seconds:.1f} s ({self.suggest_seconds / self.run_seconds:.1f} times)",
        )
        return " | ".join(map(str, cells))


class Copy:
    """A project in a temporary directory."""

    def __init__(self, binary: Path, original: Path, scratch: Path, workload: Workload) -> None:
        self._binary, self._workload, self._root = binary, workload, scratch / original.name
        self._python = original.with_name(f"{original.name}.venv") / "bin" / "python"
        shutil.copytree(original, self._root, ignore=shutil.ignore_patterns(".mbhmpi"))
        (scratch / "shuffler.py").write_text(SHUFFLER)
        search_path = os.pathsep.join(map(str, (self._root / "src", self._root, scratch)))
        self._variables = {**os.environ, "PYTHONPATH": search_path}

    def _output(self, command: Sequence[object], checks: bool = True, **variables: str) -> str:
        return subprocess.run(
            list(map(str, command)),
            cwd=self._root,
            env={**self._variables, **variables},
            stdout=subprocess.PIPE,
            text=True,
            check=checks,
        ).stdout

    def timed(self, *arguments: str) -> tuple[str, float]:
        pytest_args = shlex.join(self._workload.pytest_args)
        flags = ["--jobs=2", "--ignore-failing", f"--python={self._python}"]
        started = time.monotonic()
        output = self._output([self._binary, *arguments, *flags, f"--pytest-args={pytest_args}"])
        return output, time.monotonic() - started

    def statuses(self) -> dict[str, str]:
        results = lines_of(self._output([self._binary, "results", "--json"]))
        return {mutant["id"]: mutant["status"] for mutant in results}

    def failing_tests(self) -> set[str]:
        pytest = [self._python, "-m", "pytest", "-q", "--tb=no", "-rfE", "-p", "shuffler"]
        command = [*pytest, *self._workload.pytest_args]
        reports = (self._output(command, False, ORDER=str(seed or "")) for seed in ORDERS)
        lines = (line.split() for report in reports for line in report.splitlines())
        return {words[1] for words in lines if words[:1] in (["FAILED"], ["ERROR"])}


def lines_of(output: str) -> list[Any]:
    return [json.loads(line) for line in output.splitlines()]


def measure(copy: Copy, choice: Sequence[str], keep: Path | None) -> Measurement:
    failing_before = copy.failing_tests()
    _, run_seconds = copy.timed("run", *choice)
    output, suggest_seconds = copy.timed("suggest", "--json", "--write")
    if keep:
        keep.write_text(output)
    studies = lines_of(output)
    broken = copy.failing_tests() - failing_before
    # The others are killed only by luck, and cost the most to test again.
    claimed = [mutant["id"] for mutant in studies if mutant["patch"]]
    if claimed:
        copy.timed("run", *claimed)
    statuses = copy.statuses()
    killed = [mutant for mutant in studies if statuses.get(mutant["id"]) == "killed"]
    return Measurement(
        missed=len(studies),
        killed=len(killed),
        survivors=sum(mutant["status"] == "survived" for mutant in studies),
        killed_survivors=sum(mutant["status"] == "survived" for mutant in killed),
        unknown=sum(mutant["why"] == "unknown" for mutant in studies),
        tests=len({mutant["suggested_test"] for mutant in studies} - {None}),
        broken=broken,
        run_seconds=run_seconds,
        suggest_seconds=suggest_seconds,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("projects", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(WORKLOADS))
    parser.add_argument("--shard", default="1/1")
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    print(
        "| project | missed mutants killed | of the survivors alone | new tests | broken tests "
        "| unknown | run | suggest |\n" + "|---" * 8 + "|"
    )
    is_met = True
    for name in options.names:
        workload, original = WORKLOADS[name], options.projects.resolve() / name
        with tempfile.TemporaryDirectory() as scratch:
            copy = Copy(options.binary.resolve(), original, Path(scratch), workload)
            keep = options.keep and options.keep / f"{name}.jsonl"
            measurement = measure(copy, [*workload.paths, f"--shard={options.shard}"], keep)
        print(f"| {name} | {measurement} |", flush=True)
        is_met &= measurement.meets_targets()
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
