"""Counts the real gaps among the first items of `mbhmpi results`.

    python3 benchmarks/survivors.py MBHMPI PROJECT... [--top N]

Each PROJECT is a directory in which `mbhmpi run` has finished. survivors/README.md says which
projects and files, and how the labels in survivors/ were given. An item takes the label of its first
mutant that has one. An item without a label is printed, and counts as no real gap. Exits 1 if a
project is under 80%.
"""

from __future__ import annotations

import argparse
import csv
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

LEAST_SHARE = 0.8
COLUMNS = ["real", "real, not covered", "repeat", "equivalent", "noise", "no label"]


def items(binary: Path, project: Path) -> list[str]:
    """What `results` prints for each gap."""
    output = subprocess.check_output([binary, "results"], cwd=project, text=True)
    return [item for item in output.split("\n\n") if mutant_ids(item)]


def mutant_ids(item: str) -> list[str]:
    return re.findall(r"^  ([0-9a-f]{12})  ", item, re.MULTILINE)


def tally(top: list[str], labels: dict[str, dict[str, str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    tests = set()
    for item in top:
        row = next((labels[id] for id in mutant_ids(item) if id in labels), None)
        if row is None:
            print(item, end="\n\n", file=sys.stderr)
            counts["no label"] += 1
        elif row["label"] != "real":
            counts[row["label"]] += 1
        elif row["why"] in tests:
            counts["repeat"] += 1
        else:
            tests.add(row["why"])
            counts["real"] += 1
            counts["real, not covered"] += "\n  Run by " not in item and "  No test " in item
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--top", type=int, default=30, help="how many items count")
    arguments = parser.parse_args()
    labels = {}
    for path in Path(__file__).with_suffix("").glob("*.tsv"):
        with path.open(newline="") as file:
            labels.update({row["mutant"]: row for row in csv.DictReader(file, delimiter="\t")})
    print("| project | gaps |", " | ".join(COLUMNS), f"| real of the first {arguments.top} |")
    print("|---" * (len(COLUMNS) + 3) + "|")
    shares = []
    for project in arguments.projects:
        gaps = items(arguments.mbhmpi.resolve(), project)
        top = gaps[: arguments.top]
        counts = tally(top, labels)
        shares.append(counts["real"] / len(top))
        cells = " | ".join(str(counts[column]) for column in COLUMNS)
        print(f"| {project.name} | {len(gaps)} | {cells} | {shares[-1]:.0%} |")
    return int(min(shares) < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
