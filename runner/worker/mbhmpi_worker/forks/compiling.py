"""Reads code objects, and finds how those of a mutant differ from the original's."""

from __future__ import annotations

import ast
import contextlib
import marshal
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from inspect import CO_NEWLOCALS
from types import CodeType
from typing import Any, NamedTuple

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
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


def is_function(code: CodeType) -> bool:
    return bool(code.co_flags & CO_NEWLOCALS)


def first_line_of(node: ast.stmt) -> int:
    decorators = getattr(node, "decorator_list", None)
    return int(decorators[0].lineno if decorators else node.lineno)


class Edit(NamedTuple):
    file: str
    start: int
    end: int
    # Each character stands for one byte.
    replacement: str
    # The lines of the statement that it changes.
    first_line: int
    last_line: int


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
    # It does not compile cleanly, or changes a function's kind, with no need for its line to run.
    shows_unrun: bool = False

    @classmethod
    def between(cls, old: CodeType | None, new: CodeType | None) -> Difference:
        difference = cls(is_in_function=bool(old and new), shows_unrun=not (old and new))
        if old and new:
            difference._add(old, new)
        return difference

    def marshalled(self) -> bytes:
        """Each replacement, and whether its code holds a change or has only moved."""
        changed = set(map(id, self.changed))
        return marshal.dumps(
            [
                (old, new, not changed.isdisjoint(map(id, walk(old))))
                for old, new in self.replacements
            ]
        )

    def _add(self, old: CodeType, new: CodeType) -> None:
        if old == new:
            return
        if is_function(old):
            self.replacements.append((old, new))
        if _own_part(old) != _own_part(new):
            self.changed.append(old)
            self.shows_unrun |= interface_of(old) != interface_of(new)
            self.is_in_function &= is_function(old) and not self.shows_unrun
            self.changes_scopes |= _scopes(old) != _scopes(new)
        if len(children(old)) == len(children(new)):
            for old_child, new_child in zip(children(old), children(new)):
                self._add(old_child, new_child)


def _own_part(code: CodeType) -> CodeType:
    constants = tuple(... if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_consts=constants, co_firstlineno=1, **_NO_LINES)


def interface_of(code: CodeType) -> object:
    """What can be seen of a function without calling it."""
    counts = code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount
    return code.co_flags, counts, code.co_varnames[: sum(counts[1:])], code.co_freevars


def _scopes(code: CodeType) -> object:
    return set(code.co_varnames), code.co_cellvars


class Original:
    def __init__(self, path: str, content: bytes) -> None:
        self._path, self._content, self._lines = path, content, content.splitlines(keepends=True)
        self._own_excerpt = cache(lambda kept: self._excerpt(self._lines, kept))

    def difference(self, edits: list[Edit]) -> Difference:
        return self._difference_in_function(edits) or Difference.between(
            self.code, compiled(self._with(edits), self._path)
        )

    def module_with(self, edits: list[Edit]) -> CodeType | None:
        """The mutant's code, if that differs from the file's in one function and moves no line."""
        keeps_lines = len(self._with(edits).splitlines()) == len(self._lines)
        found = self._difference_in_function(edits) if keeps_lines else None
        return _replaced(self.code, dict(found.replacements)) if found and self.code else None

    def _with(self, edits: list[Edit]) -> bytes:
        mutant = self._content
        for edit in sorted(edits, reverse=True):
            mutant = mutant[: edit.start] + edit.replacement.encode("latin-1") + mutant[edit.end :]
        return mutant

    def _difference_in_function(self, edits: list[Edit]) -> Difference | None:
        """Compiles only the function around the edits, if that gives the file's own code."""
        first_line, last_line = min(e.first_line for e in edits), max(e.last_line for e in edits)
        kept = self._needed_for(first_line, last_line) if self.code else ()
        mutant = self._with(edits).splitlines(keepends=True)
        lines = _with_line_count(mutant, len(self._lines), kept)
        if not lines:
            return None
        found = Difference.between(self._own_excerpt(kept), self._excerpt(lines, kept))
        is_genuine = all(old in self._codes for old, _ in found.replacements)
        return found if found.changed and found.is_in_function and is_genuine else None

    @cached_property
    def code(self) -> CodeType | None:
        """None if this Python cannot compile the file, which the tests then do not import."""
        with warnings.catch_warnings(), contextlib.suppress(SyntaxError):
            warnings.simplefilter("ignore")
            code: CodeType = compile(self._content, self._path, "exec", dont_inherit=True)
            return code
        return None

    @cached_property
    def _codes(self) -> set[CodeType]:
        return set(walk(self.code)) if self.code else set()

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(self._content).body

    def _needed_for(self, first_line: int, last_line: int) -> tuple[range, ...]:
        """Indexes of lines: comments that may name a coding, imports, class headers, a function."""
        scope = self._statements
        kept = [range(_span(scope[0]).start)]
        kept += [_span(node) for node in scope if isinstance(node, (ast.Import, ast.ImportFrom))]
        while around := [n for n in scope if n.lineno <= first_line and last_line <= _span(n).stop]:
            node = around[0]
            if isinstance(node, _FUNCTIONS):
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


def _replaced(code: CodeType, functions: dict[CodeType, CodeType]) -> CodeType:
    """A module or class, with other code for some of its outermost functions."""
    if is_function(code):
        return functions.get(code, code)
    constants = (_replaced(c, functions) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_consts=tuple(constants))


def _span(node: ast.stmt) -> range:
    """The indexes of its lines."""
    return range(first_line_of(node) - 1, node.end_lineno or node.lineno)


def _with_line_count(lines: list[bytes], count: int, kept: tuple[range, ...]) -> list[bytes] | None:
    """The mutant's lines, with those that it adds or lacks made up for at the function's end.

    So the code below keeps its line numbers, and need not be swapped. None if there is no function.
    """
    if not kept:
        return None
    start, stop = kept[-1].start, kept[-1].stop + len(lines) - count
    function = [b"".join(lines[start:stop]), *[b""] * (len(kept[-1]) - 1)]
    return [*lines[:start], *function, *lines[stop:]]
