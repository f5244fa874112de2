"""Lists what a test could assert about the values that it holds, through their public interface."""

from __future__ import annotations

import contextlib
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from collections.abc import Set as AbstractSet
from enum import Enum
from functools import cache, cached_property, partial
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE
from io import BytesIO, IOBase, StringIO
from itertools import islice
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

from .digests import ADDRESS, SCALARS, shown, stored_attributes
from .spelling import Spelling, Unspellable

# In an expression, these stand for the value of a scenario's last line, and for what it raised.
SUBJECT, ERROR = "\0", "\1"

_MOST_FACTS = 120
_MOST_DEPTH = 3
_MOST_ITEMS = 8
_MOST_YIELDED = 40
_MOST_LINES = 20
# The data members of each class, by its id. Holding the class keeps that id its own.
_CLASS_ATTRIBUTES: dict[int, tuple[type, list[str]]] = {}


class Fact(NamedTuple):
    """runner/src/suggest/job.rs describes the fields."""

    expression: str
    aspect: str
    value: str
    is_spelled: bool
    imports: list[str]
    depth: int


class Facts:
    def __init__(
        self,
        spelling: Spelling,
        getters: Sequence[str],
        area: str,
        raised_warnings: list[warnings.WarningMessage],
    ) -> None:
        self._spelling, self._getters, self._area = spelling, getters, area
        self._warnings = raised_warnings
        self.found: list[Fact] = []
        # For each of the project's objects, the names of its class and of that one's bases.
        self.classes: list[tuple[str, list[str]]] = []
        # Each object that has been met, with its expression. Holding it keeps its id its own.
        self._met: dict[int, tuple[str, object]] = {}
        self._waiting: deque[tuple[str, Any, int]] = deque()

    def add(self, roots: dict[str, object]) -> None:
        for category in dict.fromkeys(warning.category for warning in self._warnings):
            self._add("", "warning", category, 0, self._spelling.of_class)
        # A variable is the better name for an object that the subject is too.
        for root in sorted(roots, key=lambda root: root == SUBJECT):
            self._met.setdefault(id(roots[root]), (root, roots[root]))
        self._waiting += ((root, value, 0) for root, value in roots.items())
        while self._waiting and len(self.found) < _MOST_FACTS:
            # A container of the project's may fail in any way.
            with contextlib.suppress(Exception):
                self._describe(*self._waiting.popleft())

    def _add(
        self, expression: str, aspect: str, value: Any, depth: int, spell: Callable[[Any], str]
    ) -> bool:
        try:
            text = spell(value)
            is_spelled = not any(part in text for part in (self._area, sys.prefix, "<class '"))
            if "0x" in text and ADDRESS.search(text):
                text, is_spelled = ADDRESS.sub("0x", text), False
        except Unspellable:
            text, is_spelled = shown(value), False
        imports = self._spelling.take_imports()
        self.found.append(Fact(expression, aspect, text, is_spelled, imports, depth))
        return is_spelled

    def _describe(self, expression: str, value: Any, depth: int) -> None:
        kind, spelling = type(value), self._spelling
        if issubclass(kind, ModuleType):
            return
        self._add(expression, "value", value, depth, spelling.of_value)
        if id(kind) in SCALARS:
            if kind is str and "\n" in value.strip():
                for line in filter(None, map(str.strip, value.splitlines()[:_MOST_LINES])):
                    self._add(expression, "line", line, depth + 1, spelling.of_value)
            elif kind is int or kind is float:
                self._add(expression, "type", kind, depth, spelling.of_class)
            return
        self._add(expression, "type", kind, depth, spelling.of_class)
        first = self._met.setdefault(id(value), (expression, value))[0]
        other = spelling.name_of(value) if first == expression else first
        if other is not None and not _is_value(kind):
            self._add(expression, "identity", other, depth, str)
        if first != expression or issubclass(kind, (Enum, type)):
            return
        if _is_of_project(kind, self._area):
            self.classes.append((expression, [base.__name__ for base in kind.__mro__]))
        if depth < _MOST_DEPTH:
            self._look_into(expression, value, depth + 1)

    def _look_into(self, expression: str, value: Any, depth: int) -> None:
        kind = type(value)
        is_own = _is_of_project(kind, self._area)
        self._look_at_items(expression, value, depth)
        if is_own:
            for name in _public_attributes(value):
                self._follow(f"{expression}.{name}", partial(getattr, value, name), depth)
            for name in dict.fromkeys([*self._getters, *(_predicates(kind) if depth == 1 else ())]):
                if _takes_nothing(getattr(kind, name, None)):
                    self._follow(f"{expression}.{name}()", getattr(value, name), depth)
        elif kind is FunctionType and "__wrapped__" in vars(value):
            self._follow(f"{expression}.__name__", lambda: value.__name__, depth)
        elif isinstance(value, IOBase):
            self._follow(f"{expression}.closed", lambda: value.closed, depth)
            if isinstance(value, (StringIO, BytesIO)) and not value.closed:
                self._follow(f"{expression}.getvalue()", value.getvalue, depth - 1)
        if isinstance(value, BaseException):
            self._add(f"str({expression})", "message", str(value), depth, self._spelling.of_value)
            self._follow(f"{expression}.__cause__", lambda: value.__cause__, _MOST_DEPTH)
        elif is_own and isinstance(kind.__str__, FunctionType):
            self._follow(f"str({expression})", partial(str, value), depth)

    def _look_at_items(self, expression: str, value: Any, depth: int) -> None:
        if isinstance(value, (str, bytes, IOBase)):
            return
        if isinstance(value, Sized) and isinstance(value, Iterable):
            self._add(f"len({expression})", "value", len(value), depth, self._spelling.of_value)
        if isinstance(value, Mapping):
            keys = list(islice(value, _MOST_YIELDED))
            self._add(f"set({expression})", "value", set(keys), depth, self._spelling.of_value)
            for key in keys[:_MOST_ITEMS]:
                if type(key) is str or type(key) is int:
                    item = f"{expression}[{self._spelling.of_value(key)}]"
                    self._follow(item, partial(value.__getitem__, key), depth)
        elif isinstance(value, Sequence):
            for index, element in enumerate(islice(value, _MOST_ITEMS)):
                self._waiting.append((f"{expression}[{index}]", element, depth))
        is_lazy = isinstance(value, Iterator) and depth == 1
        is_listable = isinstance(value, (Sequence, AbstractSet)) and _is_of_project(
            type(value), self._area
        )
        if is_lazy or is_listable:
            self._follow(f"list({expression})", partial(_short_list, value), depth - is_lazy)

    def _follow(self, expression: str, read: Callable[[], object], depth: int) -> None:
        count = len(self._warnings)
        try:
            value = read()
        except Exception as error:  # noqa: BLE001
            raised = f"raises {type(error).__name__}"
            self.found.append(Fact(expression, "value", raised, False, [], depth))
            return
        # What warns is deprecated.
        if len(self._warnings) == count:
            self._waiting.append((expression, value, depth))


