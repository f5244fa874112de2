"""Watches, through audit events, what tests do to the world outside their process."""

from __future__ import annotations

import _posixsubprocess
import os
import sys
from os import getcwd, lstat
from os.path import dirname, join, normpath
from stat import S_ISDIR
from threading import get_ident
from types import CodeType, FrameType
from typing import Any

from ..forks.messages import Touched
from ..protocol import Setup
from .project import Project

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each audit event, which of its arguments are paths that it writes.
WRITING_EVENTS = {
    **dict.fromkeys(("open", "os.chmod", "os.chown", "os.truncate", "os.utime"), (0,)),
    **dict.fromkeys(("sqlite3.connect", "os.mkdir", "os.remove", "os.rmdir"), (0,)),
    "os.rename": (0, 1),
    "os.link": (1,),
    "os.symlink": (1,),
}
_SPAWNS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.forkpty"}
_REMOVALS = {"os.remove", "os.rmdir"}
_READS = {"os.listdir", "os.scandir"}
_NETWORK = {"socket.bind", "socket.connect", "socket.sendto"}
_OTHERS = {"exec", "sys.unraisablehook", "shutil.rmtree"}
_WATCHED = frozenset({*WRITING_EVENTS, *_SPAWNS, *_READS, *_NETWORK, *_OTHERS})
_NO_FILES = ("__pycache__", ":memory:", "mode=memory")
# These read a source file only to show lines that are running, and so are covered anyway.
_SHOW_RUNNING_LINES = {"traceback", "warnings", "_py_warnings", "asyncio.base_tasks", "pdb", "bdb"}


