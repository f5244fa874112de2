"""How many planted faults does ruff or strict mypy report, so that they need no reader?

It plants ten faults in each file of a package, as `mutate` does. Then it checks a copy of the
project with one of them in each file at a time. Where that gives a new diagnostic, it narrows the
faults down, and one counts only if it gives a diagnostic alone. Run it with a Python that has ruff,
mypy and the project's dependencies.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import repairs

TARGET = 0.10
CHECKERS = [
    ["ruff", "check", "--no-fix", "--output-format=concise"],
    ["mypy", "--strict", "--no-pretty"],
]
DIAGNOSTIC = re.compile(r"^([^:\n]+\.py):\d+(?::\d+)?: (?!note:)(.*)$", re.MULTILINE)
Mutation = dict[str, Any]


def diagnostics(project: Path, package: Path) -> Counter[tuple[str, str]]:
    """Each diagnostic as its file and its message, since a fault moves the lines below it."""
    found: Counter[tuple[str, str]] = Counter()
    for checker in CHECKERS:
        command = [sys.executable, "-m", *checker, str(package)]
        report = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
        found.update(DIAGNOSTIC.findall(re.sub(r"line \d+", "line", report.stdout)))
    return found


def plant(mbhmpi: Path, project: Path, file: Path, options: list[str]) -> list[Mutation]:
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder, "key")
        command = [str(mbhmpi), "mutate", str(file), "-o", f"{folder}/mutant", "--key", str(key)]
        subprocess.run(
            [*command, "--no-tests", *options], cwd=project, capture_output=True, check=False
        )
        return json.loads(key.read_text(encoding="utf-8"))["mutations"] if key.exists() else []


class Checker:
    def __init__(self, project: Path, package: Path) -> None:
        self.project, self.package = project, package
        self.baseline = diagnostics(project, package)
        self.seconds = itertools.count(int(time.time()) + 1)

    def write(self, file: str, source: bytes) -> None:
        """Each write gets another second, or mypy's cache could take it for the one before."""
        (self.project / file).write_bytes(source)
        os.utime(self.project / file, (time.time(), next(self.seconds)))

    def new_diagnostics(self, mutations: list[Mutation]) -> dict[str, str]:
        """For each file that has one with these mutations, which are in different files, the first."""
        clean = {fault["file"]: (self.project / fault["file"]).read_bytes() for fault in mutations}
        for fault in mutations:
            edit = (fault["start"], fault["end"], fault["replacement"].encode())
            self.write(fault["file"], repairs.spliced(clean[fault["file"]], [edit]))
        found = diagnostics(self.project, self.package) - self.baseline
        for file, source in clean.items():
            self.write(file, source)
        return dict(reversed(list(found)))

    def reported(self, mutations: list[Mutation]) -> list[tuple[Mutation, str]]:
        """The mutations that cause a diagnostic, each with one of them."""
        found = self.new_diagnostics(mutations) if mutations else {}
        if not found or len(mutations) == 1:
            return [(mutations[0], message) for message in list(found.values())[:1]]
        suspects = [fault for fault in mutations if fault["file"] in found]
        rest = [fault for fault in mutations if fault["file"] not in found]
        halves = [rest[: len(rest) // 2], rest[len(rest) // 2 :]]
        groups = [*([fault] for fault in suspects), rest] if suspects else halves
        return [fault for group in groups for fault in self.reported(group)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("project", type=Path, help="with its own settings for ruff and mypy")
    parser.add_argument("package", type=Path, help="below the project, such as src/werkzeug")
    parser.add_argument("--rules", default="std:inspect")
    parser.add_argument("--seed", default="0")
    arguments = parser.parse_args()
    options = ["--rules", arguments.rules, "--seed", arguments.seed]
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        shutil.copytree(arguments.project, project, ignore=shutil.ignore_patterns(".git"))
        files = sorted(
            path.relative_to(project) for path in (project / arguments.package).rglob("*.py")
        )
        plans = [plant(arguments.mbhmpi.resolve(), project, file, options) for file in files]
        checker, reported = Checker(project, arguments.package), []
        for index in range(max(map(len, plans))):
            reported += checker.reported([plan[index] for plan in plans if index < len(plan)])
    for fault, message in sorted(reported, key=lambda pair: pair[0]["operator"]):
        print(f"{fault['operator']:26} {fault['file']}:{fault['line']}  {message[:100]}")
    planted = sum(map(len, plans))
    print(f"{len(reported)} of {planted} faults are reported: {len(reported) / planted:.1%}")
    raise SystemExit(0 if len(reported) <= TARGET * planted else 1)


if __name__ == "__main__":
    main()
