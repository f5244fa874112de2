"""Measures how many real bugs mined rules re-create in projects that they never saw.

    python3 benchmarks/recall.py MBHMPI WORK --learn OWNER/NAME=CLONE... --judge OWNER/NAME=CLONE...

Packs are mined from ever more of the histories to learn from, in a shuffled order, and each is
held against the bugs that real_bugs.py picks from the other histories. The directory WORK keeps
the extracts and the bugs for the next run. Exits 1 if the last pack misses a target.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import warnings
from pathlib import Path

import real_bugs
from recall_chart import Series, chart

LIMITS = (1, 5, 10, 30)
TARGETS = {10: 0.37, 30: 0.48}
SIZES = (1, 3, 10, 20)

Bugs = list[dict[str, str]]


def name_of(source: str) -> str:
    return source.split("=")[0]


def file_for(source: str, work: Path, ending: str) -> Path:
    return work / (name_of(source).replace("/", "+") + ending)


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stderr}")


def extract_of(source: str, mbhmpi: str, work: Path, flags: list[str]) -> Path:
    path = file_for(source, work, "".join(flags) + ".mbx")
    if not path.exists():
        run(mbhmpi, "extract", source, *flags, "-o", path)
    return path


def bugs_of(source: str, work: Path) -> Bugs:
    path = file_for(source, work, ".jsonl")
    if not path.exists():
        bugs = real_bugs.extract(source.split("=", 1)[-1])
        path.write_text("".join(json.dumps(bug) + "\n" for bug in bugs))
    return [json.loads(line) for line in path.read_text().splitlines()]


def recall(bugs: Bugs, mbhmpi: str, pack: Path) -> dict[int, float]:
    command = [mbhmpi, "--rules", str(pack), "--limit-per-function"]
    return {n: real_bugs.recall(bugs, [*command, str(n)])[0] / max(len(bugs), 1) for n in LIMITS}


def show(name: str, bugs: Bugs, shares: dict[int, float]) -> None:
    row = "".join(f"{shares[limit]:8.1%}" for limit in LIMITS)
    print(f"{name:28}{len(bugs):6}{row}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", help="a release build")
    parser.add_argument("work", type=Path)
    parser.add_argument("--learn", nargs="+", required=True, metavar="OWNER/NAME=CLONE")
    parser.add_argument("--judge", nargs="+", required=True, metavar="OWNER/NAME=CLONE")
    parser.add_argument("--sizes", nargs="*", type=int, default=SIZES, help="before all histories")
    parser.add_argument("--chart", type=Path, metavar="OUT.svg", help="draw the curves here")
    parser.add_argument("--keep-strings", action="store_true", help="mine without masking")
    options = parser.parse_args()
    flags = ["--keep-strings"] if options.keep_strings else []
    mbhmpi, work = options.mbhmpi, options.work
    if set(map(name_of, options.learn)) & set(map(name_of, options.judge)):
        parser.error("a project that judges the rules must not be learned from")
    warnings.simplefilter("ignore")
    work.mkdir(parents=True, exist_ok=True)

    extracts = [extract_of(source, mbhmpi, work, flags) for source in sorted(options.learn)]
    random.Random(0).shuffle(extracts)
    by_project = {name_of(source): bugs_of(source, work) for source in options.judge}
    bugs = [bug for own in by_project.values() for bug in own]

    print(f"{'':28}{'bugs':>6}" + "".join(f"{limit:8}" for limit in LIMITS))
    pack, curve = work / "mined.mbr", {}
    for size in [*(size for size in options.sizes if size < len(extracts)), len(extracts)]:
        pack.unlink(missing_ok=True)
        run(mbhmpi, "mine", "--general", *flags, *extracts[:size], "-o", pack)
        curve[size] = recall(bugs, mbhmpi, pack)
        show(f"mined from {size}", bugs, curve[size])
    for name, own in by_project.items():
        if own:
            show(name, own, recall(own, mbhmpi, pack))

    if options.chart:
        lines = [
            Series(f"Among the best {n} of a function", [(x, y[n]) for x, y in curve.items()])
            for n in TARGETS
        ]
        options.chart.write_text(chart(lines))
    return 0 if all(curve[len(extracts)][n] >= least for n, least in TARGETS.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
