"""Gives a batch of mutants their verdicts, and lets none rest on tests that would fail anyway.

Each kill and timeout comes with a check: tests that must pass with no mutant. It is held back until
that check has passed, after the failure. Neighbouring mutants mostly share one. If a check fails,
its kills are dropped, the cause is looked for, and those mutants are tested again.
"""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable
from typing import Any, NamedTuple

from .baseline import Baseline, describe_failure
from .findings import Finding, ForksFailed
from .project_copy import ProjectCopy
from .protocol import Mutant, Refusal, Verdict

# Checks take at most about this share of the time, and a kill waits for at least these seconds.
_SHARE_FOR_CHECKS, _LEAST_WAIT_SECONDS = 0.1, 1
# A mutant whose kill has been dropped this often gets a new process, and then one try more there.
_TRIES_IN_FORKS, _MOST_TRIES = 4, 7


class _PlainCheck(NamedTuple):
    command: str | None
    only: tuple[str, ...] | None


class Judge:
    def __init__(
        self, copy: ProjectCopy, baseline: Baseline, send: Callable[[object], None]
    ) -> None:
        self._copy, self._baseline, self._send = copy, baseline, send
        self._held: dict[Hashable, list[tuple[Mutant, Verdict]]] = {}
        self._tries: Counter[int] = Counter()
        # The first kill is checked at once, so that the user sees that the run is under way.
        self._checks_due = 0.0
        self._is_restarted = False

    def judge(
        self, mutants: list[Mutant], flaky: Collection[str], seconds_left: float | None
    ) -> None:
        """Sends a verdict for each mutant that it can start in time."""
        deadline = time.monotonic() + (float("inf") if seconds_left is None else seconds_left)
        self._baseline.flaky.update(flaky)
        if self._baseline.forks:
            self._baseline.forks.trials.unreliable.update(flaky)
        waiting = deque(mutants)
        while self._held or waiting and time.monotonic() < deadline:
            if waiting and time.monotonic() < deadline:
                self._judge_one(waiting.popleft(), waiting)
            if not waiting or time.monotonic() > min(self._checks_due, deadline):
                waiting.extend(self._run_checks())

    def _judge_one(self, mutant: Mutant, waiting: deque[Mutant]) -> None:
        self._tries[mutant.number] += 1
        started = time.monotonic()
        try:
            finding = self._test(mutant)
        except ForksFailed:
            self._restart()
            waiting.append(mutant)
            return
        if refused := self._copy.take_refusal():
            reasons = [finding.verdict.reason, f"a write to {refused} was refused"]
            verdict = finding.verdict._replace(reason="; ".join(filter(None, reasons)))
            finding = finding._replace(verdict=verdict)
        place = {"file": mutant.file, "line": mutant.first_line, "status": finding.verdict.status}
        times = {"seconds": time.monotonic() - started, "floor_seconds": finding.floor_seconds}
        self._send({"profile": {**place, **times}})
        self._announce_flaky_tests()
        if finding.check is None:
            self._send_verdict(mutant, finding.verdict)
        else:
            self._held.setdefault(finding.check, []).append((mutant, finding.verdict))

    def _send_verdict(self, mutant: Mutant, verdict: Verdict) -> None:
        self._send({"verdict": [mutant.number, verdict._asdict()]})

    def _announce_flaky_tests(self) -> None:
        forks = self._baseline.forks
        while forks and forks.blame.newly_flaky:
            self._announce_flaky(forks.blame.newly_flaky.pop())

    def _announce_flaky(self, test: str) -> None:
        self._baseline.flaky.add(test)
        self._send({"flaky": test})

    def _test(self, mutant: Mutant) -> Finding:
        original = self._copy.sources[mutant.file]
        content = original[: mutant.start] + bytes(mutant.replacement) + original[mutant.end :]
        forks, files = self._baseline.forks, {mutant.file: content}
        if forks is None or mutant.command or self._tries[mutant.number] > _TRIES_IN_FORKS:
            return self._test_plainly(mutant, files, Verdict("survived"))
        finding = forks.test(mutant, content)
        if finding.verdict.status in ("killed", "timeout"):
            return finding
        passed = finding.verdict._replace(survives_on=None)
        if mutant.confirm or finding.needs_new_process or forks.trials.collected.needs_plain_run:
            return self._test_plainly(mutant, files, passed)
        if forks.unforkable_tests and not forks.pass_with_rewritten_assertions(files):
            is_first_try = self._tries[mutant.number] == 1
            return self._test_plainly(
                mutant, files, passed, forks.unforkable_tests if is_first_try else None
            )
        return finding

    def _test_plainly(
        self,
        mutant: Mutant,
        files: dict[str, bytes],
        passed: Verdict,
        only: list[str] | None = None,
    ) -> Finding:
        baseline, command = self._baseline, mutant.command
        limit = baseline.time_limit(command, only)
        run = baseline.run(command, files, limit, only)
        if run.code not in (0, None):
            first, run = run, baseline.run(command, files, limit, only)
            for test in set(first.failed_tests[:1]) - set(run.failed_tests):
                self._announce_flaky(test)
        inputs = ["all:"] if command else None
        if run.code == 0:
            return Finding(passed._replace(inputs=inputs))
        killer = next(iter(run.failed_tests), None)
        verdict = Verdict("timeout" if run.code is None else "killed", killer, inputs=inputs)
        return Finding(verdict, _PlainCheck(command, None if only is None else tuple(only)))

    def _run_checks(self) -> list[Mutant]:
        """Sends the verdicts whose check passes, and gives the other mutants."""
        if not self._held:
            return []
        started, dropped = time.monotonic(), []
        while self._held:
            check, kills = self._held.popitem()
            try:
                # A check in new servers says nothing of a kill in the old ones.
                holds = not self._is_restarted and self._passes(check)
            except ForksFailed:
                holds = False
                self._restart()
            self._announce_flaky_tests()
            for mutant, verdict in kills:
                if holds and verdict.killed_by not in self._baseline.flaky:
                    self._send_verdict(mutant, verdict)
                elif self._tries[mutant.number] < _MOST_TRIES:
                    dropped.append(mutant)
                else:
                    raise Refusal(
                        "broken_mid_run", "They fail at times, and no one test is the cause."
                    )
        now, self._is_restarted = time.monotonic(), False
        self._checks_due = now + max(_LEAST_WAIT_SECONDS, (now - started) / _SHARE_FOR_CHECKS)
        return dropped

    def _passes(self, check: Any) -> bool:
        """If not, it also does what it can about the cause."""
        if isinstance(check, _PlainCheck):
            return self._passes_plainly(check)
        forks = self._baseline.forks
        if forks is None:
            return False
        outcome = forks.blame.run(check)
        if outcome.passed or forks.blame.explain(check, outcome):
            return outcome.passed
        self._is_restarted = True
        for takes_shortcuts in dict.fromkeys([forks.trials.takes_shortcuts, False]):
            forks.trials.takes_shortcuts = takes_shortcuts
            forks.restart()
            if forks.blame.run(check).passed:
                return False
        self._give_up_forks()
        return False

    def _passes_plainly(self, check: _PlainCheck) -> bool:
        baseline, only = self._baseline, None if check.only is None else list(check.only)
        limit = baseline.time_limit(check.command, only)
        run = baseline.run(check.command, {}, limit, only)
        # Tests that fail by themselves are put to their mutants again as part of the whole suite.
        if run.code != 0 and only is None:
            self._insist_on_passing_suite(check.command)
            for test in run.failed_tests:
                self._announce_flaky(test)
        return run.code == 0

    def _restart(self) -> None:
        self._is_restarted = True
        try:
            if self._baseline.forks:
                self._baseline.forks.restart()
        except ForksFailed:
            self._give_up_forks()

    def _give_up_forks(self) -> None:
        self._baseline.close()
        self._insist_on_passing_suite(None)

    def _insist_on_passing_suite(self, command: str | None) -> None:
        run = self._baseline.run_again(command)
        if run.code != 0:
            raise Refusal("broken_mid_run", describe_failure(run))
