"""Pairs our mutants with ast-grep's matches, and has CPython say why each one left over is.

    python3 benchmarks/match_differences.py target/release/mbhmpi AST_GREP REWRITES.tsv CORPUS

Run it with a Python that can parse the corpus. Exits 1 if a difference has no known reason.
"""

from __future__ import annotations

import argparse
import ast
import json
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from cost import measure
from workload import add_arguments, as_ast_grep_rules, as_pack, copy_python_files, read_rewrites

ANNOTATIONS = ("annotation", "returns")


class Edit(NamedTuple):
    rule: int
    start: int
    end: int
    text: str

    def overlap(self, other: Edit) -> float:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return shared / (max(self.end, other.end) - min(self.start, other.start))


def read_edits(output: Path) -> dict[str, set[Edit]]:
    """Either tool's JSON, by file."""
    edits = defaultdict(set)
    for found in map(json.loads, output.read_bytes().splitlines()):
        rule = int((found.get("operator") or found["ruleId"]).removeprefix("any.r"))
        span = found["range"]["byteOffset"] if "range" in found else found
        edits[found["file"]].add(Edit(rule, span["start"], span["end"], found["replacement"]))
    return edits


def unpaired(ours: set[Edit], theirs: set[Edit]) -> tuple[set[Edit], set[Edit]]:
    """Our range may be wider or narrower than the match, so the closest ranges pair off first."""
    ours, theirs = ours - theirs, theirs - ours
    pairs = [(a.overlap(b), a, b) for a in ours for b in theirs if a.rule == b.rule]
    for overlap, mine, other in sorted(pairs, reverse=True):
        if overlap >= 0 and mine in ours and other in theirs:
            ours.remove(mine)
            theirs.remove(other)
    return ours, theirs


def named_arguments(call: ast.AST) -> int:
    if not isinstance(call, ast.Call):
        return 0
    return len(call.keywords) + sum(isinstance(value, ast.Starred) for value in call.args)


class Witness:
    """One file as CPython reads it."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.tree = ast.parse(source)
        starts = [0, 0, *accumulate(map(len, source.splitlines(keepends=True)))]
        self.spans = [
            (
                starts[node.lineno] + node.col_offset,
                starts[node.end_lineno or 0] + (node.end_col_offset or 0),
                node,
            )
            for node in ast.walk(self.tree)
            if isinstance(node, (ast.expr, ast.stmt, ast.arg))
        ]

    def around(self, edit: Edit) -> list[ast.AST]:
        """The innermost node that holds the edit, then those around it."""
        return [
            node
            for start, end, node in reversed(self.spans)
            if start <= edit.start and edit.end <= end
        ] + [self.tree]

    def after(self, edit: Edit) -> str | None:
        """The tree of the edited file, if that compiles."""
        edited = self.source[: edit.start] + edit.text.encode() + self.source[edit.end :]
        try:
            compile(edited, "", "exec", dont_inherit=True)
        except SyntaxError:
            return None
        return ast.dump(ast.parse(edited))

    def why_only_ours(self, edit: Edit) -> str | None:
        node, parent, *_ = (node for node in self.around(edit) if not isinstance(node, ast.Name))
        if isinstance(node, ast.Compare) and len(node.ops) > 1:
            return "a link of a chained comparison"
        if isinstance(node, ast.Call) and list(map(type, node.args)) == [ast.GeneratorExp]:
            return "a generator is the only argument"
        if isinstance(parent, ast.Starred):
            return "a starred call in a display, which ast-grep misreads"
        return None

    def why_only_theirs(self, edit: Edit, pattern: str, ours: set[Edit]) -> str | None:
        node, *ancestors = self.around(edit)
        annotations = (getattr(outer, field, None) for outer in ancestors for field in ANNOTATIONS)
        if any(node in ast.walk(annotation) for annotation in annotations if annotation):
            return "in a type annotation"
        if "$$" not in pattern and named_arguments(node) > pattern.count("=$"):
            return "a hole takes a keyword or starred argument"
        result = self.after(edit)
        if result is None:
            return "the result does not compile"
        if result == ast.dump(self.tree):
            return "the result is the same code"
        if any(mine.overlap(edit) > 0 and self.after(mine) == result for mine in ours):
            return "another match has the same result"
        return None


def reasons(path: Path, ours: set[Edit], theirs: set[Edit], patterns: list[str]) -> Iterator[str]:
    only_ours, only_theirs = unpaired(ours, theirs)
    yield from ["both"] * (len(ours) - len(only_ours))
    if not only_ours and not only_theirs:
        return
    witness = Witness(path.read_bytes())
    for edit in sorted(only_ours):
        yield f"only mbhmpi: {witness.why_only_ours(edit) or f'UNKNOWN, {path.name} {edit}'}"
    for edit in sorted(only_theirs):
        reason = witness.why_only_theirs(edit, patterns[edit.rule], ours)
        yield f"only ast-grep: {reason or f'UNKNOWN, {path.name} {edit}'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    add_arguments(parser)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rewrites = read_rewrites(options.rewrites)
    with tempfile.TemporaryDirectory() as folder:
        corpus, pack, rules, output = (
            Path(folder, name) for name in ("lib", "r.mbr", "r.yml", "out")
        )
        copy_python_files(options.corpus, corpus)
        pack.write_text(as_pack(rewrites))
        rules.write_text(as_ast_grep_rules(rewrites))
        measure(
            [options.mbhmpi, "mutants", "--all-files", "--json", "--rules", pack, corpus], output
        )
        ours = read_edits(output)
        measure([options.ast_grep, "scan", "--json=stream", "--rule", rules, corpus], output)
        theirs = read_edits(output)
        patterns = [rewrite.pattern for rewrite in rewrites]
        counts = Counter(
            reason
            for file in {*ours, *theirs}
            for reason in reasons(Path(file), ours[file], theirs[file], patterns)
        )
    for reason, count in sorted(counts.items()):
        print(f"{count:7} {reason}")
    return 1 if any("UNKNOWN" in reason for reason in counts) else 0


if __name__ == "__main__":
    sys.exit(main())
