"""What the worker and the pytest processes tell each other, and the pipes that carry it."""

from __future__ import annotations

import os
import pickle
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from os import read, write  # Bound now, since a test may patch `os`.
from typing import Any, NamedTuple

# A code object's file, first line and name.
CodeKey = tuple[str, int, str]
# Stands, among the names of state, for whatever lies outside the process.
OUTSIDE = "<outside>"


@dataclass
class Activity:
    """What one test did in the baseline, or what happened before the first or after the last."""

    test: str = ""
    file: str = ""
    seconds: float = 0
    lines: dict[str, set[int]] = field(default_factory=dict)
    entered: set[CodeKey] = field(default_factory=set)
    # The names in the project's code that it ran: a bound on the state that it can have read.
    names: set[str] = field(default_factory=set)
    files_read: set[str] = field(default_factory=set)
    # It may have run any code unseen, as by starting a process.
    is_opaque: bool = False


@dataclass
class Stretch:
    """Neighbouring tests, with the program's state taken before and after."""

    tests: range
    changed_names: set[str]
    # None if it may have changed something in the process that cannot be compared.
    state_after: int | None


@dataclass
class Baseline:
    start_up: Activity = field(default_factory=Activity)
    tests: list[Activity] = field(default_factory=list)
    wind_down: Activity = field(default_factory=Activity)
    stretches: list[Stretch] = field(default_factory=list)
    # The time that each slow, wide fixture takes to set up.
    set_up_seconds: dict[str, float] = field(default_factory=dict)
    # The file of each module that was imported.
    modules: dict[str, str] = field(default_factory=dict)
    files_opened: set[str] = field(default_factory=set)
    # Whether a fork after collection is as good as the process itself.
    can_fork_late: bool = False
    # Files whose live functions are not what their source compiles to.
    instrumented: set[str] = field(default_factory=set)
    patterns: list[tuple[str | bytes, int]] = field(default_factory=list)
    has_coverage_floor: bool = False
    shared: str | None = None

    @property
    def activities(self) -> list[Activity]:
        return [self.start_up, *self.tests, self.wind_down]

    @property
    def runs_source(self) -> bool:
        return any(activity.lines for activity in self.activities)


@dataclass
class Leg:
    """Tests to run. With an expected state, they are left out if the program is in that state."""

    tests: Sequence[int]
    unless_state: int | None = None
    # Whether they can be left out even after a change outside the process.
    ignores_outside: bool = False


@dataclass
class Trial:
    """One fork's work. With no legs and no scouts it runs the whole suite."""

    legs: list[Leg] | None = None
    # Whether pytest goes on to its own end when the legs have passed.
    finishes: bool = True
    # A file, and marshalled pairs of its code objects with those to put in their place.
    swap: tuple[str, bytes] | None = None
    # Ids of tests to try in a fork of their own first.
    scouts: list[str] = field(default_factory=list)
    records: bool = False
    # The processor time after which the fork is ended, or zero.
    cpu_seconds: float = 0
    # The baseline's state after its last test.
    last_state: int | None = None
    # For a resident: the names of the state that the tests and the mutant use.
    names: Collection[str] = ()


@dataclass
class Outcome:
    passed: bool = False
    timed_out: bool = False
    failed_test: str | None = None
    by_scout: bool = False
    # How many of the legs that may be left out were, from the first.
    skipped_legs: int = 0
    # Whenever the state was compared, it was the baseline's.
    left_no_trace: bool = False
    # A resident found nothing amiss with itself, and waits for the next trial.
    stays: bool = False
    # It came from a resident that had run other mutants. Unless that stays, they may be the cause.
    is_doubtful: bool = False
    touched_files: bool = True
    baseline: Baseline | None = None
    # Why this project cannot be tested in forks.
    obstacle: str | None = None


class Channel:
    """One end of a pair of pipes. It has no buffer, so forks can share it."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming, self._outgoing = incoming, outgoing

    @classmethod
    def pair(cls) -> tuple[Channel, Channel]:
        there, back = os.pipe(), os.pipe()
        return cls(back[0], there[1]), cls(there[0], back[1])

    def send(self, message: object) -> None:
        body = pickle.dumps(message)
        rest = memoryview(len(body).to_bytes(8, "little") + body)
        while rest:
            rest = rest[write(self._outgoing, rest) :]

    def receive(self) -> Any:
        return pickle.loads(self._read(int.from_bytes(self._read(8), "little")))

    def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            part = read(self.incoming, min(size - len(data), 1 << 16))
            if not part:
                raise EOFError
            data += part
        return data

    def close(self) -> None:
        os.close(self.incoming)
        os.close(self._outgoing)


class Channels(NamedTuple):
    """One for each station. `resident` leads to a twin of the late one, whose forks may stay."""

    early: Channel
    late: Channel
    resident: Channel
