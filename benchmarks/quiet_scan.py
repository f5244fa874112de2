"""Measures how much `scan` says where it should say little, and whether it speaks when it should.

    python3 benchmarks/quiet_scan.py like MBHMPI CLONE... > FINDINGS.tsv
    python3 benchmarks/quiet_scan.py pack MBHMPI CLONE... [--sample N]

`like` checks out each of a history's 10 latest fixes and runs `scan --like` on it. It prints the
findings, with room for a label and a reason. `pack` mines the whole history and scans the same
tree. It then undoes, one at a time, the fixes that `regress --list` can undo, and scans the files
that this changed. Each exits with 1 if its target is missed.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

LATEST = 10
MAX_FINDINGS_A_FIX = 0.25
MIN_FLAGGED = 0.5


def git(clone: Path, *arguments: str | Path) -> None:
    subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True)


def lines_of(mbhmpi: Path, clone: Path, *arguments: str | Path) -> list[Any]:
    command = [mbhmpi, *arguments, "--json"]
    done = subprocess.run(command, cwd=clone, capture_output=True, check=False)
    # A tree may have files that do not parse, and the findings in the others still count.
    if done.returncode not in (0, 1) and b"the scan is incomplete" not in done.stderr:
        sys.exit(f"{arguments[0]} exited with {done.returncode}:\n{done.stderr.decode()}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def like(mbhmpi: Path, clone: Path) -> Counter[str]:
    total: Counter[str] = Counter()
    for fix in lines_of(mbhmpi, clone, "regress", "--list")[:LATEST]:
        git(clone, "checkout", "--force", fix["commit"])
        findings = lines_of(mbhmpi, clone, "scan", "--like", "HEAD")
        total.update(fixes=1, findings=len(findings))
        for finding in findings:
            print(f"{fix['reference']}\t{finding['file']}:{finding['line']}\t\t", flush=True)
    return total


def pack(mbhmpi: Path, clone: Path, sample: int | None) -> Counter[str]:
    rules, compiled = clone.with_name("own.mbr"), clone.with_name("own.mbc")
    [mined] = lines_of(mbhmpi, clone, "mine", ".", "-o", rules)
    subprocess.run([mbhmpi, "compile", rules, "-o", compiled], capture_output=True, check=True)
    fixes = [fix for fix in lines_of(mbhmpi, clone, "regress", "--list") if fix["undo"]]
    total = Counter(
        operators=sum(operator["specific"] for operator in mined["operators"]),
        findings=len(lines_of(mbhmpi, clone, "scan", "--rules", compiled)),
        undoable=len(fixes),
    )
    for fix in random.Random(0).sample(fixes, min(sample or len(fixes), len(fixes))):
        saved = {edit["file"]: (clone / edit["file"]).read_bytes() for edit in fix["undo"]}
        for edit in sorted(fix["undo"], key=lambda edit: -edit["start"]):
            file = clone / edit["file"]
            code, new = file.read_bytes(), edit["replacement"].encode()
            file.write_bytes(code[: edit["start"]] + new + code[edit["end"] :])
        findings = lines_of(mbhmpi, clone, "scan", *saved, "--rules", compiled)
        total.update(undone=1, flagged=bool(findings))
        for name, code in saved.items():
            (clone / name).write_bytes(code)
    return total


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("task", choices=["like", "pack"])
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, metavar="N", help="undo so many fixes of each")
    options = parser.parse_args()
    mbhmpi, total = options.mbhmpi.resolve(), Counter[str]()
    if options.task == "like":
        print("fix\tplace\tlabel\treason")
    for history in options.clones:
        with tempfile.TemporaryDirectory() as scratch:
            clone = Path(scratch, "clone")
            git(Path(scratch), "clone", "--shared", history.resolve(), clone)
            is_like = options.task == "like"
            own = like(mbhmpi, clone) if is_like else pack(mbhmpi, clone, options.sample)
        print(history, dict(own), file=sys.stderr, flush=True)
        total.update(own)
    print("all", dict(total), file=sys.stderr)
    if options.task == "like":
        return int(total["findings"] > MAX_FINDINGS_A_FIX * total["fixes"])
    return int(total["findings"] > 0 or total["flagged"] < MIN_FLAGGED * total["undone"])


if __name__ == "__main__":
    sys.exit(main())
