"""What the baseline showed, and the file in which that is kept for later runs.

Files are named from the project's root, so the recording holds wherever the project is.
"""

from __future__ import annotations

import json
import os
import sys
import zlib
from array import array
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import Any, NamedTuple

VERSION = 1


def _no_probes() -> array[int]:
    return array("I")


@dataclass
class Activity:
    """What one test did, or what happened before the first test or after the last."""

    seconds: float = 0
    # The time of the shared set-ups that it needs, which is not part of `seconds`.
    set_up_seconds: float = 0
    # The numbers of the probes that it passed, in order.
    statements: array[int] = field(default_factory=_no_probes)
    functions: array[int] = field(default_factory=_no_probes)
    # The names of the state that it can read, beside those in the functions that it entered.
    names: set[str] = field(default_factory=set)
    files_read: set[str] = field(default_factory=set)
    # It may have run any code unseen, as by starting a process.
    is_opaque: bool = False

    def add(self, other: Activity) -> None:
        """Takes over all but the other's time."""
        self.statements = _merged(self.statements, other.statements)
        self.functions = _merged(self.functions, other.functions)
        self.names |= other.names
        self.files_read |= other.files_read
        self.is_opaque |= other.is_opaque


def _merged(these: array[int], those: array[int]) -> array[int]:
    return array("I", sorted({*these, *those})) if these and those else these or those


@dataclass
class RecordedTest(Activity):
    id: str = ""
    file: str = ""
    parents: list[str] = field(default_factory=list)


class RecordedChange(NamedTuple):
    """The state of these names changed in this range of tests."""

    start: int
    stop: int
    names: set[str]
    is_cache: bool


class Function(NamedTuple):
    file: str
    # The name of the outermost function that it is part of. A module's own code has none.
    owner: str | None
    # The names that its code uses: a bound on the state that it can read.
    names: list[str]


@dataclass
class Recording:
    start_up: Activity = field(default_factory=Activity)
    tests: list[RecordedTest] = field(default_factory=list)
    wind_down: Activity = field(default_factory=Activity)
    changes: list[RecordedChange] = field(default_factory=list)
    # The names of state in which a change cannot be seen.
    hidden: set[str] = field(default_factory=set)
    # The number of the probe for line 0 of each file, and the function of each probe.
    offsets: dict[str, int] = field(default_factory=dict)
    functions: dict[int, Function] = field(default_factory=dict)
    # The files that were imported with no probes, and those whose functions cannot be swapped.
    unprobed: set[str] = field(default_factory=set)
    rewritten: set[str] = field(default_factory=set)
    # The places of the generators and coroutines that were waiting when the tests began.
    generators: set[str] = field(default_factory=set)
    files_opened: set[str] = field(default_factory=set)
    # The file of each imported module of the project's, and the path of each other one.
    modules: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    patterns: list[tuple[str, int]] = field(default_factory=list)
    # The tests that failed here. Once the baseline is accepted, they pass only in a new process.
    failed: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    # What the tests do that two runs at once would fight over, and whether that was tried.
    conflict: str | None = None
    ran_side_by_side: bool = False
    framework: str = ""
    sources: list[str] = field(default_factory=list)

    @property
    def activities(self) -> list[Activity]:
        return [self.start_up, *self.tests, self.wind_down]


def save(recording: Recording, path: str) -> None:
    fields = {**vars(recording), "version": VERSION}
    fields["libraries"] = {name: _from_import_path(p) for name, p in recording.libraries.items()}
    with open(path + ".new", "w", encoding="ascii") as file:
        file.write(json.dumps(fields, default=_plain, separators=(",", ":")))
    os.replace(path + ".new", path)


def load(path: str) -> Recording | None:
    """None if there is no recording that this release can read. It is then taken again."""
    try:
        with open(path, encoding="ascii") as file:
            fields = json.load(file)
        return _restored(fields) if fields.pop("version") == VERSION else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, zlib.error):
        return None


def _plain(value: object) -> object:
    if isinstance(value, array):
        return b64encode(zlib.compress(_little_endian(value).tobytes(), 1)).decode()
    return sorted(value) if isinstance(value, (set, frozenset)) else vars(value)


def _little_endian(numbers: array[int]) -> array[int]:
    if sys.byteorder == "big":
        numbers = numbers[:]
        numbers.byteswap()
    return numbers


def _restored(fields: dict[str, Any]) -> Recording:
    def activity(kind: Any, own: dict[str, Any]) -> Any:
        for name in ("statements", "functions"):
            own[name] = _little_endian(array("I", zlib.decompress(b64decode(own[name]))))
        return kind(**{**own, "names": set(own["names"]), "files_read": set(own["files_read"])})

    for name in ("hidden", "unprobed", "rewritten", "generators", "files_opened"):
        fields[name] = set(fields[name])
    fields.update(
        start_up=activity(Activity, fields["start_up"]),
        wind_down=activity(Activity, fields["wind_down"]),
        tests=[activity(RecordedTest, test) for test in fields["tests"]],
        changes=[RecordedChange(a, b, set(names), c) for a, b, names, c in fields["changes"]],
        functions={int(probe): Function(*one) for probe, one in fields["functions"].items()},
        libraries={name: _on_import_path(file) for name, file in fields["libraries"].items()},
        patterns=[(pattern, flags) for pattern, flags in fields["patterns"]],
    )
    return Recording(**fields)


def _from_import_path(path: str) -> str:
    entries = [entry for entry in sys.path if entry and path.startswith(entry + os.sep)]
    return os.path.relpath(path, max(entries, key=len)) if entries else path


def _on_import_path(file: str) -> str:
    return next(filter(os.path.exists, (os.path.join(entry, file) for entry in sys.path)), file)
