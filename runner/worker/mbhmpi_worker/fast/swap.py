"""Puts a mutant into a running program by replacing the code objects of its functions."""

from __future__ import annotations

import gc
import marshal
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from os.path import realpath
from types import CodeType, FunctionType
from typing import Any

from .messages import CodeKey

# The way from a module's code to a nested code object: which child, at each level.
Position = tuple[int, ...]
_NO_LINES: dict[str, Any] = {
    "co_linetable" if hasattr(CodeType, "co_linetable") else "co_lnotab": b""
}


def compiled(content: bytes | str, path: str) -> CodeType | None:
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


def walk(code: CodeType, position: Position = ()) -> Iterator[tuple[Position, CodeType]]:
    yield position, code
    for index, child in enumerate(children(code)):
        yield from walk(child, (*position, index))


def key_of(code: CodeType) -> CodeKey:
    return code.co_filename, code.co_firstlineno, code.co_name


@dataclass
class Difference:
    """How a mutant's code differs from the original's."""

    # The original code objects whose own instructions differ.
    changed: list[CodeType] = field(default_factory=list)
    # These include the code that only holds changed code, or has moved to other lines.
    replacements: dict[Position, CodeType] = field(default_factory=dict)
    # A function's kind or parameters differ, which code can see without calling it.
    changes_interface: bool = False
    # A name has another scope, which matters whether or not the mutated line runs.
    changes_scopes: bool = False

    def add(self, old: CodeType, new: CodeType, position: Position = ()) -> None:
        if old == new:
            return
        self.replacements[position] = new
        if _own_part(old) != _own_part(new):
            self.changed.append(old)
            self.changes_interface |= _interface(old) != _interface(new)
            self.changes_scopes |= _scopes(old) != _scopes(new)
        if len(children(old)) == len(children(new)):
            for index, (old_child, new_child) in enumerate(zip(children(old), children(new))):
                self.add(old_child, new_child, (*position, index))


def _own_part(code: CodeType) -> CodeType:
    constants = tuple(... if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_consts=constants, co_firstlineno=1, **_NO_LINES)


def _interface(code: CodeType) -> object:
    counts = code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount
    return code.co_flags, counts, code.co_varnames[: sum(counts[1:])], code.co_freevars


def _scopes(code: CodeType) -> object:
    return set(code.co_varnames), code.co_cellvars


class LiveFunctions:
    """The function objects that exist after collection, however they are wrapped or stored."""

    def __init__(self, originals: Mapping[str, bytes]) -> None:
        by_name: dict[str, list[FunctionType]] = {}
        for value in gc.get_objects():
            if type(value) is FunctionType:
                by_name.setdefault(value.__code__.co_filename, []).append(value)
        self._functions: dict[tuple[str, Position], list[FunctionType]] = {}
        self.instrumented: set[str] = set()
        for name, functions in by_name.items():
            path = realpath(name)
            if path in originals:
                self._place(functions, path, compiled(originals[path], path))

    def _place(self, functions: list[FunctionType], path: str, module: CodeType | None) -> None:
        positions: dict[CodeType, list[Position]] = {}
        for position, code in walk(module) if module else ():
            positions.setdefault(code, []).append(position)
        for function in functions:
            found = positions.get(function.__code__, [])
            if len(found) == 1:
                self._functions.setdefault((path, found[0]), []).append(function)
            else:
                self.instrumented.add(path)

    def swap(self, path: str, replacements: bytes) -> None:
        for position, code in marshal.loads(replacements).items():
            for function in self._functions.get((path, position), ()):
                function.__code__ = code
