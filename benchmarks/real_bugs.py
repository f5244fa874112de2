"""Picks real bugs from a history, and counts how many a pack re-creates or `mine` learns.

    python3 benchmarks/real_bugs.py extract|extract-larger CLONE... > BUGS.jsonl
    python3 benchmarks/real_bugs.py recall BUGS.jsonl MBHMPI [FLAGS OF `mutants`...]
    python3 benchmarks/real_bugs.py relearn BUGS.jsonl MBHMPI

It uses CPython's parser, and owes nothing to mbhmpi's own parser or miner.

A small bug is a commit whose subject says that it fixes something, and that changes one statement
of one function in one file, tests aside. A larger bug changes two to five statements of one
function. Each line of BUGS.jsonl holds that function, `buggy` and `fixed`.

`recall` counts a bug as re-created when some mutant of `fixed` has the syntax tree of `buggy`.

`relearn` mines each pair alone, renames the function's variables and drops its comments, and asks
for the bug among the three heaviest mutants.
"""

from __future__ import annotations

import ast
import builtins
import json
import re
import subprocess
import sys
import tempfile
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from os.path import commonprefix
from pathlib import Path
from typing import Any

FIX = re.compile(
    r"\b(fix(e[sd]|ing)?|bug(fix)?|regression|crash|incorrect(ly)?|wrong)\b", re.IGNORECASE
)
CHORE = re.compile(
    r"typo|spell|\bdoc|lint|flake|pep ?8|mypy|typing|type.?hint|annotat|style|format|comment"
    r"|\btests?\b|warning|deprecat|message|revert|merge|coverage",
    re.IGNORECASE,
)
NOT_PRODUCT = re.compile(
    r"(^|/)(tests?|testing|testsuite|docs?|examples?|demos?|benchmarks?)/|test_|_test\.py|setup\.py"
)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
MARGIN_LINES = 3
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def parse(source: str) -> ast.Module:
    """The tree without docstrings, annotations and `pass`, none of which changes behaviour."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, FUNCTIONS):
            node.returns = None
        elif isinstance(node, ast.Constant):
            node.kind = None
        for field in BLOCKS[:3]:
            block = getattr(node, field, None)
            if isinstance(block, list):
                block[:] = [statement for statement in block if not is_inert(statement)]
    return tree


def is_inert(node: ast.AST) -> bool:
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def header(node: ast.AST) -> list[str]:
    fields = [
        value
        for name, value in ast.iter_fields(node)
        if not (name in BLOCKS and isinstance(value, list))
    ]
    flat = [item for value in fields for item in (value if isinstance(value, list) else [value])]
    return [type(node).__name__] + [
        ast.dump(item) if isinstance(item, ast.AST) else repr(item) for item in flat
    ]


def edits(old: ast.AST, new: ast.AST, inside: Any = None) -> Iterator[Any]:
    """For each statement that differs, the outermost pair of functions around it, or None."""
    if inside is None and isinstance(old, FUNCTIONS) and isinstance(new, FUNCTIONS):
        inside = (old, new)
    if header(old) != header(new):
        yield inside
    for field in BLOCKS:
        before, after = getattr(old, field, None), getattr(new, field, None)
        if not isinstance(before, list) or not isinstance(after, list):
            continue
        before, after = list(before), list(after)
        for end in (0, -1):
            while before and after and ast.dump(before[end]) == ast.dump(after[end]):
                del before[end], after[end]
        if len(before) == len(after) and all(type(a) is type(b) for a, b in zip(before, after)):
            for a, b in zip(before, after):
                yield from edits(a, b, inside)
        else:
            yield from [inside] * max(len(before), len(after))


def text_of(function: Any, source: str) -> str:
    first = min([function.lineno] + [decorator.lineno for decorator in function.decorator_list])
    return textwrap.dedent("\n".join(source.split("\n")[first - 1 : function.end_lineno])) + "\n"


def extract(git_dir: str, sizes: range = range(1, 2)) -> Iterator[dict[str, str]]:
    def git(*arguments: str) -> str:
        return subprocess.run(
            ["git", "-C", git_dir, *arguments], capture_output=True, check=True
        ).stdout.decode(errors="replace")

    seen = set()
    log = git(
        "log", "--no-merges", "--no-renames", "--raw", "--no-abbrev", "--format=%x00%H %s", "HEAD"
    )
    for entry in log.split("\0")[1:]:
        title, *rows = entry.strip().split("\n")
        files = [
            row.split()
            for row in rows
            if row.endswith(".py") and not NOT_PRODUCT.search(row.split("\t")[-1])
        ]
        if not FIX.search(title) or CHORE.search(title) or len(files) != 1 or files[0][4] != "M":
            continue
        try:
            old, new = (git("cat-file", "blob", blob) for blob in files[0][2:4])
            found = list(edits(parse(old), parse(new)))
            if len(found) not in sizes or len(set(found)) != 1 or found[0] is None:
                continue
            buggy, fixed = text_of(found[0][0], old), text_of(found[0][1], new)
            for function in (buggy, fixed):
                compile(function, "", "exec")
        except (SyntaxError, ValueError, subprocess.CalledProcessError):
            continue
        if (buggy, fixed) not in seen:
            seen.add((buggy, fixed))
            yield {"commit": title[:40], "buggy": buggy, "fixed": fixed}


@cache
def fingerprint(source: str) -> int:
    """Cached, as the mutants of one limit or pack are mostly those of the next."""
    return hash(ast.dump(parse(source)))


def differing(fixed: bytes, buggy: bytes) -> tuple[int, int]:
    """The bytes of `fixed` that a mutant must touch to become `buggy`, with a margin."""
    lines, others = fixed.splitlines(keepends=True), buggy.splitlines(keepends=True)
    first = len(commonprefix([lines, others]))
    last = len(lines) - len(commonprefix([lines[::-1], others[::-1]]))
    start, end = max(min(first, last) - MARGIN_LINES, 0), max(first, last) + MARGIN_LINES
    return sum(map(len, lines[:start])), sum(map(len, lines[:end]))


def recall(bugs: list[dict[str, str]], command: list[str]) -> tuple[int, float]:
    """The number of bugs re-created, and the mean number of mutants a function."""
    with tempfile.TemporaryDirectory() as folder:
        for index, bug in enumerate(bugs):
            Path(folder, f"{index}.py").write_bytes(bug["fixed"].encode())
        listing = subprocess.run(
            [command[0], "mutants", folder, "--all-files", "--json", *command[1:]],
            stdout=subprocess.PIPE,
            check=True,
        )
    mutants = defaultdict(list)
    for line in listing.stdout.splitlines():
        mutant = json.loads(line)
        mutants[int(Path(mutant["file"]).stem)].append(mutant)
    hits = 0
    for index, bug in enumerate(bugs):
        fixed, wanted = bug["fixed"].encode(), fingerprint(bug["buggy"])
        start, end = differing(fixed, bug["buggy"].encode())
        texts = (
            fixed[: m["start"]] + m["replacement"].encode() + fixed[m["end"] :]
            for m in mutants[index]
            if m["start"] <= end and start <= m["end"]
        )
        hits += any(fingerprint(text.decode()) == wanted for text in texts)
    return hits, sum(map(len, mutants.values())) / len(bugs)


def renamed(bug: dict[str, str]) -> dict[str, str]:
    trees = {side: ast.parse(bug[side]) for side in ("buggy", "fixed")}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    kept = {n.arg for n in nodes if isinstance(n, ast.arg)} | {
        n.name for n in nodes if isinstance(n, ast.ExceptHandler)
    }
    kept |= {name for n in nodes if isinstance(n, (ast.Global, ast.Nonlocal)) for name in n.names}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in assigned - kept:
            node.id += "_2"
    return {side: ast.unparse(tree) + "\n" for side, tree in trees.items()}


def with_globals(bug: dict[str, str]) -> dict[str, str]:
    """Defines, above the function, each name that only its buggy version reads."""
    buggy, fixed = (
        {n.id for n in ast.walk(ast.parse(bug[side])) if isinstance(n, ast.Name)}
        for side in ("buggy", "fixed")
    )
    head = "".join(f"{name} = object()\n" for name in sorted(buggy - fixed - set(dir(builtins))))
    return {side: head + bug[side] for side in ("buggy", "fixed")}


def relearns(bug: dict[str, str], binary: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        pair, pack = Path(folder, "pair.jsonl"), Path(folder, "pack.mbr")
        pair.write_text(json.dumps(bug) + "\n")
        if (
            subprocess.run(
                [binary, "mine", pair, "-o", pack], capture_output=True, check=False
            ).returncode
            or "\noperator " not in pack.read_text()
        ):
            return False
        try:
            return (
                recall([renamed(bug)], [binary, "--rules", str(pack), "--limit-per-function", "3"])[
                    0
                ]
                == 1
            )
        except subprocess.CalledProcessError:
            return False


def main(arguments: list[str]) -> None:
    warnings.simplefilter("ignore")
    if arguments[:1] in (["extract"], ["extract-larger"]) and len(arguments) > 1:
        for git_dir in arguments[1:]:
            for bug in extract(git_dir, range(1, 2) if arguments[0] == "extract" else range(2, 6)):
                print(json.dumps(bug))
    elif arguments[:1] == ["relearn"] and len(arguments) == 3:
        bugs = [json.loads(line) for line in Path(arguments[1]).read_text().splitlines()]
        hits = sum(relearns(with_globals(bug), arguments[2]) for bug in bugs)
        print(f"{hits} of {len(bugs)} bugs relearned ({hits / len(bugs):.1%})")
    elif arguments[:1] == ["recall"] and len(arguments) > 2:
        bugs = [json.loads(line) for line in Path(arguments[1]).read_text().splitlines()]
        hits, mean = recall(bugs, arguments[2:])
        print(
            f"{hits} of {len(bugs)} bugs re-created ({hits / len(bugs):.1%}) at {mean:.1f} mutants a function"
        )
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
