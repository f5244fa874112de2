"""Finds which tests a mutant needs, and runs as few as can be shown to give the suite's answer.

First a few likely killers look for a quick failure. If they find none, the proof runs, in the
suite's order, all the tests that reach the mutant and the earlier ones whose state those can read.
If the mutant leaves other state than the original does, the tests that can read that join them.
Only the proof can call a mutant a survivor.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

from ..findings import Finding
from ..project_copy import ProjectCopy
from ..protocol import Mutant, Verdict
from .blame import Blame, Kind
from .compiling import Difference, Original, generator_name
from .inputs import Inputs
from .messages import ANYTHING, OUTSIDE, Outcome, Place, Snapshot
from .planning import Planner
from .recording import Activity
from .trials import Trials, Variant

_KNOWN_KILLERS = 4
_NAMED_TESTS = 20
# The search for a killer may take this share of the proof's time, or these seconds if more.
_SEARCH_SHARE = 0.25
_SEARCH_SECONDS = 0.02
# A test that takes longer is not run three times to prove a kill, but checked with others later.
_QUICK_SECONDS = 0.02
_SECONDS_BETWEEN_CHECKPOINTS = 0.02
# How often more tests may join a proof before the whole suite is run.
_WIDENINGS = 2
# A part of the suite may have to run again, with more tests or with no mutant. So it is only worth
# choosing if it takes less than this share of the time.
_LARGEST_PART = 0.6
# The cost of a proof that needs a run with no mutant, which a few neighbouring mutants can share.
_WITH_CONTROL = 1.7
# Tests that take less than this are simply run, since no argument is as sure as that.
_WORTH_SAVING_SECONDS, _WORTH_SAVING_AFTER_IMPORT = 0.03, 0.4


class _Case(NamedTuple):
    """A mutant, and what is known of it before any test runs."""

    mutant: Mutant
    variant: Variant
    difference: Difference
    lines: range
    reaching: list[int]
    runs_at_start_up: bool
    runs_at_wind_down: bool

    @property
    def is_confined_to_tests(self) -> bool:
        """Whether only a test that reaches it can tell it from the original."""
        runs_outside = self.runs_at_start_up or self.runs_at_wind_down
        return not runs_outside and (self.difference.is_in_function or not self.variant.is_imported)


class ForkJudge:
    def __init__(self, copy: ProjectCopy, planner: Planner, trials: Trials) -> None:
        self._copy, self._planner, self._recording = copy, planner, planner.recording
        self.trials, self.blame = trials, Blame(planner, trials)
        self.inputs = Inputs(planner.recording)
        # The lines at which each test has killed, for each file.
        self._kills: dict[str, dict[int, list[int]]] = {}
        self._original = cache(lambda file: Original(copy.path(file), copy.sources[file]))
        self._controls: dict[tuple[bool, tuple[int, ...]], Outcome] = {}

    @property
    def runs_any_source(self) -> bool:
        loaded = self._recording.offsets.keys() | self._recording.unprobed
        return not loaded.isdisjoint(self._copy.sources)

    @property
    def unforkable_tests(self) -> list[str]:
        """The tests that fail in the usual forks, and pass in a new process."""
        return self._recording.failed

    def pass_with_rewritten_assertions(self, files: dict[str, bytes]) -> bool:
        """Whether those tests pass for a mutant in such a fork, which is often all that they need."""
        tests = sorted(self._planner.positions[test] for test in self.unforkable_tests)
        return self.trials.run(Variant(files, True), tests, rewrites_assertions=True).passed

    def restart(self) -> None:
        self._controls.clear()
        vars(self).pop("_snapshot", None)
        self.trials.restart()

    def test(self, mutant: Mutant, content: bytes) -> Finding:
        case = self._study(mutant, content)
        if case is None:
            return Finding(Verdict("no_coverage"))
        if case.is_confined_to_tests and mutant.survived_on:
            inputs = self._inputs_of_survival(case)
            if inputs == mutant.survived_on:
                return self._survived(case, inputs)
        return self._search(case) or self._prove(case)

    def _study(self, mutant: Mutant, content: bytes) -> _Case | None:
        """None if nothing runs the mutated code."""
        planner, recording, file = self._planner, self._recording, mutant.file
        is_loaded = file in recording.offsets
        if not is_loaded and not any(planner.sees_unrun(one, file) for one in recording.activities):
            return None
        original = self._original(file)
        difference = original.difference(content, mutant.first_line, mutant.last_line)
        lines = original.lines_that_matter(mutant.first_line, mutant.last_line, difference)
        reaching = planner.reaching(file, lines)
        at_start_up, at_wind_down = (
            self._is_run_by(one, file, lines, difference)
            for one in (recording.start_up, recording.wind_down)
        )
        if not (reaching or at_start_up or at_wind_down or difference.shows_unrun):
            return None
        is_imported_at_start_up = planner.enters(recording.start_up, file, 0)
        can_swap = (
            difference.is_in_function
            and file not in recording.rewritten
            and not original.is_ambiguous(difference)
            # A generator that start-up left suspended would go on with its old code.
            and recording.generators.isdisjoint(
                generator_name(file, code) for code in difference.resumable
            )
        )
        is_imported = (
            not self.trials.collected.can_fork
            or at_start_up
            or at_wind_down
            or is_imported_at_start_up
            and not can_swap
        )
        swap = None if is_imported else difference.as_swap(file)
        place = Place(file, range(mutant.first_line, mutant.last_line + 1))
        variant = Variant({file: content}, is_imported, swap, place)
        return _Case(mutant, variant, difference, lines, reaching, at_start_up, at_wind_down)

    def _is_run_by(self, activity: Activity, file: str, lines: range, found: Difference) -> bool:
        planner = self._planner
        if planner.sees_unrun(activity, file):
            return True
        if not planner.runs(activity, file, lines):
            return False
        # A function on one line is defined by a statement that starts there, but may not be called.
        olds = [old for old, _ in found.replacements]
        is_only_defined = (
            found.is_in_function and olds and not olds[0].co_name.endswith(("comp>", "expr>"))
        )
        return not is_only_defined or any(
            planner.enters(activity, file, old.co_firstlineno) for old in olds
        )

    # The search.

    def _search(self, case: _Case) -> Finding | None:
        planner, variant, original = self._planner, case.variant, self._original(case.mutant.file)
        candidates = [test for test in case.reaching if not self._recording.tests[test].is_opaque]
        if not case.is_confined_to_tests and not candidates:
            candidates = planner.users(original.names_defined_at(case.mutant.first_line))
        known = self._known_killers(case.mutant, {*candidates, *case.reaching})
        seconds = max(_SEARCH_SECONDS, _SEARCH_SHARE * planner.seconds(candidates))
        if variant.is_imported:
            # Such a fork pays for each file that it imports, and each function that it collects.
            known = known[:2]
            candidates = planner.in_few_functions(known, candidates)
        function = original.lines_of_function_at(case.mutant.first_line)
        candidates = planner.varied(candidates, case.mutant.file, function)
        tests = planner.likely_killers(known, candidates, seconds)
        if not tests:
            return None
        quick = [test for test in tests if planner.seconds([test]) < _QUICK_SECONDS]
        # Beside a slow test, a new fork costs little.
        may_stay = not variant.is_imported and tests[0] in quick
        outcome = self.trials.run(
            variant,
            tests,
            may_stay=may_stay,
            quick_tests=set(planner.ids(quick)),
            repeats_failure=True,
        )
        kind = Kind.SEARCH_IN_USED_FORK if may_stay else Kind.SEARCH
        return None if outcome.passed else self._caught(case, tests, outcome, kind)

    def _known_killers(self, mutant: Mutant, among: Collection[int]) -> list[int]:
        """The test that killed it last time, or else those that have killed nearest to it."""
        distances = {
            test: min(abs(line - mutant.first_line) for line in lines)
            for test, lines in reversed(self._kills.get(mutant.file, {}).items())
        }
        ranked = [
            test
            for test in sorted(distances, key=distances.__getitem__)
            if test in among or distances[test] == 0
        ]
        last = self._planner.positions.get(mutant.last_killer or "")
        tests = ranked[:_KNOWN_KILLERS] if last is None else [last]
        return [t for t in tests if self._recording.tests[t].id not in self.trials.unreliable]

    # The proof.

    def _prove(self, case: _Case) -> Finding:
        planner = self._planner
        exposed = self._exposed(case)
        if wider := self._cheaper_than_control(exposed, case):
            exposed = wider
        for finished_rounds in count():
            tests = self._worth_running(exposed, case.mutant.file)
            is_whole = len(tests) == len(planner.everything)
            outcome = self._run_in_order(case.variant, tests)
            if not outcome.passed:
                finding = self._caught(case, tests, outcome, Kind.PROOF)
                if finding:
                    return finding
                outcome = self._run_in_order(case.variant, tests, ignoring=outcome.failed_test)
            more = set() if is_whole else self._also_exposed(case.variant, exposed, tests, outcome)
            if not more:
                break
            exposed = exposed | more if finished_rounds < _WIDENINGS else set(planner.everything)
        is_contained = (
            finished_rounds == 0 and not wider and case.is_confined_to_tests and not is_whole
        )
        return self._survived(case, self._inputs_of_survival(case) if is_contained else None)

    def _exposed(self, case: _Case) -> set[int]:
        """The tests that can meet the mutant, or what it has made at import."""
        everything = set(self._planner.everything)
        if self.trials.collected.needs_whole_suite or case.runs_at_wind_down:
            return everything
        if case.is_confined_to_tests:
            return set(case.reaching)
        if self._planner.seconds(everything) < _WORTH_SAVING_AFTER_IMPORT:
            return everything
        names = self._changed_at_import(case)
        return everything if names is None else self._planner.readers(names).union(case.reaching)

    def _changed_at_import(self, case: _Case) -> set[str] | None:
        """The names of the globals that the mutant changes, or None if it may do more than that."""
        planner, file = self._planner, case.mutant.file
        if self._snapshot is None or planner.sees_unrun(self._recording.start_up, file):
            return None
        differences = self.trials.run(case.variant, (), compares_with=self._snapshot).differences
        if differences is None or differences.is_known_to_library:
            return None
        names, original = differences.names, self._original(file)
        defined = original.names_defined_at(case.mutant.first_line)
        if not names:
            # Whatever it does at import, it does to a library.
            is_inert = case.difference.is_in_function and not original.may_have_side_effects(
                case.lines
            )
            return set(differences.hidden) if is_inert and case.reaching else None
        if not all(map(planner.is_named, defined & names)) or any(map(_is_special, names)):
            # Only Python itself or a library can be its reader.
            return None
        return defined.union(names, differences.hidden)

    @cached_property
    def _snapshot(self) -> Snapshot | None:
        """The original's state after all imports."""
        original = Variant({}, is_imported=True)
        snapshot = self.trials.run(original, (), compares_with=Snapshot({}, {})).snapshot
        again = snapshot and self.trials.run(original, (), compares_with=snapshot).differences
        return snapshot._replace(unsteady=again.labels) if snapshot and again else None

    def _cheaper_than_control(self, exposed: set[int], case: _Case) -> set[int] | None:
        """These tests and all that read what they change, unless a run with no mutant costs less.

        Such a run could show that the mutant changes nothing more than the original does.
        """
        planner, file = self._planner, case.mutant.file
        tests, wider = self._worth_running(exposed, file), exposed
        if (case.variant.is_imported, tuple(tests)) in self._controls:
            return None
        while more := planner.readers_after(wider, planner.changed_by(wider)) - wider:
            wider = wider | more
        all_seconds = planner.seconds(self._worth_running(wider, file))
        return (
            wider
            if wider != exposed and all_seconds < _WITH_CONTROL * planner.seconds(tests)
            else None
        )

    def _worth_running(self, exposed: Collection[int], file: str) -> Sequence[int]:
        planner = self._planner
        tests = planner.with_prerequisites(exposed, file)
        part, whole = planner.seconds(tests), planner.seconds(planner.everything)
        is_worth_it = part < min(whole - _WORTH_SAVING_SECONDS, whole * _LARGEST_PART)
        return tests if is_worth_it else planner.everything

    def _run_in_order(
        self, variant: Variant, tests: Sequence[int], ignoring: str | None = None
    ) -> Outcome:
        planner = self._planner
        is_whole = len(tests) == len(planner.everything)
        stops = () if is_whole else planner.checkpoints(tests, _SECONDS_BETWEEN_CHECKPOINTS)
        return self.trials.run(
            variant,
            tests,
            checkpoints=set(planner.ids(stops)),
            finishes=True,
            repeats_failure=True,
            also_unreliable=ignoring,
        )

    def _also_exposed(
        self, variant: Variant, exposed: set[int], tests: Sequence[int], outcome: Outcome
    ) -> set[int]:
        """The other tests that can read state in which the mutant's run differs from the original's."""
        planner = self._planner

        def others_reading(names: Collection[str]) -> set[int]:
            return planner.readers_after(exposed, names).difference(tests)

        if not outcome.passed:
            return set(planner.everything).difference(tests)
        unseen = planner.hidden_from(exposed) | planner.changed_by(exposed) & {OUTSIDE}
        unseen |= {OUTSIDE} if outcome.changed_outside else set()
        seen = planner.changed_by(exposed).union(*(change.names for _, change in outcome.changes))
        if others_reading(seen - unseen):
            key = variant.is_imported, tuple(tests)
            if key not in self._controls:
                self._controls[key] = self._run_in_order(variant.original, tests)
            seen = _differing(outcome, self._controls[key])
        return others_reading(seen | unseen)

    # Verdicts.

    def _caught(
        self, case: _Case, tests: Sequence[int], outcome: Outcome, kind: Kind
    ) -> Finding | None:
        """None if the failure does not hold up."""
        evidence = self.blame.examine(case.variant, tests, outcome, kind, case.mutant.first_line)
        if evidence is None:
            return None
        outcome, ran, check = evidence
        killer = self._planner.positions.get(outcome.failed_test or "")
        floor = self._planner.seconds([] if killer is None else [killer])
        if outcome.timed_out:
            return Finding(Verdict("timeout"), check, floor)
        if killer is None:
            reason = None if outcome.failed_test else outcome.reason or "the session failed"
            return Finding(Verdict("killed", outcome.failed_test, reason), check, floor)
        kills = self._kills.setdefault(case.mutant.file, {})
        kills[killer] = [*kills.pop(killer, ()), case.mutant.first_line]
        inputs = self.inputs.of_kill(
            ran, case.mutant.file, case.is_confined_to_tests and case.difference.is_in_function
        )
        return Finding(Verdict("killed", outcome.failed_test, inputs=inputs), check, floor)

    def _inputs_of_survival(self, case: _Case) -> list[str] | None:
        if not case.difference.is_in_function:
            return None
        return self.inputs.of_survival(
            self._planner.with_prerequisites(case.reaching, case.mutant.file), case.mutant.file
        )

    def _survived(self, case: _Case, survives_on: list[str] | None) -> Finding:
        planner, file = self._planner, case.mutant.file
        covering = [
            t for t in case.reaching if planner.runs(self._recording.tests[t], file, case.lines)
        ]
        is_run = case.reaching or case.runs_at_start_up or case.runs_at_wind_down
        verdict = Verdict(
            "survived" if is_run else "no_coverage",
            survives_on=survives_on,
            covering=planner.ids(planner.narrowest_first(covering)[:_NAMED_TESTS]),
            covering_count=len(covering),
        )
        # A preloaded submodule would hide that the mutant no longer imports it.
        statements = self._original(file).statements_around(case.mutant.first_line)[-1:]
        imports = (
            name.name for one in statements if isinstance(one, ast.Import) for name in one.names
        )
        return Finding(
            verdict, None, planner.seconds(covering), any("." in name for name in imports)
        )


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _differing(mutant: Outcome, original: Outcome) -> set[str]:
    """The names of the state that two runs of the same tests did not change in the same way."""
    if not original.passed:
        return {ANYTHING}
    unmatched = set(mutant.changes).symmetric_difference(original.changes)
    return set[str]().union(*(change.names for _, change in unmatched))
