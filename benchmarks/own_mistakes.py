"""Measures the operators for a project's own mistakes.

    python3 benchmarks/own_mistakes.py count MBHMPI OWNER/NAME=CLONE...
    python3 benchmarks/own_mistakes.py sample MBHMPI OWNER/NAME=CLONE... > SAMPLE.tsv
    python3 benchmarks/own_mistakes.py later MBHMPI OWNER/NAME=CLONE... [--standard PACK]

`count` says how many each history gives. `sample` draws 40 of them at random, to be read and
labelled. `later` mines the earlier two thirds of each history's fixes, and counts the later
bugs that are among a function's 10 heaviest mutants, with the standard pack alone and with the mined
one added. `later` exits with 1 if the mined pack loses a bug.
"""

from __future__ import annotations

import argparse
import datetime
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

SAMPLE_SIZE = 40
LIMIT = 10


def run(*command: str) -> list[Any]:
    output = subprocess.run([*command, "--json"], capture_output=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def mine(mbhmpi: str, source: str) -> tuple[int, list[dict[str, Any]]]:
    """The number of fixes, and the specific operators."""
    [mined] = run(mbhmpi, "mine", source)
    return mined["sources"][0]["fixes"], [own for own in mined["operators"] if own["specific"]]


def count(mbhmpi: str, sources: Sequence[str]) -> None:
    for source in sources:
        fixes, operators = mine(mbhmpi, source)
        named = sum(bool(operator["own_names"]) for operator in operators)
        print(f"{source}: {len(operators)} operators from {fixes} fixes, {named} in its own names")


def sample(mbhmpi: str, sources: Sequence[str], seed: int) -> None:
    operators = [operator for source in sources for operator in mine(mbhmpi, source)[1]]
    print("fix\toperator\tlabel\treason")
    for operator in random.Random(seed).sample(operators, min(SAMPLE_SIZE, len(operators))):
        print(f"{operator['references'][0]}\t{operator['name']}\t\t")


def recreated(mbhmpi: str, source: str, since: datetime.date, *packs: str) -> tuple[int, int]:
    """How many of the bugs since that day the packs re-create, and how many there are."""
    rules = [f"--rules={pack}" for pack in packs]
    [found] = run(mbhmpi, "eval", source, f"--since={since}", *rules)
    return next(it["recreated"] for it in found["recall"] if it["limit"] == LIMIT), found["bugs"]


def later(mbhmpi: str, sources: Sequence[str], standard: str) -> bool:
    totals = [0, 0, 0]
    for source in sources:
        dates = sorted(fix["date"][:10] for fix in run(mbhmpi, "fixes", source))
        last = datetime.date.fromisoformat(dates[2 * len(dates) // 3])
        since = last + datetime.timedelta(days=1)
        with tempfile.TemporaryDirectory() as scratch:
            pack = str(Path(scratch, "own.mbr"))
            run(mbhmpi, "mine", source, f"--until={last}", "-o", pack)
            alone, bugs = recreated(mbhmpi, source, since, standard)
            added, _ = recreated(mbhmpi, source, since, standard, pack)
        print(f"{source}: of {bugs} bugs after {last}, {alone} alone and {added} with its own pack")
        totals = [total + own for total, own in zip(totals, (bugs, alone, added))]
    print("all: of {} bugs, {} alone and {} with each project's own pack".format(*totals))
    return totals[2] >= totals[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("task", choices=["count", "sample", "later"])
    parser.add_argument("mbhmpi")
    parser.add_argument("sources", nargs="+", metavar="OWNER/NAME=CLONE")
    parser.add_argument("--seed", type=int, default=1, help="of the sample")
    parser.add_argument("--standard", default="std:mined", help="the pack to add to")
    options = parser.parse_args()
    if options.task == "sample":
        sample(options.mbhmpi, options.sources, options.seed)
        return 0
    if options.task == "count":
        count(options.mbhmpi, options.sources)
        return 0
    return int(not later(options.mbhmpi, options.sources, options.standard))


if __name__ == "__main__":
    sys.exit(main())
