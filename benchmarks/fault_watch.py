"""A pytest plugin for planting.py: how each test ends, which places it reaches, and with what values.

The file that FAULT_WATCH names holds the `places` and perhaps the `tests` to run, and gets the `results`.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Generator
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

MOST_CALLS, MOST_ITEMS, DEPTH, TOOL = 40, 20, 3, 4
PLAIN_TYPES: list[Any] = [str, bytes, int, float, type(None)]

file = Path(os.environ["FAULT_WATCH"])
order = json.loads(file.read_text())
results: dict[str, dict[str, Any]] = {}
current: dict[str, Any] = {"reached": [], "values": []}
monitoring: Any = vars(sys)["monitoring"]


def described(value: Any, depth: int = DEPTH) -> object:
    """What a value holds, without running any of the project's code."""
    for plain in PLAIN_TYPES:
        if issubclass(type(value), plain):
            return re.sub(r"0x\w+|pytest-\d+", "", plain.__repr__(value))
    parts: Any = ()
    if issubclass(type(value), dict):
        parts = dict.items(value)
    elif type(value) in (list, tuple, set, frozenset):
        parts = value
    elif type(value).__dictoffset__ and not callable(value):
        parts = object.__getattribute__(value, "__dict__").values()
    inner = [described(part, depth - 1) for part in list(parts)[:MOST_ITEMS]] if depth else []
    return type(value).__name__, inner


def on_line(code: CodeType, line: int) -> object:
    reached = [
        number
        for number, place in enumerate(order["places"])
        if place["file"] == code.co_filename and place["lines"][0] <= line <= place["lines"][1]
    ]
    current["reached"] = sorted({*current["reached"], *reached})
    return None if reached else monitoring.DISABLE


def on_exit(code: CodeType, _offset: int, value: object) -> object:
    place = order["places"][0]
    if code.co_filename != place["file"] or place["function"] not in (None, code.co_name):
        return monitoring.DISABLE
    if len(current["values"]) < MOST_CALLS:
        variables = sorted(sys._getframe(1).f_locals.items())
        current["values"].append(hash(repr([described(part) for part in (value, *variables)])))
    return None


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    events = monitoring.events
    monitoring.use_tool_id(TOOL, "fault_watch")
    if "tests" in order:
        items[:] = [item for item in items if item.nodeid in order["tests"]]
        monitoring.register_callback(TOOL, events.PY_RETURN, on_exit)
        monitoring.register_callback(TOOL, events.PY_YIELD, on_exit)
        monitoring.set_events(TOOL, events.PY_RETURN | events.PY_YIELD)
    else:
        monitoring.register_callback(TOOL, events.LINE, on_line)
        monitoring.set_events(TOOL, events.LINE)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, None, None]:
    current.update(outcome="passed", reached=[], values=[])
    yield
    results[item.nodeid] = dict(current)
    outcomes = {result["outcome"] for result in results.values()}
    if "tests" in order and outcomes not in ({"passed"}, {"raised"}):
        item.session.shouldstop = "the fault is caught, and does not always raise"


def pytest_exception_interact(call: pytest.CallInfo[Any]) -> None:
    is_check = call.excinfo and call.excinfo.errisinstance((AssertionError, pytest.fail.Exception))
    current["outcome"] = "failed" if is_check else "raised"


def pytest_sessionfinish() -> None:
    file.write_text(json.dumps({"results": results}))