class Effects:
    def __init__(self, setup: Setup, project: Project) -> None:
        self._project = project
        self._area, self._temporary = setup.area + os.sep, setup.temporary + os.sep
        self._home, self._tmp_paths = setup.home + os.sep, self._temporary + "pytest-of-"
        self._main_thread = get_ident()
        self._listens = False
        # While tests run, what a plugin's fixture or hook starts counts as the project's doing.
        self.is_testing = False
        self.touched = Touched.NOTHING
        self.raised_unraisable = False
        self.conflict: str | None = None
        self.files_opened: set[str] = set()
        # The project's files that were imported with no probes.
        self.unprobed: set[str] = set()
        # The rest is only what the project's own code asked for. Its readers reset it.
        self.spawned = False
        # It wrote a file, used the network or started a process.
        self.acted_outside = False
        self.files_read: set[str] = set()
        # It used the network or started a process.
        self._acted_unseen = False
        # Whether each file that has been written was there before.
        self._written: dict[str, bool] = {}

    def install(self) -> None:
        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _WATCHED:
                self._note(event, arguments)

        def fork_exec(*arguments: Any) -> int:
            self._note("os.exec", ())
            return usual_fork_exec(*arguments)

        sys.addaudithook(audit)
        # multiprocessing spawns through this function, which raises no event.
        usual_fork_exec = _posixsubprocess.fork_exec
        _posixsubprocess.fork_exec = fork_exec

    def take_outside_change(self) -> bool:
        """Whether anything outside the process may have changed since the last call."""
        written, self._written = self._written, {}
        changed, self._acted_unseen = self._acted_unseen, False
        # A file that was made and then removed has left no trace.
        return changed or any(existed or _exists(path) for path, existed in written.items())

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "sys.unraisablehook":
            self.raised_unraisable = True
        elif event == "exec":
            self._note_code(arguments[0])
        elif event in _SPAWNS:
            if self._is_asked_by_project(or_by_plugin=self.is_testing):
                self.spawned = self.acted_outside = self._acted_unseen = True
                self.touched = Touched.ANYTHING
        elif event in _NETWORK:
            if self._is_asked_by_project(or_by_plugin=self.is_testing):
                self._note_address(event, arguments[1])
        elif event in _READS or event == "open" and not arguments[2] & WRITE_FLAGS:
            self._note_read(absolute(arguments[0]), is_file=event == "open")
        elif event == "open" and _is_directory(absolute(arguments[0])):
            pass  # It makes a temporary file with no name.
        elif event in WRITING_EVENTS:
            # `shutil.rmtree` removes files so, and its own event stands for them.
            is_relative_to_descriptor = event in _REMOVALS and arguments[1] not in (None, -1)
            for place in () if is_relative_to_descriptor else WRITING_EVENTS[event]:
                self._note_write(absolute(arguments[place]))
        elif event == "shutil.rmtree":
            self._note_write(absolute(arguments[0]))

    def _note_code(self, code: object) -> None:
        probes = self._project.probes
        if probes and type(code) is CodeType and not probes.made(code):
            name = self._project.name_of(code.co_filename)
            if name and sys._getframe(3).f_code.co_name in (
                "_call_with_frames_removed",
                "exec_module",
            ):
                self.unprobed.add(name)

    def _note_address(self, event: str, address: object) -> None:
        self.acted_outside = self._acted_unseen = True
        is_fixed = isinstance(address, tuple) and len(address) > 1 and address[1] != 0
        if event == "socket.bind":
            self._listens = True
        if is_fixed and (event == "socket.bind" or not self._listens):
            self.conflict = f"use the address {address}"

    def _note_read(self, path: str | None, is_file: bool) -> None:
        if path is None or not _is_real(path) or path.startswith(self._tmp_paths):
            return
        # pytest's cache is not copied, so what the user's own runs write there changes nothing.
        if is_file and ".pytest_cache" not in path:
            self.files_opened.add(path)
        if self._is_asked_by_project() and not (path.endswith(".py") and _is_for_traceback()):
            self.files_read.add(path)

    def _note_write(self, path: str | None) -> None:
        if path is None or not _is_real(path):
            return
        if path.startswith(self._home):
            return  # It is a test database.
        is_temporary = path.startswith(self._temporary)
        self.touched = max(self.touched, Touched.TEMPORARY if is_temporary else Touched.ANYTHING)
        if path.startswith(self._tmp_paths) or not self._is_asked_by_project():
            return
        self.files_read.add(path)
        self.acted_outside = True
        self._written.setdefault(path, _exists(path))
        # A test of an error may try to write where no one can.
        is_shared = not (path + os.sep).startswith((self._area, self._temporary))
        if is_shared and _exists(dirname(path)):
            self.conflict = f"use the file {path}"

    def _is_asked_by_project(self, or_by_plugin: bool = False) -> bool:
        """Whether the project's code is on the stack, with no import between it and the event.

        Any thread but the main one is taken to work for the project.
        """
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            file = frame.f_code.co_filename
            if file == "<frozen importlib._bootstrap>":
                return False
            # Django's manage.py is under everything that its test runner does.
            if self._project.owns(file) and not file.endswith("manage.py"):
                return True
            frame = frame.f_back
        return or_by_plugin or get_ident() != self._main_thread


def absolute(argument: object) -> str | None:
    """The path that an audit event's argument names, unless it is a descriptor."""
    if not isinstance(argument, (str, bytes, os.PathLike)):
        return None
    path = os.fsdecode(argument)
    try:
        return normpath(path if path.startswith(os.sep) else join(getcwd(), path))
    except OSError:  # The working directory is gone.
        return None


def _is_real(path: str) -> bool:
    return not (path.startswith("/dev/") or any(part in path for part in _NO_FILES))


def _exists(path: str) -> bool:
    return _mode_of(path) != 0


def _is_directory(path: str | None) -> bool:
    return path is not None and S_ISDIR(_mode_of(path))


def _mode_of(path: str) -> int:
    try:
        return lstat(path).st_mode
    except (OSError, ValueError):
        return 0


def _is_for_traceback() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        module = frame.f_globals.get("__name__")
        if module in _SHOW_RUNNING_LINES or (module, frame.f_code.co_name) == (
            "inspect",
            "getframeinfo",
        ):
            return True
        if module not in (__name__, "linecache", "tokenize", "inspect"):
            return False
        frame = frame.f_back
    return False
