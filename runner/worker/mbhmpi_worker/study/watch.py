"""What the marks around mutated code call. runner/src/suggest/marks.rs puts them in.

A site is the code that one edit changes. Each time that it runs is an evaluation, whose outcome is
a list of labelled values: that of the expression, or those of the variables after the statements.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from tempfile import gettempdir
from threading import get_ident
from types import BuiltinFunctionType
from typing import Any, TypeVar

from .calls import Outside, default_of
from .digests import SCALARS, UNSET, Digest, shown

_Value = TypeVar("_Value")

# In one test, later evaluations of a site are compared only if their values are scalars.
_MOST_DIGESTS = 50
_MOST_LISTED = 300
_MOST_OPERAND_VALUES = 40
_CONTAINERS = (list, dict, set, deque, bytearray)


@dataclass
class _Trace:
    count: int = 0
    # The numbers of the evaluations whose values were not read.
    skipped: set[int] = field(default_factory=set)
    digest: int = 0
    # It calls or makes something whose state cannot be read, such as a file or a lock.
    is_opaque: bool = False
    has_changed_call: bool = False
    evaluations: list[list[tuple[str, str, int]]] = field(default_factory=list)
    threads: set[int] = field(default_factory=set)

    def reported(self) -> dict[str, Any]:
        # The evaluations of several threads come in another order each time.
        has_order = len(self.threads) <= 1
        return {
            "count": self.count,
            "uncompared": len(self.skipped) if has_order else self.count,
            "digest": self.digest if has_order else 0,
            "is_opaque": self.is_opaque,
            "evaluations": self.evaluations if has_order else [],
        }


class Watch:
    def __init__(self) -> None:
        self._traces: dict[int, _Trace] = {}
        self._operands: dict[tuple[int, int], dict[str, None]] = {}
        # None stands for all the sites.
        self._compared: Collection[int] | None = None
        self._lists, self._area = True, gettempdir()
        # The threads that are reading a value, which may run marked code.
        self._readers: set[int] = set()

    def set_up(self, compared: Collection[int], lists: bool, area: str) -> None:
        self._compared, self._lists, self._area = frozenset(compared), lists, area

    def take_traces(self) -> dict[int, dict[str, Any]]:
        Outside.stop()
        traces, self._traces = self._traces, {}
        return {site: trace.reported() for site, trace in traces.items()}

    def take_operands(self) -> list[dict[str, Any]]:
        operands, self._operands = self._operands, {}
        return [
            {
                "site": site,
                "number": number,
                "values": list(values),
                "has_more": len(values) == _MOST_OPERAND_VALUES,
            }
            for (site, number), values in operands.items()
        ]

    # The marks.

    def enter(self, site: int) -> int:
        if get_ident() not in self._readers:
            trace = self._traces.get(site) or self._traces.setdefault(site, _Trace())
            trace.count += 1
            trace.threads.add(get_ident())
            if self._lists and trace.count <= _MOST_LISTED and self._is_compared(site):
                trace.evaluations.append([])
        return site

    def value(self, site: int, value: _Value, label: str = "") -> _Value:
        if self._is_compared(site):
            self._note(site, {label: value})
        return value

    def truth(self, site: int, value: object) -> bool:
        return self.value(site, bool(value))

    def leave(self, site: int, paths: str) -> None:
        """Notes the variables and attributes that `paths` names, with spaces between them."""
        if self._is_compared(site):
            frame = sys._getframe(1)
            scopes = frame.f_locals, frame.f_globals
            values = {path: _stored_at(path, scopes) for path in paths.split()}
            self._note(site, {**values, "end": None})

    def operand(self, site: int, number: int, value: _Value) -> _Value:
        if self._is_compared(site):
            values = self._operands.setdefault((site, number), {})
            if len(values) < _MOST_OPERAND_VALUES:
                values[shown(value)] = None
        return value

    def condition(self, site: int, number: int, value: object) -> bool:
        return self.operand(site, number, bool(value))

    def callee(self, site: int, function: _Value, is_for_effect: bool) -> _Value:
        """Hears of a changed call before it is made."""
        if site in self._traces and self._is_compared(site):
            trace = self._traces[site]
            if is_for_effect:
                trace.has_changed_call = True
                trace.is_opaque |= not self._has_visible_effect(function)
            if trace.count <= _MOST_DIGESTS and not trace.is_opaque:
                Outside(sys._getframe(1), partial(setattr, trace, "is_opaque", True)).start()
        return function

    def argument(self, site: int, value: _Value, label: str) -> _Value:
        """Notes an argument that the other version leaves out. Unpacking nothing passes none."""
        is_nothing = (
            label.partition(" ")[2].startswith("*")
            and type(value) in (list, tuple, dict)
            and not value
        )
        self.value(site, UNSET if is_nothing else value, label)
        return value

    def omission(self, site: int, function: _Value, label: str, slot: str | int | None) -> _Value:
        """Notes what a function takes for an argument that only the other version passes."""
        if self._is_compared(site):
            self.value(site, default_of(function, slot), label)
        return function

    def _has_visible_effect(self, function: Any) -> bool:
        if isinstance(function, BuiltinFunctionType):
            return isinstance(function.__self__, _CONTAINERS) or function in (setattr, delattr)
        code = getattr(function, "__code__", None)
        return code is not None and code.co_filename.startswith(self._area)

    def _is_compared(self, site: int) -> bool:
        is_chosen = self._compared is None or site in self._compared
        return is_chosen and get_ident() not in self._readers

    def _note(self, site: int, values: dict[str, object]) -> None:
        Outside.stop()
        trace = self._traces.get(site)
        if trace is None:
            # A generator has begun the evaluation in an earlier test.
            return
        is_cheap = all(id(type(value)) in SCALARS for value in values.values())
        if trace.count > _MOST_DIGESTS and not is_cheap:
            trace.skipped.add(trace.count)
            return
        self._readers.add(get_ident())
        try:
            for label, value in values.items():
                digest = Digest(value, self._area)
                trace.is_opaque |= digest.is_opaque and (trace.has_changed_call or not label)
                trace.digest = hash((trace.digest, label, digest.number))
                if len(trace.evaluations) == trace.count:
                    trace.evaluations[-1].append((label, shown(value), digest.number))
        finally:
            self._readers.discard(get_ident())


def _stored_at(path: str, scopes: tuple[dict[str, Any], dict[str, Any]]) -> object:
    """Follows only stored attributes, since a property may change what it reads."""
    name, *attributes = path.split(".")
    value = next((scope[name] for scope in scopes if name in scope), UNSET)
    for attribute in attributes:
        try:
            value = object.__getattribute__(value, "__dict__")[attribute]
        except (AttributeError, KeyError, TypeError):
            return UNSET
    return value
