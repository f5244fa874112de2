"""Making a fork that goes on as the process itself would have."""

from __future__ import annotations

import contextlib
import gc
import glob
import io
import os
import random
import sys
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


def is_faithful() -> bool:
    """Whether a fork would lose no thread, and share no read position."""
    return len(sys._current_frames()) == 1 and not _has_open_files() and not _has_native_threads()


def _has_open_files() -> bool:
    files: list[Any] = [value for value in gc.get_objects() if type(value) is io.FileIO]
    names = [file.name for file in files if not file.closed and not file.writable()]
    return any(not isinstance(name, int) and name not in (os.devnull, "<stdin>") for name in names)


def _has_native_threads() -> bool:
    if _thread_count() <= 1:
        return False
    # A library that is ready for forks, as OpenBLAS is, ends its threads when it sees one.
    if (child := os.fork()) == 0:
        os._exit(0)
    os.waitpid(child, 0)
    return _thread_count() > 1


def _thread_count() -> int:
    """Zero where there is no /proc."""
    count = 0
    for path in glob.glob("/proc/self/task/*/comm"):
        with contextlib.suppress(OSError), open(path, errors="replace") as name:
            count += name.read() != _HARMLESS_THREAD
    return count
