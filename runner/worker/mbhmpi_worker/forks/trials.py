"""The requests that forks answer. runner/src/protocol.rs describes their fields."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from ..protocol import Link, Setup
from ..session.ids import as_known
from .compiling import Difference, Edit, Original
from .messages import Collect, Collected, Outcome, Place, Preload, Progress, Swap, Trial
from .servers import ForksFailed, Limits, Servers

# Collection may take longer than any one test does.
_TESTS_IN_COLLECTION = 5
# With no mutant, what hangs only in a fork waits for a lost thread. A busy test is just slow.
_BUSY_WEIGHT_WHEN_CLEAN = 0.1


class Trials:
    def __init__(self, setup: Setup, link: Link) -> None:
        self._setup, self._link, self._servers = setup, link, Servers(setup, link)
        self._originals: dict[str, Original] = {}
        self._collected = Collected([], {}, set(), set(), False, False)
        # The server's id and the usual time of each test, by the command's number for it.
        self._ids: list[str] = []
        self._seconds: dict[str, float] = {}
        self._all_parts: set[str] = set()
        self._preload = Preload((), (), ())
        self._is_early_preloaded = False
        # The functions whose code cannot be swapped, by their file and first line.
        self._unswappable: set[tuple[str, int]] = set()
        self._untidy_tests: set[str] = set()

    @property
    def children(self) -> Collection[int]:
        return self._servers.children

    def close(self) -> None:
        self._servers.stop()

    def handlers(self) -> dict[str, Callable[..., Any]]:
        def guarded(handler: Callable[..., Any]) -> Callable[..., Any]:
            def handle(**fields: Any) -> Any:
                try:
                    return {"Ok": handler(**fields)}
                except ForksFailed as failure:
                    self._servers.stop()
                    return {"Err": str(failure)}

            return handle

        handlers = (self.record, self.serve, self.adopt, self.source, self.study, self.trial)
        return {"stop": self.close, **{one.__name__: guarded(one) for one in handlers}}

    def record(
        self,
        framework: str,
        left_out: list[str],
        files: list[str] | None,
        tests: list[str] | None,
        seconds: float | None,
        on_disk: list[str],
        test_seconds: float,
    ) -> dict[str, Any]:
        request = Collect(
            set(left_out), files, records=True, tests=tests, seconds=seconds, on_disk=on_disk
        )

        def show_progress(done: int, count: int) -> None:
            self._link.send("progress", [done, count])

        outcome = self._servers.record(framework, request, _patience(test_seconds), show_progress)
        recording = outcome.recording
        if recording is None or not outcome.passed or not recording["tests"]:
            what = outcome.failed_test or "the test session"
            reason = f" ({outcome.reason})" if outcome.reason else ""
            raise ForksFailed(
                f"{what} {'hangs' if outcome.timed_out else 'fails'} in a fork{reason}"
            )
        return recording

    def serve(
        self,
        framework: str,
        left_out: list[str],
        forks_late: bool,
        mutated: list[str],
        test_seconds: float,
    ) -> None:
        request, limits = Collect(set(left_out), forks_late=forks_late), _patience(test_seconds)
        self._collected = self._servers.start_late(framework, request, set(mutated), limits)
        self._all_parts = {*left_out, *self._collected.ids, *self._collected.parts}
        self._is_early_preloaded = False

    def adopt(self, ids: list[str], seconds: list[float], preload: dict[str, Any]) -> None:
        own = dict(zip(as_known(self._collected.ids, ids), self._collected.ids))
        if not own.keys() >= set(ids):
            raise ForksFailed("the tests have other ids each time that they are collected")
        self._ids = [own[test] for test in ids]
        self._seconds = dict(zip(self._ids, seconds))
        self._preload_all(Preload(**preload))

    def _preload_all(self, preload: Preload) -> None:
        self._preload, self._is_early_preloaded = preload, False
        if self._collected.can_fork:
            self._servers.preload_late(preload)

    def source(self, file: str, content: str) -> None:
        path = os.path.normpath(os.path.join(self._setup.copy, file))
        self._originals[file] = Original(path, content.encode("latin-1"))

    def study(self, edits: list[dict[str, Any]]) -> bool:
        differences = self._differences(edits).values()
        return any(found.shows_unrun or found.changes_scopes for found in differences)

    def trial(
        self,
        edits: list[dict[str, Any]],
        tests: list[int],
        imports: bool,
        goes_on: bool,
        joins_threads: bool,
        proof: dict[str, Any] | None,
        limits: dict[str, float],
        study: dict[str, Any] | None,
    ) -> dict[str, Any]:
        trial = Trial(
            [self._ids[test] for test in tests], goes_on=goes_on, joins_threads=joins_threads
        )
        if study:
            from ..study import Job

            trial.job, trial.shares_fork = Job(**study), study["shares_fork"]
            # Or each fork would import it, which takes longer than most jobs do.
            if Job.__module__ not in (libraries := self._preload.libraries):
                self._preload_all(self._preload._replace(libraries=[*libraries, Job.__module__]))
        if proof:
            edit, quick = edits[0], proof["quick_seconds"]
            trial.mutated = Place(edit["file"], range(edit["first_line"], edit["last_line"] + 1))
            trial.quick_tests = {test for test in trial.tests if self._seconds[test] < quick}
        outcome = None
        if self._collected.can_fork and not imports:
            outcome = self._run_late(trial, edits, self._limits(**limits))
        is_imported = outcome is None
        if outcome is None:
            outcome = self._run_early(trial, edits, self._limits(**limits))
        numbers = dict(zip(trial.tests, tests))
        return {
            "has_passed": outcome.passed,
            "has_timed_out": outcome.timed_out,
            "test": numbers.get(outcome.failed_test or ""),
            "test_id": outcome.failed_test,
            "failed_tests": [numbers[test] for test in outcome.failed_tests if test in numbers],
            "skipped": outcome.skipped,
            "reason": outcome.reason,
            "is_repeated": outcome.is_repeated,
            "passes_clean": outcome.passes_clean,
            "is_imported": is_imported,
            "findings": outcome.findings,
        }

    def _differences(self, edits: list[dict[str, Any]]) -> dict[str, Difference]:
        return {file: self._originals[file].difference(own) for file, own in _by_file(edits)}

    def _run_late(
        self, trial: Trial, edits: list[dict[str, Any]], limits: Limits
    ) -> Outcome | None:
        """None if the mutant must be imported."""
        # A test that imports a file later finds the mutant on disk, and keeps it for good.
        loaded = [edit for edit in edits if edit["file"] in self._collected.loaded]
        differences = self._differences(loaded)
        functions = {
            (file, old.co_firstlineno)
            for file, found in differences.items()
            for old in found.changed
        }
        if (
            not all(found.is_in_function for found in differences.values())
            or functions & self._unswappable
        ):
            return None
        trial.swaps = [Swap(file, found.marshalled()) for file, found in differences.items()]
        trial.quick_tests = trial.quick_tests if len(loaded) == len(edits) else ()
        trial.untidy_tests = self._untidy_tests.intersection(trial.quick_tests)
        outcome = self._servers.run_late(trial, limits)
        if (
            outcome.passes_clean
            and not outcome.is_reusable
            and outcome.failed_test == trial.tests[0]
        ):
            self._untidy_tests.add(trial.tests[0])
        if outcome.cannot_swap and len(edits) == 1:
            self._unswappable |= functions
        return None if outcome.cannot_swap else outcome

    def _run_early(self, trial: Trial, edits: list[dict[str, Any]], limits: Limits) -> Outcome:
        if not self._is_early_preloaded:
            self._servers.preload_early(self._preload)
            self._is_early_preloaded = True
        trial.swaps, trial.quick_tests = (), ()
        trial.skipped = self._all_but(trial.tests)
        for file, own in _by_file(edits):
            if code := self._originals[file].module_with(own):
                trial.modules[code.co_filename] = marshal.dumps(code)
        return self._servers.run_early(trial, limits)

    def _all_but(self, tests: Sequence[str]) -> set[str]:
        """What not to collect. Tests that only the mutant has are unknown here, and so do run."""
        parents = self._collected.parents
        return self._all_parts.difference(tests, *{parents[test] for test in tests})

    def _limits(self, factor: float, slack: float, start_up: float, whole: float) -> Limits:
        def seconds_for(step: str) -> float:
            return self._seconds.get(step, start_up) * factor + slack

        return Limits(whole, seconds_for)


def _by_file(edits: list[dict[str, Any]]) -> Iterable[tuple[str, list[Edit]]]:
    by_file: dict[str, list[Edit]] = {}
    for edit in edits:
        by_file.setdefault(edit["file"], []).append(Edit(**edit))
    return by_file.items()


def _patience(seconds: float) -> Limits:
    def seconds_for(step: str) -> float:
        return seconds * (_TESTS_IN_COLLECTION if step == Progress.STARTING else 1)

    return Limits(float("inf"), seconds_for, _BUSY_WEIGHT_WHEN_CLEAN)
