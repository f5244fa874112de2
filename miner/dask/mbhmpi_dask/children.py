"""Starts processes, and ends them with all that they have started."""

from __future__ import annotations

import contextlib
import threading

import psutil  # type: ignore[import-untyped]

# Held while a process is started, so that none appears behind the back of `end_all`.
starting = threading.Lock()


def end(pid: int) -> None:
    """Kills a process and its descendants. Each is stopped first, so that it starts no more."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        process.suspend()
        for child in process.children():
            end(child.pid)
        process.kill()


def end_all() -> None:
    """Kills the descendants of this process, which can start no other afterwards."""
    starting.acquire()
    for child in psutil.Process().children():
        end(child.pid)
