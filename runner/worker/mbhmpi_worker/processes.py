"""Capping processes, waiting for them, and leaving none behind."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import subprocess
import sys
from collections.abc import Collection

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, makes this process the parent of any daemon that a test leaves running."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def cap_memory(limit: int) -> None:
    """Caps this process and those that it starts. Reserved address space does not count."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # A lower hard limit is already a cap.
        with contextlib.suppress(ValueError):
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))


def cap_processor_time(seconds: float) -> None:
    """Has SIGPROF end this process once it has computed for this long. Zero lifts the cap."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def wait_for(descriptor: int, lifeline: int, seconds: float | None) -> bool:
    """Whether `descriptor` can be read in time. Ends the worker if the command has gone."""
    ready = select.select([descriptor, lifeline], [], [], seconds)[0]
    # The command sends nothing while it waits for a reply, so this is the end of the stream.
    if lifeline in ready:
        raise SystemExit
    return bool(ready)


def end_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(
            ["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False
        )
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def has_children() -> bool:
    return sys.platform != "linux" or bool(_children())


def end_children(spared: Collection[int] = ()) -> None:
    """Ends this process's children, then the orphans that this leaves, and so on."""
    if sys.platform == "linux":
        while doomed := [child for child in _children() if child not in spared]:
            for child in doomed:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _children() -> list[int]:
    own = os.getpid()
    try:
        with open(f"/proc/{own}/task/{own}/children") as listing:
            return [int(child) for child in listing.read().split()]
    except FileNotFoundError:
        # Not every kernel has that file.
        return [int(name) for name in os.listdir("/proc") if _parent_of(name) == own]


def _parent_of(process: str) -> int | None:
    if process.isdigit():
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{process}/stat", "rb") as stat:
            return int(stat.read().rpartition(b")")[2].split()[1])
    return None
