"""pytest, as `python -m pytest` runs it.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Generator
from typing import Any

import pytest

from .. import garbage
from . import pytest_options
from .interface import Driver, PlainRun, Report


class Pytest:
    def run_plainly(self, run: PlainRun, report: Report) -> int:
        arguments = [*run.arguments, f"--maxfail={run.max_failures}"]
        # Only the failures of a run with no mutant and no limit are shown to the user.
        arguments.append("--tb=no" if run.max_failures else "--continue-on-collection-errors")
        if not run.is_trimmed:
            return _main(arguments, _PlainPlugin(run, report))
        arguments += [*pytest_options.ARGUMENTS, "--verbosity=-1"]
        return _main(arguments, _PlainPlugin(run, report), _TrimmingPlugin())

    def run_driven(self, arguments: list[str], driver: Driver) -> int:
        from .pytest_plugin import DrivenPlugin

        return _main([*arguments, *pytest_options.ARGUMENTS], DrivenPlugin(driver))


def _main(arguments: list[str], *plugins: object) -> int:
    sys.argv = [pytest.__file__.replace("__init__", "__main__"), *arguments]
    return int(pytest.main(arguments, plugins=list(plugins)))


class _TrimmingPlugin:
    """Every test still goes through pytest's whole protocol."""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        pytest_options.remember_hooks(session)
        for item in session.items:
            pytest_options.give_no_line(item)
        garbage.thaw_for_searches()
        gc.freeze()


class _PlainPlugin:
    """Only names the tests that fail, and leaves out those that are not wanted."""

    def __init__(self, run: PlainRun, report: Report) -> None:
        self._run, self._report = run, report
        self._thresholds = garbage.collect_seldom()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, args: list[str]
    ) -> Generator[None, None, None]:
        # This plugin would not reach the processes of xdist.
        is_django = early_config.pluginmanager.hasplugin("django")
        if (self._run.chooses or is_django) and hasattr(
            early_config.known_args_namespace, "numprocesses"
        ):
            args += ["--numprocesses=0", "--dist=no"]
        # Coverage can only fail a whole run, and only if it has a floor.
        if self._run.only is not None or not pytest_options.has_coverage_floor(early_config):
            pytest_options.stop_coverage(early_config)
        pytest_options.keep_no_history(early_config, args)
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self) -> Generator[None, Any, None]:
        if not (yield).excinfo:
            self._report(None)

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
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        yield
        items[:] = [item for item in items if self._run.wants(item.nodeid)]
        pytest_options.own_databases(config, self._run.databases)
        garbage.collect_as_usual(self._thresholds)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._report(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._report(report.nodeid)
