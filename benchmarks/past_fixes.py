"""Counts the past fixes that git, a crude merge and `mbhmpi regress` can each undo on today's code.

    python3 benchmarks/past_fixes.py target/release/mbhmpi WORK_TREE... [--sample N]

It uses git and CPython's parser, and owes nothing to mbhmpi's own parser or miner. It takes the
commits whose subject says that they fix something, and that changed one to three functions which
still exist under the same names. Of those it counts:

    git     what `git apply -R` can undo today
    crude   what a merge of each function can, on text that `ast.unparse` has made uniform, or
            failing that a search for each changed run of lines
    ours    where `regress --list` has an undoing that changes one of those functions
    both    those of `crude` among `ours`
    same    those of `both` where the two leave the functions alike
    broken  undoings that do not compile

The fixes that only the crude merge undoes are listed with the reason that `regress` gives.
`--sample` prints that many undoings which only `regress` reaches, each after its fix, to be labelled.
Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import ast
import difflib
import json
import random
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from real_bugs import CHORE, FIX, FUNCTIONS, NOT_PRODUCT, parse

COMPOUND = (
    *FUNCTIONS,
    ast.If,
    ast.For,
    ast.AsyncFor,
    ast.While,
    ast.With,
    ast.AsyncWith,
    ast.Try,
    ast.ExceptHandler,
    ast.ClassDef,
)
MAX_CHANGED = 3
# Each count must be this many times another.
TARGETS = [("ours", 1.4, "crude"), ("both", 0.95, "crude"), ("same", 0.9, "both")]


class Function(NamedTuple):
    """A function that a fix changed, in four versions."""

    file: str
    name: str
    buggy: str
    fixed: str
    today: str
    crudely_undone: str | None


class Fix(NamedTuple):
    commit: str
    title: str
    functions: list[Function]
    git_undoes: bool

    @property
    def is_crude(self) -> bool:
        return all(function.crudely_undone for function in self.functions)


def git(root: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", root, *arguments], capture_output=True, check=False).stdout


def named_functions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.AST]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from named_functions(child, f"{prefix}{child.name}.")
        elif isinstance(child, (ast.If, ast.Try)):
            yield from named_functions(child, prefix)


def functions(source: Any) -> dict[str, str]:
    """The uniform text of each function in some text or bytes."""
    tree = parse(source)
    for node in ast.walk(tree):
        if isinstance(node, COMPOUND) and not node.body:
            node.body = [ast.Pass()]
    return {name: ast.unparse(node) + "\n" for name, node in named_functions(tree)}


def by_merge(today: str, fixed: str, buggy: str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip("abc", (today, fixed, buggy)):
            Path(folder, name).write_text(text)
        command = ["git", "merge-file", "-p", "a", "b", "c"]
        merge = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return merge.stdout if merge.returncode == 0 else None


def by_lines(*texts: str) -> str | None:
    """Each changed run must stand once, at any indentation. A deletion hangs on the line above."""
    today, fixed, buggy = (text.splitlines() for text in texts)

    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    matcher = difflib.SequenceMatcher(None, fixed, buggy, autojunk=False)
    for tag, a, b, c, d in reversed(matcher.get_opcodes()):
        if tag == "equal":
            continue
        if a == b:
            a, c = a - 1, c - 1
        wanted, bare = [line.strip() for line in fixed[a:b]], [line.strip() for line in today]
        places = [at for at in range(len(today)) if bare[at : at + b - a] == wanted]
        if len(places) != 1:
            return None
        shift = indent(today[places[0]]) - indent(fixed[a])
        old = [" " * (indent(line) + shift) + line.strip() for line in buggy[c:d]]
        today[places[0] : places[0] + b - a] = old
    return "\n".join(today) + "\n"


def crudely_undone(today: str, fixed: str, buggy: str) -> str | None:
    merged = by_merge(today, fixed, buggy) or by_lines(today, fixed, buggy) or ""
    try:
        [text] = functions(merged).values()
    except (SyntaxError, ValueError):
        return None
    return text if text != today else None


def homes_of_functions(root: Path) -> dict[str, dict[str, str]]:
    """For each name, the text of today's function in each file that has one."""
    homes: dict[str, dict[str, str]] = defaultdict(dict)
    for file in git(root, "ls-files", "*.py").decode().splitlines():
        if not NOT_PRODUCT.search(file):
            with suppress(SyntaxError, ValueError):
                for name, text in functions((root / file).read_bytes()).items():
                    homes[name][file] = text
    return homes


