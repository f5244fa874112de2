"""Runs chosen tests of a collected session, in place of pytest's own loop."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

import pytest

from . import cases, options
from .messages import Activity
from .recorder import Recorder


class Runner:
    def __init__(self, session: pytest.Session) -> None:
        self.items = session.items
        self.recorder: Recorder | None = None
        self._session = session
        self._batch_key = cache(cases.BatchKeys(session.config).of)
        options.report_no_progress(session)
        options.remember_no_results(session.config)

    def warm_up(self) -> None:
        """Does once what every fork would."""
        for item in self.items:
            self._batch_key(item)

    def run(self, tests: Sequence[int], following: int | None = None) -> int | None:
        """Gives the test that failed. What the `following` test shares with these stays set up."""
        session, failures = self._session, self._session.testsfailed
        start = 0
        while start < len(tests):
            key, stop = self._batch_key(self.items[tests[start]]), start + 1
            while stop < len(tests) and self._batch_key(self.items[tests[stop]]) == key:
                stop += 1
            next_test = tests[stop] if stop < len(tests) else following
            last = self._run_batch(tests[start:stop], self._item(next_test))
            if session.testsfailed > failures or session.shouldfail or session.shouldstop:
                return last
            if self.recorder:
                self.recorder.end_test(_activity_of(self.items[last]))
                self.recorder.end_batch(is_last=next_test is None)
            start = stop
        return None

    def tear_down(self, following: int | None = None) -> None:
        self._session._setupstate.teardown_exact(self._item(following))

    def _item(self, test: int | None) -> pytest.Item | None:
        return None if test is None else self.items[test]

    def _run_batch(self, batch: Sequence[int], next_item: pytest.Item | None) -> int:
        """Gives the last test that it started."""
        last = batch[0]
        host: Any = self.items[last]

        def run_cases() -> None:
            nonlocal last
            del host.runtest
            for test in batch:
                if self.recorder and test != last:
                    self.recorder.end_test(_activity_of(self.items[last]))
                last = test
                cases.run_as_guest(self.items[test], host)

        if self._batch_key(host) is not host:
            cases.hand_parameters_to(host)
        if len(batch) > 1:
            host.runtest = run_cases
        options.report_little_of(host)
        host.config.hook.pytest_runtest_protocol(item=host, nextitem=next_item)
        return last


def _activity_of(item: pytest.Item) -> Activity:
    is_doctest = type(item).__name__ == "DoctestItem"
    return Activity(
        test=item.nodeid,
        file=os.fspath(item.path),
        names={*getattr(item, "fixturenames", ()), *(["doctest_namespace"] if is_doctest else ())},
        # Another kind of test, such as a linter's, may look at any file.
        is_opaque=not (is_doctest or isinstance(item, pytest.Function)),
    )
