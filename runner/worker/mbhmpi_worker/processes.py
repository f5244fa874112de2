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
_FUTEX_PRIVATE, _NO_LIMIT = 128, 0xFFFFFFFF
# The numbers of the system calls in which a thread may wait for ever.
_WAITING_CALLS = {
    "x86_64": {b"202": "futex", b"232": "epoll", b"281": "epoll"},
    "aarch64": {b"98": "futex", b"22": "epoll"},
}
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

        sizes = dict(re.findall(rb"Vm(\w+):\s+(\d+)", _read("/proc/self/status")))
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
    """Always true where there is no way to tell."""
    if sys.platform != "linux":
        return True
    return any(status_of(child)[:1] not in ([b"Z"], []) for child in children_of(os.getpid()))


def end_children(spared: Collection[int] = ()) -> None:
    """Ends this process's children, then the orphans that this leaves, and so on."""
    if sys.platform == "linux":
        while doomed := [child for child in children_of(os.getpid()) if child not in spared]:
            for child in doomed:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def endless_waits(process: int) -> list[bytes] | None:
    """How each thread waits, if nothing outside the process can wake any of them.

    Each must wait with no time limit, for a private lock or in an event loop that has
    nothing to watch. The answer changes whenever a thread has run.
    """
    calls = _WAITING_CALLS.get(os.uname().machine) if sys.platform == "linux" else None
    if calls is None or children_of(process) or _has_timer(process):
        return None
    waits = []
    for thread in threads_of(process):
        task = f"/proc/{process}/task/{thread}"
        number, *fields = _read(f"{task}/syscall").split() or [b""]
        call, arguments = calls.get(number), [int(field, 16) for field in fields]
        is_for_lock = call == "futex" and arguments[1] & _FUTEX_PRIVATE and not arguments[3]
        is_for_itself = (
            call == "epoll" and arguments[3] & _NO_LIMIT == _NO_LIMIT
        ) and _watches_only_itself(process, arguments[0])
        if not (is_for_lock or is_for_itself):
            return None
        waits.append(_read(f"{task}/status").partition(b"voluntary_ctxt_switches")[2])
    return waits or None


def _has_timer(process: int) -> bool:
    """Whether it handles SIGALRM, as a test with a time limit of its own does."""
    caught = _read(f"/proc/{process}/status").partition(b"SigCgt:")[2].split()[:1]
    return any(int(mask, 16) >> (signal.SIGALRM - 1) & 1 for mask in caught)


def _watches_only_itself(process: int, epoll: int) -> bool:
    """Whether an event loop waits only on the socket pair by which its own threads wake it."""
    lines = _read(f"/proc/{process}/fdinfo/{epoll}").splitlines()
    watched = [int(line.split()[1]) for line in lines if line.startswith(b"tfd:")]
    # The two ends of a pair are made together, and so have neighbouring inodes.
    inodes = {_socket_of(process, name) for name in os.listdir(f"/proc/{process}/fd")}
    ends = [_socket_of(process, descriptor) for descriptor in watched]
    is_local = all(b" %d\n" % end in _read(f"/proc/{process}/net/unix") for end in ends)
    return len(ends) == 1 and is_local and ends[0] + 1 in inodes


def _socket_of(process: int, descriptor: object) -> int:
    """The inode of a socket, or else zero."""
    with contextlib.suppress(OSError, ValueError):
        return int(os.readlink(f"/proc/{process}/fd/{descriptor}").removeprefix("socket:[")[:-1])
    return 0


def threads_of(process: int) -> list[int]:
    try:
        return [int(name) for name in os.listdir(f"/proc/{process}/task")]
    except OSError:
        return []


def children_of(process: int) -> list[int]:
    if not _KERNEL_LISTS_CHILDREN:
        everyone = (int(name) for name in os.listdir("/proc") if name.isdigit())
        return [other for other in everyone if status_of(other)[1:2] == [b"%d" % process]]
    listings = (_read(f"/proc/{process}/task/{thread}/children") for thread in threads_of(process))
    return [int(child) for listing in listings for child in listing.split()]


def status_of(process: int) -> list[bytes]:
    """The fields of a process's or thread's `stat` from the state on, or none if it has gone."""
    return _read(f"/proc/{process}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
