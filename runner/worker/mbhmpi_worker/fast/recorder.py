"""Takes the baseline: what each test runs, reads and leaves behind."""

from __future__ import annotations

import sys
from collections.abc import Collection, Generator
from time import perf_counter
from typing import Any

import pytest

from .. import processes
from . import warming
from .effects import Effects
from .messages import OUTSIDE, Activity, Baseline, Stretch
from .state import State, digest, module_files
from .tracing import best_tracer, real_path

# A stretch's tests take at least this many times as long as the snapshot that ends it.
_STRETCH_TO_SNAPSHOT = 6
# It ends sooner after a likely change of state, while snapshots have taken less than this share.
_SNAPSHOT_SHARE = 0.3
_FREE_SECONDS = 0.05
_SLOW_SET_UP_SECONDS = 0.02
# Ways to look at a file that raise no audit event.
_QUIET_LOOKS = {
    *("stat", "lstat", "access", "exists", "lexists", "isfile", "isdir", "islink", "is_file"),
    *("is_dir", "is_symlink", "getsize", "getmtime", "samefile", "readlink", "which"),
}


class Recorder:
    def __init__(self, sources: Collection[str], effects: Effects) -> None:
        self.baseline = Baseline()
        self._effects = effects
        self._tracer = best_tracer(sources, effects.is_project_code)
        self._changed_outside = False
        self._resume()

    def _resume(self) -> None:
        self._tracer.start()
        self._started = perf_counter()

    def _take(self, activity: Activity) -> None:
        """Moves what has been seen since the last call into `activity`."""
        saw_all, effects = self._tracer.rest(), self._effects
        activity.seconds = perf_counter() - self._started
        codes, activity.lines = self._tracer.take()
        for code in codes:
            activity.entered.add((real_path(code.co_filename), code.co_firstlineno, code.co_name))
            activity.names.update(code.co_names)
        activity.files_read, effects.files_read = effects.files_read, set()
        activity.is_opaque |= effects.spawned or not saw_all
        if effects.changed_outside or activity.files_read or activity.names & _QUIET_LOOKS:
            activity.names.add(OUTSIDE)
        self._changed_outside |= effects.changed_outside
        effects.spawned = effects.changed_outside = False
        # Or a second reader of a source file would go unseen.
        sys.modules["linecache"].clearcache()

    def end_start_up(self) -> bool:
        """Gives whether start-up changed anything outside the process."""
        self._take(self.baseline.start_up)
        if len(sys._current_frames()) == 1:
            self._tracer.stop()
        return self._changed_outside

    def start_tests(self, state: State) -> None:
        self._state, self._changed_outside = state, False
        self._effects.is_testing = True
        self._take_snapshot()
        self._tests_started = perf_counter()
        self._resume()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        started = perf_counter()
        yield
        seconds = perf_counter() - started
        if fixturedef.scope != "function" and seconds > _SLOW_SET_UP_SECONDS:
            self.baseline.set_up_seconds[fixturedef.argname] = seconds

    def _take_snapshot(self) -> None:
        started = perf_counter()
        self._snapshot = self._state.snapshot()
        self._modules, self._milestone = self._state.modules(), self._state.milestone()
        self._snapshot_seconds = perf_counter() - started
        self._due = perf_counter() + self._snapshot_seconds * _STRETCH_TO_SNAPSHOT

    def _is_snapshot_due(self) -> bool:
        now = perf_counter()
        spent = self._snapshot_seconds * len(self.baseline.stretches)
        can_afford = spent < (now - self._tests_started) * _SNAPSHOT_SHARE + _FREE_SECONDS
        return now > self._due or can_afford and self._state.milestone() != self._milestone

    def end_test(self, activity: Activity) -> None:
        self._take(activity)
        activity.file = real_path(activity.file)
        self.baseline.tests.append(activity)
        self._resume()

    def end_batch(self, is_last: bool) -> None:
        """State is compared only here, where pytest has undone its own changes to it."""
        self._tracer.rest()
        if is_last or self._changed_outside or self._is_snapshot_due():
            self._end_stretch()
        self._effects.is_testing = not is_last
        self._resume()

    def _end_stretch(self) -> None:
        tests, stretches, before = self.baseline.tests, self.baseline.stretches, self._snapshot
        stretch = range(stretches[-1].tests.stop if stretches else 0, len(tests))
        modules_before = self._modules
        self._take_snapshot()
        after, imported = self._snapshot, self._modules - modules_before
        named = set().union(*(tests[test].names for test in stretch))
        hidden = {key[1] for key, value in (*before.items(), *after.items()) if value is None}
        differing = {key for key, _ in before.items() ^ after.items()}
        changed = {name for owner, name in differing if owner not in imported} | hidden & named
        # A test gets at a new module's globals only by way of the module's own name.
        changed |= {name for module in imported for name in (module, module.rpartition(".")[2])}
        changed |= {OUTSIDE} if self._changed_outside else set()
        # A child that lives on can answer a later test through a pipe, with no event.
        is_unknown = hidden & named or self._changed_outside and processes.has_children()
        stretches.append(Stretch(stretch, changed, None if is_unknown else digest(after)))
        self._changed_outside = False

    def finish(self) -> Baseline:
        self._take(self.baseline.wind_down)
        self.baseline.modules = module_files()
        self.baseline.files_opened = self._effects.files_opened
        self.baseline.patterns = warming.cached_patterns()
        self.baseline.shared = self._effects.shared
        return self.baseline
