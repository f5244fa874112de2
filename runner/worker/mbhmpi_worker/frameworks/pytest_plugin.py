"""The plugin through which a driver takes pytest's collection and test loop over.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from . import pytest_options
from .interface import Driver
from .pytest_suite import PytestSuite, parents_of


class DrivenPlugin:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._deselected: dict[tuple[object, str], Any] = {}
        self._collectors: list[pytest.Collector] = []
        # What each collector has raised. A plugin may yet turn that into a skip.
        self._errors: dict[str, BaseException] = {}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, args: list[str]
    ) -> Generator[None, Any, None]:
        pytest_options.calm_plugins(early_config, args)
        pytest_options.shorten_start(early_config)
        outcome = yield
        if outcome.excinfo and isinstance(outcome.excinfo[1], Exception):
            # pytest would take longer to render the traceback than the import took.
            self._fail("importing a conftest.py", outcome.excinfo[1])

    def _fail(self, step: str, raised: BaseException) -> None:
        # pytest wraps what an import raised in an error of its own.
        error = raised.__cause__ or raised
        reason = f"{step}: {type(error).__name__}: {error.args[0] if error.args else ''}"
        self._driver.collection_failed(reason, error)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None, None, None]:
        with pytest_options.hiding_own_plugins(session.config):
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, None, None]:
        self._driver.before_collection()
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        name = os.fspath(collection_path).removeprefix(f"{config.rootpath}{os.sep}")
        files = self._driver.files
        is_other = files is not None and os.fspath(collection_path) not in files
        return name in self._driver.skipped or (is_other and collection_path.is_file()) or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> pytest.CollectReport | None:
        if collector.nodeid in self._driver.skipped:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        self._collectors.append(collector)
        self._driver.collecting(os.fspath(collector.path))
        collector.repr_failure = partial(self._keep_error, collector.nodeid)
        return None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self) -> Generator[None, None, None]:
        self._driver.collecting("")
        yield

    def _keep_error(self, node: str, raised: Any, *_: object, **__: object) -> str:
        self._errors[node] = raised.value
        return "failed"

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> list[Any] | None:
        return [] if f"{collector.nodeid}::{name}" in self._driver.skipped else None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            raised = self._errors.get(report.nodeid) or Exception(str(report.longrepr))
            self._fail(f"collecting {report.nodeid}", raised)
        elif report.skipped:
            self._driver.test_skipped(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and not hasattr(report, "wasxfail"):
            self._driver.test_skipped()

    def pytest_deselected(self, items: Sequence[Any]) -> None:
        # One case stands for all those of its function.
        self._deselected.update(
            ((item.parent, getattr(item, "originalname", item.name)), item) for item in items
        )

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        if fixturedef.scope == "function":
            yield
            return
        with self._driver.setting_up(fixturedef.argname):
            yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if pytest_options.has_own_test_loop(session.config, self):
            self._driver.collection_failed("a pytest plugin runs the tests in its own way")
        session.items[:] = [one for one in session.items if one.nodeid not in self._driver.skipped]
        pytest_options.own_databases(session.config, self._driver.databases)
        suite = PytestSuite(session, self._driver)
        suite.parts.update(*map(parents_of, [*self._collectors, *self._deselected.values()]))
        self._driver.drive(suite)
        return True
