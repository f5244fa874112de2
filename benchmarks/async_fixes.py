"""Checks that each operator of std:async re-creates the bug of a fix that it cites.

    python3 benchmarks/async_fixes.py target/release/mbhmpi ANYIO_CLONE TRIO_CLONE

The operator is run on the files as the fix left them. It re-creates the bug if a mutant's tree equals
that of the file before the fix, or failing that of every function that the mutant changes. Imports,
annotations and docstrings are left out of the comparison. Exits 1 if an operator re-creates no bug.
"""

from __future__ import annotations

import argparse
import ast
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

OUTCOMES = ["no", "in part", "the function", "the file"]


class Plain(ast.NodeTransformer):
    """Drops what a mutant never changes."""

    def visit(self, node: ast.AST) -> ast.AST | None:
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or isinstance(node, (ast.Import, ast.ImportFrom)):
            return None
        for field in ("annotation", "returns"):
            if hasattr(node, field):
                setattr(node, field, None)
        return self.generic_visit(node)


def functions(tree: ast.AST, path: str = "") -> Iterator[tuple[str, str]]:
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield f"{path}.{node.name}", ast.dump(node)
        else:
            yield from functions(node, f"{path}.{getattr(node, 'name', '')}")


def outcome(mutant: bytes, fixed: bytes, buggy: bytes) -> int:
    trees = [Plain().generic_visit(ast.parse(source)) for source in (mutant, fixed, buggy)]
    if ast.dump(trees[0]) == ast.dump(trees[2]):
        return OUTCOMES.index("the file")
    in_mutant, in_fixed, in_buggy = (set(functions(tree)) for tree in trees)
    changed = in_mutant - in_fixed
    if changed and changed <= in_buggy:
        return OUTCOMES.index("the function")
    by_the_fix = {name for name, _ in in_fixed - in_buggy}
    return OUTCOMES.index("in part" if any(name in by_the_fix for name, _ in changed) else "no")


def git(clone: str, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout


def commit_of(clone: str, reference: str) -> str:
    if "@" in reference:
        return reference.partition("@")[2]
    number = reference.partition("#")[2]
    log = git(clone, "log", "--first-parent", "--format=%H %s").decode().splitlines()
    marks = (f"(#{number})", f"pull request #{number} ")
    return next(line.split()[0] for line in log if any(mark in line for mark in marks))


def outcomes(mbhmpi: str, operator: str, clone: str, commit: str) -> Iterator[int]:
    names = git(clone, "diff", "--name-only", "--diff-filter=M", f"{commit}^", commit, "--", "*.py")
    for name in names.decode().splitlines():
        fixed, buggy = (git(clone, "show", f"{at}:{name}") for at in (commit, f"{commit}^"))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "fixed.py")
            path.write_bytes(fixed)
            command = [mbhmpi, "mutants", "--json", "--rules", "std:async", str(path)]
            listing = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        for mutant in map(json.loads, listing.splitlines()):
            if mutant["operator"] == operator:
                text = mutant["replacement"].encode()
                yield outcome(
                    fixed[: mutant["start"]] + text + fixed[mutant["end"] :], fixed, buggy
                )


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    for name in ("mbhmpi", "anyio", "trio"):
        parser.add_argument(name)
    options = parser.parse_args()

    command = [options.mbhmpi, "operators", "--json", "std:async"]
    listing = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    failures = 0
    for operator in map(json.loads, listing.splitlines()):
        best = 0
        for reference in operator["seen"]:
            clone = options.anyio if "/anyio" in reference else options.trio
            commit = commit_of(clone, reference)
            found = max(outcomes(options.mbhmpi, operator["name"], clone, commit), default=0)
            print(f"{operator['name']:32} {reference:28} {OUTCOMES[found]}")
            best = max(best, found)
        failures += best == 0
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
