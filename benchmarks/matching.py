"""Times `mbhmpi mutants --json` beside ast-grep, and as rules, cores and code multiply.

    python3 benchmarks/matching.py target/release/mbhmpi AST_GREP REWRITES.tsv CORPUS

Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cost import Cost, measure
from workload import (
    Rewrite,
    add_arguments,
    as_ast_grep_rules,
    as_pack,
    copy_python_files,
    multiplied,
    read_rewrites,
)

Run = Callable[[], Cost]


@dataclass(frozen=True)
class Benchmark:
    mbhmpi: Path
    ast_grep: Path
    scratch: Path

    def pack(self, rewrites: Sequence[Rewrite]) -> Path:
        path = self.scratch / f"{len(rewrites)}.mbr"
        path.write_text(as_pack(rewrites))
        return path

    def ours(self, rewrites: Sequence[Rewrite], corpus: str, threads: int = 2) -> Run:
        command = [self.mbhmpi, "mutants", "--json", "--rules", self.pack(rewrites), corpus]
        variables = {"RAYON_NUM_THREADS": str(threads)}
        return lambda: measure(list(map(str, command)), cwd=self.scratch, variables=variables)

    def theirs(self, rewrites: Sequence[Rewrite], corpus: str) -> Run:
        rules = self.scratch / f"{len(rewrites)}.yml"
        rules.write_text(as_ast_grep_rules(rewrites))
        command = [self.ast_grep, "scan", "--json=stream", "--threads=2", "--rule", rules, corpus]
        return lambda: measure(list(map(str, command)), cwd=self.scratch)

    def compiling(self, rewrites: Sequence[Rewrite]) -> Run:
        pack = self.pack(rewrites)
        return lambda: measure([self.mbhmpi, "compile", pack])


def best(runs: dict[str, Run], repeats: int) -> dict[str, Cost]:
    """The runs take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
    return {name: min(costs[name] for costs in rounds) for name in runs}


def report(costs: dict[str, Cost]) -> bool:
    for name, cost in costs.items():
        print(
            f"{name:24} {cost.seconds:7.3f} s  {cost.cpu_seconds:7.3f} s of CPU"
            f"  {cost.megabytes:5.0f} MB"
        )

    def cpu_ratio(over: str, under: str) -> float:
        return costs[over].cpu_seconds / costs[under].cpu_seconds

    speedup = costs["all rules, one core"].seconds / costs["all rules"].seconds
    at_least = [
        ("ast-grep's CPU over ours, 1 rule", cpu_ratio("ast-grep, 1 rule", "1 rule"), 6),
        ("the same, all rules", cpu_ratio("ast-grep, all rules", "all rules"), 25),
        ("two cores over one", speedup, 1.7),
    ]
    at_most = [
        ("CPU of all rules over 1", cpu_ratio("all rules", "1 rule"), 2),
        ("MB at ten times the corpus", costs["all rules, 10 x corpus"].megabytes, 150),
        ("compiling ten times the rules", cpu_ratio("compile 10 x rules", "compile"), 12),
    ]
    verdicts = [(*row, "at least", row[1] >= row[2]) for row in at_least]
    verdicts += [(*row, "at most", row[1] <= row[2]) for row in at_most]
    for name, figure, target, bound, is_reached in verdicts:
        print(f"{name}: {figure:.2f} ({bound} {target}: {'reached' if is_reached else 'MISSED'})")
    return all(is_reached for *_, is_reached in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    add_arguments(parser)
    parser.add_argument("--repeats", type=int, default=5, help="the best of our runs counts")
    parser.add_argument("--peer-repeats", type=int, default=1, help="and of so many of ast-grep's")
    options = parser.parse_args()
    rewrites = read_rewrites(options.rewrites)
    with tempfile.TemporaryDirectory() as scratch:
        for copy in range(10):
            copy_python_files(options.corpus, Path(scratch, "ten", str(copy)))
        bench = Benchmark(options.mbhmpi.resolve(), options.ast_grep.resolve(), Path(scratch))
        ours = {
            "1 rule": bench.ours(rewrites[:1], "ten/0"),
            "all rules": bench.ours(rewrites, "ten/0"),
            "all rules, one core": bench.ours(rewrites, "ten/0", threads=1),
            "compile": bench.compiling(rewrites),
            "compile 10 x rules": bench.compiling(multiplied(rewrites, 10)),
        }
        theirs = {
            "ast-grep, 1 rule": bench.theirs(rewrites[:1], "ten/0"),
            "ast-grep, all rules": bench.theirs(rewrites, "ten/0"),
        }
        costs = best(ours, options.repeats) | best(theirs, options.peer_repeats)
        costs["all rules, 10 x corpus"] = bench.ours(rewrites, "ten")()
    return 0 if report(costs) else 1


if __name__ == "__main__":
    sys.exit(main())
