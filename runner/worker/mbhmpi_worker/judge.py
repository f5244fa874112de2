"""Takes the baseline, and then chooses for each mutant the quickest way that is sure."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from . import environment, plain, processes
from .mirror import Mirror
from .protocol import Link, Mutant, Ready, Refusal, Setup, Verdict

if TYPE_CHECKING:
    from .fast.judge import FastJudge

_NO_TESTS_COLLECTED = 5
_BROKEN_SOURCE = b"raise SystemExit('mbhmpi checks that the tests notice broken code')\n"


class Judge:
    def __init__(self, setup: Setup, link: Link) -> None:
        self._setup, self._link = setup, link
        self._mirror = Mirror(setup.root, setup.copy, setup.temporary, setup.sources)
        self._mirror.link_surroundings(setup.top)
        environment.enter(setup)
        self._mirror.keep_present_files()
        self._fast: FastJudge | None = None
        self._pytest = [sys.executable, "-m", "pytest", "-x", *setup.pytest_arguments]
        # How long each command takes with no mutant. None is the project's own.
        self._baselines: dict[str | None, float] = {}

    def take_baseline(self) -> Ready:
        inputs = [f"outside:{path}" for path in (sys.base_prefix, *environment.site_directories())]
        shared = slow_because = None
        if self._setup.command is None:
            shared, slow_because = self._start_fast()
        if self._fast is None:
            self._time_limit(None)
        if self._fast is None or not self._fast.baseline.runs_source:
            self._check_that_tests_use_the_copy()
        inputs += self._fast.inputs.of_suite if self._fast else ["all:"]
        return Ready(inputs, shared, slow_because)

    def _start_fast(self) -> tuple[str | None, str | None]:
        if sys.version_info < (3, 9) or not hasattr(os, "fork"):
            return None, "forking needs Python 3.9 or later on Linux or macOS"
        from .fast.judge import FastJudge

        fast = FastJudge(self._setup, self._mirror, self._link)
        obstacle = fast.take_baseline()
        if obstacle is None:
            self._fast = fast
        return fast.baseline.shared, obstacle

    def _check_that_tests_use_the_copy(self) -> None:
        broken = dict.fromkeys(self._mirror.originals, _BROKEN_SOURCE)
        if self._run(None, broken, self._time_limit(None)).code == 0:
            raise Refusal("code_unused", "")

    def verdict(self, mutant: Mutant) -> Verdict:
        path = self._mirror.path(mutant.file)
        original = self._mirror.originals[path]
        content = original[: mutant.start] + bytes(mutant.replacement) + original[mutant.end :]
        passed = Verdict("survived")
        if self._fast and mutant.command is None:
            passed = self._fast.verdict(mutant, path, content)
            needs_more = mutant.confirm or self._fast.baseline.has_coverage_floor
            if passed.status in ("killed", "timeout") or not needs_more:
                return passed
        code = self._run(mutant.command, {path: content}, self._time_limit(mutant.command)).code
        verdict = passed if code == 0 else Verdict("timeout" if code is None else "killed")
        return verdict._replace(inputs=["all:"] if mutant.command else None)

    def _time_limit(self, command: str | None) -> float:
        """The time that `command` may take. Its first use checks that it passes with no mutant."""
        if command not in self._baselines:
            run = self._run(command, {}, None)
            if run.code == _NO_TESTS_COLLECTED:
                raise Refusal("no_tests", run.output)
            if run.code != 0:
                output = run.output.replace(self._setup.copy, self._setup.root)
                if output.endswith("No module named pytest\n"):
                    raise Refusal("no_pytest", sys.executable)
                raise Refusal("red_baseline", output or f"exit code {run.code}")
            self._baselines[command] = run.seconds
        return self._baselines[command] * self._setup.timeout_factor + self._setup.timeout_seconds

    def _run(
        self, command: str | None, files: dict[str, bytes], seconds: float | None
    ) -> plain.Run:
        self._mirror.show(files)
        arguments = command or self._setup.command or self._pytest
        run = plain.run(arguments, self._link.requests.fileno(), self._setup.memory_bytes, seconds)
        processes.end_children(self._fast.stations.processes if self._fast else ())
        self._mirror.tidy()
        return run
