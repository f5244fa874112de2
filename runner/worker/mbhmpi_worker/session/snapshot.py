"""Tells whether tests have left the project's objects as they were, so that a fork can serve again."""

from __future__ import annotations

import os
import sys
from gc import get_referents, is_tracked
from itertools import compress
from operator import gt, is_
from types import FunctionType, ModuleType
from typing import Any

from .forking import thread_count
from .project import Project, namespace_of

# With more objects, a comparison costs as much as a new fork.
_MOST_OBJECTS = 60_000
# These change by themselves: an abstract class's cache of its subclasses, and all of pytest.
_PASSED_OVER = ("_abc._abc_data", "_pytest.config.Config")
# unittest leaves the first two on a class whose tests it has run, and copying or pickling the last.
_NOTES = ("tearDown_exceptions", "_classSetupFailed", "__slotnames__")


class Snapshot:
    """What each object refers to, of those that the project's modules and tests can reach."""

    def __init__(self, objects: list[object]) -> None:
        self._objects, self._referents = objects, get_referents(*objects)
        self._process = _describe_process()
        classes: list[Any] = [one for one in objects if issubclass(type(one), type)]
        self._notes = [(one, name) for one in classes for name in _NOTES if name not in vars(one)]
        # A class caches its attributes, so its dictionary may be changed only through the class.
        members = set(map(id, get_referents(*classes)))
        # `in` would run a metaclass's `__eq__`.
        tables: list[Any] = [one for one in objects if type(one) is dict or type(one) is list]
        self._tables = [table for table in tables if id(table) not in members]
        self._sizes = list(map(len, self._tables))

    @classmethod
    def take(cls, project: Project) -> Snapshot | None:
        # What a test does to a database is in no object.
        objects = None if "django.db" in sys.modules else _reachable(project.modules())
        return cls(objects) if objects else None

    def roll_back(self) -> None:
        """Takes out what has been added to dictionaries and lists, as to a registry or a cache."""
        for kind, name in self._notes:
            if name in vars(kind):
                type.__delattr__(kind, name)
        grown = map(gt, map(len, self._tables), self._sizes)
        for table, size in list(compress(zip(self._tables, self._sizes), grown)):
            while len(table) > size:
                table.popitem() if type(table) is dict else table.pop()

    def holds(self) -> bool:
        now = get_referents(*self._objects)
        return (
            len(now) == len(self._referents)
            and all(map(is_, now, self._referents))
            and _describe_process() == self._process
        )


def _reachable(modules: dict[str, ModuleType]) -> list[object] | None:
    """None if there are too many. It does not go on into a library's modules, classes or functions."""
    objects: list[object] = [namespace_of(module) for module in modules.values()]
    seen = {id(namespace_of(one)) for one in sys.modules.values() if type(one) is ModuleType}
    for holder in objects:
        if type(holder) is FunctionType:
            _make_dictionaries_of(holder)
        for value in get_referents(holder):
            if id(value) not in seen and _may_hold_state(value, modules):
                seen.add(id(value))
                objects.append(value)
        if len(objects) > _MOST_OBJECTS:
            return None
    return objects


def _make_dictionaries_of(function: FunctionType) -> None:
    """Python makes them when they are first read, as by `functools.wraps`."""
    vars(function)
    # From 3.14 on, this would run the project's code.
    if sys.version_info < (3, 14):
        _ = function.__annotations__


def _may_hold_state(value: object, modules: dict[str, ModuleType]) -> bool:
    kind = type(value)
    if kind is FunctionType:
        return value.__module__ in modules
    if issubclass(kind, type):
        return _module_of(value) in modules
    if issubclass(kind, ModuleType) or f"{_module_of(kind)}.{kind.__name__}" in _PASSED_OVER:
        return False
    # The collector leaves a dictionary of plain values untracked.
    return kind is dict or is_tracked(value)


def _module_of(kind: object) -> str:
    """This asks no metaclass, and so runs none of the project's code."""
    try:
        return str(type.__dict__["__module__"].__get__(kind))
    except AttributeError:
        return ""


def _describe_process() -> object:
    variables = vars(os.environ).get("_data", {}).copy()
    variables.pop(b"PYTEST_CURRENT_TEST", None)
    directory = os.stat(os.curdir).st_ino
    return len(sys.modules), list(sys.path), thread_count(), directory, variables
