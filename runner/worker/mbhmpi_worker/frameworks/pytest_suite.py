"""Runs chosen tests of a collected pytest session, in place of pytest's own loop.

pytest's hooks and reports for one test take several times as long as a small test does. So
neighbouring simple tests share one pass of that protocol: the first goes through it, and the others
are set up, called and torn down inside its call, under its capture of output, logs and warnings.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import pytest

from . import databases, pytest_options
from .interface import Driver, Test

_HOOKS_FOR_EACH_TEST = (
    *("pytest_runtest_protocol", "pytest_runtest_setup", "pytest_runtest_call"),
    *("pytest_runtest_teardown", "pytest_runtest_makereport", "pytest_runtest_logstart"),
    *("pytest_runtest_logreport", "pytest_runtest_logfinish"),
)
# The hooks of these plugins change nothing for a test that has neither their marks nor fixtures.
_HARMLESS_PLUGINS = {
    *("_pytest", "mbhmpi_worker", "anyio", "pytest_asyncio", "pytest_benchmark", "pytest_codspeed"),
    *("pytest_cov", "pytest_django", "pytest_mock", "xdist", "_hypothesis_pytestplugin"),
}
# The marks, and the fixtures of pytest's own, that need no more than the set-up and the call.
_SIMPLE_MARKS = {"parametrize", "usefixtures"}
_SIMPLE_FIXTURES = {"monkeypatch", "pytestconfig"}
_DIRECT_PARAMETER = "get_direct_param_fixture_func"
_DATABASE_FIXTURES = {"db", "transactional_db", "django_db_setup"}


def is_harmless(function: object) -> bool:
    return str(getattr(function, "__module__", "")).partition(".")[0] in _HARMLESS_PLUGINS


def parents_of(item: Any) -> tuple[str, ...]:
    """For a collector, they include itself."""
    parents = [node.nodeid for node in item.listchain()[1:] if isinstance(node, pytest.Collector)]
    if hasattr(item, "callspec"):
        parents.append(f"{item.parent.nodeid}::{item.originalname}")
    return tuple(parents)


class PytestSuite:
    def __init__(self, session: Any, driver: Driver) -> None:
        self._session, self._driver, self._items = session, driver, session.items
        self.ids = [item.nodeid for item in self._items]
        self.parts: set[str] = set()
        self._simple: dict[int, bool] = {}
        self._can_share = not self._listeners(_HOOKS_FOR_EACH_TEST)
        pytest_options.report_little(session)

    def _listeners(self, hooks: Sequence[str]) -> list[object]:
        """The functions for these hooks, but for those of plugins that are known to be harmless."""
        callers = (getattr(self._session.config.hook, hook) for hook in hooks)
        functions = (one.function for caller in callers for one in caller.get_hookimpls())
        return [function for function in functions if not is_harmless(function)]

    def describe(self, position: int) -> Test:
        item = self._items[position]
        reads_file = not (hasattr(item, "dtest") or isinstance(item, pytest.Function))
        fixtures = frozenset(getattr(item, "fixturenames", ()))
        return Test(item.nodeid, os.fspath(item.path), parents_of(item), fixtures, reads_file)

    def module_of(self, position: int) -> object:
        return getattr(self._items[position], "module", None)

    def prepare_for_forks(self) -> bool:
        for position, item in enumerate(self._items):
            self._is_simple(position)
            pytest_options.report_little_of(item, self._driver.test_raised)
        user = next(filter(_uses_django_database, self._items), None)
        if user is None or not self._session.config.pluginmanager.hasplugin("django"):
            return False
        self._session._setupstate.setup(self._session)
        user._request.getfixturevalue("django_db_setup")
        user._initrequest()
        return databases.share_with_forks()

    def run(self, positions: Sequence[int], following: int | None) -> int | None:
        session, failures = self._session, self._session.testsfailed
        groups = [list(group) for _, group in groupby(positions, self._group_of)]
        for group, after in zip(groups, [*(group[0] for group in groups[1:]), following]):
            while group:
                # After a failure or a skip, what is set up may be that of another test.
                session._setupstate.teardown_exact(self._items[group[0]].parent)
                last = self._run_group(group, None if after is None else self._items[after])
                if session.testsfailed > failures or session.shouldfail or session.shouldstop:
                    return last
                # Some are left if the first was skipped in its set-up.
                del group[: group.index(last) + 1]
        return None

    def forgive_failures(self) -> None:
        self._session.testsfailed = 0

    def _group_of(self, position: int) -> object:
        return self._items[position].path if self._is_simple(position) else position

    def _is_simple(self, position: int) -> bool:
        if position not in self._simple:
            item = self._items[position]
            self._simple[position] = (
                self._can_share
                and type(item) is pytest.Function
                and not hasattr(item.obj, "is_hypothesis_test")
                and all(mark.name in _SIMPLE_MARKS for mark in item.iter_markers())
                and all(_is_simple_fixture(item, name) for name in item.fixturenames)
            )
        return self._simple[position]

    def _run_group(self, group: Sequence[int], next_item: Any) -> int:
        """Gives the last test that it started."""
        last = group[0]
        first = self._items[last]

        def call_all() -> None:
            nonlocal last
            del first.runtest
            with _one_test(first, self._driver):
                first.runtest()
            for last in group[1:]:
                self._call_inside_another(last)

        self._driver.test_started(last)
        if self._is_simple(last):
            _hand_parameters_to(first)
        if len(group) > 1:
            first.runtest = call_all
        pytest_options.report_little_of(first, self._driver.test_raised)
        if next_item is self._items[group[-1]]:
            # It is to be run again, and must not stay set up itself.
            next_item = next_item.parent
        with _kept_for_another_run(first):
            first.config.hook.pytest_runtest_protocol(item=first, nextitem=next_item)
        vars(first).pop("runtest", None)
        return last

    def _call_inside_another(self, position: int) -> None:
        item, set_ups = self._items[position], self._session._setupstate
        set_ups.teardown_exact(item)
        self._driver.test_started(position)
        _hand_parameters_to(item)
        try:
            with _kept_for_another_run(item), _one_test(item, self._driver):
                set_ups.setup(item)
                item.runtest()
        finally:
            item._request, item.funcargs = False, None


def _names_in(function: object) -> set[str]:
    return set(getattr(getattr(function, "__code__", None), "co_names", ()))


def _is_simple_fixture(item: Any, name: str) -> bool:
    definitions = item._fixtureinfo.name2fixturedefs.get(name)
    if not definitions:
        # Through `request`, a test can add marks, or ask for any fixture.
        return name == "request" and name not in item._fixtureinfo.argnames
    fixture = definitions[-1]
    if not str(getattr(fixture.func, "__module__", "")).startswith("_pytest"):
        return _names_in(fixture.func).isdisjoint({"node", "applymarker", "getfixturevalue"})
    is_parameter = fixture.func.__name__ == _DIRECT_PARAMETER
    return is_parameter or name in _SIMPLE_FIXTURES or name.startswith("_xunit_")


def _uses_django_database(item: Any) -> bool:
    return (
        bool(getattr(getattr(item, "cls", None), "databases", None))
        or item.get_closest_marker("django_db") is not None
        or not _DATABASE_FIXTURES.isdisjoint(getattr(item, "fixturenames", ()))
    ) and bool(getattr(item, "_request", None))


def _hand_parameters_to(item: Any) -> None:
    """pytest would set each one up as a fixture, which takes a quarter of its protocol's time."""
    if not item._request:
        item._initrequest()
    definitions = item._fixtureinfo.name2fixturedefs
    for name, value in item.callspec.params.items() if hasattr(item, "callspec") else ():
        if name in definitions and definitions[name][-1].func.__name__ == _DIRECT_PARAMETER:
            item.funcargs[name] = value


@contextlib.contextmanager
def _one_test(item: Any, driver: Driver) -> Iterator[None]:
    """Does what pytest's protocol does to keep one test from another."""
    os.environ["PYTEST_CURRENT_TEST"] = f"{item.nodeid} (call)".replace("\0", "(null)")
    streams = sys.stdin, sys.stdout, sys.stderr
    try:
        with warnings.catch_warnings():
            yield
    except pytest.skip.Exception:
        driver.test_skipped()
    except pytest.xfail.Exception:
        pass
    except Exception as error:
        if not isinstance(error, getattr(sys.modules.get("unittest"), "SkipTest", ())):
            raise
        driver.test_skipped()
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams


@contextlib.contextmanager
def _kept_for_another_run(item: Any) -> Iterator[None]:
    # A doctest empties its namespace when it ends.
    namespace = dict(item.dtest.globs) if hasattr(item, "dtest") else None
    try:
        yield
    finally:
        if namespace is not None:
            item.dtest.globs.clear()
            item.dtest.globs.update(namespace)
        if vars(item).pop("_instance", None) is not None:
            # A method gets a new instance of its class.
            item._obj = None
