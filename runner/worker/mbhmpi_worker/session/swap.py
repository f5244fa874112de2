"""Puts a mutant into a running program by replacing the code objects of its functions."""

from __future__ import annotations

import gc
import marshal
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from ..forks.compiling import generator_name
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
        # The sources with a function that something else has compiled or changed.
        self.rewritten: set[str] = set()
        self._swapped: list[tuple[FunctionType, CodeType]] = []
        objects: list[Any] = gc.get_objects()
        # The generators and coroutines that wait, and so will go on with their code.
        waiting = (
            getattr(one, _RESUMABLE[id(type(one))])
            for one in objects
            if id(type(one)) in _RESUMABLE
        )
        self.generators = {
            generator_name(file, code)
            for code in waiting
            if (file := project.name_of(code.co_filename))
        }
        for function in [value for value in objects if type(value) is FunctionType]:
            code = function.__code__
            file = project.name_of(code.co_filename)
            if file is not None and file in project.sources:
                key = file, code.co_firstlineno, code.co_name
                self._functions.setdefault(key, []).append(function)
                if project.probes and not project.probes.made(code):
                    self.rewritten.add(file)

    def swap(self, swap: Swap) -> None:
        for line, name, code in marshal.loads(swap.replacements):
            for function in self._functions.get((swap.file, line, name), ()):
                self._swapped.append((function, function.__code__))
                function.__code__ = code

    def restore(self) -> None:
        while self._swapped:
            function, code = self._swapped.pop()
            function.__code__ = code
