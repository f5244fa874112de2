"""Making a fork that goes on as the process itself would have."""

from __future__ import annotations

import contextlib
import glob
import io
import os
import random
import sys
from gc import get_objects
from threading import get_ident
from traceback import walk_stack
from types import FrameType
from typing import Any

# It starts anew in a fork.
_HARMLESS_THREAD = "jemalloc_bg_thd\n"


def fork() -> int:
    # Python reseeds in a fork, but the project may have chosen a seed.
    seed = random.getstate()
    child = os.fork()
    if child == 0:
        random.setstate(seed)
    return child


def thread_count() -> int:
    return len(sys._current_frames())


def is_faithful() -> bool:
    """Whether a fork would lose no thread that matters, and share no read position."""
    others = [frame for thread, frame in sys._current_frames().items() if thread != get_ident()]
    return all(map(_is_plugins_thread, others)) and not (_has_open_files() or _has_native_threads())


def _is_plugins_thread(frame: FrameType) -> bool:
    """pytest-rerunfailures starts one, for example, that only the processes of xdist talk to."""
    modules = (str(caller.f_globals.get("__name__")) for caller, _ in walk_stack(frame))
    return any(module.startswith("pytest_") for module in modules)


def _has_open_files() -> bool:
    files: list[Any] = [value for value in get_objects() if type(value) is io.FileIO]
    names = [file.name for file in files if not file.closed and not file.writable()]
    return any(not isinstance(name, int) and name not in (os.devnull, "<stdin>") for name in names)


def _has_native_threads() -> bool:
    if _native_thread_count() <= thread_count():
        return False
    # A library that is ready for forks, as OpenBLAS is, ends its threads when it sees one.
    if (child := os.fork()) == 0:
        os._exit(0)
    os.waitpid(child, 0)
    return _native_thread_count() > thread_count()


def _native_thread_count() -> int:
    """Zero where there is no /proc."""
    count = 0
    for path in glob.glob("/proc/self/task/*/comm"):
        with contextlib.suppress(OSError), open(path, errors="replace") as name:
            count += name.read() != _HARMLESS_THREAD
    return count
