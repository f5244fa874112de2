"""What the worker and the test processes tell each other, and the channels that carry it."""

from __future__ import annotations

import enum
import mmap
import socket
import sys

# These are bound now, since a test may replace them.
from _socket import socket as _Socket
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from os import close, read, set_inheritable, write
from pickle import dumps, loads
from typing import Any, NamedTuple

from .recording import Recording

# State is known by the names of globals and fixtures. This stands for all outside the process,
OUTSIDE = "<outside>"
# and this is among the names of state that any test may read without naming it.
ANYTHING = "<anything>"


def reflection_on(module: str) -> str:
    """The name that stands for all of a module's globals, as `getattr` or `dir` can reach them."""
    return f"{module}.*"


def is_reflection(name: str) -> bool:
    return name.endswith(".*")


def is_test_module(module: str) -> bool:
    return module.startswith("test_") or module.endswith("_test")


def as_global_of(module: str, name: str) -> str:
    """The name by which a module's global is known.

    Any code may read one as an attribute, and so it is known by its bare name. But hardly any code
    reads those of a test module, and many test modules have their own `app` or `client`.
    """
    return f"{module}.{name}" if is_test_module(module) else name


class Preload(NamedTuple):
    """Asks a server to do once what each of its forks would."""

    libraries: Sequence[str]
    patterns: Sequence[tuple[str, int]]
    project_modules: Collection[str]


class Fork(NamedTuple):
    """Asks a server for a fork. The fork's channel follows, and the answer is its process id."""

    # Earlier forks that have been ended, and are yet to be waited for.
    ended: Sequence[int]


class Wait(NamedTuple):
    """Asks a server for the exit code of a fork."""

    process: int


class StartLateServer(NamedTuple):
    """Asks a fork of the early server to collect the tests, and to answer with `Collected`."""

    skipped: Collection[str]
    # Whether a baseline is to be recorded, for which the project needs probes.
    records: bool
    # The ids that the tests had when they were recorded.
    known_ids: Sequence[str] = ()


class Collected(NamedTuple):
    ids: list[str]
    parents: set[str]
    modules: set[str]
    # Whether a fork after collection is as good as the process itself.
    can_fork: bool
    has_database: bool
    needs_whole_suite: bool
    needs_plain_run: bool


class Swap(NamedTuple):
    file: str
    # The marshalled first line and name of each function to change, with its new code.
    replacements: bytes


class Place(NamedTuple):
    file: str
    lines: range


@dataclass
class Trial:
    """One fork's work."""

    # The ids of the tests to run, in this order.
    tests: Sequence[str] = ()
    # For a fork of the early server: the ids of tests, and of their parents, not to collect.
    skipped: Collection[str] = ()
    # For a fork of the early server: whether pytest rewrites assertions, as it does in a plain run.
    rewrites_assertions: bool = False
    # For a fork of the late server: the mutant.
    swap: Swap | None = None
    # The tests whose failure means nothing.
    unreliable: Collection[str] = ()
    # If there are any, the state is compared after each of these tests, and after the last.
    checkpoints: Collection[str] = ()
    # Whether the session ends in its usual way once the tests have passed.
    finishes: bool = False
    # Whether a test that fails is run again, unless its error is plainly that of these lines.
    repeats_failure: bool = False
    mutated: Place | None = None
    # Whether the fork may serve further mutants, and the tests that it can afford to run thrice.
    may_stay: bool = False
    quick_tests: Collection[str] = ()
    records: bool = False
    only_collects: bool = False
    # It runs no test, but compares its state with this. If that is empty, it takes one.
    compares_with: Snapshot | None = None


class Change(NamedTuple):
    """How one piece of state changed between two checkpoints."""

    names: frozenset[str]
    digest: int
    # Whether all that happened is that a private container, or an `lru_cache`, gained entries.
    is_cache: bool = False
    # The file of the module whose import this is, if it is one.
    imported_file: str | None = None


