"""Times `mbhmpi mine` beside `git log -p`, and against ten times as many edits.

    python3 benchmarks/mining.py target/release/mbhmpi CLONE...

Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cost import Cost, measure

MAX_TIME_OVER_GIT = 1
MAX_MEGABYTES = 1000
MAX_GROWTH_FOR_TEN_TIMES = 15


@dataclass(frozen=True)
class Benchmark:
    mbhmpi: str
    git: str
    repeats: int
    scratch: Path

    def mine(self, source: Path) -> tuple[Cost, int]:
        """The best run, and the number of edits that it learned from."""
        output = self.scratch / "mined.json"
        command = [self.mbhmpi, "mine", str(source), "--json"]
        cost = min(measure(command, output) for _ in range(self.repeats))
        return cost, json.loads(output.read_bytes())["learned"]["edits"]

    def beside_git(self, clone: Path) -> bool:
        command = [self.git, "-C", str(clone), "log", "-p", "--", "*.py"]
        log = min(measure(command) for _ in range(self.repeats))
        mine, edits = self.mine(clone)
        ratio = mine.seconds / log.seconds
        print(
            f"{clone}: {edits} edits in {mine.seconds:.2f} s ({mine.cpu_seconds:.2f} s of CPU) and "
            f"{mine.megabytes:.0f} MB; git log {log.seconds:.2f} s; ratio {ratio:.2f}",
            flush=True,
        )
        return ratio <= MAX_TIME_OVER_GIT and mine.megabytes < MAX_MEGABYTES

    def pairs(self, clone: Path) -> Iterator[str]:
        """A line of JSON for each Python file that a commit with "fix" in its message modified."""

        def git(*arguments: str) -> str:
            output = subprocess.check_output([self.git, "-C", str(clone), *arguments])
            return output.decode(errors="replace")

        flags = "--raw --no-abbrev --no-renames --diff-filter=M --format= -i --grep=fix"
        for row in git("log", *flags.split(), "--", "*.py", ":!*test*").splitlines():
            buggy, fixed = (git("cat-file", "blob", blob) for blob in row.split()[2:4])
            yield json.dumps({"buggy": buggy, "fixed": fixed}) + "\n"

    def growth(self, clones: Sequence[Path]) -> bool:
        """Files of pairs, so that no fixed cost of reading a history flatters the larger run."""
        whole, tenth = self.scratch / "whole.jsonl", self.scratch / "tenth.jsonl"
        with whole.open("w") as every, tenth.open("w") as some:
            for index, pair in enumerate(pair for clone in clones for pair in self.pairs(clone)):
                every.write(pair)
                if index % 10 == 0:
                    some.write(pair)
        (small, few), (large, many) = self.mine(tenth), self.mine(whole)
        growth = 10 * (large.seconds / many) / (small.seconds / few)
        print(
            f"{few} edits in {small.seconds:.2f} s, {many} in {large.seconds:.2f} s: "
            f"ten times the edits cost {growth:.1f} times the time"
        )
        return growth <= MAX_GROWTH_FOR_TEN_TIMES


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", help="a release build")
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--git", default="git", help="the git to compare with")
    parser.add_argument("--repeats", type=int, default=3, help="the best of these runs counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options.mbhmpi, options.git, options.repeats, Path(scratch))
        reached = [benchmark.beside_git(clone) for clone in options.clones]
        reached.append(benchmark.growth(options.clones))
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
