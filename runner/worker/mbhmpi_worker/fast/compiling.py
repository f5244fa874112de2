"""Finds how a mutant's code objects differ from the original's."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_NEWLOCALS
from types import CodeType
from typing import Any

from .messages import CodeKey

_RESUMABLE = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR
_NO_LINES: dict[str, Any] = {
    "co_linetable" if hasattr(CodeType, "co_linetable") else "co_lnotab": b""
}


def compiled(content: bytes, path: str) -> CodeType | None:
    """None if the compiler refuses it or warns, since the project may make warnings errors."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        try:
            code: CodeType = compile(content, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
    return None if raised else code


def children(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def walk(code: CodeType) -> Iterator[CodeType]:
    yield code
    for child in children(code):
        yield from walk(child)


def key_of(code: CodeType) -> CodeKey:
    return code.co_filename, code.co_firstlineno, code.co_name


def is_function(code: CodeType) -> bool:
    return bool(code.co_flags & CO_NEWLOCALS)


@dataclass
class Difference:
    # The original code objects whose own instructions differ.
    changed: list[CodeType] = field(default_factory=list)
    # Functions, old and new. These include those that only hold changed code, or have moved.
    replacements: list[tuple[CodeType, CodeType]] = field(default_factory=list)
    # Only the bodies of functions differ: not their kind or parameters, seen without a call.
    is_in_function: bool = True
    # A name has another scope, which matters whether or not the mutated line runs.
    changes_scopes: bool = False

    @classmethod
    def between(cls, old: CodeType | None, new: CodeType | None) -> Difference:
        difference = cls(is_in_function=bool(old and new))
        if old and new:
            difference._add(old, new)
        return difference

    @property
    def resumable(self) -> list[CodeType]:
        """The generators and coroutines among the functions that are replaced."""
        return [old for old, _ in self.replacements if old.co_flags & _RESUMABLE]

    def _add(self, old: CodeType, new: CodeType) -> None:
        if old == new:
            return
        if is_function(old):
            self.replacements.append((old, new))
        if _own_part(old) != _own_part(new):
            self.changed.append(old)
            self.is_in_function &= is_function(old) and _interface(old) == _interface(new)
            self.changes_scopes |= _scopes(old) != _scopes(new)
        if len(children(old)) == len(children(new)):
            for old_child, new_child in zip(children(old), children(new)):
                self._add(old_child, new_child)


def _own_part(code: CodeType) -> CodeType:
    constants = tuple(... if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_consts=constants, co_firstlineno=1, **_NO_LINES)


def _interface(code: CodeType) -> object:
    counts = code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount
    return code.co_flags, counts, code.co_varnames[: sum(counts[1:])], code.co_freevars


def _scopes(code: CodeType) -> object:
    return set(code.co_varnames), code.co_cellvars


class Original:
    """A file that compiles, since the tests have run it."""

    def __init__(self, path: str, content: bytes) -> None:
        self._path, self._lines = path, content.splitlines(keepends=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.code: CodeType = compile(content, path, "exec", dont_inherit=True)
        self._own_excerpt = cache(lambda kept: self._excerpt(self._lines, kept))

    def difference(self, mutant: bytes, first_line: int, last_line: int) -> Difference:
        """Compiles only the function around these lines, if that gives the file's own code."""
        lines, kept = mutant.splitlines(keepends=True), self._needed_for(first_line, last_line)
        if kept and len(lines) == len(self._lines):
            found = Difference.between(self._own_excerpt(kept), self._excerpt(lines, kept))
            is_genuine = all(old in self._codes for old, _ in found.replacements)
            if found.changed and found.is_in_function and is_genuine:
                return found
        return Difference.between(self.code, compiled(mutant, self._path))

    def names_defined_at(self, line: int) -> set[str]:
        """What the statement at this line defines, or else its class does."""
        names, scope = set[str](), self._statements
        while around := [node for node in scope if line - 1 in _span(node)]:
            node, scope = around[0], []
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                names = names if node.name.endswith("__") else {node.name}
                scope = node.body if isinstance(node, ast.ClassDef) else []
            else:
                parts = (part for part in ast.walk(node) if isinstance(part, ast.Name))
                names |= {part.id for part in parts if isinstance(part.ctx, ast.Store)}
        return names

    @cached_property
    def _codes(self) -> set[CodeType]:
        return set(walk(self.code))

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(b"".join(self._lines)).body

    def _needed_for(self, first_line: int, last_line: int) -> tuple[range, ...]:
        """Indexes of lines: comments that may name a coding, imports, class headers, a function."""
        scope = self._statements
        kept = [range(_span(scope[0]).start)]
        kept += [_span(node) for node in scope if isinstance(node, (ast.Import, ast.ImportFrom))]
        while around := [n for n in scope if n.lineno <= first_line and last_line <= _span(n).stop]:
            node = around[0]
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                return (*kept, _span(node))
            if not isinstance(node, ast.ClassDef):
                break
            scope = node.body
            kept.append(range(_span(node).start, _span(scope[0]).start))
        return ()

    def _excerpt(self, lines: list[bytes], kept: tuple[range, ...]) -> CodeType | None:
        excerpt = [b"\n"] * len(lines)
        for span in kept:
            excerpt[span.start : span.stop] = lines[span.start : span.stop]
        return compiled(b"".join(excerpt), self._path)


def _span(node: ast.stmt) -> range:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first - 1, node.end_lineno or node.lineno)
