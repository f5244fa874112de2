import copy
import functools
import os
import types
import unittest

import pytest
from mbhmpi_worker.session.snapshot import Snapshot

SOURCE = """
TABLE = {"rows": [1]}
class Box:
    size = 1
BOX = Box()
def remember(item, seen=[]):
    seen.append(item)
@functools.cache
def cached(key):
    return [key]
def pure(key):
    return {key: [Box()]}
class Case(unittest.TestCase, metaclass=type("Meta", (type,), {})):
    def test(self): ...
"""


def take():
    module = types.ModuleType("shop")
    module.functools, module.os, module.unittest = functools, os, unittest
    exec(SOURCE, vars(module))  # noqa: S102
    return vars(module), Snapshot.take(types.SimpleNamespace(modules=lambda: {"shop": module}))


@pytest.mark.parametrize(
    "change",
    ["TABLE['rows'][0] = 2", "Box.size = 2", "BOX.lid = 1", "remember(1)", "cached(1)", "NEW = 1"],
)
def test_a_change_is_seen_wherever_it_is(change):
    namespace, snapshot = take()
    exec(change, namespace)  # noqa: S102
    assert not snapshot.holds()


def test_additions_are_rolled_back_but_not_those_to_a_class():
    namespace, snapshot = take()
    exec("TABLE['more'] = 1; TABLE['rows'].append(2); remember(1); NEW = 1", namespace)  # noqa: S102
    snapshot.roll_back()
    assert snapshot.holds()
    assert namespace["TABLE"] == {"rows": [1]}
    namespace["Box"].lid = 1
    snapshot.roll_back()
    assert not snapshot.holds()


def test_what_leaves_no_trace_is_not():
    namespace, snapshot = take()
    exec("pure(1); TABLE['rows'].append(2); TABLE['rows'].pop()", namespace)  # noqa: S102
    assert snapshot.holds()


def test_copying_an_object_or_wrapping_a_function_is_no_trace():
    namespace, snapshot = take()
    copy.copy(namespace["Box"]())
    functools.wraps(namespace["pure"])(lambda: None)
    snapshot.roll_back()
    assert snapshot.holds()


def test_unittests_own_note_on_a_class_is_no_trace():
    namespace, snapshot = take()
    unittest.TestSuite([namespace["Case"]("test")]).run(unittest.TestResult())
    snapshot.roll_back()
    assert snapshot.holds()
