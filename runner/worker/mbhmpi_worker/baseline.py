"""Runs the tests with no mutant, and so finds how this project's mutants can be tested.

The first attempt is in forks. If anything fails there, a plain run in a new process says whether
the tests are to blame or the worker's shortcuts, which must never fail a suite that passes.
"""

from __future__ import annotations

import os
import sys
import sysconfig
from collections.abc import Collection
from typing import TYPE_CHECKING

from . import frameworks
from .frameworks.interface import NO_TESTS
from .new_process import NewProcesses, Run
from .project_copy import ProjectCopy
from .protocol import Link, Ready, Refusal, Setup

if TYPE_CHECKING:
    from .forks.judge import ForkJudge
    from .forks.starting import Attempt, Starter

_BROKEN_SOURCE = b"raise SystemExit('mbhmpi checks that the tests notice broken code')\n"
_RERUN_FACTOR, _RERUN_SECONDS = 10, 30


class Baseline:
    def __init__(self, setup: Setup, copy: ProjectCopy, link: Link) -> None:
        self.setup, self._copy, self._link = setup, copy, link
        self.new_processes = NewProcesses(setup, copy, link)
        self.forks: ForkJudge | None = None
        self.flaky: set[str] = set()
        self._starter: Starter | None = None
        # How long each command takes with no mutant. None stands for the project's own tests.
        self._seconds: dict[str | None, float] = {}
        self._seconds_in_forks = 0.0
        self._seconds_alone: dict[frozenset[str], float | None] = {}

    def close(self) -> None:
        if self._starter:
            self._starter.servers.stop()
        self.forks = None

    def take(self) -> Ready:
        slow_because = None
        if self.setup.command is None:
            slow_because = self._take_with_framework()
        if self.forks is None or not self.forks.runs_any_source:
            self.time_limit(None)
        for command in self.setup.own_commands:
            self.time_limit(command)
        return Ready(
            inputs=self.forks.inputs.of_suite() if self.forks else ["all:"],
            conflict=self._starter.conflict if self._starter else None,
            slow_because=slow_because,
            left_out=sorted(self.new_processes.left_out),
            flaky=sorted(self.flaky),
        )

    def check_that_sources_are_used(self) -> None:
        if self.forks is None or not self.forks.runs_any_source:
            broken = dict.fromkeys(self._copy.sources, _BROKEN_SOURCE)
            if broken and self.run(None, broken, self.time_limit(None)).code == 0:
                raise Refusal("code_unused", "")

    def _take_with_framework(self) -> str | None:
        """Gives the reason if forks cannot be used."""
        *others, last = frameworks.candidates()
        for framework in others:
            try:
                return self._take_with(framework)
            except Refusal as refusal:
                if refusal.cause != "no_tests":
                    raise
        try:
            return self._take_with(last)
        except Refusal as refusal:
            # Tests that are written for pytest look like none to unittest, or fail to import it.
            needs_pytest = refusal.cause == "no_tests" or "named 'pytest'" in refusal.detail
            if last == "unittest" and needs_pytest:
                raise Refusal("no_pytest", sys.executable) from refusal
            raise

    def _take_with(self, framework: str) -> str | None:
        self.new_processes.framework = framework
        if sys.version_info < (3, 9) or not hasattr(os, "fork"):
            self._run_plainly()
            return "forking needs Python 3.9 or later on Linux or macOS"
        if sys.flags.optimize:
            self._run_plainly()
            return "Python is set to leave assertions out"
        from .forks.starting import Starter

        starter = self._starter = Starter(self.setup, framework, self._copy, self._link)
        attempt = starter.resume() or starter.record(left_out=(), plain_seconds=None)
        self.new_processes.spared = lambda: starter.servers.children
        if not (attempt.is_clean or self._fails_only_in_forks(starter, attempt)):
            failed_at_first = attempt.failed
            starter.servers.stop()
            seconds = self._run_plainly()
            attempt = starter.record(self.new_processes.left_out, seconds)
            # What fails in forks again needs a new process. What does not is flaky.
            self.flaky |= failed_at_first.symmetric_difference(attempt.failed)
            self.flaky -= set(self.new_processes.left_out)
        if attempt.recording is None:
            starter.servers.stop()
            return attempt.obstacle
        recording = attempt.recording
        self._check_for_other_copies(recording.libraries, recording.offsets)
        self.flaky.update(recording.flaky)
        self.forks = starter.accept(attempt, self.flaky)
        self._seconds_in_forks = self.forks.trials.suite_seconds
        self.new_processes.left_out = recording.left_out
        return None

    def _fails_only_in_forks(self, starter: Starter, attempt: Attempt) -> bool:
        """Whether the failures are plainly the forks' doing. This saves two runs of the suite."""
        return starter.fail_alone(attempt) and self._time_alone(attempt.failed) is not None

    def _time_alone(self, tests: Collection[str]) -> float | None:
        """How long these tests take by themselves in a new process. None if they fail."""
        key = frozenset(tests)
        if key not in self._seconds_alone:
            run = self.new_processes.run_suite({}, None, only=sorted(tests))
            self._seconds_alone[key] = run.seconds if run.code == 0 else None
        return self._seconds_alone[key]

    def _run_plainly(self) -> float:
        """Refuses a suite that fails, or leaves out its failing tests. Gives its time."""
        processes = self.new_processes
        run = processes.run_suite({}, None)
        if run.code != 0 and run.failed_tests:
            again = processes.run_suite({}, None) if len(run.failed_tests) == 1 else run
            if again.code == 0:
                self.flaky.update(run.failed_tests)
            elif self.setup.ignore_failing:
                processes.left_out = run.failed_tests
            else:
                raise _refusal_for(run)
            # Another test may need one that is now left out.
            run = processes.run_suite({}, None, self.flaky)
            while run.code != 0 and run.failed_tests and self.setup.ignore_failing:
                if set(run.failed_tests) <= set(processes.left_out):
                    break
                processes.left_out = [*processes.left_out, *run.failed_tests]
                run = processes.run_suite({}, None, self.flaky)
        if run.code != 0:
            raise _refusal_for(run)
        self._seconds[None] = run.seconds
        return run.seconds

    def _check_for_other_copies(self, libraries: dict[str, str], ran: Collection[str]) -> None:
        standard = sysconfig.get_path("stdlib")
        runs_any_source = any(file in ran for file in self._copy.sources)
        for file in self._copy.sources:
            name, is_in_package = _module_name(self._copy.path(file))
            other = libraries.get(name) if file not in ran else None
            if other is None or other.startswith(standard) and "site-packages" not in other:
                continue
            # A loose script may share its name with any library.
            if is_in_package or not runs_any_source:
                raise Refusal("another_copy", f"{name} from {other}")

    def run(
        self,
        command: str | None,
        files: dict[str, bytes],
        limit: float | None,
        only: list[str] | None = None,
        is_reporting: bool = False,
    ) -> Run:
        """Runs a command, or else the project's own tests, in a new process."""
        command = command or self.setup.command
        if command is None:
            return self.new_processes.run_suite(files, limit, self.flaky, only, is_reporting)
        return self.new_processes.run_command(command, files, limit)

    def run_again(self, command: str | None) -> Run:
        """Runs all the tests with no mutant in mid-run, when they may have come to hang."""
        known = self._seconds.get(command, self._seconds_in_forks)
        return self.run(command, {}, _RERUN_FACTOR * known + _RERUN_SECONDS, is_reporting=True)

    def time_limit(self, command: str | None, only: Collection[str] | None = None) -> float:
        """The time that `command` may take. Its first use checks that it passes with no mutant."""
        seconds = self._time_alone(only) if only else None
        if seconds is None and command not in self._seconds:
            run = self.run(command, {}, None)
            if run.code != 0:
                raise _refusal_for(run)
            self._seconds[command] = run.seconds
        usual = seconds or self._seconds[command]
        return usual * self.setup.timeout_factor + self.setup.timeout_seconds


def describe_failure(run: Run) -> str:
    names = "".join(f"\n  {test}" for test in run.failed_tests)
    output = "They hang." if run.code is None else run.output.rstrip() or f"exit code {run.code}"
    return f"{output}\n\nThese fail:{names}" if names else output


def _refusal_for(run: Run) -> Refusal:
    if run.code == NO_TESTS:
        return Refusal("no_tests", run.output)
    return Refusal("red_baseline", describe_failure(run))


def _module_name(path: str) -> tuple[str, bool]:
    """The name by which `path` is imported, and whether it is part of a package."""
    folder, name = os.path.split(os.path.splitext(path)[0])
    parts = [] if name == "__init__" else [name]
    is_in_package = False
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
        is_in_package = True
    return ".".join(parts), is_in_package
