"""Takes the baseline: what each test runs and reads. runner/src/recording.rs has the fields."""

from __future__ import annotations

import contextlib
import linecache
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from .. import processes
from ..clocks import OwnClock
from ..frameworks.interface import Test
from ..protocol import Setup
from . import descriptions, preloading
from .disk_probes import DiskProbes
from .effects import Effects
from .probes import Probes
from .project import Project, module_files


@dataclass
class Activity:
    """What one test did, or what happened before the first test or after the last."""

    seconds: float = 0
    set_up_seconds: float = 0
    statements: set[int] = field(default_factory=set)
    functions: set[int] = field(default_factory=set)
    files_read: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    is_opaque: bool = False
    acts_outside: bool = False
    is_skipped: bool = False

    def add(self, other: Activity) -> None:
        """Takes over all but the other's time."""
        self.statements |= other.statements
        self.functions |= other.functions
        self.files_read |= other.files_read
        self.variables |= other.variables
        self.is_opaque |= other.is_opaque
        self.acts_outside |= other.acts_outside


class Recorder:
    """With `on_disk`, only those files get probes, and child processes run them too."""

    def __init__(self, setup: Setup, project: Project, on_disk: Collection[str]) -> None:
        self._project, self._effects = project, Effects(setup, project)
        project.probes = None if on_disk else Probes()
        self._probes = project.probes or DiskProbes(setup, on_disk)
        self._effects.install()
        descriptions.watch_functions()
        self._clock = OwnClock()
        self._started = self._clock.read()
        self._start_up, self._wind_down = Activity(), Activity()
        self._current = self._start_up
        self._tests: list[tuple[Test, Activity]] = []
        # The latest set-up of each shared fixture, and those that the current test uses.
        self._set_ups: dict[str, Activity] = {}
        self._used_set_ups: frozenset[str] = frozenset()
        self._has_live_children = False
        self.failed: list[str] = []
        # The start-up's functions, by the file whose own import or collection ran them, or else by "".
        self._imports: dict[str, set[int]] = {}
        self._importing = [""]
        self._watch_imports()

    def _watch_imports(self) -> None:
        usual = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            name = self._project.name_of(loader.path)
            if name is None or self._current is not self._start_up:
                return usual(loader, module)
            self._take_functions()
            self._importing.append(name)
            try:
                usual(loader, module)
            finally:
                self._take_functions()
                self._importing.pop()

        SourceFileLoader.exec_module = exec_module  # type: ignore[assignment, method-assign]

    def collecting(self, path: str) -> None:
        self._take_functions()
        self._importing[0] = self._project.name_of(path) or ""

    def _take_functions(self) -> None:
        functions = self._probes.functions.take()
        self._current.functions.update(functions)
        if self._current is self._start_up:
            self._imports.setdefault(self._importing[-1], set()).update(functions)

    def test_started(self, test: Test) -> None:
        self._effects.is_testing = True
        self._switch_to(
            Activity(files_read=self._names_of({test.file} if test.reads_file else set()))
        )
        self._used_set_ups = test.set_ups
        self._tests.append((test, self._current))

    def test_skipped(self) -> None:
        self._tests[-1][1].is_skipped = True

    def tests_ended(self) -> None:
        self._switch_to(self._wind_down)
        self._effects.is_testing, self._used_set_ups = False, frozenset()

    @contextlib.contextmanager
    def setting_up(self, name: str) -> Iterator[None]:
        """What a shared set-up does counts for every test that uses it, not only for the first."""
        outer, self._set_ups[name] = self._current, Activity()
        self._switch_to(self._set_ups[name], is_ending=False)
        try:
            yield
        finally:
            set_up = self._current
            self._switch_to(outer, is_ending=False)
            outer.add(set_up)
            outer.set_up_seconds += set_up.seconds

    def _switch_to(self, following: Activity, is_ending: bool = True) -> None:
        """Adds all that has been seen since the last call to the current activity."""
        activity, seen = self._current, self._effects.take()
        activity.seconds += self._clock.read() - self._started
        activity.statements.update(self._probes.statements.take())
        self._take_functions()
        activity.files_read.update(self._project.name_of(path) or path for path in seen.files_read)
        activity.variables |= seen.variables
        activity.acts_outside |= seen.acts_outside
        # A child that lives on can answer a later test through a pipe, with no event.
        if seen.has_spawned or self._has_live_children:
            activity.is_opaque, self._has_live_children = True, processes.has_live_children()
        if is_ending:
            used = [self._set_ups[name] for name in self._used_set_ups & self._set_ups.keys()]
            for set_up in used:
                activity.add(set_up)
            activity.set_up_seconds = max(activity.set_up_seconds, sum(one.seconds for one in used))
        # Or a second reader of a source file would go unseen.
        for path in [path for path in linecache.cache if self._project.name_of(path)]:
            del linecache.cache[path]
        self._current, self._started = following, self._clock.read()

    def _names_of(self, paths: set[str]) -> set[str]:
        return {name for name in map(self._project.name_of, paths) if name is not None}

    def finish(self) -> dict[str, Any]:
        self._switch_to(Activity())
        for activity in (self._start_up, self._wind_down, *(one for _, one in self._tests)):
            activity.files_read -= self._effects.written_outside
        name_of, modules = self._project.name_of, module_files()
        return {
            "start_up": vars(self._start_up),
            "imports": self._imports,
            "tests": [
                {"id": test.id, "file": name_of(test.file) or "", "activity": vars(activity)}
                for test, activity in self._tests
            ],
            "wind_down": vars(self._wind_down),
            "offsets": self._probes.offsets,
            "unprobed": self._effects.unprobed,
            "descriptions_read": [
                (name_of(path), line) for path, line in descriptions.read.copy() if name_of(path)
            ],
            "files_opened": self._names_of(self._effects.files_opened),
            "modules": {name: name_of(file) for name, file in modules.items() if name_of(file)},
            "libraries": [(name, file) for name, file in modules.items() if not name_of(file)],
            "patterns": preloading.cached_patterns(),
            "failed": self.failed,
            "peak_bytes": processes.peak_memory(),
            "conflict": self._effects.conflict,
        }
