"""Tells from /proc how long a sleeping process is sure to go on sleeping."""

from __future__ import annotations

import contextlib
import math
import os
import signal
import struct
import sys
import time
from typing import NamedTuple

from .processes import children_of, read_file, threads_of

# The numbers of the system calls whose end can be known.
_WAITING_CALLS = {
    "x86_64": {b"202": "futex", b"230": "sleep", b"232": "epoll", b"281": "epoll"},
    "aarch64": {b"98": "futex", b"115": "sleep", b"22": "epoll"},
}
_FUTEX_WAIT_BITSET, _FUTEX_PRIVATE, _FUTEX_CLOCK_REALTIME = 9, 128, 256
_TIMER_ABSTIME, _NO_LIMIT = 1, 0xFFFFFFFF
_TIMESPEC = struct.Struct("qq")


class Sleep(NamedTuple):
    # Until the first of its threads can wake. It is infinite in a deadlock.
    seconds_left: float
    # The counts of each thread's context switches, which change whenever it has run.
    switches: list[bytes]


def sleep_of(process: int) -> Sleep | None:
    """None unless nothing outside the process can wake any of its threads."""
    calls = _WAITING_CALLS.get(os.uname().machine) if sys.platform == "linux" else None
    if calls is None or children_of(process) or _has_timer(process):
        return None
    left, switches = math.inf, []
    for thread in threads_of(process):
        task = f"/proc/{process}/task/{thread}"
        number, *fields = read_file(f"{task}/syscall").split() or [b""]
        left = min(left, _seconds_left(process, calls.get(number), [int(f, 16) for f in fields]))
        if left <= 0:
            return None
        switches.append(read_file(f"{task}/status").partition(b"voluntary_ctxt_switches")[2])
    return Sleep(left, switches) if switches else None


def _seconds_left(process: int, call: str | None, arguments: list[int]) -> float:
    """Zero if unknown. A relative time limit does not show how much of it has passed."""
    if call == "futex" and arguments[1] & _FUTEX_PRIVATE:
        operation, deadline = arguments[1] & ~_FUTEX_PRIVATE, arguments[3]
        if not deadline:
            return math.inf
        if operation & ~_FUTEX_CLOCK_REALTIME == _FUTEX_WAIT_BITSET:
            is_real = operation & _FUTEX_CLOCK_REALTIME
            return _time_at(process, deadline) - (time.time() if is_real else time.monotonic())
    if call == "sleep" and arguments[:2] == [time.CLOCK_MONOTONIC, _TIMER_ABSTIME]:
        return _time_at(process, arguments[2]) - time.monotonic()
    is_endless_poll = call == "epoll" and arguments[3] & _NO_LIMIT == _NO_LIMIT
    return math.inf if is_endless_poll and _watches_only_itself(process, arguments[0]) else 0


def _time_at(process: int, address: int) -> float:
    """The `timespec` at an address of the process, or else zero."""
    with contextlib.suppress(OSError, struct.error), open(f"/proc/{process}/mem", "rb") as memory:
        seconds, nanoseconds = _TIMESPEC.unpack(os.pread(memory.fileno(), _TIMESPEC.size, address))
        return float(seconds + nanoseconds / 1e9)
    return 0


def _has_timer(process: int) -> bool:
    """Whether it handles SIGALRM, as a test with a time limit of its own does."""
    caught = read_file(f"/proc/{process}/status").partition(b"SigCgt:")[2].split()[:1]
    return any(int(mask, 16) >> (signal.SIGALRM - 1) & 1 for mask in caught)


def _watches_only_itself(process: int, epoll: int) -> bool:
    """Whether an event loop waits only on the socket pair by which its own threads wake it."""
    lines = read_file(f"/proc/{process}/fdinfo/{epoll}").splitlines()
    watched = [int(line.split()[1]) for line in lines if line.startswith(b"tfd:")]
    # The two ends of a pair are made together, and so have neighbouring inodes.
    inodes = {_socket_of(process, name) for name in os.listdir(f"/proc/{process}/fd")}
    ends = [_socket_of(process, descriptor) for descriptor in watched]
    is_local = all(b" %d\n" % end in read_file(f"/proc/{process}/net/unix") for end in ends)
    return len(ends) == 1 and is_local and ends[0] + 1 in inodes


def _socket_of(process: int, descriptor: object) -> int:
    """The inode of a socket, or else zero."""
    with contextlib.suppress(OSError, ValueError):
        return int(os.readlink(f"/proc/{process}/fd/{descriptor}").removeprefix("socket:[")[:-1])
    return 0
