"""Work that every fork would repeat: it is done once in the fork server, or left undone."""

from __future__ import annotations

import contextlib
import re
import sys
import traceback
import warnings
from collections.abc import Collection
from functools import wraps
from importlib import import_module
from types import FrameType
from typing import Any

from ..forks.messages import Preload
from ..garbage import few_collections

_FRAMES_FOR_FUTURE = 4


class _ProjectImported(BaseException):
    """It is no `ImportError`, which a library would take to mean that the project is absent."""


class _ProjectBlocker:
    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._modules:
            raise _ProjectImported


def preload(order: Preload, half_imported: Collection[str]) -> None:
    """Imports libraries and compiles patterns, but runs none of the project's code.

    `half_imported` are the project's modules, if the server has paused before all are complete.
    """
    blocker, failed = _ProjectBlocker(order.project_modules), set()
    hidden = {name: sys.modules.pop(name) for name in half_imported}
    sys.meta_path.insert(0, blocker)
    with warnings.catch_warnings(), few_collections():
        # What warns is left for the fork, where a test may be waiting for the warning.
        warnings.simplefilter("error")
        for name in order.libraries:
            try:
                if name.rpartition(".")[0] in failed:
                    raise ImportError
                import_module(name)
            except BaseException:  # noqa: BLE001
                failed.add(name)
        for pattern, flags in order.patterns:
            with contextlib.suppress(Warning):
                re.compile(pattern, flags)
    sys.meta_path.remove(blocker)
    sys.modules.update(hidden)


def shorten_asyncio_stacks() -> None:
    """In debug mode, asyncio notes the whole stack for each future, only to word its warnings.

    `IsolatedAsyncioTestCase` turns that mode on, and its tests then spend half their time so.
    """
    usual = traceback.extract_stack

    @wraps(usual)
    def extract_stack(f: FrameType | None = None, limit: int | None = None) -> Any:
        frame = f or sys._getframe(1)
        is_note = f is None and str(frame.f_globals.get("__name__")).startswith("asyncio.")
        return usual(frame, _FRAMES_FOR_FUTURE if is_note and limit is None else limit)

    traceback.extract_stack = extract_stack


def cached_patterns() -> list[tuple[str, int]]:
    keys = list(getattr(re, "_cache", ()))
    return [(pattern, int(flags)) for kind, pattern, flags in keys if kind is str]
