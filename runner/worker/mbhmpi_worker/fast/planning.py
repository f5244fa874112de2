"""Which tests a mutant needs, and which may be left out, by what the baseline showed."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from .messages import Activity, Baseline, Leg


def reaches(activity: Activity, path: str, lines: range) -> bool:
    ran = activity.lines.get(path)
    return bool(ran and not ran.isdisjoint(lines)) or sees_unrun(activity, path)


def sees_unrun(activity: Activity, path: str) -> bool:
    """Whether it can depend on a line of `path` that it was not seen to run."""
    return activity.is_opaque or path in activity.files_read


class Planner:
    def __init__(self, baseline: Baseline) -> None:
        self._tests, self._stretches = baseline.tests, baseline.stretches
        self._stateful = [stretch for stretch in baseline.stretches if stretch.changed_names]
        self.positions = {test.test: index for index, test in enumerate(baseline.tests)}
        self.reaching = cache(self._reaching)
        self.with_prerequisites = cache(self._with_prerequisites)

    def seconds(self, tests: Iterable[int]) -> float:
        return sum(self._tests[test].seconds for test in tests)

    def _reaching(self, path: str, lines: range) -> list[int]:
        return [index for index, test in enumerate(self._tests) if reaches(test, path, lines)]

    def _with_prerequisites(self, test: int) -> frozenset[int]:
        """`test`, and the earlier tests that may have changed state that it or they can read."""
        needed, names = {test}, set(self._tests[test].names)
        for stretch in reversed(self._stateful):
            if stretch.tests.start < test and not names.isdisjoint(stretch.changed_names):
                earlier = range(stretch.tests.start, min(stretch.tests.stop, test))
                needed.update(earlier)
                names.update(*(self._tests[other].names for other in earlier))
        return frozenset(needed)

    def sample(self, candidates: Iterable[int], seconds: float) -> set[int]:
        """The first candidates that fit in the time, with their prerequisites."""
        chosen: set[int] = set()
        for test in candidates:
            more = self.with_prerequisites(test) - chosen
            if self.seconds(more) <= seconds:
                seconds -= self.seconds(more)
                chosen |= more
        return chosen

    def proof(self, reaching: list[int]) -> list[Leg]:
        """The whole suite in order, as legs, of which those that cannot differ may be left out.

        Tests that do not run the mutant, and start from the baseline's state, do what they did in
        the baseline. They can go if they change no state, or if no later test runs the mutant.
        """
        reached = set(reaching)
        legs: list[Leg] = []
        state = None
        for stretch in self._stretches:
            tests = stretch.tests
            is_idle = not stretch.changed_names or tests.start > reaching[-1]
            if not is_idle or not reached.isdisjoint(tests):
                legs.append(Leg(tests))
            elif legs and legs[-1].unless_state is not None:
                legs[-1].tests = range(legs[-1].tests[0], tests.stop)
            elif legs:
                legs.append(Leg(tests, state))
            if stretch.state_after is None and not reached.isdisjoint(tests):
                # The mutant may have changed what cannot be compared, so nothing more is left out.
                rest = range(tests.stop, len(self._tests))
                return [*legs, Leg(rest)] if rest else legs
            state = stretch.state_after
        return legs
