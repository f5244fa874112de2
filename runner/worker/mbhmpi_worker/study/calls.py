"""Tells what a changed call does beside giving its value."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

from .digests import UNSET

# What these modules have written in C changes nothing but the objects that it is given.
_CALM_MODULES = {
    *("_abc", "_bisect", "_codecs", "_collections", "_decimal", "_functools", "_heapq", "_json"),
    *("_operator", "_sre", "_string", "_struct", "binascii", "builtins", "collections"),
    *("datetime", "decimal", "itertools", "math", "re", "sys", "unicodedata"),
}
_CALM_TYPES = {"BytesIO", "StringIO"}
_RESTLESS_BUILTINS = {"input", "print"}
_OWN_PACKAGE = __name__.partition(".")[0]

# Holding the function keeps its id its own.
_DEFAULTS: dict[tuple[int, object], tuple[object, object]] = {}


def default_of(function: Any, slot: str | int | None) -> object:
    """What a function takes for the argument with this keyword or position, if it is left out."""
    key = getattr(function, "__func__", function)
    if (id(key), slot) not in _DEFAULTS:
        try:
            parameters = inspect.signature(function).parameters
            name = list(parameters)[slot] if isinstance(slot, int) else slot
            default = parameters[name or ""].default
        except Exception:  # noqa: BLE001
            default = UNSET
        _DEFAULTS[id(key), slot] = key, UNSET if default is inspect.Parameter.empty else default
    return _DEFAULTS[id(key), slot][1]


class Outside:
    """Listens for a call that leaves Python, as to a file, a socket, a database or a thread."""

    def __init__(self, frame: FrameType, report: Callable[[], None]) -> None:
        self._frame, self._report = frame, report

    def start(self) -> None:
        """It stops at the first such call, or when the frame returns."""
        if sys.getprofile() is None:
            sys.setprofile(self)

    @staticmethod
    def stop() -> None:
        if isinstance(sys.getprofile(), Outside):
            sys.setprofile(None)

    def __call__(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "return" and frame is self._frame:
            self.stop()
        elif event == "c_call" and not _is_calm(function) and not _is_ours(frame):
            self._report()
            self.stop()


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(_OWN_PACKAGE)


def _is_calm(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, ModuleType):
        return owner.__name__ in _CALM_MODULES and function.__name__ not in _RESTLESS_BUILTINS
    kinds = (owner if isinstance(owner, type) else type(owner)).__mro__
    kind = next((kind for kind in kinds if function.__name__ in vars(kind)), object)
    return kind.__module__ in _CALM_MODULES or kind.__name__ in _CALM_TYPES
