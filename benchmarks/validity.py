"""Has CPython compile a seeded sample of mutants, each as a whole file.

    python3 benchmarks/validity.py target/release/mbhmpi PATH... --rules std:inspect

Exits 1 if it refuses one.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tokenize
import warnings
from pathlib import Path
from typing import Any


def refusal(mutant: dict[str, Any]) -> SyntaxError | None:
    path = Path(mutant["file"])
    with path.open("rb") as file:
        encoding, _ = tokenize.detect_encoding(file.readline)
    source = path.read_bytes()
    replacement = mutant["replacement"].encode(encoding.replace("utf-8-sig", "utf-8"))
    mutated = source[: mutant["start"]] + replacement + source[mutant["end"] :]
    try:
        compile(mutated, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi")
    parser.add_argument("paths", nargs="+", metavar="PATH", help="code that this Python compiles")
    parser.add_argument("--rules", required=True)
    parser.add_argument("--sample", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    command = [
        options.mbhmpi,
        "mutants",
        "--all-files",
        "--json",
        "--rules",
        options.rules,
        *options.paths,
    ]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    sample = random.Random(options.seed).sample(lines, min(options.sample, len(lines)))
    refused = 0
    for line in sample:
        if error := refusal(json.loads(line)):
            print(f"{error}: {line.decode()}")
            refused += 1
    print(f"{len(lines)} mutants, {len(sample)} compiled, {refused} refused")
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
