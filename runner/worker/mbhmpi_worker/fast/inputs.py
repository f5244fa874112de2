"""What a verdict rests on, in the terms of runner/src/inputs.rs. It stands until those change."""

from __future__ import annotations

import hashlib
import os
import sysconfig
from collections.abc import Callable, Collection, Iterable
from functools import cache
from types import CodeType

from .compiling import children, is_function, key_of, walk
from .messages import Activity, Baseline, CodeKey

# An outermost function, by its file and name.
Function = tuple[str, str]


class Inputs:
    def __init__(self, baseline: Baseline, copy: str, code_of: Callable[[str], CodeType]) -> None:
        self._code_of = code_of
        self._baseline, self._copy = baseline, copy + os.sep
        self._owners: dict[CodeKey, Function] = {}
        self._names_in: dict[Function, set[str]] = {}
        self._files_named_in: dict[str, set[str]] = {}
        self._functions_called: dict[str, list[Function]] = {}
        self._files_called: dict[str, list[str]] = {}
        self._is_indexed = False
        self._of_test = cache(self._find_for_test)

        worker = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
        library = (sysconfig.get_path("stdlib") + os.sep, self._copy, worker)
        files = baseline.modules.values()
        outside = {
            file for file in files if "site-packages" in file or not file.startswith(library)
        }
        kinds = {os.path.splitext(test.file)[1] for test in baseline.tests} | {".py"}
        self.of_suite = sorted(
            {f"outside:{file}" for file in outside if not file.startswith(self._copy)}
            | {f"ending:{kind}" for kind in kinds}
            | self._files([*baseline.files_opened, *files])
            | set().union(*map(self._read_by, baseline.activities))
        )

    def of_kill(self, tests: Iterable[int], path: str, is_in_function: bool) -> list[str]:
        """For a mutant of `path` that these tests killed when run by themselves."""
        inputs = set().union(*map(self._of_test, tests))
        return sorted(inputs | self._files([path], "outline" if is_in_function else "file"))

    def of_survival(self, tests: Collection[int], path: str) -> list[str]:
        """For a mutant in a function of `path` that only these tests can tell from the original."""
        ids = ascii([self._baseline.tests[test].test for test in tests]).encode()
        return [f"tests:{hashlib.sha256(ids).hexdigest()}", *self.of_kill(tests, path, True)]

    def _files(self, paths: Iterable[str], kind: str = "file") -> set[str]:
        inside = (path for path in paths if (path + os.sep).startswith(self._copy))
        return {f"{kind}:{path[len(self._copy) :]}" for path in inside}

    def _read_by(self, activity: Activity) -> set[str]:
        return {"all:"} if activity.is_opaque else self._files(activity.files_read)

    def _find_for_test(self, test: int) -> set[str]:
        """What it ran, and all that this names: a mutant may send it down another path."""
        if not self._is_indexed:
            self._index()
        activity, start_up = self._baseline.tests[test], self._baseline.start_up
        entered = activity.entered | start_up.entered
        functions = {self._owners[key] for key in entered if key in self._owners}
        files = {activity.file, *self._files_called.get("conftest", ())}
        files |= {key[0] for key in activity.entered}
        names, waiting = set(), set(activity.names)
        while waiting:
            names |= waiting
            functions.update(*(self._functions_called.get(name, ()) for name in waiting))
            waiting = set().union(*(self._names_in[function] for function in functions)) - names
        files |= {file for file, _ in functions}
        waiting = names
        while waiting:
            files.update(*(self._files_called.get(name, ()) for name in waiting))
            waiting = set().union(*(self._files_named_in.get(file, ()) for file in files)) - names
            names = names | waiting
        # A doctest, or a file of some other kind, is not in any function.
        is_in_function = any(key[0] == activity.file for key in activity.entered)
        return (
            {f"function:{name}:{file[len(self._copy) :]}" for file, name in functions}
            | self._files(files & self._files_named_in.keys(), "outline")
            | self._files([] if is_in_function else [activity.file])
            | self._read_by(activity)
            | self._read_by(start_up)
        )

    def _index(self) -> None:
        self._is_indexed = True
        entered = set().union(*(activity.entered for activity in self._baseline.activities))
        for path in {key[0] for key in entered}:
            stem = path.removesuffix(".py").removesuffix(os.sep + "__init__")
            if path.endswith(".py") and os.path.isfile(path):
                self._files_called.setdefault(os.path.basename(stem), []).append(path)
                self._files_named_in[path] = set()
                self._index_scope(self._code_of(path))

    def _index_scope(self, scope: CodeType) -> None:
        path = scope.co_filename
        self._files_named_in[path].update(*(name.split(".") for name in scope.co_names))
        for code in children(scope):
            if not is_function(code) or code.co_name.startswith("<"):
                self._index_scope(code)
                continue
            function = path, code.co_name
            self._functions_called.setdefault(code.co_name, []).append(function)
            for inner in walk(code):
                self._owners[key_of(inner)] = function
                self._names_in.setdefault(function, set()).update(inner.co_names)
