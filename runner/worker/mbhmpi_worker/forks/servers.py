"""The worker's end of the two fork servers, and of their forks."""

from __future__ import annotations

import contextlib
import os
import signal
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from .. import processes
from ..clocks import Stopwatch
from ..protocol import Link, Setup
from .messages import (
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

_POLL_SECONDS = 0.02
_SECONDS_TO_DROP_DATABASE = 10


class ForksFailed(Exception):
    """A fork server did not start, or has ended. The argument says why."""


class Limits(NamedTuple):
    """How long a trial may take, and each of its steps: a test, the start or the end."""

    seconds: float
    seconds_for: Callable[[str], float]
    # What a second of processor time counts for.
    busy_weight: float = 1


class _Process:
    def __init__(self, number: int, channel: Channel, parent: _Process | None) -> None:
        self.number, self.channel, self.parent = number, channel, parent
        # Its forks that have been ended, and that it has not yet been asked to wait for.
        self.ended: list[int] = []


class Servers:
    def __init__(self, setup: Setup, link: Link) -> None:
        self._setup, self._link, self._framework = setup, link, ""
        self._progress = Progress()
        self._early: _Process | None = None
        self._late: _Process | None = None
        # A fork of the late server that waits for another trial.
        self._reusable: _Process | None = None
        self._has_database = False

    @property
    def children(self) -> Collection[int]:
        """The worker's own child, under which all the others are."""
        return [self._early.number] if self._early else []

    def record(
        self, framework: str, request: Collect, limits: Limits, show: Callable[[int, int], None]
    ) -> Outcome:
        self._start_early(framework, limits)
        self._progress.show_share(0, 0)
        fork = self._fork(self._early, request)
        return self._run(fork, limits, lambda: show(*self._progress.read_share()))

    def start_late(
        self, framework: str, request: Collect, mutated: Collection[str], limits: Limits
    ) -> Collected:
        """If `mutated` names files, no trial may edit another."""
        self._start_early(framework, limits)
        if self._early and mutated and request.forks_late:
            self._ask(self._early, Advance(mutated), expects_answer=False)
            if not self._expect(self._early, bool, limits):
                self.stop()
                self._start_early(framework, limits)
        self._late = self._fork(self._early, request)
        collected: Collected = self._expect(self._late, Collected, limits)
        self._has_database = collected.has_database
        return collected

    def _start_early(self, framework: str, limits: Limits) -> None:
        if self._early and self._framework == framework and not self._late:
            return
        self.stop()
        self._progress.show(Progress.STARTING)
        ours, theirs = Channel.pair()
        child = os.fork()
        if child == 0:
            try:
                os.setsid()
                self._link.close()
                ours.close()
                os.dup2(1, 2)
                from ..session.driver import run_session

                run_session(self._setup, framework, theirs, self._progress)
            finally:
                os._exit(1)
        theirs.close()
        self._early, self._framework = _Process(child, ours, None), framework
        self._expect(self._early, bool, limits)

    def _expect(self, process: _Process, kind: type, limits: Limits) -> Any:
        message = self._await_message(process, limits)
        if isinstance(message, kind):
            return message
        why = "it hangs" if message.timed_out else message.reason or "it ends too soon"
        raise ForksFailed(f"the tests cannot be paused and forked ({why})")

    def stop(self) -> None:
        self._end_reusable()
        if self._late and self._has_database:
            # The server ends its session, and so drops the test database.
            with contextlib.suppress(OSError):
                self._late.channel.send(Trial(finishes=True))
                processes.wait_for(self._late.channel.descriptor, None, _SECONDS_TO_DROP_DATABASE)
        for server in filter(None, (self._late, self._early)):
            server.channel.close()
            processes.end_group(server.number)
        self._early = self._late = None
        self._has_database = False
        processes.end_children()

    def preload_early(self, request: Preload) -> None:
        self._ask(self._early, request)

    def preload_late(self, request: Preload) -> None:
        self._end_reusable()
        self._ask(self._late, request)

    def run_early(self, trial: Trial, limits: Limits) -> Outcome:
        return self._run(self._fork(self._early, trial), limits)

    def run_late(self, trial: Trial, limits: Limits) -> Outcome:
        """A reused fork's failure counts only with its control. Any other is tried in a new fork."""
        is_quick = trial.tests and trial.tests[0] in trial.quick_tests
        if self._reusable and (is_quick or trial.shares_fork):
            fork, self._reusable = self._reusable, None
            self._progress.show(Progress.STARTING)
            with contextlib.suppress(OSError):
                fork.channel.send(trial)
            outcome = self._run(fork, limits)
            if outcome.passes_clean or outcome.timed_out or outcome.passed and not outcome.reason:
                return outcome
        return self._run(self._fork(self._late, trial), limits)

    def _end_reusable(self) -> None:
        if self._reusable:
            self._end(self._reusable)
        self._reusable = None

    def _ask(self, server: _Process | None, message: object, expects_answer: bool = True) -> Any:
        try:
            if server is None:
                raise EOFError
            if message is not None:
                server.channel.send(message)
            if expects_answer:
                processes.wait_for(server.channel.descriptor, self._link.fileno(), None)
                return server.channel.receive()
        except (OSError, EOFError) as error:
            raise ForksFailed("a fork server has ended") from error
        return None

    def _fork(self, server: _Process | None, request: object) -> _Process:
        if server is None:
            raise ForksFailed("a fork server has ended")
        ours, theirs = Channel.pair()
        self._progress.show(Progress.STARTING)
        ended, server.ended = server.ended, []
        self._ask(server, Fork(ended), expects_answer=False)
        with contextlib.suppress(OSError):
            server.channel.send_channel(theirs)
        theirs.close()
        fork = _Process(self._ask(server, None), ours, server)
        with contextlib.suppress(OSError):
            ours.send(request)
        return fork

    def _run(
        self, fork: _Process, limits: Limits, tick: Callable[[], None] | None = None
    ) -> Outcome:
        """Waits for a fork's outcome, and ends all that it started."""
        try:
            outcome: Outcome = self._await_message(fork, limits, tick)
        except BaseException:
            self._end(fork)
            raise
        if outcome.is_reusable:
            self._end_reusable()
            self._reusable = fork
            return outcome
        self._end(fork)
        if outcome.has_children and fork.parent and fork.number in fork.parent.ended:
            # They come to the worker only once the fork has gone.
            self._exit_code_of(fork)
        processes.end_children(self.children)
        return outcome

    def _end(self, fork: _Process) -> None:
        if fork.channel.descriptor >= 0:
            fork.channel.close()
            processes.end_group(fork.number)
            with contextlib.suppress(ProcessLookupError):
                # It may not have made its own group yet.
                os.kill(fork.number, signal.SIGKILL)
            if fork.parent:
                fork.parent.ended.append(fork.number)

    def _exit_code_of(self, fork: _Process) -> int:
        if fork.parent is None:
            return 1
        self._end(fork)
        fork.parent.ended.remove(fork.number)
        code: int = self._ask(fork.parent, Wait(fork.number))
        return code

    def _await_message(
        self, process: _Process, limits: Limits, tick: Callable[[], None] | None = None
    ) -> Any:
        """Gives an outcome in its place if the process ends or takes too long."""
        stopwatch = Stopwatch(process.number, limits.busy_weight)
        step, step_began = self._progress.read(), 0.0
        while not processes.wait_for(
            process.channel.descriptor, self._link.fileno(), _POLL_SECONDS
        ):
            seconds = stopwatch.read()
            if step != (step := self._progress.read()):
                step_began = seconds
                if tick:
                    tick()
            earliest_end = seconds + stopwatch.seconds_ahead
            if earliest_end > min(limits.seconds, step_began + limits.seconds_for(step[1])):
                return Outcome(timed_out=True, failed_test=_test_of(step))
        try:
            return process.channel.receive()
        except EOFError:
            code = self._exit_code_of(process)
        test = None if code == 0 else _test_of(self._progress.read())
        return Outcome(code == 0, failed_test=test, reason=f"the process ended with code {code}")


def _test_of(step: tuple[int, str]) -> str | None:
    return None if step[1] in (Progress.STARTING, Progress.ENDING) else step[1]
