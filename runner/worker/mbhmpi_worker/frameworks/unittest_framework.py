"""Plain unittest, as `python -m unittest` runs it."""

from __future__ import annotations

import os
import re
import sys
import unittest
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from . import databases
from .interface import NO_TESTS, Driver, PlainRun, Report, Test


class Unittest:
    def run_plainly(self, run: PlainRun, report: Report) -> int:
        return self._main(run.arguments, lambda tests: run_plainly(tests, run, report))

    def run_driven(self, arguments: list[str], driver: Driver) -> int:
        driver.before_collection()
        return self._main(arguments, lambda tests: run_driven(tests, driver))

    def _main(self, arguments: list[str], run: Callable[[Any], unittest.TestResult]) -> int:
        class Runner:
            def run(self, tests: unittest.TestSuite) -> unittest.TestResult:
                return run(tests)

        sys.argv = ["python -m unittest", *(arguments or _where_to_look())]
        program: Any = unittest.main(module=None, testRunner=Runner(), exit=False)  # type: ignore[arg-type]
        if not program.result.wasSuccessful():
            return 1
        return 0 if program.test.countTestCases() else NO_TESTS


def _where_to_look() -> list[str]:
    """Discovery does not enter a directory that is not a package, unless it starts there."""
    for folder in ("tests", "test"):
        if os.path.isdir(folder) and not os.path.exists(os.path.join(folder, "__init__.py")):
            return ["discover", "--start-directory", folder]
    return ["discover"]


def flatten(tests: Any) -> Iterator[Any]:
    if not isinstance(tests, Iterable):
        yield tests
        return
    for part in tests:
        yield from flatten(part)


def _prune(suite: Any, run: PlainRun) -> None:
    """Removes tests in place, since a suite from `load_tests` may run them in its own way."""
    suite._tests = [one for one in suite if isinstance(one, Iterable) or run.wants(one.id())]
    for part in suite:
        if isinstance(part, unittest.BaseTestSuite):
            _prune(part, run)


def run_plainly(tests: Any, run: PlainRun, report: Report) -> Any:
    _prune(tests, run)
    wanted = list(flatten(tests))
    result = unittest.TextTestRunner(failfast=run.max_failures == 1).run(tests)
    report(None)
    for failed in (
        *(test for test, _ in result.errors + result.failures),
        *result.unexpectedSuccesses,
    ):
        # A failed subtest stands for its test, and a failed set-up for all the tests that need it.
        test = getattr(failed, "test_case", failed).id()
        set_up = re.fullmatch(r"\w+ \(([\w.]+)\)", test)
        needing = [t.id() for t in wanted if t.id().startswith(set_up[1] + ".")] if set_up else []
        for name in needing or [test]:
            report(name)
    return result


def run_driven(tests: Any, driver: Driver) -> Any:
    suite = UnittestSuite([t for t in flatten(tests) if t.id() not in driver.skipped], driver)
    with warnings.catch_warnings():
        # unittest's own runner does the same.
        if not sys.warnoptions:
            warnings.simplefilter("default")
        driver.drive(suite)
    return suite.result


class _Result(unittest.TestResult):
    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self._driver = driver

    def _exc_info_to_string(self, raised: Any, *_: object) -> str:
        """Rendering a traceback takes longer than most tests do."""
        self._driver.test_raised(raised[1])
        return "failed"

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self._driver.test_skipped()

    def problems(self) -> int:
        return len(self.errors) + len(self.failures) + len(self.unexpectedSuccesses)


class UnittestSuite:
    def __init__(self, tests: list[Any], driver: Driver) -> None:
        self._tests, self._driver = tests, driver
        self.ids = [test.id() for test in tests]
        self.parts: set[str] = set()
        self.result: Any = _Result(driver)
        self.result.failfast = True
        # It knows how to move from one class's and module's fixtures to the next.
        self._fixtures: Any = unittest.TestSuite()
        for test in tests:
            if type(test).__name__ == "_FailedTest":
                cause = str(test._exception).strip().splitlines()[-1]
                driver.collection_failed(f"importing {test._testMethodName}: {cause}")

    def describe(self, position: int) -> Test:
        test = self._tests[position]
        kind, doctest = type(test), getattr(test, "_dt_test", None)
        names = {kind.__name__, _module_set_up(kind)}
        file = doctest.filename if doctest else getattr(self.module_of(position), "__file__", "")
        return Test(test.id(), file or "", (), frozenset(names))

    def module_of(self, position: int) -> object:
        return sys.modules[type(self._tests[position]).__module__]

    def prepare_for_forks(self) -> bool:
        return databases.share_with_forks()

    def run(self, positions: Sequence[int], following: int | None) -> int | None:
        result, problems = self.result, self.result.problems()
        for position, after in zip(positions, [*positions[1:], following]):
            self._driver.test_started(position)
            self._run_one(position)
            self._leave_for(None if after is None else self._tests[after])
            if result.problems() > problems:
                self._leave_for(None)
                result.shouldStop = False
                return position
        return None

    def _run_one(self, position: int) -> None:
        test, result = self._tests[position], self.result
        kind = type(test)
        self._leave_for(test)
        previous = result._previousTestClass
        if previous is None or previous.__module__ != kind.__module__:
            with self._driver.setting_up(_module_set_up(kind)):
                self._fixtures._handleModuleFixture(test, result)
        if previous is not kind:
            with self._driver.setting_up(kind.__name__):
                self._fixtures._handleClassSetUp(test, result)
        result._previousTestClass = kind
        if getattr(kind, "_classSetupFailed", False) or result._moduleSetUpFailed:
            return
        # unittest lets go of a test once it has run. Here it must be as new for another run.
        members = dict(vars(test))
        test(result)
        vars(test).clear()
        vars(test).update(members)

    def _leave_for(self, test: Any) -> None:
        """Tears down the class and the module that are set up, unless `test` needs them too."""
        result = self.result
        previous = result._previousTestClass
        if previous is None or previous is type(test):
            return
        if not vars(previous).get("_is_left"):
            self._fixtures._tearDownPreviousClass(test, result)
        if test is None or previous.__module__ != type(test).__module__:
            self._fixtures._handleModuleTearDown(result)
            result._previousTestClass = None
        else:
            # This stands for no class, in a module that stays set up.
            members = {"__module__": previous.__module__, "_is_left": True}
            result._previousTestClass = type("Left", (), members)

    def forgive_failures(self) -> None:
        for problems in (self.result.errors, self.result.failures, self.result.unexpectedSuccesses):
            problems.clear()


def _module_set_up(kind: type) -> str:
    return f"setUpModule of {kind.__module__}"
