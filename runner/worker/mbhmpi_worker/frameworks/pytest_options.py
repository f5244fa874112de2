"""Changes to the way that a project sets pytest up, none of which can change a verdict."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

import pytest

from . import databases

# Rewriting assertions is most of the cost of a first collection. It words their failures, and it
# keeps their values alive, on which a rare test depends: `hash(Box()) != hash(Box())`.
ARGUMENTS = ["--assert=plain"]


def stop_coverage(config: pytest.Config) -> None:
    if getattr(config.known_args_namespace, "cov_source", None):
        config.known_args_namespace.no_cov = True


def has_coverage_floor(config: pytest.Config) -> bool:
    """Whether pytest-cov would fail a run for too little coverage."""
    given = config.known_args_namespace
    if not getattr(given, "cov_source", None) or given.no_cov:
        return False
    if given.cov_fail_under is not None:
        return bool(given.cov_fail_under)
    coverage = importlib.import_module("coverage").Coverage(config_file=given.cov_config)
    return bool(coverage.get_option("report:fail_under"))


def keep_no_history(config: pytest.Config, arguments: list[str]) -> None:
    """pytest-testmon would choose the tests by what earlier runs did."""
    if hasattr(config.known_args_namespace, "no-testmon"):
        arguments.append("--no-testmon")


def own_databases(config: pytest.Config, path: str) -> None:
    """Has pytest-django make the test databases anew under our names, and drop them at the end."""
    config.option.reuse_db = False
    databases.name_after(path)


def calm_plugins(config: pytest.Config, arguments: list[str]) -> None:
    stop_coverage(config)
    keep_no_history(config, arguments)
    given = config.known_args_namespace
    if hasattr(given, "numprocesses"):
        arguments += ["--numprocesses=0", "--dist=no"]
    if hasattr(given, "benchmark_max_time"):
        # pytest-benchmark then runs only its least number of rounds, as on a slow machine.
        arguments.append("--benchmark-max-time=0")
    if hasattr(given, "session_timeout"):
        # pytest-timeout's clock would run out while pytest is paused.
        arguments.append("--session-timeout=1e9")


def has_own_test_loop(config: pytest.Config, ours: object) -> bool:
    return any(
        not (loop.hookwrapper or getattr(loop, "wrapper", False))
        and loop.plugin is not ours
        and loop.plugin_name != "main"
        for loop in config.hook.pytest_runtestloop.get_hookimpls()
    )


def report_little(session: Any) -> None:
    """Silences what only prints progress, or notes results for `--last-failed`."""
    # The suite stops at the first failure by itself, and may be asked to go on after it.
    session.config.option.maxfail = 0
    hooks = session.config.hook
    silenced = {"lfplugin", "nfplugin", "terminalreporter"}
    for hook in (
        hooks.pytest_runtest_logstart,
        hooks.pytest_runtest_logreport,
        hooks.pytest_runtest_logfinish,
        hooks.pytest_sessionfinish,
    ):
        for listener in hook.get_hookimpls():
            is_wrapper = listener.hookwrapper or getattr(listener, "wrapper", False)
            if listener.plugin_name in silenced and not is_wrapper:
                listener.function = lambda *_: None
    remember_hooks(session)


def remember_hooks(session: Any) -> None:
    """After collection, no more conftest files are loaded."""
    session.gethookproxy = lru_cache(maxsize=None)(session.gethookproxy)


def give_no_line(item: Any) -> None:
    """Finding a test's line for its reports takes longer than many tests do."""
    item.location = item.nodeid.partition("::")[0], 0, item.name


def report_little_of(item: Any, on_error: Callable[[BaseException], None]) -> None:
    """Rendering a traceback takes longer than most tests do."""

    def in_one_word(raised: Any, *_: object, **__: object) -> str:
        on_error(raised.value)
        return "failed"

    give_no_line(item)
    item.repr_failure = item._repr_failure_py = in_one_word


def shorten_start(config: pytest.Config) -> None:
    """Does once what would be half the time of each fork that starts a session.

    pytest looks for fixtures among all the names that `dir` gives for each of its own modules. It
    also reads each plugin's metadata for the header.
    """
    for plugin in config.pluginmanager.get_plugins():
        if isinstance(plugin, ModuleType) and plugin.__name__.startswith("_pytest."):
            names = [name for name, value in vars(plugin).items() if _is_fixture(value)]
            vars(plugin)["__dir__"] = names.copy
    reporter = importlib.import_module("_pytest.terminal").TerminalReporter
    reporter.pytest_report_header = lambda self: []


@contextlib.contextmanager
def hiding_own_plugins(config: pytest.Config) -> Iterator[None]:
    """Keeps that search for fixtures out of those of pytest's own objects that have none."""
    kinds = {type(plugin) for plugin in config.pluginmanager.get_plugins()}
    own: list[Any] = [
        kind
        for kind in kinds
        if kind.__module__.startswith("_pytest.")
        and "__dir__" not in vars(kind)
        and not any(_is_fixture(getattr(kind, name, None)) for name in dir(kind))
    ]
    for kind in own:
        kind.__dir__ = lambda self: [] if type(self) in own else object.__dir__(self)
    try:
        yield
    finally:
        for kind in own:
            del kind.__dir__


def _is_fixture(value: object) -> bool:
    # Before pytest 8.4, a fixture is a function with a mark.
    is_marked = isinstance(value, FunctionType) and hasattr(value, "_pytestfixturefunction")
    return is_marked or type(value).__name__ == "FixtureFunctionDefinition"
