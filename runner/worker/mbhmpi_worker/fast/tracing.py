"""Sees which of the project's code objects, and which lines of its sources, are run."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Collection
from functools import cache
from os.path import realpath
from types import CodeType, FrameType
from typing import Any

real_path = cache(realpath)
# One of the ids that `sys.monitoring` keeps for no debugger, coverage tool or profiler.
_TOOL = 4


class Tracer:
    """Uses `sys.settrace`, which makes every call slower, in any code."""

    def __init__(self, sources: Collection[str], is_project_code: Callable[[str], bool]) -> None:
        self._sources, self._is_project_code = sources, is_project_code
        self._codes: dict[int, CodeType] = {}
        self._lines: dict[str, set[int]] = {}
        self._on_call = self._make_call_tracer()

    def start(self) -> None:
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def rest(self) -> bool:
        """Saves time until `start`. Gives False if another tracer had taken this one's place."""
        saw_all = sys.gettrace() is self._on_call
        sys.settrace(None)
        return saw_all

    def stop(self) -> None:
        sys.settrace(None)
        threading.settrace(None)

    def take(self) -> tuple[list[CodeType], dict[str, set[int]]]:
        """What has run since the last call. Threads may be adding to it meanwhile."""
        codes = [self._codes.popitem()[1] for _ in range(len(self._codes))]
        lines = {file: seen.copy() for file, seen in list(self._lines.items()) if seen}
        for file, taken in lines.items():
            self._lines[file] -= taken
        return codes, lines

    def _lines_of(self, file: str) -> set[int] | None:
        path = real_path(file)
        return self._lines.setdefault(path, set()) if path in self._sources else None

    def _make_call_tracer(self) -> Any:
        codes = self._codes
        # For each file: False outside the project, and None where lines do not matter.
        line_tracers: dict[str, Any] = {}

        def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
            code = frame.f_code
            try:
                line_tracer = line_tracers[code.co_filename]
            except KeyError:
                line_tracer = self._make_line_tracer(code.co_filename)
                line_tracers[code.co_filename] = line_tracer
            if line_tracer is False:
                return None
            codes[id(code)] = code
            return line_tracer

        return on_call

    def _make_line_tracer(self, file: str) -> Any:
        if not self._is_project_code(file):
            return False
        lines = self._lines_of(file)
        if lines is None:
            return None

        def on_line(frame: FrameType, _event: str, _argument: object) -> Any:
            lines.add(frame.f_lineno)
            return on_line

        return on_line


class Monitor(Tracer):
    """Uses Python 3.12's `sys.monitoring`, which costs nothing outside the project's code."""

    def __init__(self, sources: Collection[str], is_project_code: Callable[[str], bool]) -> None:
        super().__init__(sources, is_project_code)
        self._monitoring = monitoring = vars(sys)["monitoring"]
        self._events = monitoring.events.PY_START | monitoring.events.PY_RESUME
        codes, lines_of = self._codes, cache(self._lines_of)

        def on_start(code: CodeType, _offset: int) -> object:
            if id(code) not in codes:
                if not is_project_code(code.co_filename):
                    return monitoring.DISABLE
                codes[id(code)] = code
                if lines_of(code.co_filename) is not None:
                    monitoring.set_local_events(_TOOL, code, monitoring.events.LINE)
                    self._watched[id(code)] = code
            return None

        def on_line(code: CodeType, line: int) -> None:
            lines = lines_of(code.co_filename)
            if lines is not None:
                lines.add(line)

        self._watched: dict[int, CodeType] = {}
        monitoring.use_tool_id(_TOOL, "mbhmpi")
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, on_start)
        monitoring.register_callback(_TOOL, monitoring.events.PY_RESUME, on_start)
        monitoring.register_callback(_TOOL, monitoring.events.LINE, on_line)

    def start(self) -> None:
        self._monitoring.set_events(_TOOL, self._events)

    def rest(self) -> bool:
        return True

    def stop(self) -> None:
        self._monitoring.set_events(_TOOL, 0)
        for code in self._watched.values():
            self._monitoring.set_local_events(_TOOL, code, 0)


def best_tracer(sources: Collection[str], is_project_code: Callable[[str], bool]) -> Tracer:
    return (Monitor if hasattr(sys, "monitoring") else Tracer)(sources, is_project_code)
