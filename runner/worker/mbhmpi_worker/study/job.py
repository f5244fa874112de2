"""One fork's work for a study. runner/src/suggest/job.rs describes the fields."""

from __future__ import annotations

import builtins
import contextlib
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from signal import ITIMER_REAL, SIGALRM, setitimer, signal
from threading import Thread
from threading import enumerate as running_threads
from types import FunctionType
from typing import Any

from ..clocks import OwnClock
from ..frameworks.interface import Suite
from .scenarios import Observer, Overrun, calling_instead, function_at, standing_in
from .volatility import Volatility
from .watch import Watch

_SECONDS_TO_END_THREAD = 0.2
# If all of so many attempts run out of time, their one test is still within its own limit.
_MOST_TOGETHER = 16
# Code in one test's place is much alike, so once this many have hung, the others would too.
_MOST_OVERRUNS = 2
_NOT_ATTEMPTED: dict[str, Any] = {
    "has_passed": False,
    "has_crashed": False,
    "has_overrun": False,
    "traces": {},
    "observation": None,
    "is_volatile": False,
}

# The marks may run as soon as the project is imported, which is before a job is called.
_WATCH = vars(builtins)["__mbhmpi__"] = Watch()
# It holds a file open, and a fork may do thousands of jobs.
_clock_of_fork = cache(OwnClock)


@dataclass
class Job:
    attempts: list[dict[str, Any]]
    compared_sites: list[int]
    lists_evaluations: bool
    looks_for_volatility: bool
    stops_at_overrun: bool
    shares_fork: bool
    area: str

    def __call__(
        self, suite: Suite, positions: Sequence[int], errors: list[BaseException]
    ) -> dict[str, Any] | None:
        """What a failing test raises is added to `errors`."""
        if len(positions) != len(self.attempts):
            # The mutant has changed which tests there are.
            return None
        start_up = _WATCH.take_traces()
        _WATCH.set_up(self.compared_sites, self.lists_evaluations, self.area)
        self._suite, self._errors, self._clock = suite, errors, _clock_of_fork()
        results: dict[int, dict[str, Any]] = {}
        for attempt, position in zip(self.attempts, positions):
            if stand_in := attempt["stand_in"]:
                stand_in["test"] = function_at(suite.module_of(position), stand_in.pop("path"))
        groups, overruns = self._groups(positions), Counter[int]()
        firsts = [positions[group[0]] for group in groups]
        # Shared set-ups were made with this version of the code, so no later job may find them.
        last = [None] if self.shares_fork else firsts[-1:]
        for group, position, following in zip(groups, firsts, [*firsts[1:], *last]):
            run = partial(self._run, position, following)
            attempts = [self.attempts[number] for number in group]
            if overruns[position] >= _MOST_OVERRUNS:
                own = [{**_NOT_ATTEMPTED, "has_overrun": True}] * len(group)
            elif len(group) > 1:
                own = self._attempt_together(run, attempts)
            else:
                own = [self._attempt(run, **attempts[0])]
            results.update(zip(group, own))
            overruns[position] += sum(result["has_overrun"] for result in own)
            if self.stops_at_overrun and overruns[position]:
                break
        in_order = [results[number] for number in sorted(results)]
        return {
            "start_up": start_up,
            "results": in_order,
            "operands": _WATCH.take_operands(),
            # A fixture may not work in a used fork, whose temporary files are gone.
            "is_whole": all(result["observation"] for result in in_order),
        }

    def _groups(self, positions: Sequence[int]) -> list[list[int]]:
        """The numbers of the attempts that share each run of a test."""
        groups: list[list[int]] = []
        open_groups: dict[int, list[int]] = {}
        for number, (attempt, position) in enumerate(zip(self.attempts, positions)):
            if not (attempt["stand_in"] and attempt["stand_in"].pop("needs_no_fixture")):
                groups.append([number])
            elif 0 < len(open_groups.get(position, ())) < _MOST_TOGETHER:
                open_groups[position].append(number)
            else:
                open_groups[position] = [number]
                groups.append(open_groups[position])
        return groups

    def _run(self, position: int, following: int | None, _: object = None) -> bool:
        return self._suite.run([position], following) is None

    def _attempt_together(
        self, run: Callable[[], bool], attempts: list[dict[str, Any]]
    ) -> list[dict[str, Any]]:
        """Runs them inside one run of their test, which costs more than most of them do."""
        results: list[dict[str, Any]] = []

        def attempt_all() -> None:
            _WATCH.take_traces()
            results.extend(self._attempt(_call_without_fixtures, **one) for one in attempts)

        with calling_instead(attempt_all, attempts[0]["stand_in"]["test"]) as function:
            if function:
                run()
        _WATCH.take_traces()
        return results + [_NOT_ATTEMPTED] * (len(attempts) - len(results))

    def _attempt(
        self, run: Callable[[Any], bool], seconds: float, stand_in: dict[str, Any] | None
    ) -> dict[str, Any]:
        """`run` gets the test's function if that has the stand-in's body."""
        volatility, errors = Volatility(self.looks_for_volatility), self._errors
        observer, has_passed = Observer(self.area, volatility), False
        errors.clear()
        # Each fork then draws the same numbers, whichever attempts it has run before.
        random.seed(0)
        with contextlib.suppress(Overrun), contextlib.ExitStack() as stack:
            function = stand_in and stack.enter_context(standing_in(observer, **stand_in))
            if stand_in is None or function:
                stack.enter_context(_limited_to(seconds, self._clock, errors))
                earlier_threads = running_threads()
                has_passed = run(function)
                if has_passed and stand_in is not None and stand_in["observing"] is None:
                    has_passed = not _leaves_thread(earlier_threads)
        has_overrun = any(isinstance(error, Overrun) for error in errors)
        return {
            "has_passed": has_passed,
            "has_crashed": not has_passed and not all(map(_is_failed_assertion, errors)),
            "has_overrun": has_overrun,
            "traces": _WATCH.take_traces(),
            # An event loop shows the code only that its task is cancelled.
            "observation": None if has_overrun else observer.observation,
            "is_volatile": volatility.is_seen,
        }


def _call_without_fixtures(function: FunctionType) -> bool:
    """The observer in it catches every exception."""
    function(*[None] * function.__code__.co_argcount)
    return True


def _is_failed_assertion(error: BaseException) -> bool:
    """pytest has an exception of its own for one that was expected and did not come."""
    return isinstance(error, AssertionError) or type(error).__name__ == "Failed"


def _leaves_thread(earlier: list[Thread]) -> bool:
    """Such a test would keep a plain run from ever ending, which a fork does not show."""
    new = [thread for thread in running_threads() if thread not in earlier and not thread.daemon]
    for thread in new:
        thread.join(_SECONDS_TO_END_THREAD)
    return any(thread.is_alive() for thread in new)


@contextlib.contextmanager
def _limited_to(seconds: float, clock: OwnClock, errors: list[BaseException]) -> Iterator[None]:
    """Ends an endless loop or wait, which a new input may cause, and spares the other attempts."""
    deadline = clock.read() + seconds

    def overrun(*_: object) -> None:
        if clock.read() >= deadline:
            errors.append(Overrun())
            raise errors[-1]

    signal(SIGALRM, overrun)
    # The signal repeats, since the code may catch one, and the clock may be behind.
    setitimer(ITIMER_REAL, seconds, seconds / 4)
    try:
        yield
    finally:
        setitimer(ITIMER_REAL, 0)
