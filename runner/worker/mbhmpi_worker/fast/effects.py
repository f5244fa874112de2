"""Watches, through audit events, what tests do to the world outside their process."""

from __future__ import annotations

import _posixsubprocess
import os
import sys
from os.path import abspath
from threading import current_thread, main_thread
from types import FrameType
from typing import Any

_SPAWNS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.forkpty"}
_WRITES = {
    *("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.chmod", "os.truncate", "os.utime"),
    *("os.link", "os.symlink", "sqlite3.connect"),
}
_READS = {"os.listdir", "os.scandir"}
_NETWORK = {"socket.bind", "socket.connect", "socket.sendto"}
_UNRAISABLE = "sys.unraisablehook"
_WATCHED = frozenset({"open", _UNRAISABLE, *_SPAWNS, *_WRITES, *_READS, *_NETWORK})
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT


class Effects:
    def __init__(self, copy: str, temporary: str) -> None:
        self._copy, self._temporary = copy + os.sep, temporary + os.sep
        self._tmp_paths = self._temporary + "pytest-of-"
        self._listens = False
        # Between the first test and the last, what a plugin's fixture or hook starts counts too.
        self.is_testing = False
        self.touched_files = False
        self.raised_unraisable = False
        self.shared: str | None = None
        self.files_opened: set[str] = set()
        # The rest counts only what the project's own code asked for, and is reset by its readers.
        self.changed_outside = False
        self.spawned = False
        self.files_read: set[str] = set()

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _WATCHED:
                self._note(event, arguments)

        def fork_exec(*arguments: Any) -> int:
            self._note("os.exec", ())
            return real_fork_exec(*arguments)

        sys.addaudithook(audit)
        # multiprocessing spawns through this function, which raises no event.
        real_fork_exec = _posixsubprocess.fork_exec
        _posixsubprocess.fork_exec = fork_exec

    def is_project_code(self, file: str) -> bool:
        is_inside = file.startswith(self._copy) and "site-packages" not in file
        return is_inside or file.startswith("<doctest ")

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == _UNRAISABLE:
            self.raised_unraisable = True
        elif event in _SPAWNS:
            if self._is_asked_by_project(or_by_plugin=self.is_testing):
                self.spawned = self.changed_outside = self.touched_files = True
        elif event in _NETWORK:
            if self._is_asked_by_project(or_by_plugin=self.is_testing):
                self._note_address(event, arguments[1])
        elif isinstance(arguments[0], (str, bytes, os.PathLike)):
            writes = event in _WRITES or event == "open" and arguments[2] & _WRITE_FLAGS
            self._note_path(os.fsdecode(arguments[0]), bool(writes), event == "open")

    def _note_address(self, event: str, address: object) -> None:
        self.changed_outside = True
        is_fixed = isinstance(address, tuple) and len(address) > 1 and address[1] != 0
        if event == "socket.bind":
            self._listens = True
        if is_fixed and (event == "socket.bind" or not self._listens):
            self.shared = f"the address {address}"

    def _note_path(self, name: str, writes: bool, opens: bool) -> None:
        if "__pycache__" in name or name.startswith(("/dev/", ":memory:")):
            return
        try:
            path = abspath(name)
        except OSError:  # The working directory is gone.
            path = name
        self.touched_files |= writes
        if opens and not writes:
            self.files_opened.add(path)
        if path.startswith(self._tmp_paths) or not self._is_asked_by_project():
            return
        self.files_read.add(path)
        self.changed_outside |= writes
        if writes and not (path + os.sep).startswith((self._copy, self._temporary)):
            self.shared = f"the file {path}"

    def _is_asked_by_project(self, or_by_plugin: bool = False) -> bool:
        """Whether the project's code is on the stack, with no import between it and the event.

        Any thread but the main one is taken to work for the project.
        """
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            file = frame.f_code.co_filename
            if file == "<frozen importlib._bootstrap>":
                return False
            if self.is_project_code(file):
                return True
            frame = frame.f_back
        return or_by_plugin or current_thread() is not main_thread()
