"""Finds which functions and statements each test runs, by compiling probes into the project.

A probe is one store into a dictionary. Unlike tracing, that costs nothing in pytest or any other
library, follows threads, and leaves debuggers and coverage tools alone. Each file is given a run
of numbers, one for each line, so a probe's number says where it is.
"""

from __future__ import annotations

import ast
import gc
from bisect import bisect_left
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

from ..forks.compiling import first_line_of, walk
from .descriptions import ClassDocstring, watch_classes

# The compiler takes only plain constants, so these stand in for objects until it is done.
STATEMENTS, FUNCTIONS = b"mbhmpi statements", b"mbhmpi functions"
_DOCSTRING = b"mbhmpi docstring"
_BLOCKS = ("body", "orelse", "finalbody")
_CLAUSES = ("handlers", "cases")
_FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef)


class _Hits(dict):  # type: ignore[type-arg]
    """It can be a constant of a code object, even of one that is hashed or pickled."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ()

    def take(self) -> list[int]:
        hits = list(self)
        self.clear()
        return hits


class Probes:
    def __init__(self) -> None:
        self.statements, self.functions = _Hits(), _Hits()
        self._objects = {
            STATEMENTS: self.statements,
            FUNCTIONS: self.functions,
            _DOCSTRING: ClassDocstring,
        }
        # The number of each file's line 0, which stands for the module as a function.
        self.offsets: dict[str, int] = {}
        self._own_code: dict[int, CodeType] = {}
        self._next_offset = 0

    def made(self, code: CodeType) -> bool:
        return id(code) in self._own_code

    def compile(self, content: bytes, path: str, name: str, has_statements: bool) -> CodeType:
        """Compiles the file at `path`, which is known as `name`. Every function gets a probe."""
        lines = content.splitlines()
        if name not in self.offsets:
            self.offsets[name] = self._next_offset
            self._next_offset += len(lines) + 1
        # A syntax tree holds no garbage, and collecting would double the time.
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            tree = ast.parse(content, path)
            Inserter(lines, self.offsets[name], has_statements).add_to(tree, entry_line=0)
            watch_classes(tree, path, _DOCSTRING)
            code = self._bind(compile(tree, path, "exec", dont_inherit=True))
        finally:
            if was_enabled:
                gc.enable()
        self._own_code.update((id(part), part) for part in walk(code))
        return code

    def _bind(self, code: CodeType) -> CodeType:
        def bound(constant: object) -> object:
            if type(constant) is CodeType:
                return self._bind(constant)
            return self._objects.get(constant, constant) if type(constant) is bytes else constant

        return code.replace(co_consts=tuple(map(bound, code.co_consts)))


class Inserter:
    """`table` makes the expression that a probe stores into, from a table's name and a place."""

    def __init__(
        self,
        lines: list[bytes],
        offset: int,
        has_statements: bool,
        table: Callable[..., ast.expr] = ast.Constant,
    ) -> None:
        self._offset, self._has_statements, self._table = offset, has_statements, table
        # Searching every expression for lambdas would take longer than all the rest.
        self._lambda_lines = [number for number, line in enumerate(lines, 1) if b"lambda" in line]

    def add_to(self, node: Any, entry_line: int | None = None) -> None:
        """Adds probes to the blocks of a module, statement or clause, and to all within them."""
        for field in _BLOCKS:
            if block := getattr(node, field, None):
                setattr(node, field, self._probed(node, block, entry_line))
        for field in _CLAUSES:
            for clause in getattr(node, field, ()):
                self.add_to(clause)

    def _probed(self, owner: Any, block: list[ast.stmt], entry_line: int | None) -> list[ast.stmt]:
        # A docstring and imports from `__future__` must stay first, so their probes follow them.
        kept = _leading_count(owner, block)
        probed = block[:kept]
        if entry_line is not None:
            probed.append(self._store(FUNCTIONS, entry_line, block[min(kept, len(block) - 1)]))
        for index, statement in enumerate(block):
            line = first_line_of(statement)
            if self._has_statements:
                probed.append(self._store(STATEMENTS, line, statement))
            if index >= kept:
                probed.append(statement)
            if self._may_hold_lambda(line, statement.end_lineno or line):
                for function in list(_own_lambdas(statement)):
                    self._probe_lambda(function)
            if hasattr(statement, "body") or hasattr(statement, "cases"):
                self.add_to(statement, line if isinstance(statement, _FUNCTION_NODES) else None)
        return probed

    def _may_hold_lambda(self, first_line: int, last_line: int) -> bool:
        index = bisect_left(self._lambda_lines, first_line)
        return index < len(self._lambda_lines) and self._lambda_lines[index] <= last_line

    def _store(self, table: bytes, line: int, beside: ast.stmt) -> ast.stmt:
        """`table[number] = 1`"""
        at = _place_of(beside)
        number = ast.Constant(self._offset + line, **at)
        target = ast.Subscript(self._table(table, **at), number, ast.Store(), **at)
        return ast.Assign([target], ast.Constant(1, **at), **at)

    def _probe_lambda(self, function: ast.Lambda) -> None:
        """`lambda: table.__setitem__(number, 1) or body`"""
        at = _place_of(function.body)
        calls: list[ast.expr] = []
        for table in (FUNCTIONS, STATEMENTS) if self._has_statements else (FUNCTIONS,):
            method = ast.Attribute(self._table(table, **at), "__setitem__", ast.Load(), **at)
            number = ast.Constant(self._offset + function.lineno, **at)
            calls.append(ast.Call(method, [number, ast.Constant(1, **at)], [], **at))
        function.body = ast.BoolOp(ast.Or(), [*calls, function.body], **at)


def _place_of(node: ast.stmt | ast.expr) -> dict[str, Any]:
    line, column = node.lineno, node.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}


def _leading_count(owner: object, block: list[ast.stmt]) -> int:
    has_docstring = (
        isinstance(owner, (ast.Module, ast.ClassDef, *_FUNCTION_NODES))
        and isinstance(block[0], ast.Expr)
        and isinstance(block[0].value, ast.Constant)
        and isinstance(block[0].value.value, str)
    )
    count = int(has_docstring)
    while count < len(block) and getattr(block[count], "module", None) == "__future__":
        count += 1
    return count


def _own_lambdas(node: ast.AST) -> Iterator[ast.Lambda]:
    """Those in a statement's own expressions, not in the statements of its blocks."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Lambda):
            yield child
        if not isinstance(child, ast.stmt):
            yield from _own_lambdas(child)
