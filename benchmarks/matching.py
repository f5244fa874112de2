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
from statistics import median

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
        command = [
            self.mbhmpi,
            "mutants",
            "--all-files",
            "--json",
            "--rules",
            self.pack(rewrites),
            corpus,
        ]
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


def in_turns(runs: dict[str, Run], repeats: int) -> list[dict[str, Cost]]:
    """The runs take turns, so that a slow spell of the machine falls on all of them."""
    return [{name: run() for name, run in runs.items()} for _ in range(repeats)]


def report(rounds: list[dict[str, Cost]], at_ten_times: Cost) -> bool:
    for name in rounds[0]:
        cost = sorted(costs[name] for costs in rounds)[len(rounds) // 2]
        print(
            f"{name:24} {cost.seconds:7.3f} s  {cost.cpu_seconds:7.3f} s of CPU"
            f"  {cost.megabytes:5.0f} MB"
        )

    def cpu_ratios(over: str, under: str) -> list[float]:
        return [costs[over].cpu_seconds / costs[under].cpu_seconds for costs in rounds]

    speedups = [it["all rules, one core"].seconds / it["all rules"].seconds for it in rounds]
    at_least = [
        ("ast-grep's CPU over ours, 1 rule", cpu_ratios("ast-grep, 1 rule", "1 rule"), 6),
        ("the same, all rules", cpu_ratios("ast-grep, all rules", "all rules"), 25),
        ("two cores over one", speedups, 1.7),
    ]
    at_most = [
        ("CPU of all rules over 1", cpu_ratios("all rules", "1 rule"), 2),
        ("MB at ten times the corpus", [at_ten_times.megabytes], 150),
        ("compiling ten times the rules", cpu_ratios("compile 10 x rules", "compile"), 12),
    ]
    verdicts = [(*row, "at least", median(row[1]) >= row[2]) for row in at_least]
    verdicts += [(*row, "at most", median(row[1]) <= row[2]) for row in at_most]
    for name, figures, target, bound, is_reached in verdicts:
        print(
            f"{name}: {median(figures):.2f}, from {min(figures):.2f} to {max(figures):.2f} "
            f"({bound} {target}: {'reached' if is_reached else 'MISSED'})"
        )
    return all(is_reached for *_, is_reached in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    add_arguments(parser)
    parser.add_argument("--repeats", type=int, default=5, help="the median of them counts")
    options = parser.parse_args()
    rewrites = read_rewrites(options.rewrites)
    with tempfile.TemporaryDirectory() as scratch:
        for copy in range(10):
            copy_python_files(options.corpus, Path(scratch, "ten", str(copy)))
        bench = Benchmark(options.mbhmpi.resolve(), options.ast_grep.resolve(), Path(scratch))
        runs = {
            "1 rule": bench.ours(rewrites[:1], "ten/0"),
            "ast-grep, 1 rule": bench.theirs(rewrites[:1], "ten/0"),
            "all rules, one core": bench.ours(rewrites, "ten/0", threads=1),
            "all rules": bench.ours(rewrites, "ten/0"),
            "ast-grep, all rules": bench.theirs(rewrites, "ten/0"),
            "compile": bench.compiling(rewrites),
            "compile 10 x rules": bench.compiling(multiplied(rewrites, 10)),
        }
        rounds, at_ten_times = in_turns(runs, options.repeats), bench.ours(rewrites, "ten")()
    return 0 if report(rounds, at_ten_times) else 1


if __name__ == "__main__":
    sys.exit(main())
