"""Counts the real bugs that the default mutants of `run` re-create, beside the first release's.

    python3 benchmarks/default_pack.py MBHMPI BUGS.jsonl...

real_bugs.py writes BUGS.jsonl, and its test of a re-created bug is used here. The first release
tested all of std:classic and each function's best three of std:mined. Those two packs are read from
this repository's history. Exits 1 if today's default is more than one point behind.
"""

from __future__ import annotations

import argparse
import ast
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from real_bugs import parse

FIRST_RELEASE = "1ba91d1"

# The index of a bug, and the start, end and replacement of a mutant of its fixed code.
Mutant = tuple[int, int, int, str]


def listed(binary: Path, folder: Path, *flags: str) -> set[Mutant]:
    command = [str(binary), "mutants", ".", "--json", *flags]
    lines = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return {
        (int(Path(mutant["file"]).stem), mutant["start"], mutant["end"], mutant["replacement"])
        for mutant in map(json.loads, lines.splitlines())
    }


def first_release(binary: Path, folder: Path) -> set[Mutant]:
    for name in ("classic.mbr", "mined.mbr"):
        show = ["git", "show", f"{FIRST_RELEASE}:rules/{name}"]
        (folder / name).write_bytes(subprocess.check_output(show, cwd=Path(__file__).parent))
    classic = listed(binary, folder, "--rules", "classic.mbr")
    return classic | listed(binary, folder, "--rules", "mined.mbr", "--limit-per-function", "3")


def those_that_are_bugs(mutants: set[Mutant], bugs: list[dict[str, str]]) -> set[Mutant]:
    wanted = [ast.dump(parse(bug["buggy"])) for bug in bugs]

    def is_bug(index: int, start: int, end: int, replacement: str) -> bool:
        fixed = bugs[index]["fixed"].encode()
        text = fixed[:start] + replacement.encode() + fixed[end:]
        return ast.dump(parse(text.decode())) == wanted[index]

    return {mutant for mutant in mutants if is_bug(*mutant)}


def measure(binary: Path, bugs: list[dict[str, str]]) -> list[int]:
    """The bugs, those re-created then and now, and the mutants then and now."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index, bug in enumerate(bugs):
            (folder / f"{index}.py").write_bytes(bug["fixed"].encode())
        defaults = [first_release(binary, folder), listed(binary, folder, "--for-run")]
    hits = those_that_are_bugs(defaults[0] | defaults[1], bugs)
    recreated = [len({index for index, *_ in mutants & hits}) for mutants in defaults]
    return [len(bugs), *recreated, *map(len, defaults)]


def print_row(name: str, row: list[int]) -> None:
    bugs, then, now, mutants_then, mutants_now = row
    shares = f"{then} ({then / bugs:.1%}) | {now} ({now / bugs:.1%})"
    print(f"| {name} | {bugs} | {shares} | {mutants_then / bugs:.1f} | {mutants_now / bugs:.1f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("bugs", type=Path, nargs="+")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| history | bugs | first release | now | mutants a function then | now |")
    print("|---|---|---|---|---|---|")
    rows = []
    for path in arguments.bugs:
        bugs = [json.loads(line) for line in path.read_text().splitlines()]
        rows.append(measure(arguments.mbhmpi.resolve(), bugs))
        print_row(path.stem, rows[-1])
    total = [sum(column) for column in zip(*rows)]
    print_row("all", total)
    return int(total[1] - total[2] > total[0] / 100)


if __name__ == "__main__":
    sys.exit(main())
