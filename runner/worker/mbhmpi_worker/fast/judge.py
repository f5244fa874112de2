"""Takes the baseline in forks, and finds from it which trials a mutant needs, if any."""

from __future__ import annotations

import dis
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
from .messages import Baseline, Outcome, Trial
from .planning import Planner, reaches, sees_unrun
from .stations import Stations
from .trials import Trials

_KNOWN_KILLERS = 4


class FastJudge:
    def __init__(self, setup: Setup, mirror: Mirror, link: Link) -> None:
        self._setup, self._mirror = setup, mirror
        self._started = time.monotonic()
        self.stations = Stations(setup, mirror, link)
        self.baseline = Baseline()
        # The lines at which each test has killed, for each file.
        self._kills: dict[str, dict[int, list[int]]] = {}
        self._original = cache(self._compile_original)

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
        seconds = time.monotonic() - self._started
        self._check_for_other_copies()
        stations.warm_up(self.baseline)
        self._planner = Planner(self.baseline)
        self._trials = Trials(self._setup, self._mirror, stations, self._planner, seconds)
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
            and not reaches(baseline.start_up, path, lines)
            # One that start-up left suspended would go on with its old code.
            and baseline.start_up.entered.isdisjoint(map(key_of, difference.resumable))
        )
        files = {path: content}
        killers = self._likely_killers(mutant, path, reaching if can_swap else None)
        grounds = None
        if can_swap and not is_run_outside_tests and mutant.survived_on:
            grounds = self._grounds_of_survival(reaching, path)
        if grounds and grounds == mutant.survived_on:
            return Verdict("survived", survives_on=grounds)
        if can_swap:
            may_skip = not is_run_outside_tests
            outcome, tests = self._trials.swapped(files, difference, killers, reaching, may_skip)
        else:
            names = self._original(path).names_defined_at(mutant.first_line)
            scouts = self._planner.scouts_from_start(killers, reaching, names)
            outcome, tests = self._trials.from_start(files, scouts)
        if not outcome.passed:
            return self._caught(mutant, path, outcome, tests, can_swap)
        if outcome.left_no_trace and not is_run_outside_tests:
            return Verdict("survived", survives_on=self._grounds_of_survival(reaching, path))
        return Verdict("survived" if reaching or is_run_outside_tests else "no_coverage")

    def _grounds_of_survival(self, reaching: list[int], path: str) -> list[str]:
        witnesses = set[int]().union(*map(self._planner.with_prerequisites, reaching))
        return self.inputs.of_survival(sorted(witnesses), path)

    def _caught(
        self, mutant: Mutant, path: str, outcome: Outcome, tests: Collection[int], swapped: bool
    ) -> Verdict:
        if outcome.timed_out:
            return Verdict("timeout")
        killer = self._planner.positions.get(outcome.failed_test or "")
        if killer is None:
            return Verdict("killed", outcome.failed_test)
        self._kills.setdefault(path, {}).setdefault(killer, []).append(mutant.first_line)
        ran = (test for test in tests if test <= killer)
        return Verdict("killed", outcome.failed_test, self.inputs.of_kill(ran, path, swapped))

    def _likely_killers(self, mutant: Mutant, path: str, among: list[int] | None) -> list[int]:
        """The test that killed it last time, then those that have killed nearest to it."""
        kills = self._kills.get(path, {})
        known = kills.keys() if among is None else kills.keys() & among
        ranked = sorted(known, key=lambda t: min(abs(n - mutant.first_line) for n in kills[t]))
        last = self._planner.positions.get(mutant.last_killer or "")
        return [last] if last is not None else ranked[:_KNOWN_KILLERS]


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
