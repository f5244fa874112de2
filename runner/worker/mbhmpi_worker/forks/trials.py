"""Runs chosen tests in a fork, with a mutant or without, and within limits of time."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..findings import ForksFailed
from ..project_copy import ProjectCopy
from ..protocol import Setup
from .messages import Collected, Outcome, Place, Preload, Progress, StartLateServer, Swap, Trial
from .planning import Planner
from .servers import Limits, Servers

# A test that takes this many times as long as in the baseline is stuck, however long the suite is.
_STUCK_FACTOR = 10
_LEAST_SLACK_SECONDS = 1
# What pytest itself takes to start, which the recording does not show.
_LAUNCH_SECONDS = 0.3


class Variant(NamedTuple):
    """The code under test: a mutant or the original, and the way that it gets into a fork."""

    files: dict[str, bytes]
    # Whether a fork of the early server imports it. If not, the late server has the original.
    is_imported: bool
    swap: Swap | None = None
    mutated: Place | None = None

    @property
    def original(self) -> Variant:
        return Variant({}, self.is_imported)


class Trials:
    def __init__(
        self,
        setup: Setup,
        copy: ProjectCopy,
        servers: Servers,
        planner: Planner,
        collected: Collected,
    ) -> None:
        self._setup, self._copy, self._servers = setup, copy, servers
        self._planner, self._recording = planner, planner.recording
        self.collected = collected
        # The tests whose failure in a fork means nothing.
        self.unreliable = {*self._recording.failed, *self._recording.flaky}
        # Preloading, and importing only the test files that are needed, save time on trust.
        self.takes_shortcuts = True
        self._is_early_preloaded = False
        everything = (one.seconds for one in self._recording.activities)
        set_ups = sum({test.set_up_seconds for test in self._recording.tests})
        self.suite_seconds = sum(everything) + set_ups + _LAUNCH_SECONDS
        if collected.can_fork:
            servers.tell_late(self._preload)

    @cached_property
    def _preload(self) -> Preload:
        recording = self._recording
        libraries = [name for name in recording.libraries if not name.endswith("__main__")]
        return Preload(libraries, recording.patterns, set(recording.modules))

    def restart(self) -> None:
        """Starts the servers afresh. What they made at import may have gone stale."""
        request = StartLateServer(set(self._recording.left_out), False, self.collected.ids)
        patient = _STUCK_FACTOR * self.suite_seconds + 60
        collected = self._servers.start(request, Limits(patient, lambda _: patient))
        if set(collected.ids) != set(self.collected.ids):
            raise ForksFailed("the tests have other ids each time that they are collected")
        self.collected, self._is_early_preloaded = collected, False
        if collected.can_fork and self.takes_shortcuts:
            self._servers.tell_late(self._preload)

    def run(
        self,
        variant: Variant,
        tests: Sequence[int],
        also_unreliable: str | None = None,
        **options: Any,
    ) -> Outcome:
        """`options` are further fields of the trial."""
        self._copy.show(variant.files)
        # The original gets less time, so that no timeout rests on tests that were near the limit.
        limits = self._limits(share=1 if variant.files else 0.75)
        unreliable = self.unreliable | ({also_unreliable} if also_unreliable else set())
        trial = Trial(swap=variant.swap, mutated=variant.mutated, unreliable=unreliable, **options)
        trial.tests = self._planner.ids(tests)
        if trial.rewrites_assertions:
            trial.unreliable = ()
        if not variant.is_imported:
            return self._servers.run_late(trial, limits)
        if self.takes_shortcuts and not self._is_early_preloaded:
            self._servers.tell_early(self._preload)
            self._is_early_preloaded = True
        imports_all = trial.compares_with is not None or not self.takes_shortcuts
        trial.skipped = self._all_but(tests, imports_all)
        return self._servers.run_early(trial, limits)

    def _all_but(self, tests: Collection[int], imports_all: bool) -> set[str]:
        """What not to collect. Tests that only the mutant has are unknown here, and so do run."""
        chosen = [self._recording.tests[test] for test in tests]
        wanted = {part for test in chosen for part in (test.id, *test.parents)}
        if imports_all or len(chosen) == len(self._recording.tests):
            wanted |= self.collected.modules
        return (self._all_parts - wanted).union(self._recording.left_out)

    @cached_property
    def _all_parts(self) -> set[str]:
        parts = {part for test in self._recording.tests for part in (test.id, *test.parents)}
        return parts | self.collected.parents

    def _limits(self, share: float) -> Limits:
        setup, recording = self._setup, self._recording
        factor = max(_STUCK_FACTOR, setup.timeout_factor)
        slack = max(_LEAST_SLACK_SECONDS, setup.timeout_seconds)

        def seconds_for(step: str) -> float:
            position = self._planner.positions.get(step)
            if position is not None:
                usual = self._planner.seconds_alone([position])
            elif step == Progress.ENDING:
                usual = recording.wind_down.seconds + recording.tests[-1].seconds
            else:
                usual = self.suite_seconds
            return share * (usual * factor + slack)

        return Limits(share * (self.suite_seconds * setup.timeout_factor + slack), seconds_for)
