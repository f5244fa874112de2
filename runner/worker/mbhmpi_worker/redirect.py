"""Sends imports that an editable install aims at the project to the worker's copy instead.

Child processes load this file by itself, so it imports nothing from its package.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

# These are bound now, since a test may forbid or replace the functions of `os`.
from os import F_OK, access, readlink
from os.path import isabs, join, normpath, split
from types import ModuleType

_MOST_LINKS = 40


def real_path(path: str, links_left: int = _MOST_LINKS) -> str:
    """Like `os.path.realpath` for an absolute path, but safe to call in the middle of a test."""
    parent, name = split(path)
    if parent == path:
        return path
    parent = real_path(parent, links_left)
    path = normpath(join(parent, name))
    try:
        target = readlink(path)
    except (OSError, ValueError):
        return path
    return real_path(join(parent, target), links_left - 1) if links_left else path


class Redirect:
    def __init__(self, root: str, copy: str) -> None:
        self._root, self._copy = root, copy

    def install(self) -> None:
        sys.path[:] = map(self.moved, sys.path)
        sys.meta_path.insert(0, self)

    def moved(self, path: str) -> str:
        """The copy's counterpart of `path`, if it has one."""
        real = real_path(path) if isabs(path) else ""
        if not (real + os.sep).startswith(self._root + os.sep):
            return path
        moved = self._copy + real[len(self._root) :]
        # A virtualenv in the project is linked, not copied.
        return moved if access(moved, F_OK) and real_path(moved) == moved else path

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if spec.has_location and spec.origin and self.moved(spec.origin) != spec.origin:
                return spec_from_file_location(name, self.moved(spec.origin))
            folders = list(spec.submodule_search_locations or ())
            if folders != list(map(self.moved, folders)):
                spec.submodule_search_locations = list(map(self.moved, folders))
            return spec
        return None
