"""How a change to the project's state is seen, and by which names it is reported."""

import io
import sys
from types import ModuleType

import pytest
from mbhmpi_worker.session.project import Project
from mbhmpi_worker.session.state import State


@pytest.fixture
def app(tmp_path, monkeypatch):
    module = ModuleType("app")
    module.__file__ = str(tmp_path.resolve() / "app.py")
    monkeypatch.setitem(sys.modules, "app", module)
    return module


def state_of(app):
    return State(Project(app.__file__.removesuffix("/app.py"), ["app.py"]), library_depth=3)


def test_a_deep_change_is_named_by_every_global_that_leads_to_it(app):
    app.ROWS = [{"cells": [1]}]
    app.FIRST, app.OTHER = app.ROWS[0], [1]
    state = state_of(app)
    assert state.take_changes() == []
    app.FIRST["cells"][0] = True
    assert state.take_changes()[0].names == {"ROWS", "FIRST", "app.*"}
    assert state.take_changes() == []


def test_an_equal_value_is_no_change(app):
    app.WORDS = ["ab" * len(app.__name__)]
    state = state_of(app)
    app.WORDS[0] = "ab" * len(app.__name__)
    assert state.take_changes() == []


def test_a_private_container_that_only_grows_is_a_cache(app):
    app._seen = {1: "one"}
    state = state_of(app)
    app._seen[2] = "two"
    assert state.take_changes()[0].is_cache
    app._seen[2] = "deux"
    assert not state.take_changes()[0].is_cache


def test_native_or_huge_state_is_hidden_and_a_ring_is_not(app):
    app.TEXT, app.HUGE, app.RING = io.StringIO(), list(range(100_000)), []
    app.RING += [app.RING, app.RING]
    assert state_of(app).hidden_names() == {"TEXT", "HUGE", "app.*"}


def test_no_code_of_the_project_runs(app):
    class Touchy:
        def __getattribute__(self, name):
            raise SystemExit

        __eq__ = __hash__ = __repr__ = __getattribute__

    app.TOUCHY = Touchy()
    assert state_of(app).take_changes() == []