def past_fixes(root: Path) -> Iterator[Fix]:
    def at(blob: str) -> dict[str, str]:
        return functions(git(root, "cat-file", "blob", blob))

    homes = homes_of_functions(root)
    log = git(
        root, "log", "--no-merges", "--no-renames", "--raw", "--no-abbrev", "--format=%x00%H %s"
    )
    for entry in log.decode(errors="replace").split("\0")[1:]:
        head, *rows = entry.strip().split("\n")
        commit, title = head[:40], head[41:]
        files = [
            row.split()
            for row in rows
            if row.endswith(".py") and not NOT_PRODUCT.search(row.split("\t")[-1])
        ]
        is_small = 1 <= len(files) <= MAX_CHANGED and all(row[4] == "M" for row in files)
        if not FIX.search(title) or CHORE.search(title) or not is_small:
            continue
        try:
            versions = [(row[-1], at(row[2]), at(row[3])) for row in files]
        except (SyntaxError, ValueError):
            continue
        changed = [
            (file, name, old[name], new[name])
            for file, old, new in versions
            for name in old
            if new.get(name, old[name]) != old[name]
        ]
        if not 1 <= len(changed) <= MAX_CHANGED or any(
            name not in homes for _, name, *_ in changed
        ):
            continue
        found = []
        for file, name, buggy, fixed in changed:
            home = max(
                homes[name],
                key=lambda path: (path.endswith(file), Path(path).name == Path(file).name),
            )
            today = homes[name][home]
            found.append(
                Function(home, name, buggy, fixed, today, crudely_undone(today, fixed, buggy))
            )
        patch = git(root, "diff", f"{commit}^", commit, "--", *(row[-1] for row in files))
        reverse = ["git", "-C", str(root), "apply", "-R", "--check"]
        applied = subprocess.run(reverse, input=patch, capture_output=True, check=False)
        yield Fix(commit, title, found, applied.returncode == 0)


def edited_files(root: Path, edits: list[dict[str, Any]]) -> dict[str, bytes]:
    """The bytes of each file after the `undo` of a line of `regress --json`."""
    files = {edit["file"]: (root / edit["file"]).read_bytes() for edit in edits}
    for edit in sorted(edits, key=lambda edit: -edit["start"]):
        text = files[edit["file"]]
        files[edit["file"]] = (
            text[: edit["start"]] + edit["replacement"].encode() + text[edit["end"] :]
        )
    return files


def undoings(binary: Path, root: Path, fixes: Iterable[Fix]) -> dict[str, Any]:
    command = [
        str(binary),
        "regress",
        "--list",
        "--json",
        *(f"--commit={fix.commit}" for fix in fixes),
    ]
    lines = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout.splitlines()
    return {row["commit"]: row for row in map(json.loads, lines)}


def our_versions(root: Path, fix: Fix, edits: list[dict[str, Any]]) -> list[str]:
    """Each function of the fix after the edits. Raises if a file does not compile."""
    files = edited_files(root, edits)
    for file, text in files.items():
        compile(text, file, "exec")
    undone = {file: functions(text) for file, text in files.items()}
    return [undone.get(one.file, {}).get(one.name, one.today) for one in fix.functions]


def difference(old: str, new: str) -> str:
    return "".join(list(difflib.unified_diff(old.splitlines(True), new.splitlines(True)))[2:])


def for_labelling(fix: Fix, ours: list[str]) -> str:
    parts = (
        f"--- the fix of {one.name}\n{difference(one.buggy, one.fixed)}--- undone today\n{difference(one.today, text)}"
        for one, text in zip(fix.functions, ours)
    )
    return f"=== {fix.commit[:10]} {fix.title}\n{''.join(parts)}"


def compare(binary: Path, root: Path, fixes: list[Fix]) -> tuple[Counter[str], list[str]]:
    """The counts, and the undoings that only `regress` reaches."""
    counts: Counter[str] = Counter()
    rows, only_ours = undoings(binary, root, fixes), []
    for fix in fixes:
        counts.update(fixes=1, git=int(fix.git_undoes), crude=int(fix.is_crude))
        row = rows.get(fix.commit, {"undo": [], "reason": "it was left out"})
        try:
            ours = our_versions(root, fix, row["undo"])
        except (SyntaxError, ValueError):
            counts["broken"] += 1
            continue
        if ours == [one.today for one in fix.functions]:
            if fix.is_crude:
                print(f"  only crude: {fix.commit[:10]} {row['reason'] or 'other code is undone'}")
        elif fix.is_crude:
            is_same = ours == [one.crudely_undone for one in fix.functions]
            counts.update(ours=1, both=1, same=int(is_same))
        else:
            counts["ours"] += 1
            only_ours.append(for_labelling(fix, ours))
    return counts, only_ours


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("work_trees", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=0)
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    only_ours = []
    for root in arguments.work_trees:
        counts, own = compare(arguments.binary.resolve(), root, list(past_fixes(root)))
        print(root.name, json.dumps(counts))
        total.update(counts)
        only_ours += own
    print(*random.Random(0).sample(only_ours, min(arguments.sample, len(only_ours))), sep="\n")
    print("in all", json.dumps(total))
    for count, least, other in TARGETS:
        print(
            f"{count} is {total[count] / max(total[other], 1):.2f} times {other}; the target is {least}"
        )
    return int(
        total["broken"] > 0
        or any(total[count] < least * total[other] for count, least, other in TARGETS)
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(main())
