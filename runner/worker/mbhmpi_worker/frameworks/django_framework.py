"""Django's own test runner, as `manage.py test` runs it."""

from __future__ import annotations

import importlib
import os
import runpy
import sys
from collections.abc import Callable
from typing import Any

from . import databases, unittest_framework
from .interface import NO_TESTS, Driver, PlainRun


class Django:
    def run_plainly(self, run: PlainRun, report_failure: Callable[[str], None]) -> int:
        return _manage(
            run.arguments,
            run.databases,
            lambda tests: unittest_framework.run_plainly(tests, run, report_failure),
        )

    def run_driven(self, arguments: list[str], driver: Driver) -> int:
        # Every run needs it, and it asks for no settings yet.
        importlib.import_module("django.test.runner")
        driver.before_collection()
        return _manage(
            arguments, driver.databases, lambda tests: unittest_framework.run_driven(tests, driver)
        )


def _manage(arguments: list[str], own_path: str, run: Callable[[Any], Any]) -> int:
    """Runs the `test` command with the project's runner, but has `run` run the tests."""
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

    utilities.get_runner = get_runner
    sys.argv = ["manage.py", "test", "--noinput", *arguments]
    try:
        if os.path.isfile("manage.py"):
            runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")
        else:
            importlib.import_module("django.core.management").execute_from_command_line()
    except SystemExit as request:
        if request.code:
            raise
    return 0 if has_tests else NO_TESTS
