"""Puts a mutant into a running program by replacing the code objects of its functions."""

from __future__ import annotations

import marshal
from gc import get_objects
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from ..forks.messages import Swap
from .project import Project

# By the ids of the types, since a metaclass may make another type unhashable.
_RESUMABLE = {
    id(GeneratorType): "gi_code",
    id(CoroutineType): "cr_code",
    id(AsyncGeneratorType): "ag_code",
}


class LiveFunctions:
    """The function objects that exist after collection, however they are wrapped or stored."""

    def __init__(self, project: Project) -> None:
        # They are known by their file, first line and name.
        self._functions: dict[tuple[str, int, str], list[FunctionType]] = {}
        # The generators and coroutines that wait, and so will go on with their old code.
        self._waiting: set[tuple[str, int, str]] = set()
        self._swapped: list[tuple[FunctionType, CodeType]] = []
        objects: list[Any] = get_objects()
        for value in objects:
            attribute = (
                "__code__" if type(value) is FunctionType else _RESUMABLE.get(id(type(value)))
            )
            code = getattr(value, attribute) if attribute else None
            file = project.name_of(code.co_filename) if code else None
            if code and file in project.sources:
                key = file, code.co_firstlineno, code.co_name
                if attribute == "__code__":
                    self._functions.setdefault(key, []).append(value)
                else:
                    self._waiting.add(key)

    def swap(self, swap: Swap) -> bool:
        """Gives whether the program is now as if it had imported the mutant."""
        is_live = False
        for old, new, holds_change in marshal.loads(swap.replacements):
            key = swap.file, old.co_firstlineno, old.co_name
            if holds_change and key in self._waiting:
                return False
            for function in self._functions.get(key, ()):
                # It is another lambda on that line, or something has compiled it in its own way.
                if function.__code__ != old:
                    return False
                self._swapped.append((function, function.__code__))
                function.__code__ = new
                is_live |= holds_change
        # A decorator that compiles the function anew leaves none that is known.
        return is_live

    def restore(self) -> None:
        while self._swapped:
            function, code = self._swapped.pop()
            function.__code__ = code
