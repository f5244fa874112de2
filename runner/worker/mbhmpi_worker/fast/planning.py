"""Which tests a mutant needs, and which may be left out, by what the baseline showed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from .messages import OUTSIDE, Activity, Baseline, Leg, Stretch

# Tests that take less than this are simply run: no argument is as sure as that.
_WORTH_SAVING_SECONDS = 0.03
_GOLDEN_RATIO = 0.618034
# The first scouts take about as long as a fork does. Tests that have killed nearby get longer.
_SCOUTS = 20
_SCOUT_SECONDS = 0.01
_KILLER_SECONDS = 0.035


def reaches(activity: Activity, path: str, lines: range) -> bool:
    ran = activity.lines.get(path)
    return bool(ran and not ran.isdisjoint(lines)) or sees_unrun(activity, path)


def sees_unrun(activity: Activity, path: str) -> bool:
    """Whether it can depend on a line of `path` that it was not seen to run."""
    return activity.is_opaque or path in activity.files_read


def tests_run(legs: list[Leg], skipped_legs: int) -> list[int]:
    skipped = [leg for leg in legs if leg.unless_state is not None][:skipped_legs]
    return [test for leg in legs if leg not in skipped for test in leg.tests]


class Planner:
    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self._tests, self._stretches = baseline.tests, baseline.stretches
        self._seconds = [test.seconds for test in baseline.tests]
        self._stateful = [(s, self._writers(s)) for s in baseline.stretches if s.changed_names]
        self._looking_outside = {
            index
            for index, stretch in enumerate(baseline.stretches)
            if any(OUTSIDE in baseline.tests[test].names for test in stretch.tests)
        }
        self.positions = {test.test: index for index, test in enumerate(baseline.tests)}
        self.reaching = cache(self._reaching)
        self.with_prerequisites = cache(self._with_prerequisites)

    def seconds(self, tests: Iterable[int]) -> float:
        return sum(map(self._seconds.__getitem__, tests))

    def seconds_alone(self, tests: Collection[int]) -> float:
        """With the wide fixtures that they need, which in the suite others may have set up."""
        set_ups = self.baseline.set_up_seconds.items()
        needed = (s for name, s in set_ups if any(name in self._tests[t].names for t in tests))
        return self.seconds(tests) + sum(needed)

    def _reaching(self, path: str, lines: range) -> list[int]:
        return [index for index, test in enumerate(self._tests) if reaches(test, path, lines)]

    def rounds(
        self, killers: list[int], reaching: list[int], proof_seconds: float
    ) -> Iterator[list[int]]:
        """Ever larger sets of scouts, for a mutant in a function."""
        spread = self._spread(reaching)
        first = self._sample(killers[:1], _SCOUT_SECONDS)
        killers = [test for test in killers if test not in first]
        second = self._sample(killers, _KILLER_SECONDS)
        second |= self._sample([t for t in spread[:_SCOUTS] if t not in first], _SCOUT_SECONDS)
        tried = first | second
        third = self._sample([test for test in killers if test not in tried], proof_seconds / 2)
        third |= self._sample([test for test in spread if test not in tried], proof_seconds / 4)
        return (sorted(scouts) for scouts in (first, second, third) if scouts)

    def scouts_from_start(
        self, killers: list[int], reaching: list[int], names: set[str]
    ) -> list[int]:
        """For a mutant in import-time code that defines these names."""
        suite = range(len(self._tests))
        naming = (test for test in suite if not names.isdisjoint(self._tests[test].names))
        users = self._spread(reaching) or self._spread(naming)
        candidates = self._spread(killers) + users[:_SCOUTS]
        return sorted(self._sample(candidates, self.seconds(suite) / 8))

    def _spread(self, tests: Iterable[int]) -> list[int]:
        """Those that start no process, in an order that jumps all over the suite."""
        in_process = (test for test in tests if not self._tests[test].is_opaque)
        return sorted(in_process, key=lambda test: test * _GOLDEN_RATIO % 1)

    def _writers(self, stretch: Stretch) -> list[int]:
        """The tests that name what has changed, or all of them if some of it is named by none."""
        changed = stretch.changed_names
        naming = [test for test in stretch.tests if not changed.isdisjoint(self._tests[test].names)]
        named = set[str]().union(*(self._tests[test].names for test in naming))
        return naming if changed <= named else list(stretch.tests)

    def _with_prerequisites(self, test: int) -> frozenset[int]:
        """`test`, and the earlier tests that may have changed state that it or they can read."""
        needed, names = {test}, set(self._tests[test].names)
        for stretch, writers in reversed(self._stateful):
            if stretch.tests.start < test and not names.isdisjoint(stretch.changed_names):
                earlier = [writer for writer in writers if writer < test]
                needed.update(earlier)
                names.update(*(self._tests[other].names for other in earlier))
        return frozenset(needed)

    def _sample(self, candidates: Iterable[int], seconds: float) -> set[int]:
        """The first candidates that fit in the time, with their prerequisites."""
        chosen: set[int] = set()
        for test in candidates:
            more = self.with_prerequisites(test) - chosen
            if self.seconds_alone(more) <= seconds:
                seconds -= self.seconds(more)
                chosen |= more
        return chosen

    def proof(self, reaching: list[int]) -> list[Leg]:
        """The whole suite in order, as legs, of which those that cannot differ may be left out.

        Tests that do not run the mutant, and start from the baseline's state, do what they did in
        the baseline. They can go if they change no state, or if no later test can differ.
        """
        exposed = self._exposed(reaching)
        legs: list[Leg] = []
        state, ignores_outside = None, False
        for index, stretch in enumerate(self._stretches):
            if index in exposed or stretch.changed_names and index < max(exposed):
                legs.append(Leg(stretch.tests))
                ignores_outside |= OUTSIDE in stretch.changed_names
            elif legs and legs[-1].unless_state is not None:
                legs[-1].tests = range(legs[-1].tests[0], stretch.tests.stop)
            elif legs:
                legs.append(Leg(stretch.tests, state, ignores_outside))
            state = stretch.state_after
        everything = range(len(self._tests))
        saved = self.seconds(everything) - self.sure_seconds(legs)
        return legs if saved > _WORTH_SAVING_SECONDS else [Leg(everything)]

    def sure_seconds(self, legs: list[Leg]) -> float:
        return sum(self.seconds(leg.tests) for leg in legs if leg.unless_state is None)

    def _exposed(self, reaching: list[int]) -> set[int]:
        """The stretches that run the mutant, or may see an effect of it that cannot be compared."""
        reached, exposed = set(reaching), set[int]()
        is_blind = has_changed_outside = False
        for index, stretch in enumerate(self._stretches):
            looks_outside = bool(exposed) and index in self._looking_outside
            is_reached = not reached.isdisjoint(stretch.tests)
            if is_reached or is_blind or has_changed_outside and looks_outside:
                exposed.add(index)
                is_blind |= stretch.state_after is None
            if index in exposed or stretch.tests.start < reaching[-1]:
                has_changed_outside |= OUTSIDE in stretch.changed_names
        return exposed
