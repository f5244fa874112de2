"""Takes the baseline: what each test runs, reads and leaves behind."""

from __future__ import annotations

import sys
import threading
from collections.abc import Collection
from functools import cache
from os.path import realpath
from time import perf_counter
from types import CodeType, FrameType
from typing import Any

from .effects import Effects
from .messages import OUTSIDE, Activity, Baseline, Stretch
from .state import State, digest, module_files

# A stretch's tests take at least this many times as long as the snapshot that ends it.
_STRETCH_TO_SNAPSHOT = 6
_real_path = cache(realpath)


class Recorder:
    def __init__(self, sources: Collection[str], effects: Effects) -> None:
        self.baseline = Baseline()
        self._sources, self._effects = sources, effects
        self._codes: dict[int, CodeType] = {}
        self._lines: dict[str, set[int]] = {}
        self._tracers: dict[str, Any] = {}
        self._tracer = self._make_tracer()
        self._changed_outside = False
        self._resume()

    def _make_tracer(self) -> Any:
        tracers, codes = self._tracers, self._codes

        def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
            code = frame.f_code
            try:
                tracer = tracers[code.co_filename]
            except KeyError:
                tracer = tracers[code.co_filename] = self._tracer_for(code.co_filename)
            if tracer is None:
                return None
            codes[id(code)] = code
            return tracer or None

        return on_call

    def _tracer_for(self, file: str) -> Any:
        """A line tracer for a source, False for the project's other code, None for the rest."""
        if not self._effects.is_project_code(file):
            return None
        if _real_path(file) not in self._sources:
            return False
        add = self._lines.setdefault(_real_path(file), set()).add

        def on_line(frame: FrameType, _event: str, _argument: object) -> Any:
            add(frame.f_lineno)
            return on_line

        return on_line

    def _resume(self) -> None:
        threading.settrace(self._tracer)
        sys.settrace(self._tracer)
        self._started = perf_counter()

    def _take(self, activity: Activity) -> None:
        """Stops tracing, and moves what has been seen since the last call into `activity`."""
        was_replaced = sys.gettrace() is not self._tracer
        sys.settrace(None)
        effects = self._effects
        activity.seconds = perf_counter() - self._started
        for file, lines in list(self._lines.items()):
            if lines:
                activity.lines[file] = lines.copy()
                lines -= activity.lines[file]
        while self._codes:
            code = self._codes.popitem()[1]
            file = _real_path(code.co_filename)
            activity.entered.add((file, code.co_firstlineno, code.co_name))
            activity.names.update(code.co_names)
        activity.files_read, effects.files_read = effects.files_read, set()
        activity.is_opaque |= was_replaced or effects.spawned
        if effects.changed_outside or activity.files_read:
            activity.names.add(OUTSIDE)
        self._changed_outside |= effects.changed_outside
        effects.spawned = effects.changed_outside = False
        # Or a second reader of a source file would go unseen.
        sys.modules["linecache"].clearcache()

    def end_start_up(self) -> bool:
        """Gives whether start-up changed anything outside the process."""
        self._take(self.baseline.start_up)
        return self._changed_outside

    def start_tests(self, state: State) -> None:
        self._state, self._changed_outside = state, False
        self._take_snapshot()
        self._resume()

    def _take_snapshot(self) -> None:
        started = perf_counter()
        self._snapshot = self._state.snapshot()
        self._due = perf_counter() + (perf_counter() - started) * _STRETCH_TO_SNAPSHOT

    def end_test(self, activity: Activity, is_last: bool) -> None:
        self._take(activity)
        self.baseline.tests.append(activity)
        if is_last or self._changed_outside or perf_counter() > self._due:
            self._end_stretch()
        self._resume()

    def _end_stretch(self) -> None:
        tests, stretches, before = self.baseline.tests, self.baseline.stretches, self._snapshot
        stretch = range(stretches[-1].tests.stop if stretches else 0, len(tests))
        self._take_snapshot()
        after = self._snapshot
        named = set().union(*(tests[test].names for test in stretch))
        hidden = {key[1] for key, value in (*before.items(), *after.items()) if value is None}
        unknown = hidden & named | ({OUTSIDE} if self._changed_outside else set())
        changed = {key[1] for key, _ in before.items() ^ after.items()}
        stretches.append(Stretch(stretch, changed | unknown, None if unknown else digest(after)))
        self._changed_outside = False

    def finish(self) -> Baseline:
        self._take(self.baseline.wind_down)
        self.baseline.modules = module_files()
        self.baseline.files_opened = self._effects.files_opened
        self.baseline.shared = self._effects.shared
        return self.baseline
