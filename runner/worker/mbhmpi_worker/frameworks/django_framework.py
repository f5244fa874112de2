"""Django's own test runner, as `manage.py test` runs it."""

from __future__ import annotations

import importlib
import os
import runpy
import sys
from collections.abc import Callable
from typing import Any

from . import databases, unittest_framework
from .interface import NO_TESTS, Driver, PlainRun, Report


class Django:
    def run_plainly(self, run: PlainRun, report: Report) -> int:
        def run_tests(tests: Any) -> Any:
            return unittest_framework.run_plainly(tests, run, report)

        return _manage(run.arguments, lambda: run.databases, run_tests)

    def run_driven(self, arguments: list[str], driver: Driver) -> int:
        # Every run needs it, and it asks for no settings yet.
        importlib.import_module("django.test.runner")

        def pause() -> str:
            driver.before_collection()
            return driver.databases

        return _manage(arguments, pause, lambda tests: unittest_framework.run_driven(tests, driver))


def _manage(arguments: list[str], start: Callable[[], str], run: Callable[[Any], Any]) -> int:
    """Runs the `test` command with the project's runner, but has `run` run the tests.

    `start` is called before any of the project is imported, and gives the path for the databases.
    """
    utilities: Any = importlib.import_module("django.test.utils")
    usual_get_runner, has_tests = utilities.get_runner, False

    def get_runner(*given: Any, **named: Any) -> Any:
        usual: Any = usual_get_runner(*given, **named)

        class Runner(usual):  # type: ignore[misc]
            def setup_databases(self, **options: Any) -> Any:
                databases.name_after(own_path)
                return super().setup_databases(**options)

            def run_suite(self, tests: Any, **_: Any) -> Any:
                nonlocal has_tests
                has_tests = tests.countTestCases() > 0
                return run(tests)

        return Runner

    # This comes first, since a paused run may import the modules that bind the function.
    utilities.get_runner = get_runner
    own_path = start()
    sys.argv = ["manage.py", "test", "--noinput", *(one for one in arguments if one != "--keepdb")]
    try:
        if os.path.isfile("manage.py"):
            runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")
        else:
            importlib.import_module("django.core.management").execute_from_command_line()
    except SystemExit as request:
        if request.code:
            raise
    return 0 if has_tests else NO_TESTS
