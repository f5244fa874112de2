"""Pauses a test run at two points, and runs trials in forks from there.

The early server pauses just before any of the project's code is read, so its forks import the
mutant from disk. One of its forks goes on through collection and becomes the late server, whose
forks only swap code objects.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import os
import threading
from collections.abc import Collection, Sequence
from os import _exit, getpid
from traceback import walk_tb
from typing import Any, ContextManager, NoReturn  # noqa: UP035

from .. import frameworks, processes
from ..forks.messages import (
    Channel,
    Collected,
    Fork,
    Outcome,
    Place,
    Preload,
    Progress,
    Snapshot,
    StartLateServer,
    Touched,
    Trial,
    Wait,
)
from ..frameworks.interface import Suite
from ..protocol import Setup
from . import forking, ids, preloading
from .effects import Effects
from .probes import Probes
from .project import Project
from .recorder import Recorder
from .state import State
from .swap import LiveFunctions

# How far into the objects of libraries a change by a test is seen, and a change by an import.
_DEPTH_AFTER_TEST, _DEPTH_AFTER_IMPORT = 3, 1000
# Errors that come of wrong code, and hardly ever of bad luck.
_SLIPS = (NameError, AttributeError, TypeError)


def run_session(setup: Setup, framework: str, channel: Channel, progress: Progress) -> NoReturn:
    driver = Driver(setup, channel, progress)
    code: object = 1
    try:
        code = frameworks.load(framework).run_driven(list(setup.arguments), driver)
        # What the interpreter does on its way out can still hang, or run mutated code.
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
    except SystemExit as request:
        code = request.code or 0
    except BaseException as error:  # noqa: BLE001
        driver.outcome.reason = f"{type(error).__name__}: {error}"
    finally:
        driver.end(passed=code == 0)


class Driver:
    def __init__(self, setup: Setup, channel: Channel, progress: Progress) -> None:
        self._setup, self._channel, self._progress = setup, channel, progress
        self.skipped: Collection[str] = ()
        self.rewrites_assertions = False
        self.databases = os.path.join(setup.home, f"mbhmpi{setup.number}")
        self.outcome = Outcome(has_collected=False)
        self._process = getpid()
        self._project = Project(setup.copy, setup.sources)
        self._effects = Effects(setup, self._project)
        self._request: Trial | StartLateServer | None = None
        self._has_paused = False
        self._half_imported: str | None = None
        self._recorder: Recorder | None = None
        self._state: State | None = None
        self._compares_state = True
        self._checkpoints = 0
        # The project's innermost file and line, if the current test has raised one of `_SLIPS`.
        self._slip: tuple[str, int] | None = None
        self._thresholds = preloading.collect_seldom()
        preloading.shorten_asyncio_stacks()
        self._effects.install()
        self._project.watch_imports(self._pause_early)
        # A test's own fork would keep the worker from seeing that this process has ended.
        os.register_at_fork(after_in_child=lambda: self._channel.close())

    def end(self, passed: bool) -> NoReturn:
        try:
            # A test's own fork may get here too.
            if getpid() == self._process:
                self.outcome.passed, self.outcome.touched = passed, self._effects.touched
                if self._recorder:
                    self.outcome.recording = self._recorder.finish()
                self._channel.send(self.outcome)
        finally:
            # Zero is left for the project's own code to exit with.
            _exit(int(getpid() == self._process))

    # Pausing.

    def _serve(self) -> Any:
        """Forks whenever the worker asks. It returns in each fork, with that fork's request."""
        while True:
            # Or the collector would write to every page that the forks could have shared.
            gc.freeze()
            request = self._receive()
            if isinstance(request, Preload):
                self._preload(request)
            elif isinstance(request, Wait):
                self._channel.send(os.waitstatus_to_exitcode(os.waitpid(request.process, 0)[1]))
            elif isinstance(request, Fork):
                if self._fork(request):
                    return self._receive()
            else:
                return request

    def _receive(self) -> Any:
        try:
            return self._channel.receive()
        except EOFError:
            _exit(0)

    def _fork(self, request: Fork) -> bool:
        """Gives whether this is the fork, which then has a channel of its own."""
        channel = self._channel.receive_channel()
        for process in request.ended:
            os.waitpid(process, 0)
        child = forking.fork()
        if child != 0:
            channel.close()
            self._channel.send(child)
            return False
        os.setsid()
        self._process, self._channel = getpid(), channel
        effects = self._effects
        effects.touched, effects.raised_unraisable = Touched.NOTHING, False
        effects.take_outside_change()
        return True

    def _preload(self, request: Preload) -> None:
        preloading.preload(request, self._half_imported)
        if self._state:
            self._state.take_changes()

    def _pause_early(self, module: str | None = None) -> None:
        if self._has_paused:
            return
        self._has_paused, self._half_imported = True, module
        if self._project.modules().keys() - {module}:
            self.collection_failed("the project is imported by a loader of its own")
        processes.cap_memory(self._setup.memory_bytes)
        self._channel.send(None)
        self._request = request = self._serve()
        self._half_imported, self.skipped = None, request.skipped
        self.rewrites_assertions = isinstance(request, Trial) and request.rewrites_assertions
        if isinstance(request, StartLateServer):
            self.databases += "late"
            if request.records:
                self._project.probes = Probes()
                self._recorder = Recorder(self._project, self._project.probes, self._effects)

    def _pause_late(self, suite: Suite) -> Trial:
        """Becomes the late server if forks would be faithful. If not, it runs one trial itself."""
        effects, recorder = self._effects, self._recorder
        is_clean = not effects.take_outside_change()
        can_fork = is_clean and forking.is_faithful()
        has_database = can_fork and suite.prepare_for_forks()
        self._functions = LiveFunctions(self._project)
        if recorder:
            recorder.end_start_up(self._functions)
        self._state = State(self._project, _DEPTH_AFTER_TEST)
        self._channel.send(
            Collected(
                ids=self._ids,
                parents=suite.parents,
                modules=suite.modules,
                can_fork=can_fork,
                has_database=has_database,
                needs_whole_suite=suite.needs_whole_suite,
                needs_plain_run=suite.needs_plain_run,
            )
        )
        trial: Trial = self._serve()
        if not trial.records:
            self._recorder = self._project.probes = None
        return trial

    # What the framework calls.

    def before_collection(self) -> None:
        self._pause_early()

    def collection_failed(self, reason: str) -> None:
        self.outcome.reason, self._recorder = reason, None
        self.end(passed=False)

    def drive(self, suite: Suite) -> None:
        preloading.collect_as_usual(self._thresholds)
        self.outcome.has_collected = True
        known_ids = self._request.known_ids if isinstance(self._request, StartLateServer) else ()
        self._suite, self._ids = suite, ids.as_known(ids.unique(suite.ids), known_ids)
        self._positions = {test: position for position, test in enumerate(self._ids)}
        trial = self._request if isinstance(self._request, Trial) else self._pause_late(suite)
        self._effects.is_testing = True
        if trial.only_collects:
            self.end(passed=True)
        if trial.records:
            self._record()
        elif trial.compares_with is not None:
            self._compare_imports(trial.compares_with)
        else:
            while trial.may_stay:
                trial = self._search_and_stay(trial)
            self._run_trial(trial)
        self._effects.is_testing = False
        self._progress.show(Progress.ENDING)

    def test_started(self, position: int) -> None:
        self._progress.show(self._ids[position])
        self._slip = None
        if self._recorder:
            self._recorder.test_started(position)

    def test_raised(self, error: BaseException) -> None:
        if isinstance(error, _SLIPS):
            for frame, line in walk_tb(error.__traceback__):
                if file := self._project.name_of(frame.f_code.co_filename):
                    self._slip = file, line

    def setting_up(self, name: str) -> ContextManager[None]:
        if self._recorder and self._effects.is_testing:
            return self._recorder.setting_up(name)
        return contextlib.nullcontext()

    def share(self, name: str, value: object) -> None:
        if self._state and self._compares_state and self._effects.is_testing:
            self.outcome.changes.append((self._checkpoints, self._state.share(name, value)))

    # Running tests.

    def _record(self) -> None:
        assert self._recorder and self._state
        suite, count = self._suite, len(self._ids)
        suite.ids = self._ids

        def run(tests: range) -> int | None:
            return suite.run(tests, tests.stop if tests.stop < count else None)

        self._recorder.record_tests(suite, self._state, run)
        suite.forgive_failures()

    def _compare_imports(self, snapshot: Snapshot) -> NoReturn:
        gc.disable()
        state = State(self._project, _DEPTH_AFTER_IMPORT)
        if snapshot.digests:
            self.outcome.differences = state.differences_from(snapshot)
        elif state.is_complete:
            self.outcome.snapshot = state.snapshot()
        self.end(passed=True)

    def _chosen(self, trial: Trial) -> list[int]:
        positions = self._positions
        if isinstance(self._request, StartLateServer):
            return [positions[test] for test in trial.tests]
        # An imported mutant may change the ids of tests, and then they run in the suite's order.
        is_as_asked = len(trial.tests) == len(positions) and positions.keys() == set(trial.tests)
        return [positions[test] for test in (trial.tests if is_as_asked else self._ids)]

    def _run_trial(self, trial: Trial) -> None:
        """Returns only if the tests pass and the session is to end in its usual way."""
        if trial.swap:
            self._functions.swap(trial.swap)
        self._compares_state = bool(trial.checkpoints)
        if self._compares_state and self._state is None:
            with preloading.few_collections():
                self._state = State(self._project, _DEPTH_AFTER_TEST)
        positions, start = self._chosen(trial), 0
        stops = [i for i, at in enumerate(positions[:-1], 1) if self._ids[at] in trial.checkpoints]
        for stop in [*stops, len(positions)] if positions else ():
            following = positions[stop] if stop < len(positions) else None
            failed = self._run(positions[start:stop], following, trial)
            if failed is not None:
                if trial.repeats_failure:
                    has_slipped = self._has_slipped_at(trial.mutated)
                    self.outcome.is_repeated = has_slipped or self._fails(failed)
                self.end(passed=False)
            self._note_change()
            start = stop
        if not trial.finishes:
            self.end(passed=True)

    def _run(self, positions: Sequence[int], following: int | None, trial: Trial) -> int | None:
        """Gives the first test that fails, but for those whose failure means nothing."""
        if following is None and not trial.finishes:
            # It keeps what is shared set up, in case a failure is to be repeated.
            following = positions[-1]
        while positions and (failed := self._suite.run(positions, following)) is not None:
            if self._ids[failed] not in trial.unreliable:
                self.outcome.failed_test = self._ids[failed]
                return failed
            self._suite.forgive_failures()
            positions = positions[positions.index(failed) + 1 :]
        return None

    def _fails(self, position: int) -> bool:
        return self._suite.run([position], position) is not None

    def _has_slipped_at(self, place: Place | None) -> bool:
        file, line = self._slip or (None, 0)
        return place is not None and file == place.file and line in place.lines

    def _note_change(self) -> None:
        if self._state and self._compares_state:
            self.outcome.changes += [(self._checkpoints, one) for one in self._state.take_changes()]
            self._checkpoints += 1
            if self._effects.take_outside_change():
                self.outcome.changed_outside = True

    def _search_and_stay(self, trial: Trial) -> Trial:
        """Looks for a killer, and then waits for another mutant if this one has left no trace.

        A fork takes longer than most kills do. Since one that stays may keep traces that cannot be
        seen, it never calls a mutant a survivor, and proves a kill on the spot: the test must fail
        a second time, and then pass with the mutant taken out.
        """
        assert trial.swap and self._state
        threads, outcome = forking.thread_count(), self.outcome
        self._functions.swap(trial.swap)
        failed = self._run(self._chosen(trial), None, trial)
        is_healthy = True
        if failed is not None and self._ids[failed] in trial.quick_tests:
            outcome.is_repeated = self._fails(failed)
        self._functions.restore()
        if failed is not None and outcome.is_repeated:
            is_healthy = outcome.is_checked = not self._fails(failed)
        outcome.passed = failed is None
        if not is_healthy or forking.thread_count() > threads or self._has_left_trace(self._state):
            self.end(outcome.passed)
        outcome.stays = True
        self._channel.send(outcome)
        self.outcome = Outcome()
        following: Trial = self._receive()
        return following

    def _has_left_trace(self, state: State) -> bool:
        effects = self._effects
        # Or what this mutant left open would raise a warning in the tests of another.
        gc.collect()
        return (
            effects.touched is not Touched.NOTHING
            or effects.raised_unraisable
            or effects.take_outside_change()
            or bool(state.take_changes())
        )
