"""The same work for mbhmpi and for ast-grep: a corpus, and a table of rewrites."""

from __future__ import annotations

import argparse
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Rewrite(NamedTuple):
    pattern: str
    replacement: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("mbhmpi", type=Path, help="a release build")
    parser.add_argument("ast_grep", type=Path, help="the path of ast-grep's binary")
    parser.add_argument("rewrites", type=Path, help="a pattern, a tab and a replacement a line")
    parser.add_argument("corpus", type=Path, help="a directory of Python")


def copy_python_files(corpus: Path, destination: Path) -> None:
    for path in corpus.rglob("*.py"):
        name = path.relative_to(corpus)
        if "site-packages" not in name.parts:
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, destination / name)


def read_rewrites(table: Path) -> list[Rewrite]:
    """Each line holds a pattern, a tab and a replacement."""
    lines = table.read_text(encoding="utf-8-sig").splitlines()
    return [Rewrite(*line.split("\t")) for line in lines if line.strip()]


def as_pack(rewrites: Sequence[Rewrite]) -> str:
    operators = (
        f"operator any.r{index} {{ `{pattern}` => `{replacement}` }}\n"
        for index, (pattern, replacement) in enumerate(rewrites)
    )
    return "".join(operators) + "rule all { match k: _  apply any.* at k }\n"


def as_ast_grep_rules(rewrites: Sequence[Rewrite]) -> str:
    def spelled(code: str) -> str:
        return re.sub(
            r"(\$+)(\w+)", lambda hole: "$" * (2 * len(hole[1]) - 1) + hole[2].upper(), code
        )

    rules = (
        {
            "id": f"any.r{index}",
            "language": "python",
            "rule": {"pattern": spelled(pattern)},
            "fix": spelled(replacement),
        }
        for index, (pattern, replacement) in enumerate(rewrites)
    )
    return "\n---\n".join(map(json.dumps, rules))


def multiplied(rewrites: Sequence[Rewrite], times: int) -> list[Rewrite]:
    """That many copies, each with other names for what it calls, so that few patterns repeat."""

    def renamed(code: str, copy: int) -> str:
        return re.sub(r"(?<![$\w])([A-Za-z_]\w*)(?=[(=])", rf"\1_{copy}", code)

    return [
        Rewrite(renamed(pattern, copy), renamed(replacement, copy))
        for copy in range(times)
        for pattern, replacement in rewrites
    ]
