"""Starts the fork servers, and gets a recording of the baseline: a new one, or the last run's."""

from __future__ import annotations

import contextlib
from collections.abc import Collection
from typing import NamedTuple

from ..findings import ForksFailed
from ..project_copy import ProjectCopy
from ..protocol import Link, Setup
from . import recording as recordings
from .judge import ForkJudge
from .messages import Collected, Progress, StartLateServer, Trial
from .planning import Planner
from .recording import Recording
from .servers import Limits, Servers
from .trials import Trials

# A test that takes longer may hang in a fork alone. A plain run then shows how long it needs.
_FIRST_SECONDS_FOR_STEP = 60
_TIMES_PLAIN_RUN, _SLACK_SECONDS = 5, 10
_MOST_UNFORKABLE_SHARE = 0.25


class Attempt(NamedTuple):
    collected: Collected | None = None
    recording: Recording | None = None
    # Why there is no recording.
    obstacle: str | None = None
    is_resumed: bool = False

    @property
    def failed(self) -> set[str]:
        return set(self.recording.failed if self.recording else ())

    @property
    def is_clean(self) -> bool:
        return self.is_resumed or self.recording is not None and not self.recording.failed


class Starter:
    def __init__(self, setup: Setup, framework: str, copy: ProjectCopy, link: Link) -> None:
        self._setup, self._framework, self._copy = setup, framework, copy
        self.servers = Servers(setup, framework, copy, link)
        # What the tests do that two runs at once would fight over.
        self.conflict: str | None = None

    def resume(self) -> Attempt | None:
        """None unless the last run's recording serves this one."""
        setup, recording = self._setup, recordings.load(self._setup.recording)
        if recording is None or (recording.framework, recording.sources) != (
            self._framework,
            setup.sources,
        ):
            return None
        if setup.workers > 1 and not (recording.ran_side_by_side or recording.conflict):
            return None
        try:
            ids = [test.id for test in recording.tests]
            request = StartLateServer(set(recording.left_out), records=False, known_ids=ids)
            collected = self.servers.start(request, _limits(None))
        except ForksFailed:
            return None
        if set(collected.ids) != set(ids):
            return None
        self.conflict = recording.conflict
        return Attempt(collected, recording, is_resumed=True)

    def record(self, left_out: Collection[str], plain_seconds: float | None) -> Attempt:
        limits, servers = _limits(plain_seconds), self.servers
        try:
            collected = servers.start(StartLateServer(set(left_out), records=True), limits)
            run = servers.run_late if collected.can_fork else servers.run_in_late_server
            outcome = run(Trial(records=True), limits)
        except ForksFailed as lost:
            return Attempt(obstacle=f"the tests cannot be paused and forked ({lost})")
        recording = outcome.recording
        self.conflict = recording.conflict if recording else None
        if recording is None or not outcome.passed or not recording.tests:
            what = outcome.failed_test or "the test session"
            obstacle = f"{what} {'hangs' if outcome.timed_out else 'fails'} in a fork"
            return Attempt(
                obstacle=f"{obstacle} ({outcome.reason})" if outcome.reason else obstacle
            )
        if _is_hopeless(recording) and plain_seconds is not None:
            return Attempt(obstacle=f"{recording.failed[0]} fails in a fork")
        recording.left_out = list(left_out)
        return Attempt(collected, recording)

    def fail_alone(self, attempt: Attempt) -> bool:
        """Whether each of the few tests that failed does so again in a fork of its own."""
        recording, collected = attempt.recording, attempt.collected
        if not (recording and collected and collected.can_fork) or _is_hopeless(recording):
            return False
        trials = (Trial(tests=[test]) for test in recording.failed)
        try:
            return not any(self.servers.run_late(one, _limits(None)).passed for one in trials)
        except ForksFailed:
            return False

    def accept(self, attempt: Attempt, flaky: Collection[str]) -> ForkJudge:
        setup, recording = self._setup, attempt.recording
        assert recording and attempt.collected
        recording.flaky = sorted(flaky)
        recording.failed = [test for test in recording.failed if test not in flaky]
        planner = Planner(recording)
        trials = Trials(setup, self._copy, self.servers, planner, attempt.collected)
        if setup.number == 0 and not attempt.is_resumed:
            recording.framework, recording.sources = self._framework, setup.sources
            recording.conflict = recording.conflict or setup.conflict
            recording.ran_side_by_side = setup.workers > 1
            # Without it, the next run only takes longer.
            with contextlib.suppress(OSError):
                recordings.save(recording, setup.recording)
        return ForkJudge(self._copy, planner, trials)


def _is_hopeless(recording: Recording) -> bool:
    return len(recording.failed) > _MOST_UNFORKABLE_SHARE * len(recording.tests)


def _limits(plain_seconds: float | None) -> Limits:
    if plain_seconds is None:
        # Collection may take longer than any one test does.
        return Limits(
            float("inf"),
            lambda step: _FIRST_SECONDS_FOR_STEP * (5 if step == Progress.STARTING else 1),
        )
    seconds = _TIMES_PLAIN_RUN * plain_seconds + _SLACK_SECONDS
    return Limits(seconds, lambda _: seconds)
