"""Runs as few of a mutant's tests as can be shown to give plain pytest's answer.

Scouts, a few likely killers, look for a quick failure. If they find none, the proof runs the suite
in its own order. Only the proof can call a mutant a survivor.
"""

from __future__ import annotations

import marshal
from collections.abc import Collection
from functools import cache

from ..mirror import Mirror
from ..protocol import Setup
from .compiling import Difference
from .messages import Leg, Outcome, Trial
from .planning import Planner, tests_run
from .stations import Stations

# Beside scouts that take longer, a fork is cheap.
_RESIDENT_SECONDS = 0.2
# Scouts that compute this many times as long as in the baseline are stuck, however long the suite.
_SCOUT_PATIENCE = 10

# An outcome, and the tests that it may have come from.
Finding = tuple[Outcome, Collection[int]]


class Trials:
    def __init__(
        self, setup: Setup, mirror: Mirror, stations: Stations, planner: Planner, seconds: float
    ) -> None:
        """`seconds` is how long the baseline took."""
        self._setup, self._mirror, self._stations = setup, mirror, stations
        self._planner, self._baseline = planner, planner.baseline
        self._time_limit = seconds * setup.timeout_factor + setup.timeout_seconds
        self._pass_unmutated = cache(self._run_unmutated)

    def swapped(
        self,
        files: dict[str, bytes],
        difference: Difference,
        killers: list[int],
        reaching: list[int],
        may_skip: bool,
    ) -> Finding:
        """Tests a mutant of a function in forks of the late pause."""
        planner, suite = self._planner, range(len(self._baseline.tests))
        [path] = files
        swap = path, marshal.dumps(difference.replacements)
        names = {name for _, new in difference.replacements for name in new.co_names}
        legs = planner.proof(reaching) if may_skip else [Leg(suite)]
        patience = max(_SCOUT_PATIENCE, self._setup.timeout_factor)
        for scouts in planner.rounds(killers, reaching, planner.sure_seconds(legs)):
            cap = planner.seconds_alone(scouts) * patience + max(self._setup.timeout_seconds, 1)
            trial = Trial([Leg(scouts)], finishes=False, swap=swap, cpu_seconds=cap)
            outcome = self._scout(files, trial, scouts, names)
            if self._is_mutants_doing(outcome, scouts, cap):
                return outcome, scouts
        proof = Trial(legs, swap=swap, last_state=self._baseline.stretches[-1].state_after)
        outcome = self._run_late(files, proof)
        tests = tests_run(legs, outcome.skipped_legs)
        if outcome.passed or self._is_mutants_doing(outcome, tests):
            return outcome, tests
        if len(tests) < len(suite):
            outcome = self._run_late(files, Trial(swap=swap))
        return outcome, suite

    def from_start(self, files: dict[str, bytes], scouts: list[int]) -> Finding:
        """Tests a mutant in forks of the early pause, which import it."""
        early, suite = self._stations.early, range(len(self._baseline.tests))
        self._mirror.show(files)
        if scouts and self._baseline.can_fork_late:
            ids = [self._baseline.tests[test].test for test in scouts]
            outcome = self._stations.run(early, Trial(scouts=ids), self._time_limit)
            if not outcome.by_scout and not outcome.timed_out:
                return outcome, suite
            if self._is_mutants_doing(outcome, scouts):
                return outcome, scouts
            self._mirror.show(files)
        return self._stations.run(early, Trial(), self._time_limit), suite

    def _scout(
        self, files: dict[str, bytes], trial: Trial, tests: list[int], names: set[str]
    ) -> Outcome:
        if self._planner.seconds_alone(tests) < _RESIDENT_SECONDS:
            trial.names = names.union(*(self._baseline.tests[test].names for test in tests))
            self._mirror.show(files)
            outcome = self._stations.run(self._stations.resident, trial, self._time_limit)
            if outcome.stays or outcome.passed or not outcome.is_doubtful:
                return outcome
        return self._run_late(files, trial)

    def _is_mutants_doing(self, outcome: Outcome, tests: list[int], cpu_seconds: float = 0) -> bool:
        """Whether `tests` failed or hung, and not merely because others were left out."""
        if outcome.timed_out:
            # By themselves they may have to repeat a slow set-up that earlier tests had paid for.
            return self._pass_unmutated(tuple(tests), cpu_seconds / 4)
        failed = self._planner.positions.get(outcome.failed_test or "")
        if failed is None:
            return False
        ran = tuple(test for test in tests if test <= failed)
        return outcome.stays or len(ran) == failed + 1 or self._pass_unmutated(ran, 0)

    def _run_unmutated(self, tests: tuple[int, ...], cpu_seconds: float) -> bool:
        trial = Trial([Leg(tests)], finishes=False, cpu_seconds=cpu_seconds)
        return self._run_late({}, trial).passed

    def _run_late(self, files: dict[str, bytes], trial: Trial) -> Outcome:
        self._mirror.show(files)
        return self._stations.run(self._stations.late, trial, self._time_limit)
