"""The pytest plugin: it pauses pytest at two points, and runs trials in forks from there.

The early pause comes before any of the project's code has run, so its forks import the mutant
from disk. The late pause comes after collection, so its forks only swap code objects.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
import threading
from collections.abc import Generator, Sequence
from os import _exit, getpid
from typing import Any, NoReturn

import pytest

from .. import processes
from ..mirror import Mirror
from ..protocol import Setup
from . import forking, options, warming
from .effects import Effects
from .messages import Channel, Channels, Leg, Outcome, Trial
from .recorder import Recorder
from .resident import Resident
from .running import Runner
from .state import State, digest, module_files
from .swap import LiveFunctions


def run_pytest(setup: Setup, mirror: Mirror, channels: Channels) -> NoReturn:
    plugin = _Plugin(setup, mirror, channels)
    code = 1
    try:
        sys.argv = [pytest.__file__.replace("__init__", "__main__"), "-x", *setup.pytest_arguments]
        code = pytest.main(sys.argv[1:], plugins=[plugin])
        # What the interpreter does on its way out can still hang, or run mutated code.
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
    except SystemExit as request:
        code = int(request.code not in (None, 0))
    finally:
        plugin.end(passed=code == 0)


class _Plugin:
    def __init__(self, setup: Setup, mirror: Mirror, channels: Channels) -> None:
        self._setup, self._mirror, self._channels = setup, mirror, channels
        self._channel = channels.early
        self._effects = Effects(setup.copy, setup.temporary)
        self._process = getpid()
        self._trial: Trial | None = None
        self._outcome = Outcome()
        self._recorder: Recorder | None = None
        self._has_coverage_floor = False

    def end(self, passed: bool) -> NoReturn:
        try:
            # A test's own fork may get here too.
            if getpid() == self._process:
                self._outcome.passed = passed
                self._outcome.touched_files &= passed or self._effects.touched_files
                if self._recorder:
                    self._outcome.baseline = self._recorder.finish()
                    self._outcome.baseline.has_coverage_floor = self._has_coverage_floor
                self._channel.send(self._outcome)
        finally:
            # Zero is left for the project's own code to exit with.
            _exit(int(getpid() == self._process))

    def _give_up(self, obstacle: str) -> NoReturn:
        self._outcome.obstacle = obstacle
        self.end(passed=False)

    def _fork(self) -> int:
        child = forking.fork()
        if child == 0:
            self._process = getpid()
        return child

    def _receive(self) -> Any:
        try:
            return self._channel.receive()
        except EOFError:
            _exit(0)

    def _pause(self) -> Trial:
        """Forks for each trial that arrives, and returns only in the forks."""
        # Or the collector would write to every page that the forks could have shared.
        gc.freeze()
        self._channel.send(getpid())
        while True:
            trial = self._receive()
            if not isinstance(trial, Trial):
                warming.compile_patterns(trial)
                gc.freeze()
                continue
            child = self._fork()
            if child == 0:
                os.setsid()
                self._channel.send(getpid())
                effects = self._effects
                effects.touched_files = effects.changed_outside = effects.raised_unraisable = False
                processes.cap_processor_time(trial.cpu_seconds)
                return trial
            self._channel.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    def _pause_early(self) -> None:
        if any(map(self._effects.is_project_code, module_files().values())):
            self._give_up("pytest loads the project's code as a plugin")
        if len(sys._current_frames()) > 1:
            self._give_up("a pytest plugin starts a thread")
        processes.cap_memory(self._setup.memory_bytes)
        self._trial = self._pause()
        if self._trial.records:
            self._recorder = Recorder(self._mirror.originals, self._effects)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, args: list[str]
    ) -> Generator[None, None, None]:
        self._has_coverage_floor = options.stop_coverage(early_config)
        options.stay_in_one_process(early_config, args)
        options.hurry_benchmarks(early_config, args)
        warming.import_doctest(early_config)
        if options.runs_project_before_collection(early_config, self._setup.copy):
            self._pause_early()
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self) -> Generator[None, None, None]:
        if self._trial is None:
            self._pause_early()
        with warming.few_sweeps():
            yield

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        options.render_no_traceback(collector)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._effects.touched_files = True
            self.end(passed=False)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        assert self._trial is not None
        trial, self._runner = self._trial, Runner(session)
        if self._recorder:
            trial = self._start_baseline(self._recorder, session.config)
        if trial.scouts and len(sys._current_frames()) == 1:
            self._scout(trial.scouts)
        self._run_legs(trial.legs or [Leg(range(len(session.items)))], trial.last_state)
        if not trial.finishes:
            self._outcome.touched_files = self._effects.touched_files
            self.end(passed=True)
        return True

    def _start_baseline(self, recorder: Recorder, config: pytest.Config) -> Trial:
        """Becomes the late pause if that is safe. Otherwise this process runs the baseline."""
        changed_outside = recorder.end_start_up()
        if options.has_own_test_loop(config, self):
            self._give_up("a pytest plugin runs the tests in its own way")
        gc.unfreeze()
        is_ours = self._effects.is_project_code
        self._state = State(is_ours, options.wide_fixtures(self._runner.items, is_ours))
        trial = Trial(records=True)
        if not changed_outside and forking.is_faithful():
            trial = self._pause_late(recorder)
        if trial.records:
            self._recorder = self._runner.recorder = recorder
            config.pluginmanager.register(recorder)
            recorder.start_tests(self._state)
        return trial

    def _pause_late(self, recorder: Recorder) -> Trial:
        functions = LiveFunctions(self._mirror.originals)
        recorder.baseline.can_fork_late = True
        recorder.baseline.instrumented = functions.instrumented
        self._recorder = None
        self._runner.warm_up()
        # The early pause is waiting for this process, so its children take over.
        if self._fork() == 0:
            self._channel = self._channels.resident
            self._reside(Resident(self._runner, functions, self._state, self._effects))
        if self._fork() != 0:
            self.end(passed=True)
        self._channel = self._channels.late
        trial = self._pause()
        if trial.swap:
            functions.swap(*trial.swap)
        return trial

    def _reside(self, resident: Resident) -> NoReturn:
        trial = self._pause()
        try:
            while (outcome := resident.scout(trial)).stays and getpid() == self._process:
                self._channel.send(outcome)
                trial = self._receive()
            self._outcome = outcome
        finally:
            self.end(self._outcome.passed)

    def _scout(self, ids: list[str]) -> None:
        """Runs these tests in a fork, and ends the trial if one of them fails there."""
        positions = {item.nodeid: index for index, item in enumerate(self._runner.items)}
        tests = [positions[test] for test in ids if test in positions]
        if len(tests) < len(ids) or tests != sorted(tests):
            return
        worker = self._channel
        reader, self._channel = Channel.pair()
        if self._fork() == 0:
            self._effects.touched_files = False
            self._run_tests(tests, None)
            self._outcome.touched_files = self._effects.touched_files
            self.end(passed=True)
        self._channel.close()
        self._channel = worker
        # If the scout crashed, this raises, and so the trial fails too.
        outcome: Outcome = reader.receive()
        os.wait()
        reader.close()
        if not outcome.passed or outcome.touched_files:
            self._outcome, outcome.by_scout = outcome, True
            self._effects.touched_files |= outcome.touched_files
            outcome.touched_files = self._effects.touched_files
            self.end(passed=outcome.passed)

    def _run_legs(self, legs: list[Leg], last_state: int | None) -> None:
        may_skip = True
        for leg, following in zip(legs, [*(leg.tests[0] for leg in legs[1:]), None]):
            if leg.unless_state is not None and may_skip:
                is_known = leg.ignores_outside or not self._effects.changed_outside
                may_skip = is_known and digest(self._state.snapshot()) == leg.unless_state
                if may_skip:
                    self._outcome.skipped_legs += 1
                    self._runner.tear_down(following)
                    continue
            self._run_tests(leg.tests, following)
        if last_state is not None and may_skip and not self._effects.changed_outside:
            is_checked = legs[-1].unless_state is not None
            self._outcome.left_no_trace = is_checked or digest(self._state.snapshot()) == last_state

    def _run_tests(self, tests: Sequence[int], following: int | None) -> None:
        failed = self._runner.run(tests, following)
        if failed is not None:
            self._outcome.failed_test = self._runner.items[failed].nodeid
            try:
                self._runner.tear_down()
            finally:
                self.end(passed=False)
