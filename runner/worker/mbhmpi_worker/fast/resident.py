"""A fork that scouts for one mutant after another, since forking takes longer than most kills.

It may keep traces of earlier mutants, so it never calls one a survivor. It calls one killed only
if the state that the tests name was as after collection and can be made so again, and the same
tests then pass here with the original code.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Collection, Sequence
from typing import Any

from .. import processes
from .effects import Effects
from .messages import Outcome, Trial
from .running import Runner
from .state import State
from .swap import LiveFunctions


class Resident:
    def __init__(
        self, runner: Runner, functions: LiveFunctions, state: State, effects: Effects
    ) -> None:
        self._runner, self._functions = runner, functions
        self._state, self._effects = state, effects
        self._pristine = state.snapshot()
        self._containers = {key: (one, one.copy()) for key, one in state.containers().items()}
        self._modules = state.modules()
        self._is_used = False
        self._pass_together: set[tuple[int, ...]] = set()

    def scout(self, trial: Trial) -> Outcome:
        assert trial.legs and trial.swap
        if not self._reset(trial.names):
            return Outcome(is_doubtful=True)
        outcome = Outcome(is_doubtful=self._is_used)
        self._is_used = True
        processes.cap_processor_time(trial.cpu_seconds)
        tests = trial.legs[0].tests
        with self._functions.swapped(*trial.swap):
            failed, kept_arguments = self._run(tests)
        outcome.passed = failed is None
        outcome.failed_test = None if failed is None else self._runner.items[failed].nodeid
        outcome.stays = kept_arguments and self._reset(trial.names) and self._is_contained()
        if outcome.stays and failed is not None:
            ran = tuple(tests[: tests.index(failed) + 1])
            again = self._run([failed] if ran in self._pass_together else ran)
            self._pass_together.add(ran)
            outcome.stays = again == (None, True) and self._is_contained()
        outcome.touched_files = self._effects.touched_files
        return outcome

    def _reset(self, names: Collection[str]) -> bool:
        """Puts back what it can of this state, such as a cache. Gives whether that was all."""
        changed = {key for key, _ in self._state.snapshot(names).items() - self._pristine.items()}
        for key in changed & self._containers.keys():
            container, content = self._containers[key]
            container.clear()
            (container.extend if type(container) is list else container.update)(content)
        return not changed or self._state.snapshot(names).items() <= self._pristine.items()

    def _is_contained(self) -> bool:
        effects = self._effects
        # Or what this mutant left open would raise a warning in the tests of another.
        gc.collect()
        return (
            len(sys._current_frames()) == 1
            and not (effects.touched_files or effects.changed_outside or effects.raised_unraisable)
            # A module that is imported now has the mutant in it for good.
            and self._state.modules() == self._modules
        )

    def _run(self, tests: Sequence[int]) -> tuple[int | None, bool]:
        """The test that failed, and whether all of them left their parameters as they were."""
        items: list[Any] = [self._runner.items[test] for test in tests]
        arguments = [item.callspec.params for item in items if hasattr(item, "callspec")]
        before = self._state.hash_of(arguments)
        # A doctest empties its namespace when it ends.
        namespaces = [(i.dtest.globs, dict(i.dtest.globs)) for i in items if hasattr(i, "dtest")]
        failed = self._runner.run(tests)
        self._runner.tear_down()
        for namespace, content in namespaces:
            namespace.clear()
            namespace.update(content)
        for item in items:
            if vars(item).pop("_instance", None) is not None:
                # A method gets a new instance of its class.
                item._obj = None
        return failed, before is not None and self._state.hash_of(arguments) == before
