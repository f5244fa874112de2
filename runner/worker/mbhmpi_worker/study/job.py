"""One fork's work for a study. runner/src/suggest/job.rs describes the fields."""

from __future__ import annotations

import builtins
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from signal import ITIMER_PROF, ITIMER_REAL, SIGALRM, SIGPROF, setitimer, signal
from threading import Thread
from threading import enumerate as running_threads
from typing import Any

from ..frameworks.interface import Suite
from .scenarios import Observer, Overrun, standing_in
from .volatility import Volatility
from .watch import Watch

# An attempt that waits, for a lock or for input, gets this many times its limit by the wall clock.
_WAITING_FACTOR = 8
_SECONDS_TO_END_THREAD = 0.2

# The marks may run as soon as the project is imported, which is before a job is called.
_WATCH = vars(builtins)["__mbhmpi__"] = Watch()


@dataclass
class Job:
    attempts: list[dict[str, Any]]
    compared_sites: list[int]
    lists_evaluations: bool
    looks_for_volatility: bool
    stops_at_overrun: bool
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
        results = []
        for attempt, position, following in zip(
            self.attempts, positions, [*positions[1:], *positions[-1:]]
        ):
            errors.clear()
            results.append(self._attempt(suite, position, following, errors, **attempt))
            if self.stops_at_overrun and any(isinstance(error, Overrun) for error in errors):
                break
        return {"start_up": start_up, "results": results, "operands": _WATCH.operands()}

    def _attempt(
        self,
        suite: Suite,
        position: int,
        following: int,
        errors: list[BaseException],
        seconds: float,
        stand_in: dict[str, Any] | None,
    ) -> dict[str, Any]:
        volatility = Volatility(self.looks_for_volatility)
        observer, has_passed = Observer(self.area, volatility), False
        with contextlib.suppress(Overrun), contextlib.ExitStack() as stack:
            if stand_in is None or stack.enter_context(standing_in(observer, **stand_in)):
                stack.enter_context(_limited_to(seconds, errors))
                earlier_threads = running_threads()
                has_passed = suite.run([position], following) is None
                if stand_in is not None and stand_in["observing"] is None:
                    has_passed &= not _leaves_thread(earlier_threads)
        return {
            "has_passed": has_passed,
            "has_crashed": not has_passed and not all(map(_is_failed_assertion, errors)),
            "traces": _WATCH.take_traces(),
            "observation": observer.observation,
            "is_volatile": volatility.is_seen,
        }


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
def _limited_to(seconds: float, errors: list[BaseException]) -> Iterator[None]:
    """Ends an endless loop, which a new input may cause, and spares the fork's other attempts."""

    def overrun(*_: object) -> None:
        errors.append(Overrun())
        raise errors[-1]

    signal(SIGPROF, overrun)
    signal(SIGALRM, overrun)
    # The signals repeat, since the code may catch one.
    setitimer(ITIMER_PROF, seconds, seconds)
    setitimer(ITIMER_REAL, seconds * _WAITING_FACTOR, seconds)
    try:
        yield
    finally:
        setitimer(ITIMER_PROF, 0)
        setitimer(ITIMER_REAL, 0)
