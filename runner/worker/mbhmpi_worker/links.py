"""Keeps tests from writing through the links that lead out of the worker's copy.

Large data is linked, not copied. Just before a test changes something behind such a link, the link
is replaced: that to a directory by a directory of links, and that to a file by a copy of the file.
"""

from __future__ import annotations

import os
import sys

# These are bound now, since a test may forbid or replace the functions of `os`.
from os import getcwd, listdir, mkdir, readlink, stat, symlink, unlink
from os.path import join, normpath
from shutil import copy2
from stat import S_ISDIR, S_ISREG
from typing import Any

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each audit event, which arguments are paths, and whether it follows a link at their end.
WRITING_EVENTS = {
    "open": ((0,), True),
    "os.chmod": ((0,), True),
    "os.chown": ((0,), True),
    "os.truncate": ((0,), True),
    "os.utime": ((0,), True),
    "sqlite3.connect": ((0,), True),
    "os.mkdir": ((0,), False),
    "os.remove": ((0,), False),
    "os.rmdir": ((0,), False),
    "os.rename": ((0, 1), False),
    "os.link": ((1,), False),
    "os.symlink": ((1,), False),
}
# After these, a test names what it changes by a path that no longer shows the link.
_ENTERING_EVENTS = {"os.chdir": ((0,), True), "shutil.rmtree": ((0,), True)}
_EVENTS = {**WRITING_EVENTS, **_ENTERING_EVENTS}
_MOST_LINKS = 40


def absolute(argument: object) -> str | None:
    """The path that an audit event's argument names, unless it is a descriptor."""
    if not isinstance(argument, (str, bytes, os.PathLike)):
        return None
    path = os.fsdecode(argument)
    try:
        return normpath(path if path.startswith(os.sep) else join(getcwd(), path))
    except OSError:  # The working directory is gone.
        return None


class LinkGuard:
    def __init__(self, area: str) -> None:
        self._area = area
        self._is_at_work = False

    def install(self) -> None:
        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _EVENTS:
                self.note(event, arguments)

        sys.addaudithook(audit)

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._is_at_work or event not in _EVENTS:
            return
        if event == "open" and not arguments[2] & WRITE_FLAGS:
            return
        places, follows = _EVENTS[event]
        self._is_at_work = True
        try:
            for path in filter(None, (absolute(arguments[place]) for place in places)):
                if "__pycache__" not in path:
                    self._detach(path, follows, is_whole_tree=event == "shutil.rmtree")
        finally:
            self._is_at_work = False

    def _detach(self, path: str, follows: bool, is_whole_tree: bool, depth: int = 0) -> None:
        """Makes `path` one that can be changed with no effect outside the area."""
        if not path.startswith(self._area + os.sep) or depth > _MOST_LINKS:
            return
        done, names = self._area, path[len(self._area) + 1 :].split(os.sep)
        for index, name in enumerate(names if follows else names[:-1]):
            link = join(done, name)
            target = _target_of(link)
            if target and target.startswith(self._area + os.sep):
                self._detach(join(target, *names[index + 1 :]), follows, is_whole_tree, depth + 1)
                return
            if target:
                _replace(link, target)
            done = link
        if is_whole_tree and S_ISDIR(_mode_of(path)):
            for name in listdir(path):
                if _target_of(join(path, name)) is None:
                    self._detach(join(path, name), follows, is_whole_tree, depth)


def _target_of(path: str) -> str | None:
    try:
        return normpath(join(path, os.pardir, readlink(path)))
    except (OSError, ValueError):
        return None


def _mode_of(path: str) -> int:
    try:
        return stat(path).st_mode
    except OSError:
        return 0


def _replace(link: str, target: str) -> None:
    mode = _mode_of(target)
    if S_ISDIR(mode):
        unlink(link)
        mkdir(link)
        for name in listdir(target):
            symlink(join(target, name), join(link, name))
    elif S_ISREG(mode):
        unlink(link)
        copy2(target, link)
    elif not mode:
        # A write to a dangling link would make its target.
        unlink(link)
