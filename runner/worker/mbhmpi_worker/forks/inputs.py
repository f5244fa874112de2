"""What a verdict rests on, in the terms of runner/src/inputs.rs. It stands until those change."""

from __future__ import annotations

import hashlib
import os
import sysconfig
from collections.abc import Collection, Iterable
from functools import cache

from .recording import Activity, Recording

# An outermost function, by its file and name.
Owner = tuple[str, str]


class Inputs:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._names_in: dict[Owner, set[str]] = {}
        self._names_in_file: dict[str, set[str]] = {}
        self._functions_called: dict[str, list[Owner]] = {}
        self._files_called: dict[str, list[str]] = {}
        for file, owner, names in recording.functions.values():
            if owner is None:
                self._names_in_file.setdefault(file, set()).update(names)
            else:
                self._names_in.setdefault((file, owner), set()).update(names)
        for function in self._names_in:
            self._functions_called.setdefault(function[1], []).append(function)
        for file in self._names_in_file:
            stem = file.removesuffix(".py").removesuffix(os.sep + "__init__")
            self._files_called.setdefault(os.path.basename(stem), []).append(file)
        self._of_test = cache(self._find_for_test)

    def of_suite(self) -> list[str]:
        recording = self._recording
        worker = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
        standard = (sysconfig.get_path("stdlib") + os.sep, worker)
        libraries = (path for path in recording.libraries.values() if os.path.isabs(path))
        outside = {p for p in libraries if "site-packages" in p or not p.startswith(standard)}
        kinds = {os.path.splitext(test.file)[1] for test in recording.tests} | {".py"}
        return sorted(
            {f"outside:{path}" for path in outside}
            | {f"ending:{kind}" for kind in kinds}
            | {f"file:{file}" for file in (*recording.files_opened, *recording.modules.values())}
            | set().union(*map(_read_by, recording.activities))
        )

    def of_kill(self, tests: Iterable[int], file: str, is_in_function: bool) -> list[str]:
        """For a mutant of `file` that these tests killed when run by themselves."""
        inputs = set[str]().union(*map(self._of_test, tests))
        return sorted(inputs | {f"{'outline' if is_in_function else 'file'}:{file}"})

    def of_survival(self, tests: Collection[int], file: str) -> list[str]:
        """For a mutant in a function of `file` that only these tests can tell from the original."""
        ids = ascii([self._recording.tests[test].id for test in tests]).encode()
        return [f"tests:{hashlib.sha256(ids).hexdigest()}", *self.of_kill(tests, file, True)]

    def _find_for_test(self, position: int) -> set[str]:
        """What it ran, and all that this names: a mutant may send it down another path."""
        recording = self._recording
        test, start_up = recording.tests[position], recording.start_up
        entered = [recording.functions[p] for p in test.functions if p in recording.functions]
        names = test.names.union(*(function.names for function in entered))
        functions = self._functions_reached_by(names)
        early = (recording.functions[p] for p in start_up.functions if p in recording.functions)
        functions.update((file, owner) for file, owner, _ in (*entered, *early) if owner)
        files = {test.file, *self._files_called.get("conftest", ())}
        files.update(function[0] for function in (*entered, *functions))
        self._add_files_reached_by(names, files)
        # A doctest, or a file of some other kind, is not in any function.
        is_in_function = any(function.file == test.file for function in entered)
        whole_files = recording.unprobed | (set() if is_in_function else {test.file})
        return (
            {f"function:{name}:{file}" for file, name in functions}
            | {f"outline:{file}" for file in files & self._names_in_file.keys()}
            | {f"file:{file}" for file in whole_files if file}
            | _read_by(test)
            | _read_by(start_up)
        )

    def _functions_reached_by(self, names: set[str]) -> set[Owner]:
        """It adds the names that those functions use to `names`."""
        functions: set[Owner] = set()
        waiting = list(names)
        while waiting:
            for function in self._functions_called.get(waiting.pop(), ()):
                functions.add(function)
                new = self._names_in[function] - names
                names |= new
                waiting += new
        return functions

    def _add_files_reached_by(self, names: set[str], files: set[str]) -> None:
        """Follows imports, which name a file by its stem."""
        files.update(
            file for name in names & self._files_called.keys() for file in self._files_called[name]
        )
        waiting = list(files)
        while waiting:
            for name in self._names_in_file.get(waiting.pop(), set()) & self._files_called.keys():
                new = set(self._files_called[name]) - files
                files |= new
                waiting += new


def _read_by(activity: Activity) -> set[str]:
    return {"all:"} if activity.is_opaque else {f"file:{file}" for file in activity.files_read}
