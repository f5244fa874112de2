"""Decides whether a failure is the mutant's doing.

A kill needs two things: the test fails again with the mutant, and it passes without it afterwards.
The second is the kill's check, which the kills of one test can share. The first goes without saying
if the mutated statement itself raised a `NameError`, `AttributeError` or `TypeError`.
"""

from __future__ import annotations

import enum
import time
from collections.abc import Sequence
from typing import NamedTuple

from .messages import Outcome
from .planning import Planner
from .trials import Trials, Variant

# Tests that take less than this are checked as they ran, with no attempt to shorten the list.
_CHEAP_SECONDS = 0.02
_CHEAP_SECONDS_AFTER_IMPORT = 0.15
# How often, and for how long, to run a test again that has not been consistent.
_LEAST_ROUNDS, _MOST_ROUNDS, _SECONDS_FOR_ROUNDS = 2, 6, 10


class Kind(enum.Enum):
    """The kind of trial in which a test has failed."""

    # The tests ran in the suite's order, in a new fork.
    PROOF = enum.auto()
    SEARCH = enum.auto()
    # The fork may have served other mutants before.
    SEARCH_IN_USED_FORK = enum.auto()


class Check(NamedTuple):
    """Tests that must pass with no mutant."""

    tests: tuple[int, ...]
    is_imported: bool
    finishes: bool = False
    # If not, it is enough that the files which failed to import are collected.
    runs_tests: bool = True


class Evidence(NamedTuple):
    outcome: Outcome
    # The tests that ran, up to the one that failed.
    tests: Sequence[int]
    # It is None if they have been checked already.
    check: Check | None


class Blame:
    def __init__(self, planner: Planner, trials: Trials) -> None:
        self._planner, self._trials = planner, trials
        # The tests found to fail at times with no mutant, which the caller takes away.
        self.newly_flaky: list[str] = []
        # The lines of the mutants for which each test has failed once and never again.
        self._lone_failures: dict[str, set[int]] = {}
        # The tests that have passed with only a part of the suite imported.
        self._pass_after_import: set[int] = set()
        # One test of each file whose import a mutant has failed since the last check.
        self._to_collect: dict[str, int] = {}

    def examine(
        self, variant: Variant, tests: Sequence[int], outcome: Outcome, kind: Kind, line: int
    ) -> Evidence | None:
        """None if the failure cannot be laid to the mutant."""
        planner, ran = self._planner, self._up_to_failure(tests, outcome)
        failed = planner.positions.get(outcome.failed_test or "")
        if outcome.is_checked:
            assert failed is not None
            return Evidence(outcome, planner.with_prerequisites([failed]), None)
        is_proof, is_new_fork = kind is Kind.PROOF, kind is not Kind.SEARCH_IN_USED_FORK
        if outcome.timed_out:
            return _evidence(variant, outcome, ran)
        if failed is None:
            return self._outside_tests(variant, outcome, tests, is_proof) if is_new_fork else None
        alone = planner.with_prerequisites([failed])
        cheap = _CHEAP_SECONDS_AFTER_IMPORT if variant.is_imported else _CHEAP_SECONDS
        is_short = planner.seconds(ran) - planner.seconds(alone) < cheap
        if is_new_fork and is_short and outcome.is_repeated:
            return _evidence(variant, outcome, ran)
        for again in [alone, *([ran] if is_proof and list(ran) != alone else [])]:
            second = self._trials.run(variant, again)
            if not second.passed and outcome.is_repeated is False:
                # It has passed in between, and a test may fail every other time.
                second = self._trials.run(variant, again)
            if not second.passed:
                return _evidence(variant, second, self._up_to_failure(again, second))
        return self._examine_inconsistent(variant, ran if is_proof else alone, outcome, line)

    def _outside_tests(
        self, variant: Variant, outcome: Outcome, tests: Sequence[int], is_proof: bool
    ) -> Evidence | None:
        """An import failed, or the session's end, or a test that only the mutant has."""
        if outcome.has_collected:
            if self._trials.run(variant, tests, finishes=is_proof).passed:
                return None
            return Evidence(outcome, tests, Check(tuple(tests), variant.is_imported, is_proof))
        self._to_collect.update((self._planner.recording.tests[test].file, test) for test in tests)
        return Evidence(outcome, tests, Check((), True, runs_tests=False))

    def _up_to_failure(self, tests: Sequence[int], outcome: Outcome) -> Sequence[int]:
        failed = self._planner.positions.get(outcome.failed_test or "")
        return tests[: tests.index(failed) + 1] if failed is not None and failed in tests else tests

    def _examine_inconsistent(
        self, variant: Variant, tests: Sequence[int], outcome: Outcome, line: int
    ) -> Evidence | None:
        """The test failed and then passed. Either it is flaky, or the mutant makes it so."""
        test, failures, started = outcome.failed_test or "", 0, time.monotonic()
        for finished_rounds in range(_MOST_ROUNDS):
            if (
                finished_rounds >= _LEAST_ROUNDS
                and time.monotonic() - started > _SECONDS_FOR_ROUNDS
            ):
                break
            # Two runs to one, so that a test which fails every other time cannot frame the mutant.
            for _ in range(2):
                control = self._trials.run(variant.original, tests)
                if not control.passed:
                    if control.failed_test == test:
                        self.mark_flaky(test)
                    return None
            failures += not self._trials.run(variant, tests).passed
        if failures > 1:
            return _evidence(variant, outcome, tests)
        lines = self._lone_failures.setdefault(test, set())
        lines.add(line)
        if len(lines) > 2:
            self.mark_flaky(test)
        return None

    def mark_flaky(self, test: str) -> None:
        if test not in self._trials.unreliable:
            self._trials.unreliable.add(test)
            self.newly_flaky.append(test)

    def run(self, check: Check) -> Outcome:
        trials, imported = self._trials, Variant({}, is_imported=True)
        if not check.runs_tests:
            outcome = trials.run(imported, sorted(self._to_collect.values()), only_collects=True)
            if outcome.passed:
                self._to_collect.clear()
            return outcome
        if (
            not check.is_imported
            or check.finishes
            or not trials.collected.can_fork
            or not check.tests
        ):
            return trials.run(Variant({}, check.is_imported), check.tests, finishes=check.finishes)
        # The late server shows more cheaply that the tests pass now, and in this order.
        if check.tests[-1] in self._pass_after_import:
            return trials.run(Variant({}, is_imported=False), check.tests)
        outcome = trials.run(imported, check.tests)
        if outcome.passed:
            self._pass_after_import.update(check.tests)
        return outcome

    def explain(self, check: Check, outcome: Outcome) -> bool:
        """Looks for a harmless cause of a failed check, and learns from it. Gives whether it did."""
        planner, test = self._planner, outcome.failed_test
        failed = planner.positions.get(test or "")
        if not outcome.timed_out and any(self.run(check).passed for _ in range(_LEAST_ROUNDS)):
            if test is not None:
                self.mark_flaky(test)
            return True
        if failed is not None and failed not in planner.need_all_earlier:
            in_suite = Check(tuple(range(failed + 1)), check.is_imported)
            if in_suite.tests != check.tests and self.run(in_suite).passed:
                planner.need_all_earlier.add(failed)
                return True
        return False


def _evidence(variant: Variant, outcome: Outcome, tests: Sequence[int]) -> Evidence:
    # A hang that is in no test is at import or at the end, and its check must get that far.
    finishes = outcome.failed_test is None
    return Evidence(outcome, tests, Check(tuple(tests), variant.is_imported, finishes))
