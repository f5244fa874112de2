"""Watches what tests do to the world outside their process, and what they read from it."""

from __future__ import annotations

import _posixsubprocess
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from os import getcwd, lstat
from os.path import dirname, join, normpath
from stat import S_ISDIR
from threading import get_ident
from types import CodeType, FrameType
from typing import Any

from ..protocol import Setup
from .project import Project

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_WRITES = {"open", "sqlite3.connect", "os.mkdir", "os.rename", "os.truncate", "shutil.rmtree"}
_SPAWNS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.forkpty"}
_LISTINGS = {"os.listdir", "os.scandir"}
_NETWORK = {"socket.bind", "socket.connect", "socket.sendto"}
_WATCHED = frozenset({*_WRITES, *_SPAWNS, *_LISTINGS, *_NETWORK, "exec"})
_NO_FILES = ("__pycache__", ":memory:", "mode=memory")
# These read a source file only to show lines that are running, and so are covered anyway.
_SHOW_RUNNING_LINES = {"traceback", "warnings", "_py_warnings", "asyncio.base_tasks", "pdb", "bdb"}


@dataclass
class Seen:
    """What the project's own code has asked for."""

    files_read: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    has_spawned: bool = False
    # It wrote a file, used the network or started a process.
    acts_outside: bool = False


class Effects:
    def __init__(self, setup: Setup, project: Project) -> None:
        self._project, self._seen = project, Seen()
        self._area, self._temporary = setup.area + os.sep, setup.temporary + os.sep
        # The files of the system, Python and its packages, which the environment stands for.
        prefixes = ("/proc", "/sys", "/run", *(one for one in sys.path if "python" in one.lower()))
        self._system = tuple(
            os.path.join(one, "") for one in prefixes if not one.startswith(self._area)
        )
        self._main_thread = get_ident()
        self._listens = False
        # The variables that have just been listed. To copy them all is not to ask for any one.
        self._listed: set[object] = set()
        # While tests run, what a plugin's fixture or hook starts counts as the project's doing.
        self.is_testing = False
        # What the tests do that two runs at once would fight over.
        self.conflict: str | None = None
        self.files_opened: set[str] = set()
        # A file that the tests write changes with each run, so no verdict can rest on it.
        self.written_outside: set[str] = set()
        # The project's files that were imported with no probes.
        self.unprobed: set[str] = set()

    def install(self) -> None:
        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _WATCHED:
                self._note(event, arguments)

        def fork_exec(*arguments: Any) -> int:
            self._note("os.exec", ())
            return usual_fork_exec(*arguments)

        def get_variable(variables: Any, name: Any) -> Any:
            self._note_variable(name)
            return usual_get_variable(variables, name)

        def list_variables(variables: Any) -> Iterator[Any]:
            for name in usual_list_variables(variables):
                self._listed.add(name)
                yield name

        sys.addaudithook(audit)
        # multiprocessing spawns through this function, which raises no event.
        usual_fork_exec = _posixsubprocess.fork_exec
        _posixsubprocess.fork_exec = fork_exec
        environment: Any = type(os.environ)
        usual_get_variable, environment.__getitem__ = environment.__getitem__, get_variable
        usual_list_variables, environment.__iter__ = environment.__iter__, list_variables

    def take(self) -> Seen:
        seen, self._seen, self._listed = self._seen, Seen(), set()
        return seen

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            self._note_code(arguments[0])
        elif event in _SPAWNS:
            if self._is_asked_by_project(or_by_plugin=self.is_testing):
                self._seen.has_spawned = self._seen.acts_outside = True
        elif event in _NETWORK:
            if self._is_asked_by_project(or_by_plugin=self.is_testing):
                self._note_address(event, arguments[1])
        elif (path := _real_file(arguments[0])) is None or path.startswith(self._temporary):
            pass
        elif event in _LISTINGS or event == "open" and not arguments[2] & _WRITE_FLAGS:
            self._note_read(path, is_file=event == "open")
        elif not (event == "open" and S_ISDIR(_mode_of(path))):  # That makes a file with no name.
            self._note_write(path)

    def _note_code(self, code: object) -> None:
        probes = self._project.probes
        if probes and type(code) is CodeType and not probes.made(code):
            name, caller = self._project.name_of(code.co_filename), sys._getframe(3).f_code.co_name
            if name and caller in ("_call_with_frames_removed", "exec_module"):
                self.unprobed.add(name)

    def _note_address(self, event: str, address: object) -> None:
        self._seen.acts_outside = True
        is_fixed = isinstance(address, tuple) and len(address) > 1 and address[1] != 0
        if event == "socket.bind":
            self._listens = True
        if is_fixed and (event == "socket.bind" or not self._listens):
            self.conflict = f"use the address {address}"

    def _note_read(self, path: str, is_file: bool) -> None:
        # pytest's cache is not copied, so what the user's own runs write there changes nothing.
        if is_file and ".pytest_cache" not in path:
            self.files_opened.add(path)
        if path.startswith(self._system):
            return
        if self._is_asked_by_project() and not (path.endswith(".py") and _is_for_traceback()):
            self._seen.files_read.add(path)

    def _note_write(self, path: str) -> None:
        if self._is_asked_by_project():
            self._seen.files_read.add(path)
            self._seen.acts_outside = True
            # A test of an error may try to write where no one can.
            if not (path + os.sep).startswith(self._area) and _mode_of(dirname(path)):
                self.written_outside.add(path)
                self.conflict = f"use the file {path}"

    def _note_variable(self, name: object) -> None:
        reader = sys._getframe(2)
        # pytest evaluates the text of a `skipif` with none of the project's code on the stack.
        is_condition = any(
            frame and frame.f_code.co_filename.endswith(" condition>")
            for frame in (reader, reader.f_back)
        )
        if type(name) is not str or name in self._listed:
            self._listed.discard(name if type(name) is str else None)
        elif is_condition or self._is_asked_by_project():
            self._seen.variables.add(name)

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


def _real_file(argument: object) -> str | None:
    """The path that an audit event's argument names, unless it is a descriptor or no true file."""
    if not isinstance(argument, (str, bytes, os.PathLike)):
        return None
    path = os.fsdecode(argument)
    if path.startswith("/dev/") or any(part in path for part in _NO_FILES):
        return None
    try:
        return normpath(path if path.startswith(os.sep) else join(getcwd(), path))
    except OSError:  # The working directory is gone.
        return None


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
