"""Takes the baseline: what each test runs, reads and leaves behind."""

from __future__ import annotations

import contextlib
import linecache
from collections.abc import Callable, Iterator
from time import perf_counter

from .. import processes
from ..clocks import OwnClock
from ..forks.compiling import functions_in, with_globals_of
from ..forks.messages import OUTSIDE, Change
from ..forks.recording import Activity, RecordedChange, RecordedTest, Recording
from ..frameworks.interface import Suite
from . import preloading
from .effects import Effects
from .probes import Probes
from .project import Project, module_files
from .state import State
from .swap import LiveFunctions

# State is compared after a range of tests. A range grows while nothing changes, up to this size,
_LONGEST_RANGE = 16
# and beyond it while the comparisons have taken more than this share of the time.
_SHARE_FOR_STATE = 0.15
_FREE_SECONDS = 0.05
# A test that takes this long is worth a range of its own.
_SLOW_SECONDS = 0.01


class Recorder:
    def __init__(self, project: Project, probes: Probes, effects: Effects) -> None:
        self.recording = Recording()
        self._project, self._probes, self._effects = project, probes, effects
        self._clock = OwnClock()
        self._started = self._clock.read()
        self._current = self.recording.start_up
        # The latest set-up of each shared fixture, and those that are under way.
        self._set_ups: dict[str, Activity] = {}
        self._has_live_children = False
        # The tests of the current range that have acted on the world outside the process.
        self._outside_actors: set[int] = set()

    def end_start_up(self, functions: LiveFunctions) -> None:
        self._switch_to(Activity())
        self.recording.rewritten = functions.rewritten
        self.recording.generators = functions.generators

    def record_tests(self, suite: Suite, state: State, run: Callable[[range], int | None]) -> None:
        """`run` runs a range of tests, and gives the one at which a failure stopped it."""
        self._suite, self._clock = suite, OwnClock()
        self._started = self._clock.read()
        count, start, size = len(suite.ids), 0, 1
        began, spent = perf_counter(), 0.0
        while start < count:
            range_began = perf_counter()
            tests = range(start, min(start + size, count))
            failed = run(tests)
            if failed is not None:
                self.recording.failed.append(suite.ids[failed])
                tests = range(start, failed + 1)
            self._switch_to(Activity())
            looked = perf_counter()
            has_changed = self._note_changes(tests, state)
            spent += perf_counter() - looked
            is_slow = looked - range_began > _SLOW_SECONDS * len(tests)
            if spent > (looked - began) * _SHARE_FOR_STATE + _FREE_SECONDS:
                size *= 2
            else:
                size = 1 if has_changed or is_slow else min(2 * size, _LONGEST_RANGE)
            start = tests.stop
        self.recording.hidden = set(state.hidden_names())
        self._switch_to(self.recording.wind_down)

    def _note_changes(self, tests: range, state: State) -> bool:
        changes = state.take_changes()
        found = {(self._makers_of(one, tests), one.names, one.is_cache) for one in changes}
        if self._effects.take_outside_change():
            actors = [range(at, at + 1) for at in self._outside_actors] or [tests]
            found.update((actor, frozenset([OUTSIDE]), False) for actor in actors)
        self._outside_actors.clear()
        self.recording.changes += [
            RecordedChange(makers.start, makers.stop, set(names), is_cache)
            for makers, names, is_cache in found
            if names
        ]
        return bool(found)

    def _makers_of(self, change: Change, tests: range) -> range:
        """The tests that may have made a change. For an import, the probes tell which one did."""
        probe = self._probes.offsets.get(change.imported_file or "")
        # The tests that have been recorded last are those of the range.
        recorded = zip(reversed(tests), reversed(self.recording.tests))
        importers = [at for at, test in recorded if probe is not None and probe in test.functions]
        return range(importers[-1], importers[0] + 1) if importers else tests

    def test_started(self, position: int) -> None:
        test = self._suite.describe(position)
        recorded = RecordedTest(
            id=self._suite.ids[position],
            file=self._project.name_of(test.file) or "",
            parents=list(test.parents),
            names=with_globals_of(test.file, test.names),
            is_opaque=test.is_opaque,
        )
        self._switch_to(recorded)
        self.recording.tests.append(recorded)

    @contextlib.contextmanager
    def setting_up(self, name: str) -> Iterator[None]:
        """What a shared set-up does counts for every test that uses it, not only for the first."""
        outer, self._set_ups[name] = self._current, Activity()
        self._switch_to(self._set_ups[name], is_ending=False)
        try:
            yield
        finally:
            set_up = self._current
            self._switch_to(outer, is_ending=False)
            outer.add(set_up)
            outer.set_up_seconds += set_up.seconds

    def _switch_to(self, following: Activity, is_ending: bool = True) -> None:
        """Adds all that has been seen since the last call to the current activity."""
        effects, activity = self._effects, self._current
        activity.seconds += self._clock.read() - self._started
        files = {
            name for name in map(self._project.name_of, effects.files_read) if name is not None
        }
        activity.add(
            Activity(
                statements=self._probes.statements.take(),
                functions=self._probes.functions.take(),
                names={OUTSIDE} if effects.files_read or effects.spawned else set(),
                files_read=files,
                # A child that lives on can answer a later test through a pipe, with no event.
                is_opaque=effects.spawned or self._has_live_children,
            )
        )
        if effects.spawned or self._has_live_children:
            self._has_live_children = processes.has_live_children()
        if effects.acted_outside and self.recording.tests:
            self._outside_actors.add(len(self.recording.tests) - 1)
        effects.files_read, effects.spawned, effects.acted_outside = set(), False, False
        if is_ending:
            self._add_set_ups_to(activity)
        # Or a second reader of a source file would go unseen.
        for path in [path for path in linecache.cache if self._project.name_of(path)]:
            del linecache.cache[path]
        self._current, self._started = following, self._clock.read()

    def _add_set_ups_to(self, activity: Activity) -> None:
        used = [self._set_ups[name] for name in activity.names & self._set_ups.keys()]
        for set_up in used:
            activity.add(set_up)
        activity.set_up_seconds = max(activity.set_up_seconds, sum(one.seconds for one in used))

    def finish(self) -> Recording:
        self._switch_to(Activity())
        recording, project = self.recording, self._project
        recording.offsets = self._probes.offsets
        for file, code in self._probes.modules.items():
            offset = recording.offsets[file]
            for line, function in functions_in(code, file).items():
                recording.functions[offset + line] = function
        recording.unprobed = self._effects.unprobed
        opened = map(project.name_of, self._effects.files_opened)
        recording.files_opened = {name for name in opened if name is not None}
        for module, file in module_files().items():
            name = project.name_of(file)
            if name is None:
                recording.libraries[module] = file
            else:
                recording.modules[module] = name
        recording.patterns = preloading.cached_patterns()
        recording.conflict = self._effects.conflict
        return recording
