"""Finds a mutant's verdict with as few tests as can be shown to give plain pytest's answer.

Scouts, a few likely killers, look for a quick failure. If they find none, the proof runs the suite
in its own order. Only the proof can call a mutant a survivor.
"""

from __future__ import annotations

import dis
import marshal
import os
import sys
import sysconfig
import time
from collections.abc import Collection
from functools import cache

from ..mirror import Mirror
from ..protocol import Link, Mutant, Refusal, Setup, Verdict
from .compiling import Difference, Original, key_of, walk
from .inputs import Inputs
from .messages import Baseline, Leg, Outcome, Trial
from .planning import Planner, reaches, sees_unrun, tests_run
from .stations import Stations

_KNOWN_KILLERS = 4
# Beside scouts that take longer, a fork is cheap.
_RESIDENT_SECONDS = 0.05
# Scouts that compute this many times as long as in the baseline are stuck, however long the suite.
_SCOUT_PATIENCE = 10


class FastJudge:
    def __init__(self, setup: Setup, mirror: Mirror, link: Link) -> None:
        self._setup, self._mirror = setup, mirror
        self._started = time.monotonic()
        self.stations = Stations(setup, mirror, link)
        self.baseline = Baseline()
        # The lines at which each test has killed, for each file.
        self._kills: dict[str, dict[int, list[int]]] = {}
        self._original = cache(self._compile_original)
        self._pass_unmutated = cache(self._run_unmutated)

    def take_baseline(self) -> str | None:
        """Gives the reason if this suite cannot be run in forks."""
        stations = self.stations
        outcome = stations.await_pause(stations.early)
        if outcome is None:
            self._mirror.keep_present_files()
            outcome = stations.run(stations.early, Trial(records=True), None)
        if outcome.passed and outcome.baseline is None and stations.await_late_pauses():
            self._mirror.keep_present_files()
            outcome = stations.run(stations.late, Trial(records=True), None)
        self.baseline = outcome.baseline or self.baseline
        if not outcome.passed or not self.baseline.tests:
            stations.close()
            self._mirror.tidy()
            return outcome.obstacle or f"{outcome.failed_test or 'pytest'} fails in a traced fork"
        self._suite_seconds = time.monotonic() - self._started
        self._check_for_other_copies()
        stations.warm_up(self.baseline)
        self._planner = Planner(self.baseline)
        self.inputs = Inputs(self.baseline, self._setup.copy, lambda p: self._original(p).code)
        return None

    def _check_for_other_copies(self) -> None:
        ran = set().union(*(activity.lines for activity in self.baseline.activities))
        library = sysconfig.get_path("stdlib")
        for path in self._mirror.originals.keys() - ran:
            name, is_in_package = _module_name(path)
            other = self.baseline.modules.get(name, path)
            is_standard = other.startswith(library) and "site-packages" not in other
            is_elsewhere = not other.startswith(self._setup.copy) and not is_standard
            # A loose script may share its name with any library.
            if is_elsewhere and (is_in_package or not ran):
                raise Refusal("another_copy", f"{name} from {other}")

    def _compile_original(self, path: str) -> Original:
        if path in self._mirror.originals:
            return Original(path, self._mirror.originals[path])
        with open(path, "rb") as file:
            return Original(path, file.read())

    def verdict(self, mutant: Mutant, path: str, content: bytes) -> Verdict:
        baseline = self.baseline
        if not any(path in each.lines or sees_unrun(each, path) for each in baseline.activities):
            return Verdict("no_coverage")
        difference = self._original(path).difference(content, mutant.first_line, mutant.last_line)
        lines = _lines_that_matter(mutant, difference)
        reaching = self._planner.reaching(path, lines)
        is_run_outside_tests = any(
            reaches(activity, path, lines) for activity in (baseline.start_up, baseline.wind_down)
        )
        if difference.is_in_function and not reaching and not is_run_outside_tests:
            return Verdict("no_coverage")
        can_swap = (
            difference.is_in_function
            and baseline.can_fork_late
            and path not in baseline.instrumented
            and not sees_unrun(baseline.start_up, path)
            and baseline.start_up.entered.isdisjoint(map(key_of, difference.changed))
        )
        files = {path: content}
        killers = self._likely_killers(mutant, path, reaching if can_swap else None)
        witnesses = None
        if not can_swap:
            names = self._original(path).names_defined_at(mutant.first_line)
            outcome, tests = self._try_from_start(
                files, self._planner.scouts_from_start(killers, reaching, names)
            )
        elif is_run_outside_tests:
            outcome, tests = self._try_swapped(files, difference, killers, reaching, may_skip=False)
        else:
            witnesses = sorted(set[int]().union(*map(self._planner.with_prerequisites, reaching)))
            if mutant.survived_on and mutant.survived_on == self.inputs.of_survival(
                witnesses, path
            ):
                return Verdict("survived", survives_on=mutant.survived_on)
            outcome, tests = self._try_swapped(files, difference, killers, reaching, may_skip=True)
        if outcome.passed and witnesses and outcome.left_no_trace:
            return Verdict("survived", survives_on=self.inputs.of_survival(witnesses, path))
        if outcome.passed:
            return Verdict("survived" if reaching or is_run_outside_tests else "no_coverage")
        if outcome.timed_out:
            return Verdict("timeout")
        killer = self._planner.positions.get(outcome.failed_test or "")
        if killer is None:
            return Verdict("killed", outcome.failed_test)
        self._kills.setdefault(path, {}).setdefault(killer, []).append(mutant.first_line)
        ran = (test for test in tests if test <= killer)
        return Verdict("killed", outcome.failed_test, self.inputs.of_kill(ran, path, can_swap))

    def _likely_killers(self, mutant: Mutant, path: str, among: list[int] | None) -> list[int]:
        """The test that killed it last time, then those that have killed nearest to it."""
        kills = self._kills.get(path, {})
        known = kills.keys() if among is None else kills.keys() & among
        ranked = sorted(known, key=lambda t: min(abs(n - mutant.first_line) for n in kills[t]))
        last = self._planner.positions.get(mutant.last_killer or "")
        return [last] if last is not None else ranked[:_KNOWN_KILLERS]

    def _try_swapped(
        self,
        files: dict[str, bytes],
        difference: Difference,
        killers: list[int],
        reaching: list[int],
        may_skip: bool,
    ) -> tuple[Outcome, Collection[int]]:
        """The outcome, and the tests that it may have come from."""
        planner, suite = self._planner, range(len(self.baseline.tests))
        [path] = files
        swap = path, marshal.dumps(difference.replacements)
        names = {name for _, new in difference.replacements for name in new.co_names}
        legs = planner.proof(reaching) if may_skip else [Leg(suite)]
        for scouts in planner.rounds(killers, reaching, planner.sure_seconds(legs)):
            outcome = self._scout(files, swap, scouts, names)
            if outcome.timed_out or self._is_sure_kill(outcome, scouts):
                return outcome, scouts
        proof = Trial(legs, swap=swap, last_state=self.baseline.stretches[-1].state_after)
        outcome = self._run_late(files, proof)
        tests = tests_run(legs, outcome.skipped_legs)
        if outcome.passed or outcome.timed_out or self._is_sure_kill(outcome, tests):
            return outcome, tests
        if len(tests) < len(suite):
            outcome = self._run_late(files, Trial(swap=swap))
        return outcome, suite

    def _try_from_start(
        self, files: dict[str, bytes], scouts: list[int]
    ) -> tuple[Outcome, Collection[int]]:
        early, suite = self.stations.early, range(len(self.baseline.tests))
        self._mirror.show(files)
        if self.baseline.can_fork_late:
            ids = [self.baseline.tests[test].test for test in scouts]
            outcome = self.stations.run(early, Trial(scouts=ids), self._time_limit())
            if not outcome.by_scout:
                return outcome, suite
            if self._is_sure_kill(outcome, scouts):
                return outcome, scouts
            self._mirror.show(files)
        return self.stations.run(early, Trial(), self._time_limit()), suite

    def _scout(
        self, files: dict[str, bytes], swap: tuple[str, bytes], tests: list[int], names: set[str]
    ) -> Outcome:
        seconds = self._planner.seconds(tests)
        patience = seconds * _SCOUT_PATIENCE + self._setup.timeout_seconds
        trial = Trial([Leg(tests)], finishes=False, swap=swap, cpu_seconds=patience)
        if seconds < _RESIDENT_SECONDS:
            trial.names = names.union(*(self.baseline.tests[test].names for test in tests))
            self._mirror.show(files)
            outcome = self.stations.run(self.stations.resident, trial, self._time_limit())
            if outcome.stays or outcome.passed or not outcome.is_doubtful:
                return outcome
        return self._run_late(files, trial)

    def _is_sure_kill(self, outcome: Outcome, tests: list[int]) -> bool:
        """Whether one of `tests` failed, and not merely because others were left out."""
        failed = self._planner.positions.get(outcome.failed_test or "")
        if failed is None:
            return False
        ran = tuple(test for test in tests if test <= failed)
        return outcome.stays or len(ran) == failed + 1 or self._pass_unmutated(ran)

    def _run_unmutated(self, tests: tuple[int, ...]) -> bool:
        return self._run_late({}, Trial([Leg(tests)], finishes=False)).passed

    def _run_late(self, files: dict[str, bytes], trial: Trial) -> Outcome:
        self._mirror.show(files)
        return self.stations.run(self.stations.late, trial, self._time_limit())

    def _time_limit(self) -> float:
        return self._suite_seconds * self._setup.timeout_factor + self._setup.timeout_seconds


def _lines_that_matter(mutant: Mutant, difference: Difference) -> range:
    """Lines of which one must run before the mutant can make any difference."""
    lines = range(mutant.first_line, mutant.last_line + 1)
    codes = [code for changed in difference.changed for code in walk(changed)]
    traced = {line for code in codes for _, line in dis.findlinestarts(code) if line}
    # Before Python 3.10 the compiler lets some lines run with no event.
    is_exact = sys.version_info >= (3, 10) and not traced.isdisjoint(lines)
    if is_exact and not difference.changes_scopes:
        return lines
    return range(min(traced | {lines[0]}), max(traced | {lines[-1]}) + 1)


def _module_name(path: str) -> tuple[str, bool]:
    """The name by which `path` is imported, and whether it is part of a package."""
    folder, name = os.path.split(path.removesuffix(".py"))
    parts = [name]
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        parts.insert(0, name)
    return ".".join(parts).removesuffix(".__init__"), len(parts) > 1
