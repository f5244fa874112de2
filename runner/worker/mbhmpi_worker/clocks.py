"""Clocks that do not count the time spent waiting for a processor.

By the wall clock, a busy machine would turn survivors into timeouts.
"""

from __future__ import annotations

import contextlib
import os
import sys
from time import perf_counter

from . import processes, waits

# Runnable, and waiting for the disk.
_BUSY_STATES = (b"R", b"D")
# A busy process is charged at least this share of the wall clock, so that every wait ends.
_LEAST_SHARE = 0.02
# Where a process's and its finished children's user and system times are in `status_of`.
_PROCESSOR_TIMES = slice(11, 15)


class Stopwatch:
    """Times another process and its descendants, from samples. Read it several times a second.

    While any of them is busy, it counts their processor time. While all sleep, it counts the
    wall clock. Outside Linux, it is the wall clock. Processor time is multiplied by `weight`.
    """

    def __init__(self, process: int, weight: float = 1) -> None:
        self._process, self._weight = process, weight
        self._seconds = 0.0
        self._sampled_at = perf_counter()
        self._processor_seconds: float | None = None
        self._sleep: waits.Sleep | None = None
        # How much longer the process was sure to sleep at the last reading.
        self.seconds_ahead = 0.0

    def read(self) -> float:
        is_busy, processor_seconds = _sample(self._process)
        now = perf_counter()
        earlier = processor_seconds if self._processor_seconds is None else self._processor_seconds
        used = self._weight * (processor_seconds - earlier)
        self._seconds += charge(now - self._sampled_at, used, is_busy)
        self._sampled_at, self._processor_seconds = now, processor_seconds
        # Threads are read one by one, so only two equal samples show that none has woken another.
        last, sleep = self._sleep, None if is_busy else waits.sleep_of(self._process)
        is_same = last is not None and sleep is not None and last.switches == sleep.switches
        self._sleep, self.seconds_ahead = sleep, sleep.seconds_left if sleep and is_same else 0
        return self._seconds


def charge(wall_seconds: float, processor_seconds: float, is_busy: bool) -> float:
    """How long an interval would have taken on an idle machine."""
    if not is_busy:
        return wall_seconds
    return min(wall_seconds, max(processor_seconds, wall_seconds * _LEAST_SHARE))


def _sample(root: int) -> tuple[bool, float]:
    if sys.platform != "linux":
        return False, 0
    is_busy, ticks, tree = False, 0, [root]
    for process in tree:
        ticks += sum(map(int, processes.status_of(process)[_PROCESSOR_TIMES]))
        for thread in processes.threads_of(process):
            is_busy |= any(state in _BUSY_STATES for state in processes.status_of(thread)[:1])
        tree += processes.children_of(process)
    return is_busy, ticks / os.sysconf("SC_CLK_TCK")


class OwnClock:
    """The wall clock, less the time that the thread which made it has waited for a processor."""

    def __init__(self) -> None:
        self._statistics: int | None = None
        # It is bound now, since a test may replace it.
        self._read = os.pread
        with contextlib.suppress(OSError):
            self._statistics = os.open("/proc/thread-self/schedstat", os.O_RDONLY)

    def read(self) -> float:
        if self._statistics is not None:
            with contextlib.suppress(OSError, ValueError, IndexError):
                return perf_counter() - int(self._read(self._statistics, 80, 0).split()[1]) / 1e9
        return perf_counter()
