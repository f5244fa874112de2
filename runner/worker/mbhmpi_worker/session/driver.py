"""Pauses a test run at two points, and runs trials in forks from there.

The early server pauses just before any of the project's code is read, and one of its forks records
the baseline. It then advances to the first file that has mutants, so its forks import the mutant
from disk. One of them goes on through collection and becomes the late server, whose forks only swap
code objects.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import os
import random
import threading
from collections.abc import Collection
from os import WNOHANG, _exit, getpid, waitpid
from time import monotonic
from traceback import walk_tb
from typing import Any, ContextManager, NoReturn  # noqa: UP035

from .. import frameworks, garbage
from ..forks.messages import (
    Advance,
    Channel,
    Collect,
    Collected,
    Fork,
    Outcome,
    Preload,
    Progress,
    Trial,
    Wait,
)
from ..frameworks import databases
from ..frameworks.interface import Suite
from ..protocol import Setup
from . import forking, ids, preloading
from .project import Project
from .recorder import Recorder
from .snapshot import Snapshot
from .swap import LiveFunctions

# Errors that come of wrong code, and hardly ever of bad luck.
_CODING_ERRORS = (NameError, AttributeError, TypeError)
# With a time limit, the clock is read after this many tests.
_TESTS_AT_A_TIME = 8
# A test file that has had this share of the time gives way to the others.
_SHARE_OF_ONE_FILE = 0.25


def run_session(setup: Setup, framework: str, channel: Channel, progress: Progress) -> NoReturn:
    driver = Driver(setup, channel, progress)
    code: object = 1
    try:
        code = frameworks.load(framework).run_driven(list(setup.arguments), driver)
        # What the interpreter does on its way out can still hang, or run the project's code.
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
    except SystemExit as request:
        code = request.code or 0
    except BaseException as error:  # noqa: BLE001
        driver.outcome.reason = f"{type(error).__name__}: {error}"
    finally:
        driver.end(passed=code == 0)


def _has_children() -> bool:
    try:
        waitpid(-1, WNOHANG)
    except ChildProcessError:
        return False
    return True


class Driver:
    def __init__(self, setup: Setup, channel: Channel, progress: Progress) -> None:
        self._setup, self._channel, self._progress = setup, channel, progress
        self.skipped: Collection[str] = ()
        self.files: Collection[str] | None = None
        self.databases = setup.databases(databases.EARLY)
        self.outcome = Outcome()
        self._process = getpid()
        self._project = Project(setup.copy, setup.sources)
        self._request: Trial | Collect | None = None
        self._has_paused, self._current_test = False, ""
        # The files before whose import the early server pauses. None stands for all.
        self._awaited: Collection[str] | None = None
        self._recorder: Recorder | None = None
        self._functions: LiveFunctions | None = None
        self._snapshot: Snapshot | None = None
        # The project's innermost file and line, if the current test has raised a coding error.
        self._coding_error: tuple[str, int] | None = None
        # What failing tests have raised, if a job wants to know.
        self._errors: list[BaseException] | None = None
        self._thresholds = garbage.collect_seldom()
        garbage.thaw_for_searches()
        preloading.shorten_asyncio_stacks()
        self._project.watch_imports(self._pause_early)
        # A test's own fork would keep the worker from seeing that this process has ended.
        os.register_at_fork(after_in_child=lambda: self._channel.close())

    def end(self, passed: bool) -> NoReturn:
        try:
            # A test's own fork may get here too.
            if getpid() == self._process:
                self.outcome.passed = passed
                if self._recorder:
                    self.outcome.recording = self._recorder.finish()
                self.outcome.has_children = _has_children()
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
                preloading.preload(request, () if self._functions else self._project.modules())
                if self._functions:
                    self._snapshot = Snapshot.take(self._project)
                self._channel.send(None)
            elif isinstance(request, Wait):
                self._channel.send(os.waitstatus_to_exitcode(waitpid(request.process, 0)[1]))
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
            waitpid(process, 0)
        child = forking.fork()
        if child != 0:
            channel.close()
            self._channel.send(child)
            return False
        os.setsid()
        self._process, self._channel = getpid(), channel
        return True

    def _pause_early(self, file: str | None = None) -> None:
        """`file` is about to be imported. Without one, collection is about to begin."""
        is_awaited = file is None or self._awaited is None or file in self._awaited
        if self._has_paused or not is_awaited:
            return
        self._has_paused, unseen = True, self._project.loaded_files() - {file}
        if self._awaited is not None:
            self._channel.send(unseen.isdisjoint(self._awaited) and forking.is_faithful())
        elif unseen:
            self.collection_failed("the project is imported by a loader of its own")
        else:
            self._channel.send(True)
        request = self._serve()
        if isinstance(request, Advance):
            self._has_paused, self._awaited = False, request.files
            return self._pause_early(file)
        self._request, self.skipped = request, request.skipped
        if isinstance(request, Trial):
            self._project.compiled = request.modules
        elif isinstance(request, Collect) and request.records:
            self._recorder = Recorder(self._setup, self._project, request.on_disk)
            if request.files is not None:
                self.files = {os.path.join(self._setup.copy, name) for name in request.files}
        elif isinstance(request, Collect):
            self.databases = self._setup.databases(databases.LATE)

    def _pause_late(self, suite: Suite, request: Collect) -> Trial:
        can_fork = request.forks_late and forking.is_faithful()
        has_database = suite.prepare_for_forks()
        self._functions = LiveFunctions(self._project)
        parents = {test: suite.describe(at).parents for test, at in self._positions.items()}
        parts = suite.parts.union(*set(parents.values()))
        loaded = self._project.loaded_files()
        self._channel.send(Collected(self._ids, parents, parts, loaded, can_fork, has_database))
        trial: Trial = self._serve()
        return trial

    # What the framework calls.

    def before_collection(self) -> None:
        self._pause_early()

    def collecting(self, path: str) -> None:
        if self._recorder:
            self._recorder.collecting(path)

    def collection_failed(self, reason: str, error: BaseException | None = None) -> None:
        self.outcome.is_repeated = isinstance(error, _CODING_ERRORS) or None
        self.outcome.reason, self._recorder = reason, None
        self.end(passed=False)

    def drive(self, suite: Suite) -> None:
        garbage.collect_as_usual(self._thresholds)
        request, self._suite, self._ids = self._request, suite, ids.unique(suite.ids)
        if isinstance(request, Trial):
            self._ids = ids.as_known(self._ids, request.tests)
        self._positions = {test: position for position, test in enumerate(self._ids)}
        if isinstance(request, Trial):
            # An imported mutant may change the ids of tests, and then they run in the suite's order.
            is_as_asked = self._positions.keys() == set(request.tests)
            self._run_trial(request, request.tests if is_as_asked else self._ids)
        elif request and self._recorder:
            self._record(request, self._recorder)
        elif request:
            self._run_swapped(self._pause_late(suite, request))
        self._progress.show(Progress.ENDING)

    def test_started(self, position: int) -> None:
        self._current_test = self._ids[position]
        self._progress.show(self._current_test)
        self._coding_error = None
        if self._recorder:
            self._progress.show_share(position, len(self._ids))
            self._recorder.test_started(
                self._suite.describe(position)._replace(id=self._ids[position])
            )

    def test_skipped(self, file: str | None = None) -> None:
        if self._recorder and file is None:
            self._recorder.test_skipped()
        elif isinstance(self._request, Trial) or file is None:
            self.outcome.skipped.append(file or self._current_test)

    def test_raised(self, error: BaseException) -> None:
        if self._errors is not None:
            self._errors.append(error)
        if isinstance(error, _CODING_ERRORS):
            for frame, line in walk_tb(error.__traceback__):
                if file := self._project.name_of(frame.f_code.co_filename):
                    self._coding_error = file, line

    def setting_up(self, name: str) -> ContextManager[None]:
        return self._recorder.setting_up(name) if self._recorder else contextlib.nullcontext()

    # Running tests.

    def _record(self, request: Collect, recorder: Recorder) -> None:
        wanted = [
            at
            for at, test in enumerate(self._ids)
            if request.tests is None or test in request.tests
        ]
        recorder.failed = self._failures_among(wanted, request.seconds)
        recorder.tests_ended()
        self._suite.forgive_failures()
        if request.files is not None or request.tests is not None:
            # A hook may fail a session that ran only a part of the suite.
            self.end(passed=True)

    def _failures_among(self, positions: list[int], seconds: float | None = None) -> list[str]:
        """Runs tests whether or not they fail, and starts no further one after `seconds`."""
        waiting, failures, started = list(positions), [], monotonic()
        file, file_started = "", started
        while waiting and (seconds is None or monotonic() - started < seconds):
            if file != (file := self._suite.describe(waiting[0]).file):
                file_started = monotonic()
            elif seconds and monotonic() - file_started > _SHARE_OF_ONE_FILE * seconds:
                waiting = [at for at in waiting if self._suite.describe(at).file != file] or waiting
                file_started = monotonic()
            count = len(waiting) if seconds is None else _TESTS_AT_A_TIME
            failed = self._suite.run(waiting[:count], next(iter(waiting[count:]), None))
            if failed is not None:
                failures.append(self._ids[failed])
            del waiting[: count if failed is None else waiting.index(failed) + 1]
        return failures

    def _run_swapped(self, trial: Trial) -> None:
        """Runs one trial after another, for as long as each leaves no trace."""
        seed = random.getstate()
        while self._functions and all(map(self._functions.swap, trial.swaps)):
            self._run_trial(trial, trial.tests)
            if trial.finishes:
                return
            self._channel.send(self.outcome)
            trial, self.outcome = self._receive(), Outcome()
            random.setstate(seed)
        self.outcome.cannot_swap = True
        self.end(passed=False)

    def _run_trial(self, trial: Trial, tests: Collection[str]) -> None:
        """Returns only if the session is to end in its usual way, or the fork is reusable."""
        positions, outcome = [self._positions[test] for test in tests], self.outcome
        if trial.job:
            self._errors = []
            outcome.findings = trial.job(self._suite, positions, self._errors)
            outcome.passed = bool(outcome.findings and outcome.findings["is_whole"])
            if trial.shares_fork and outcome.passed and self._functions and self._snapshot:
                self._functions.restore()
                self._errors.clear()
                outcome.is_reusable = self._is_back_at(self._snapshot)
            return None if outcome.is_reusable else self.end(outcome.passed)
        if trial.goes_on:
            outcome.failed_tests = self._failures_among(positions)
            self.end(passed=True)
        # What is shared stays set up after the last test, in case a failure is to be repeated.
        following = positions[-1] if positions and not trial.joins_threads else None
        failed = self._suite.run(positions, following)
        if failed is None:
            if trial.joins_threads:
                self._progress.show(Progress.ENDING)
                # The end of a session collects garbage too, and a finaliser may stop a thread.
                gc.collect()
                threading._shutdown()  # type: ignore[attr-defined]
            return None if trial.finishes else self.end(passed=True)
        outcome.failed_test = self._ids[failed]
        if trial.mutated:
            file, line = self._coding_error or (None, 0)
            if file == trial.mutated.file and line in trial.mutated.lines:
                outcome.is_repeated = True
            elif failed == positions[0] or outcome.failed_test in trial.quick_tests:
                outcome.is_repeated = self._fails(failed)
        if self._functions and outcome.is_repeated and outcome.failed_test in trial.quick_tests:
            self._functions.restore()
            snapshot = None if outcome.failed_test in trial.untidy_tests else self._snapshot
            # Shared set-ups were made with the mutant, so a fork that may be reused tears them down.
            outcome.passes_clean = self._suite.run([failed], None if snapshot else failed) is None
            if outcome.passes_clean and snapshot:
                outcome.is_reusable = self._is_back_at(snapshot)
        if not outcome.is_reusable:
            self.end(passed=False)

    def _is_back_at(self, snapshot: Snapshot) -> bool:
        snapshot.roll_back()
        return getpid() == self._process and not _has_children() and snapshot.holds()

    def _fails(self, position: int) -> bool:
        return self._suite.run([position], position) is not None
