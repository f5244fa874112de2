"""Finds which statements the tests' child processes run, by writing probes into the files.

A probe sets one byte of a mapped file. So it needs nothing of a child but that it reads the source:
not its environment, its flags, or that it ends cleanly.
"""

from __future__ import annotations

import ast
import mmap
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..protocol import Setup
from .probes import FUNCTIONS, STATEMENTS, Inserter

_VARIABLES = {STATEMENTS: "_mbhmpi_statements", FUNCTIONS: "_mbhmpi_functions"}
# A test that reads the text can tell a mutant without running it, so such a test must fail here.
# The code is hidden from a search, and the rest offends linters and type checkers on purpose.
_FILE = """
import mmap as _mbhmpi_mmap, sys as _mbhmpi_unused
_mbhmpi_mistyped: str = 0
for _mbhmpi_name, _mbhmpi_path in {tables!a}:
    with open(_mbhmpi_path, "r+b") as _mbhmpi_file:
        globals()[_mbhmpi_name] = _mbhmpi_mmap.mmap(_mbhmpi_file.fileno(), 0)
exec(compile(bytes.fromhex("{code}"), {path!a}, "exec"))
"""


class _SharedHits:
    def __init__(self, path: str, size: int) -> None:
        self.path = path
        with open(path, "w+b") as file:
            file.truncate(size)
            self._bytes = mmap.mmap(file.fileno(), size)

    def take(self) -> list[int]:
        hits, number = [], -1
        while (number := self._bytes.find(b"\1", number + 1)) >= 0:
            self._bytes[number] = 0
            hits.append(number)
        return hits


class DiskProbes:
    """Rewrites `files` in the copy, which the command restores before its next run."""

    def __init__(self, setup: Setup, files: Collection[str]) -> None:
        paths = {name: Path(setup.copy, name) for name in files}
        contents = {name: path.read_bytes() for name, path in paths.items()}
        self.offsets: dict[str, int] = {}
        size = 0
        for name, content in contents.items():
            self.offsets[name] = size
            size += len(content.splitlines()) + 1
        self.statements = _SharedHits(os.path.join(setup.home, "statements"), size)
        self.functions = _SharedHits(os.path.join(setup.home, "functions"), size)
        for name, path in paths.items():
            path.write_bytes(self._probed(contents[name], str(path), self.offsets[name]))

    def _probed(self, content: bytes, path: str, offset: int) -> bytes:
        def variable(table: bytes, **place: Any) -> ast.expr:
            return ast.Name(_VARIABLES[table], ast.Load(), **place)

        tree, lines = ast.parse(content), content.splitlines()
        Inserter(lines, offset, has_statements=True, table=variable).add_to(tree, entry_line=0)
        code = ast.unparse(tree).encode("utf-8", "backslashreplace").hex()
        paths = self.statements.path, self.functions.path
        text = _FILE.format(tables=list(zip(_VARIABLES.values(), paths)), code=code, path=path)
        return (lines[0] if content.startswith(b"#!") else b"") + text.encode()
