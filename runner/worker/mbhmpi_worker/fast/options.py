"""What the plugin needs to know of, or change in, the way that a project sets pytest up."""

from __future__ import annotations

import gc
import inspect
import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import pytest
from _pytest.fixtures import FixtureDef


def stop_coverage(config: pytest.Config) -> bool:
    """Turns pytest-cov off. Gives whether it would fail a run for too little coverage."""
    given = config.known_args_namespace
    if not getattr(given, "cov_source", None) or given.no_cov:
        return False
    import coverage

    given.no_cov = True
    if given.cov_fail_under is not None:
        return bool(given.cov_fail_under)
    return bool(coverage.Coverage(config_file=given.cov_config).get_option("report:fail_under"))


def stay_in_one_process(config: pytest.Config, arguments: list[str]) -> None:
    if hasattr(config.known_args_namespace, "numprocesses"):
        arguments += ["--numprocesses=0", "--dist=no"]


def hurry_benchmarks(config: pytest.Config, arguments: list[str]) -> None:
    """pytest-benchmark then runs only its least number of rounds, as on a slow machine."""
    if hasattr(config.known_args_namespace, "benchmark_max_time"):
        arguments.append("--benchmark-max-time=0")


def runs_project_before_collection(config: pytest.Config, project: str) -> bool:
    """pytest-django imports the settings at the time that conftest files are loaded."""
    has_conftest = any("conftest.py" in files for _, _, files in os.walk(project))
    return has_conftest or config.pluginmanager.hasplugin("django")


def has_own_test_loop(config: pytest.Config, ours: object) -> bool:
    return any(
        not (loop.hookwrapper or getattr(loop, "wrapper", False))
        and loop.plugin is not ours
        and loop.plugin_name != "main"
        for loop in config.hook.pytest_runtestloop.get_hookimpls()
    )


def wide_fixtures(items: Sequence[Any], is_project_code: Callable[[str], bool]) -> list[Any]:
    """The fixtures that outlive a test, but for those that a plugin sets up only for itself."""
    # Where pytest lists them differs between its versions.
    fixtures: list[Any] = [value for value in gc.get_objects() if type(value) is FixtureDef]
    in_use = {name for item in items for name in getattr(item, "fixturenames", ())}
    askers = [getattr(item, "_fixtureinfo", None) for item in items]
    askers += [fixture for fixture in fixtures if fixture.argname in in_use]
    asked_for = {name for asker in askers if asker for name in asker.argnames}

    def is_plugins_own(fixture: Any) -> bool:
        code = getattr(inspect.unwrap(fixture.func), "__code__", None)
        is_foreign = code is not None and not is_project_code(code.co_filename)
        is_unasked = getattr(fixture, "_autouse", False) and fixture.argname not in asked_for
        return is_foreign and is_unasked

    return [one for one in fixtures if one.scope != "function" and not is_plugins_own(one)]


def report_no_progress(session: Any) -> None:
    # The runner stops at the first failure by itself, and a resident goes on after it.
    session.config.option.maxfail = 0
    hooks = session.config.hook
    for hook in (
        hooks.pytest_runtest_logstart,
        hooks.pytest_runtest_logreport,
        hooks.pytest_runtest_logfinish,
    ):
        for listener in hook.get_hookimpls():
            if listener.plugin_name == "terminalreporter":
                listener.function = lambda *_: None
    # After collection, no more conftest files are loaded.
    session.gethookproxy = cache(session.gethookproxy)


def remember_no_results(config: Any) -> None:
    """What pytest notes for `--last-failed` and `--new-first` would only have to be undone."""
    for listener in config.hook.pytest_sessionfinish.get_hookimpls():
        if listener.plugin_name in ("lfplugin", "nfplugin"):
            listener.function = lambda *_: None


def report_little_of(item: Any) -> None:
    """Finding a test's line takes longer than most tests do."""
    item.location = item.nodeid.partition("::")[0], 0, item.name
    render_no_traceback(item)


def render_no_traceback(node: Any) -> None:
    """That takes longer than the test, or the import, that failed."""
    node.repr_failure = node._repr_failure_py = lambda *_, **__: "failed"
