"""Capping processes, waiting for them, and leaving none behind."""

from __future__ import annotations

import contextlib
import os
import re
import select
import signal
import subprocess
import sys
from collections.abc import Collection

_PR_SET_CHILD_SUBREAPER = 36
# multiprocessing starts it with the first pool, and it stays until the end.
_RESOURCE_TRACKER = b"from multiprocessing.resource_tracker import main"
_KERNEL_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


def adopt_orphans() -> None:
    """On Linux, makes this process the parent of any daemon that a test leaves running."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def forbid_core_dumps() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def cap_memory(limit: int) -> None:
    """Caps this process, those below it, and those that they start. Reserved addresses do not count."""
    if sys.platform == "linux":
        import resource

        hard, tree = resource.getrlimit(resource.RLIMIT_DATA)[1], [os.getpid()]
        for process in tree:
            tree += children_of(process)
            # A lower hard limit is already a cap, and the process may have gone.
            with contextlib.suppress(ValueError, OSError):
                resource.prlimit(process, resource.RLIMIT_DATA, (limit, hard))


def peak_memory() -> int:
    """The most that this process, or one that it has waited for, has needed of such a cap."""
    if sys.platform == "linux":
        import resource

        sizes = dict(re.findall(rb"Vm(\w+):\s+(\d+)", read_file("/proc/self/status")))
        peak, size, data = (int(sizes.get(name, 0)) for name in (b"Peak", b"Size", b"Data"))
        return max(peak - size + data, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) << 10
    else:
        return 0


def wait_for(descriptor: int | None, link: int | None, seconds: float | None) -> bool:
    """Whether `descriptor` can be read in time. Ends the worker if the command has gone."""
    watched = [one for one in (descriptor, link) if one is not None]
    ready = select.select(watched, [], [], seconds)[0]
    if link in ready:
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


def has_live_children() -> bool:
    """Whether any may run the project's code. Always true where there is no way to tell."""
    if sys.platform != "linux":
        return True
    return any(
        status_of(child)[:1] not in ([b"Z"], [])
        and _RESOURCE_TRACKER not in read_file(f"/proc/{child}/cmdline")
        for child in children_of(os.getpid())
    )


def end_children(spared: Collection[int] = ()) -> None:
    """Ends this process's children, then the orphans that this leaves, and so on."""
    if sys.platform == "linux":
        while doomed := [child for child in children_of(os.getpid()) if child not in spared]:
            for child in doomed:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def threads_of(process: int) -> list[int]:
    try:
        return [int(name) for name in os.listdir(f"/proc/{process}/task")]
    except OSError:
        return []


def children_of(process: int) -> list[int]:
    if not _KERNEL_LISTS_CHILDREN:
        everyone = (int(name) for name in os.listdir("/proc") if name.isdigit())
        return [other for other in everyone if status_of(other)[1:2] == [b"%d" % process]]
    listings = (read_file(f"/proc/{process}/task/{one}/children") for one in threads_of(process))
    return [int(child) for listing in listings for child in listing.split()]


def status_of(process: int) -> list[bytes]:
    """The fields of a process's or thread's `stat` from the state on, or none if it has gone."""
    return read_file(f"/proc/{process}/stat").rpartition(b")")[2].split()


def read_file(path: str) -> bytes:
    """A file of /proc, which is empty once its process has gone."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
