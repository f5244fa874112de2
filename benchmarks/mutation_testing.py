"""Times `mbhmpi run` beside mutmut 3, with the same workers, on copies of the same projects.

    python benchmarks/mutation_testing.py target/release/mbhmpi MUTMUT PROJECT...

Run it with the Python that has pytest and the projects' needs. MUTMUT is the `mutmut` script of
that same environment. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cost import Cost, measure

MIN_RATIO_ON_SAME_FUNCTIONS = 6
MIN_RATIO_ON_WHOLE_RUN = 1
MIN_RATIO_ON_RERUN = 10

# mutmut's exit codes for a mutant that it ran no test on.
NOT_JUDGED = {None, 5, 33, 34}

# A file, and the dotted name of a function or method in it.
Function = tuple[str, str]


@dataclass(frozen=True, order=True)
class Pace:
    cost: Cost
    judged: int

    def ratio_to(self, peer: Pace) -> float:
        return self.judged / peer.judged * peer.cost.seconds / self.cost.seconds

    def __str__(self) -> str:
        seconds, cpu_seconds = self.cost.seconds, self.cost.cpu_seconds
        rate = f"{self.judged / seconds:.1f} a second"
        return f"{self.judged} mutants in {seconds:.2f} s ({cpu_seconds:.1f} s of CPU), {rate}"


def judged_by_mutmut(project: Path) -> Iterator[Function]:
    """The function of each mutant that mutmut ran tests on."""
    for meta in (project / "mutants").rglob("*.py.meta"):
        file = meta.relative_to(project / "mutants").with_suffix("").as_posix()
        for key, code in json.loads(meta.read_bytes())["exit_code_by_key"].items():
            if code not in NOT_JUDGED:
                # `module.x_name__mutmut_1`, or `module.xǁClassǁname__mutmut_1`.
                name = key.rpartition(".")[2].rpartition("__mutmut_")[0][2:]
                yield file, name.replace("ǁ", ".")


def bodies(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, range]]:
    """The lines of each function's body."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from bodies(node, f"{prefix}{node.name}.")
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield prefix + node.name, range(node.body[0].lineno, (node.end_lineno or 0) + 1)


def ids_within(functions: set[Function], mutants: list[Any], project: Path) -> list[str]:
    lines = {
        (file, line)
        for file in {file for file, _ in functions}
        for name, body in bodies(ast.parse((project / file).read_bytes()))
        if (file, name) in functions
        for line in body
    }
    return [mutant["id"] for mutant in mutants if (mutant["file"], mutant["line"]) in lines]


@dataclass(frozen=True)
class Benchmark:
    mbhmpi: str
    mutmut: str
    jobs: str
    repeats: int
    scratch: Path

    def fresh_copy(self, project: Path) -> Path:
        """Under the project's own name, by which mutmut finds its code."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        leavings = shutil.ignore_patterns("__pycache__", ".mbhmpi", "mutants")
        return Path(shutil.copytree(project, folder / project.name, ignore=leavings))

    def run_mutmut(self, copy: Path) -> Cost:
        return measure([self.mutmut, "run", "--max-children", self.jobs], cwd=copy)

    def run(self, copy: Path, ids: Sequence[str] = ()) -> Pace:
        command = [self.mbhmpi, "run", "--jobs", self.jobs, "--python", sys.executable, *ids]
        cost = measure(command, cwd=copy)
        statuses = [mutant["status"] for mutant in self.results(copy)]
        return Pace(cost, sum(status not in ("no_coverage", "skipped") for status in statuses))

    def results(self, copy: Path) -> list[Any]:
        listing = subprocess.check_output([self.mbhmpi, "results", "--json"], cwd=copy)
        return [json.loads(line) for line in listing.splitlines()]

    def compare(self, project: Path) -> bool:
        theirs, ours = self.fresh_copy(project), self.fresh_copy(project)
        repeats = range(self.repeats)
        cost = self.run_mutmut(theirs)
        functions = list(judged_by_mutmut(theirs))
        peer, whole = Pace(cost, len(functions)), self.run(ours)
        ids = ids_within(set(functions), self.results(ours), project)
        same = sorted(self.run(self.fresh_copy(project), ids) for _ in repeats)[self.repeats // 2]
        peer_again = min(self.run_mutmut(theirs).seconds for _ in repeats)
        again = min(self.run(ours).cost.seconds for _ in repeats)
        rows = [
            ("the same functions", same, same.ratio_to(peer), MIN_RATIO_ON_SAME_FUNCTIONS),
            ("the whole run", whole, whole.ratio_to(peer), MIN_RATIO_ON_WHOLE_RUN),
            ("an unchanged rerun", f"{again:.3f} s", peer_again / again, MIN_RATIO_ON_RERUN),
        ]
        print(f"{project.name}\n  mutmut: {peer}; an unchanged rerun {peer_again:.2f} s")
        for name, figure, ratio, target in rows:
            print(f"  {name}: {figure}; {ratio:.1f} times as fast (target {target})")
        return all(ratio >= target for _, _, ratio, target in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", type=os.path.abspath, help="a release build")
    parser.add_argument("mutmut", type=os.path.abspath)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT")
    parser.add_argument("--jobs", default="2", help="workers for each tool")
    parser.add_argument("--repeats", type=int, default=3, help="of the runs that are short")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(
            options.mbhmpi, options.mutmut, options.jobs, options.repeats, Path(scratch)
        )
        reached = [benchmark.compare(project.resolve()) for project in options.projects]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
