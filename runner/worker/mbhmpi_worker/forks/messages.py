"""What the worker and the test processes tell each other, and the channels that carry it."""

from __future__ import annotations

import mmap
import socket
import sys

# These are bound now, since a test may replace them.
from _socket import socket as _Socket
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from os import close, read, set_inheritable, write
from pickle import dumps, loads
from typing import Any, NamedTuple


class Preload(NamedTuple):
    """Asks a server to do once what each of its forks would."""

    libraries: Sequence[str]
    patterns: Sequence[tuple[str, int]]
    project_modules: Collection[str]


class Advance(NamedTuple):
    """Asks the early server to go on until it is about to import one of these files, or to collect.

    The answer is whether a fork from there is as good as the process itself.
    """

    files: Collection[str]


class Fork(NamedTuple):
    """Asks a server for a fork. The fork's channel follows, and the answer is its process id."""

    # Earlier forks that have been ended, and are yet to be waited for.
    ended: Sequence[int]


class Wait(NamedTuple):
    """Asks a server for the exit code of a fork."""

    process: int


class Collect(NamedTuple):
    """Asks a fork of the early server to collect the tests.

    If it records, it runs them with probes. If not, it answers with `Collected`, and is the late server.
    """

    skipped: Collection[str]
    # The only test files to collect, and the only tests to run.
    files: Collection[str] | None = None
    records: bool = False
    tests: Collection[str] | None = None
    # After this long, it starts no further test.
    seconds: float | None = None
    # The files to write probes into, in place of compiling them into every file.
    on_disk: Collection[str] = ()
    # Whether a fork after collection could be as good as the process itself.
    forks_late: bool = False


class Collected(NamedTuple):
    ids: list[str]
    # For each test, the ids of the directories, file, class and function that it is part of.
    parents: dict[str, tuple[str, ...]]
    # The ids of all that can be skipped whole, with or without tests in it.
    parts: set[str]
    # The project's files that are imported by now.
    loaded: set[str]
    can_fork: bool
    has_database: bool


class Swap(NamedTuple):
    file: str
    # The marshalled old and new code of each function to change.
    replacements: bytes


class Place(NamedTuple):
    file: str
    lines: range


@dataclass
class Trial:
    """One fork's work."""

    # The ids of the tests to run, in this order, until one fails.
    tests: Sequence[str] = ()
    # For a fork of the early server: the ids of tests, and of their parents, not to collect.
    skipped: Collection[str] = ()
    # For such a fork too: the marshalled code of the mutated files that it need not compile.
    modules: dict[str, bytes] = field(default_factory=dict)
    # For a fork of the late server: the mutant.
    swaps: Sequence[Swap] = ()
    # If given, a first test that fails is run again, unless its error is plainly that of these lines.
    mutated: Place | None = None
    # These are run again wherever they stand, and then once more with the mutant taken out.
    quick_tests: Collection[str] = ()
    # Those of them that have left a trace before, so that the fork need not look for one.
    untidy_tests: Collection[str] = ()
    # Whether the other tests still run after one has failed.
    goes_on: bool = False
    # Whether, once the tests have passed, the fork waits for its threads as Python does at its exit.
    joins_threads: bool = False
    # Whether the session ends in its usual way.
    finishes: bool = False
    # If given, it is called with the suite and the tests' positions, and runs them itself.
    job: Callable[[Any, list[int], list[BaseException]], Any] | None = None
    # Whether the job may follow another in one fork. It has passed if its findings are whole.
    shares_fork: bool = False


@dataclass
class Outcome:
    passed: bool = False
    timed_out: bool = False
    # The test that failed, crashed or took too long.
    failed_test: str | None = None
    # What went wrong outside any test.
    reason: str | None = None
    # Whether the test failed again, if it was run again. True too if the mutant is plainly wrong.
    is_repeated: bool | None = None
    # After that, the test passed with the mutant taken out.
    passes_clean: bool = False
    # The tests that failed in a trial that goes on, and the tests or files that were skipped.
    failed_tests: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    # It then found no trace of the trial, and waits for another.
    is_reusable: bool = False
    cannot_swap: bool = False
    has_children: bool = True
    recording: dict[str, Any] | None = None
    # What a trial's job has returned.
    findings: Any = None


class Progress:
    """Shared memory, in which the running fork shows the worker which test it has come to."""

    STARTING, ENDING = "<starting>", "<ending>"
    _SIZE, _HEADER = 1 << 16, 8
    _TOTAL = slice(_SIZE, _SIZE + 8)

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, self._TOTAL.stop)
        self._count = 0

    def show(self, step: str) -> None:
        text = step.encode("utf-8", "surrogatepass")[: self._SIZE - self._HEADER]
        self._count += 1
        header = (self._count << 32 | len(text)).to_bytes(self._HEADER, "little")
        self._memory[: self._HEADER + len(text)] = header + text

    def show_share(self, done: int, count: int) -> None:
        self._memory[self._TOTAL] = (done << 32 | count).to_bytes(8, "little")

    def read_share(self) -> tuple[int, int]:
        """How many tests of how many have been recorded."""
        return divmod(int.from_bytes(self._memory[self._TOTAL], "little"), 1 << 32)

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