def _is_value(kind: type) -> bool:
    """Whether it is hashed by its content or is a class, so that nobody asks which object it is."""
    own_hash: object = kind.__hash__
    return issubclass(kind, type) or own_hash not in (None, object.__hash__)


def _short_list(values: Any) -> list[object]:
    items = list(islice(values, _MOST_YIELDED))
    if len(items) == _MOST_YIELDED:
        raise OverflowError
    return items


@cache
def _is_module_of_project(name: str, area: str) -> bool:
    return str(getattr(sys.modules.get(name), "__file__", "")).startswith(area)


def _is_of_project(kind: type, area: str) -> bool:
    return any(_is_module_of_project(str(base.__module__), area) for base in kind.__mro__)


def _public_attributes(value: object) -> list[str]:
    kind = type(value)
    if id(kind) not in _CLASS_ATTRIBUTES:
        members = {name: one for base in reversed(kind.__mro__) for name, one in vars(base).items()}
        _CLASS_ATTRIBUTES[id(kind)] = kind, [name for name in members if _is_data(members[name])]
    names = dict.fromkeys([*stored_attributes(value), *_CLASS_ATTRIBUTES[id(kind)][1]])
    return [name for name in names if name[0] != "_" and name.isidentifier()]


def _predicates(kind: type) -> list[str]:
    return [name for name in dir(kind) if name.startswith(("is_", "has_"))]


def _is_data(member: object) -> bool:
    is_known = isinstance(member, (type, property, cached_property, MemberDescriptorType))
    return is_known or not (callable(member) or hasattr(type(member), "__get__"))


def _takes_nothing(method: object) -> bool:
    if not isinstance(method, FunctionType):
        return False
    code = method.__code__
    is_coroutine = code.co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR)
    return not is_coroutine and code.co_argcount - len(method.__defaults__ or ()) == 1
