"""Measures how many real bugs mined rules re-create in projects that they never saw.

    python3 benchmarks/recall.py target/release/mbhmpi OWNER/NAME=CLONE... [--chart OUT.svg]

Each project's bugs are tried with rules mined from all the other projects, and with rules mined
from the first project alone. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from recall_chart import Series, chart

Limit = Optional[int]

LIMITS = (1, 5, 10, 30)  # those that `eval` reports
TARGETS = {10: 0.30, 30: 0.40}
TARGETS_FROM_ONE_PROJECT = {10: 0.18}
# Not measured here: see docs/learning.md.
MUTMUT = Series("mutmut 3.10 (quoted, other bugs)", [(56, 0.045)])


@dataclass(frozen=True)
class Count:
    bugs: int = 0
    recreated: int = 0
    mutants: float = 0

    def __add__(self, other: Count) -> Count:
        return Count(
            self.bugs + other.bugs, self.recreated + other.recreated, self.mutants + other.mutants
        )

    @property
    def recall(self) -> float:
        return self.recreated / max(self.bugs, 1)

    @property
    def mutants_a_function(self) -> float:
        return self.mutants / max(self.bugs, 1)


Curve = dict[Limit, Count]


def run(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{' '.join(words)} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def by_eval(mbhmpi: str, rules: object, source: str, limits: Sequence[Limit] = LIMITS) -> Curve:
    result = json.loads(run(mbhmpi, "eval", "--rules", rules, source, "--json"))
    bugs = result["bugs"]
    return {
        row["limit"]: Count(bugs, row["recreated"], bugs * row["mutants_per_function"])
        for row in result["recall"]
        if row["limit"] in limits
    }


class Yardstick:
    """A script that picks and judges the bugs with no help from our parser or miner.

    `SCRIPT extract CLONE` prints pairs as JSON lines. `SCRIPT recall PAIRS MBHMPI FLAGS...` runs
    `mutants` with those flags, and prints "9 of 30 bugs ... at 9.5 mutants a function".
    """

    def __init__(self, script: Path, scratch: Path) -> None:
        self.script = script
        self.scratch = scratch
        self.pairs: dict[str, Path] = {}

    def __call__(
        self, mbhmpi: str, rules: object, source: str, limits: Sequence[Limit] = LIMITS
    ) -> Curve:
        if source not in self.pairs:
            self.pairs[source] = self.scratch / f"{len(self.pairs)}.jsonl"
            clone = source.split("=", 1)[-1]
            self.pairs[source].write_text(run(sys.executable, self.script, "extract", clone))
        return {limit: self.count(mbhmpi, rules, self.pairs[source], limit) for limit in limits}

    def count(self, mbhmpi: str, rules: object, pairs: Path, limit: Limit) -> Count:
        flags = ["--rules", rules, *(["--limit-per-function", limit] if limit else [])]
        answer = run(sys.executable, self.script, "recall", pairs, mbhmpi, *flags)
        found = re.search(r"(\d+) of (\d+) bugs.* at ([\d.]+) mutants", answer)
        if not found:
            sys.exit(f"{self.script} printed no count: {answer}")
        return Count(int(found[2]), int(found[1]), int(found[2]) * float(found[3]))


def pooled(curves: Sequence[Curve]) -> Curve:
    return {limit: sum((curve[limit] for curve in curves), Count()) for limit in curves[0]}


def show(name: str, curve: Curve) -> None:
    recalls = "".join(f"{curve[limit].recall:8.1%}" for limit in LIMITS)
    print(f"{name:36}{curve[LIMITS[0]].bugs:6}{recalls}", flush=True)


def series(name: str, counts: Sequence[Count]) -> Series:
    return Series(name, [(count.mutants_a_function, count.recall) for count in counts])


def reaches(curve: Curve, targets: dict[int, float]) -> bool:
    return all(curve[limit].recall >= target for limit, target in targets.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", help="a release build")
    parser.add_argument("sources", nargs="+", metavar="OWNER/NAME=CLONE")
    parser.add_argument("--yardstick", type=Path, help="a script to judge by, in place of `eval`")
    parser.add_argument("--chart", type=Path, metavar="OUT.svg", help="draw the curves here")
    options = parser.parse_args()
    mbhmpi, sources = options.mbhmpi, options.sources
    if len(sources) < 2:
        parser.error("leaving a project out takes at least two")
    names = [source.split("=")[0] for source in sources]

    limits = "".join(f"{limit:8}" for limit in LIMITS)
    print(f"{'':36}{'bugs':>6}{limits}")
    with tempfile.TemporaryDirectory() as scratch:
        judge = Yardstick(options.yardstick, Path(scratch)) if options.yardstick else by_eval
        rules, curves = Path(scratch, "mined.mbr"), []
        for name, source in zip(names, sources):
            run(mbhmpi, "mine", *(other for other in sources if other != source), "-o", rules)
            curves.append(judge(mbhmpi, rules, source))
            show(name, curves[-1])
        run(mbhmpi, "mine", sources[0], "-o", rules)
        alone = pooled([judge(mbhmpi, rules, source) for source in sources[1:]])
        classic = pooled([judge(mbhmpi, "std:classic", source, [None]) for source in sources])[None]

    left_out = pooled(curves)
    mined = {"mined from the other projects": left_out, f"mined from {names[0]} alone": alone}
    for name, curve in mined.items():
        show(name, curve)
    print(
        f"std:classic: {classic.recall:.1%} at {classic.mutants_a_function:.0f} mutants a function"
    )
    if options.chart:
        lines = [series(name, list(curve.values())) for name, curve in mined.items()]
        options.chart.write_text(chart([*lines, series("std:classic", [classic]), MUTMUT]))
    return 0 if reaches(left_out, TARGETS) and reaches(alone, TARGETS_FROM_ONE_PROJECT) else 1


if __name__ == "__main__":
    sys.exit(main())
