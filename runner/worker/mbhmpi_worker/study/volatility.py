"""Tells whether code reads a clock, draws a random number or asks where it runs.

Running it again would not show that: today's date is the same a second later.
"""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any

# Functions that are written in C, by their qualified names.
_VOLATILE = {
    *("time", "time_ns", "monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns"),
    *("process_time", "localtime", "gmtime", "datetime.now", "datetime.utcnow", "date.today"),
    *("datetime.today", "datetime.astimezone", "urandom", "Random.random", "Random.getrandbits"),
    *("getpid", "getuid", "getlogin", "gethostname", "uname", "cpu_count", "get_terminal_size"),
}
# What these modules do with such values does not reach their callers' results.
_HARMLESS_CALLERS = {
    *("_pytest", "_strptime", "anyio", "asyncio", "concurrent", "importlib", "logging", "queue"),
    *("selectors", "subprocess", "tempfile", "threading", "trio", "unittest"),
}


class Volatility:
    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted, self.is_seen = is_wanted, False

    def start(self) -> None:
        if self._is_wanted:
            sys.setprofile(self._hear)

    def stop(self) -> None:
        if self._is_wanted:
            sys.setprofile(None)

    def _hear(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and getattr(function, "__qualname__", None) in _VOLATILE:
            while frame.f_back and _package_of(frame) == "random":
                frame = frame.f_back
            self.is_seen |= _package_of(frame) not in _HARMLESS_CALLERS


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
