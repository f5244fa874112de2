"""Puts a mutant into a running program by replacing the code objects of its functions."""

from __future__ import annotations

import gc
import marshal
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os.path import realpath
from types import CodeType, FunctionType

from .compiling import compiled, walk


class LiveFunctions:
    """The function objects that exist after collection, however they are wrapped or stored."""

    def __init__(self, originals: Mapping[str, bytes]) -> None:
        by_name: dict[str, list[FunctionType]] = {}
        for value in gc.get_objects():
            if type(value) is FunctionType:
                by_name.setdefault(value.__code__.co_filename, []).append(value)
        self._functions: dict[tuple[str, CodeType], list[FunctionType]] = {}
        self.instrumented: set[str] = set()
        for name, functions in by_name.items():
            path = realpath(name)
            if path in originals:
                self._place(functions, path, compiled(originals[path], path))

    def _place(self, functions: list[FunctionType], path: str, module: CodeType | None) -> None:
        places = Counter(walk(module) if module else ())
        for function in functions:
            if places[function.__code__] == 1:
                self._functions.setdefault((path, function.__code__), []).append(function)
            else:
                self.instrumented.add(path)

    def swap(self, path: str, replacements: bytes) -> list[tuple[FunctionType, CodeType]]:
        """Gives the functions that it changed, with the code that they had."""
        changed = []
        for old, new in marshal.loads(replacements):
            for function in self._functions.get((path, old), ()):
                changed.append((function, function.__code__))
                function.__code__ = new
        return changed

    @contextmanager
    def swapped(self, path: str, replacements: bytes) -> Iterator[None]:
        changed = self.swap(path, replacements)
        yield
        for function, code in changed:
            function.__code__ = code
