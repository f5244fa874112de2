"""Runs the cases of a parametrized test in one pass of pytest's protocol.

The protocol's hooks and reports take some twenty times as long as a small test does. The first
case is the host: it goes through them, and so its capture of output, logs and warnings serves all.
"""

from __future__ import annotations

import os
import sys
import warnings
from typing import Any

import pytest

_HOOKS_FOR_EACH_TEST = (
    *("pytest_runtest_protocol", "pytest_runtest_setup", "pytest_runtest_call"),
    *("pytest_runtest_teardown", "pytest_runtest_makereport", "pytest_runtest_logstart"),
    *("pytest_runtest_logreport", "pytest_runtest_logfinish", "pytest_fixture_setup"),
)
# Plugins whose hooks change nothing for a test that has neither their marks nor their fixtures.
_HARMLESS = {"_pytest", "pytest_asyncio", "pytest_benchmark", "pytest_codspeed", "pytest_cov"}


class BatchKeys:
    """Neighbouring tests with the same key can share a host."""

    def __init__(self, config: pytest.Config) -> None:
        hooks = (getattr(config.hook, name) for name in _HOOKS_FOR_EACH_TEST)
        listeners = (listener for hook in hooks for listener in hook.get_hookimpls())
        modules = {getattr(listener.function, "__module__", "") for listener in listeners}
        self._is_safe = {module.partition(".")[0] for module in modules} <= _HARMLESS

    def of(self, item: Any) -> object:
        is_plain_case = (
            self._is_safe
            and type(item) is pytest.Function
            and hasattr(item, "callspec")
            and all(mark.name == "parametrize" for mark in item.iter_markers())
            and all(_can_share(item, name) for name in item.fixturenames)
        )
        return (item.parent, item.originalname) if is_plain_case else item


def _can_share(item: Any, name: str) -> bool:
    """Whether this argument is a plain parameter, or a fixture that is the same for every case."""
    definitions = item._fixtureinfo.name2fixturedefs.get(name)
    if not definitions:
        return name == "request" and name not in item._fixtureinfo.argnames
    fixture = definitions[-1]
    if name in item.callspec.params:
        is_direct = fixture.func.__name__ == "get_direct_param_fixture_func"
        return bool(is_direct and fixture.scope == "function")
    return bool(fixture.scope != "function")


def hand_parameters_to(host: Any) -> None:
    """pytest would set each one up as a fixture, which takes a quarter of its protocol's time."""
    if not host._request:
        host._initrequest()
    host.funcargs.update(host.callspec.params)


def run_as_guest(case: Any, host: Any) -> None:
    """Calls a case's function, while the host is set up. It raises if the case fails."""
    own_arguments, case.funcargs = case.funcargs, {**host.funcargs, **case.callspec.params}
    os.environ["PYTEST_CURRENT_TEST"] = f"{case.nodeid} (call)".replace("\0", "(null)")
    try:
        with warnings.catch_warnings():
            pytest.Function.runtest(case)
    except (pytest.skip.Exception, pytest.xfail.Exception):
        pass
    except Exception as error:
        unittest = sys.modules.get("unittest")
        if not (unittest and isinstance(error, unittest.SkipTest)):
            raise
    finally:
        case.funcargs = own_arguments
