"""Are the faults of `inspect --diff` worth a reader's time, on real commits with their tests?

Each planted fault is put alone to plain pytest, with the plugin fault_watch.py, which shares no code
with mbhmpi. It needs Python 3.12 or later in each project's virtualenv. The clones are left as they are.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import re
import resource
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LEAST_ADDED_LINES = 10
MOST_TESTS = 60
MOST_RAISING, LEAST_CHANGING, SPARE_SECONDS = 0.15, 0.9, 10


@dataclass
class Project:
    root: Path
    python: Path

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True)

    def commits(self) -> Iterator[str]:
        """The newest commits that add enough lines to Python files outside tests and docs."""
        others = [f":!{folder}" for folder in ("tests", "docs", "examples", "performance")]
        log = self.git("log", "--no-merges", "--numstat", "--format=@%h", "--", "*.py", *others)
        for entry in re.split("^@", log, flags=re.MULTILINE)[1:]:
            commit, *files = entry.split("\n")
            if sum(int(file.split()[0]) for file in files if file) >= LEAST_ADDED_LINES:
                yield commit

    def run(self, command: list[Any], seconds: float, **variables: str) -> tuple[Any, float, float]:
        """The finished process or `None`, and the seconds that it took by the clock and in the CPU."""
        path = os.pathsep.join(map(str, [self.root / "src", self.root, Path(__file__).parent]))
        environment = {**os.environ, "PYTHONPATH": path, "PYTHONHASHSEED": "0", **variables}
        started, used = time.monotonic(), cpu_seconds()
        try:
            process = subprocess.run(
                command,
                cwd=self.root,
                env=environment,
                input="",
                capture_output=True,
                text=True,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            process = None
        return process, time.monotonic() - started, cpu_seconds() - used

    def watch(self, order: dict[str, Any], seconds: float = 300) -> dict[str, Any]:
        """What fault_watch.py reports of each test. A run that hangs or cannot start has none."""
        file = self.root.with_name("watch.json")
        file.write_text(json.dumps(order))
        files = sorted({test.partition("::")[0] for test in order.get("tests", [])})
        command = [self.python, "-m", "pytest", "-q", "--tb=no", "-p", "fault_watch", *files]
        self.run(command, seconds, FAULT_WATCH=str(file))
        tests: dict[str, Any] = json.loads(file.read_text()).get("results", {})
        return tests


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def place_of(root: Path, fault: dict[str, Any]) -> dict[str, Any]:
    """The lines by which a test reaches a fault, and the name of the function around it."""
    source = (root / fault["file"]).read_bytes()
    original = source[fault["start"] : fault["end"]]
    start = fault["start"] + len(original) - len(original.lstrip())
    first = source.count(b"\n", 0, start) + 1
    last = max(first, source.count(b"\n", 0, fault["start"] + len(original.rstrip())) + 1)
    around: list[Any] = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt) and node.lineno <= first <= (node.end_lineno or 0)
    ]
    functions = [
        node for node in around if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    ]
    if not functions:
        first, last = 1, source.count(b"\n")
    elif around[-1] in functions or not hasattr(around[-1], "body"):
        first, last = around[-1].lineno, max(last, around[-1].end_lineno)
    name = functions[-1].name if functions else None
    return {"file": str(root / fault["file"]), "lines": [first, last], "function": name}


def rewrite(file: Path, content: bytes) -> None:
    """Python would take its cache for a file of the same size that was written in the same second."""
    file.write_bytes(content)
    for cache in file.parent.glob(f"__pycache__/{file.stem}.*"):
        cache.unlink()


def effect_of(project: Project, fault: dict[str, Any], place: Any, tests: list[str]) -> str:
    if not tests:
        return "not run"
    order = {"places": [place], "tests": tests[:: len(tests) // MOST_TESTS + 1]}
    file = project.root / fault["file"]
    clean = file.read_bytes()
    rewrite(file, clean[: fault["start"]] + fault["replacement"].encode() + clean[fault["end"] :])
    mutated = project.watch(order, seconds=30)
    rewrite(file, clean)
    outcomes = {result["outcome"] for result in mutated.values()}
    if outcomes <= {"raised"}:
        return "always raises"
    if outcomes != {"passed"}:
        return "sometimes raises" if "raised" in outcomes else "caught"
    once = project.watch(order)
    differing = [test for test in mutated if once.get(test) != mutated[test]]
    again = project.watch(order) if differing else {}
    return "missed" if any(once.get(test) == again.get(test) for test in differing) else "same"


def measure(
    project: Project, commit: str, number: int, arguments: argparse.Namespace
) -> Counter[str] | None:
    """`None` for a commit whose tests do not run, or that has no place for a fault."""
    project.git("checkout", "-qf", commit)
    shutil.rmtree(project.root / ".mbhmpi", ignore_errors=True)
    plain, suite_seconds, suite_cpu = project.run([project.python, "-m", "pytest", "-q"], 300)
    if not plain or plain.returncode > 1 or " passed" not in plain.stdout:
        return None
    tests = ["--no-tests"] if arguments.static else ["--python", project.python]
    command = ["inspect", "--diff", "HEAD~1", "-n", str(arguments.n), "--seed", "1", *tests]
    session, seconds, cpu = project.run([arguments.mbhmpi, *command], 900, VISUAL="true")
    key = project.root / ".mbhmpi/inspect/1/key-1.json"
    if not key.exists():
        return None
    faults = json.loads(key.read_text())["mutations"]
    claim = re.search(r"Shown to change a value: (\d+)", session.stderr)
    tally = Counter(commits=1, planted=len(faults), claimed=int(claim[1]) if claim else 0)
    tally["late"] = seconds > suite_seconds + SPARE_SECONDS
    tally["past bugs"] = sum(fault["operator"] == "history.past_bug" for fault in faults)
    if arguments.check_every and number % arguments.check_every == 0:
        places = [place_of(project.root, fault) for fault in faults]
        clean = project.watch({"places": places})
        passing = {test: seen for test, seen in clean.items() if seen["outcome"] == "passed"}
        tally["checked"] = len(faults)
        for index, (fault, place) in enumerate(zip(faults, places)):
            reaching = [test for test, seen in passing.items() if index in seen["reached"]]
            effect = effect_of(project, fault, place, reaching)
            tally[effect] += 1
            if arguments.verbose:
                print(f"  {effect:17}{fault['operator']:24}{fault['file']}:{fault['line']}")
    print(
        f"{project.root.name} {commit}: planting {seconds:.1f} s ({cpu:.1f} of CPU), "
        f"the suite {suite_seconds:.1f} s ({suite_cpu:.1f}), {dict(+tally)}",
        flush=True,
    )
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbhmpi", type=lambda path: Path(path).resolve())
    parser.add_argument("projects", nargs="+", metavar="CLONE:PYTHON")
    parser.add_argument("--commits", type=int, default=20, help="in all")
    parser.add_argument("-n", type=int, default=10, help="faults for each commit")
    parser.add_argument("--static", action="store_true", help="plant with --no-tests")
    parser.add_argument("--check-every", type=int, default=1, help="commits; 0 only plants")
    parser.add_argument("--verbose", action="store_true", help="list each fault")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for number, pair in enumerate(arguments.projects, 1):
        clone, python = (Path(path).absolute() for path in pair.split(":"))
        with tempfile.TemporaryDirectory() as folder:
            project = Project(Path(folder, clone.name).resolve(), python)
            subprocess.run(["git", "clone", "-q", "--shared", clone, project.root], check=True)
            for commit in project.commits():
                if total["commits"] >= arguments.commits * number / len(arguments.projects):
                    break
                total += measure(project, commit, total["commits"], arguments) or Counter()
    planted, changing = (
        total["planted"],
        total["missed"] + total["caught"] + total["sometimes raises"],
    )
    checked = total["checked"] or 1
    print(
        f"{total['commits']} commits, {planted} faults, {total['checked']} checked: {dict(total)}\n"
        f"raise in every test that reaches them: {total['always raises'] / checked:.1%}\n"
        f"change a value, by mbhmpi's trials: {total['claimed'] / planted:.1%}\n"
        f"fail a test, or leave their function with other values: {changing / checked:.1%}\n"
        f"plantings that took over a suite and {SPARE_SECONDS} s: {total['late']}"
    )
    is_worthwhile = (
        total["always raises"] <= MOST_RAISING * checked
        and total["claimed"] >= LEAST_CHANGING * planted
    )
    raise SystemExit(0 if is_worthwhile and not total["late"] else 1)


if __name__ == "__main__":
    main()
