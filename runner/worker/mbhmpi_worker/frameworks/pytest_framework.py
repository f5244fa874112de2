"""pytest, as `python -m pytest` runs it.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator
from typing import Any

import pytest

from . import databases
from .interface import Driver, PlainRun


class Pytest:
    def run_plainly(self, run: PlainRun, report_failure: Callable[[str], None]) -> int:
        stop = "--maxfail=1" if run.stops_at_failure else "--continue-on-collection-errors"
        arguments = [*run.arguments, stop, *([] if run.stops_at_failure else ["--maxfail=0"])]
        return _main(arguments, _PlainPlugin(run, report_failure))

    def run_driven(self, arguments: list[str], driver: Driver) -> int:
        from .pytest_options import ARGUMENTS
        from .pytest_plugin import DrivenPlugin

        return _main([*arguments, *ARGUMENTS], DrivenPlugin(driver))


def _main(arguments: list[str], plugin: object) -> int:
    sys.argv = [pytest.__file__.replace("__init__", "__main__"), *arguments]
    return int(pytest.main(arguments, plugins=[plugin]))


class _PlainPlugin:
    """Only names the tests that fail, and leaves out those that are not wanted."""

    def __init__(self, run: PlainRun, report_failure: Callable[[str], None]) -> None:
        self._run, self._report_failure = run, report_failure

    def pytest_load_initial_conftests(self, early_config: pytest.Config, args: list[str]) -> None:
        # This plugin would not reach the processes of xdist.
        chooses = self._run.left_out or self._run.only is not None
        is_django = early_config.pluginmanager.hasplugin("django")
        if (chooses or is_django) and hasattr(early_config.known_args_namespace, "numprocesses"):
            args += ["--numprocesses=0", "--dist=no"]

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> pytest.CollectReport | None:
        only = self._run.only
        is_needless = (
            only is not None
            and isinstance(collector, pytest.Module)
            and not any(test.startswith(collector.nodeid) for test in only)
        )
        if is_needless or collector.nodeid in self._run.left_out:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(
        self, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        yield
        items[:] = [item for item in items if self._run.wants(item.nodeid)]
        databases.name_after(self._run.databases)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._report_failure(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._report_failure(report.nodeid)