class Snapshot(NamedTuple):
    """The state after all imports, by the labels of its objects."""

    digests: dict[int, int]
    root_names: dict[int, frozenset[str]]
    # The objects that differ from run to run, such as the time of the import.
    unsteady: frozenset[int] = frozenset()


class Differences(NamedTuple):
    """How the state after all imports differs from a `Snapshot`."""

    labels: frozenset[int]
    names: frozenset[str]
    # The names that lead to state which cannot be compared.
    hidden: frozenset[str]
    # Whether something that differs may be found by a framework, with no test naming it.
    is_known_to_library: bool


class Touched(enum.IntEnum):
    """Which files may have been written."""

    NOTHING = 0
    TEMPORARY = 1
    ANYTHING = 2


@dataclass
class Outcome:
    passed: bool = False
    timed_out: bool = False
    # The test that failed, crashed or took too long.
    failed_test: str | None = None
    # What went wrong outside any test.
    reason: str | None = None
    has_collected: bool = True
    # The failure was no accident: the test failed again, or the mutated statement is plainly wrong.
    # It is None if the test was not run again.
    is_repeated: bool | None = None
    # After the two failures, it passed with the mutant taken out.
    is_checked: bool = False
    # The fork has found no trace of the mutant, and waits for the next trial.
    stays: bool = False
    touched: Touched = Touched.NOTHING
    # Each with the number of the checkpoint before which it happened.
    changes: list[tuple[int, Change]] = field(default_factory=list)
    changed_outside: bool = False
    recording: Recording | None = None
    snapshot: Snapshot | None = None
    differences: Differences | None = None


class Progress:
    """Shared memory, in which the running fork shows the worker which test it has come to."""

    STARTING, ENDING = "<starting>", "<ending>"
    _SIZE, _HEADER = 1 << 16, 8

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, self._SIZE)
        self._count = 0

    def show(self, step: str) -> None:
        text = step.encode("utf-8", "surrogatepass")[: self._SIZE - self._HEADER]
        self._count += 1
        header = (self._count << 32 | len(text)).to_bytes(self._HEADER, "little")
        self._memory[: self._HEADER + len(text)] = header + text

    def read(self) -> tuple[int, str]:
        """A number that changes with each step, and the step."""
        count, size = divmod(int.from_bytes(self._memory[: self._HEADER], "little"), 1 << 32)
        try:
            return count, self._memory[self._HEADER : self._HEADER + size].decode(
                "utf-8", "surrogatepass"
            )
        except UnicodeDecodeError:  # It is being written, or was too long.
            return count, ""


class Channel:
    """One end of a socket. It has no buffer, so `select` can tell whether a message waits."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    @classmethod
    def pair(cls) -> tuple[Channel, Channel]:
        one, other = socket.socketpair()
        return cls(one.detach()), cls(other.detach())

    def send(self, message: object) -> None:
        body = dumps(message)
        rest = memoryview(len(body).to_bytes(8, "little") + body)
        while rest:
            rest = rest[write(self.descriptor, rest) :]

    def receive(self) -> Any:
        return loads(self._read(int.from_bytes(self._read(8), "little")))

    def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            try:
                part = read(self.descriptor, min(size - len(data), 1 << 16))
            except ConnectionError:
                part = b""
            if not part:
                raise EOFError
            data += part
        return data

    def send_channel(self, channel: Channel) -> None:
        carrier = _Socket(fileno=self.descriptor)
        rights = channel.descriptor.to_bytes(4, sys.byteorder)
        carrier.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, rights)])
        carrier.detach()

    def receive_channel(self) -> Channel:
        carrier = _Socket(fileno=self.descriptor)
        # The project may have set a default timeout.
        carrier.setblocking(True)
        [(_, _, rights)] = carrier.recvmsg(1, socket.CMSG_LEN(4))[1]
        carrier.detach()
        descriptor = int.from_bytes(rights, sys.byteorder)
        set_inheritable(descriptor, False)
        return Channel(descriptor)

    def close(self) -> None:
        if self.descriptor >= 0:
            close(self.descriptor)
            self.descriptor = -1
