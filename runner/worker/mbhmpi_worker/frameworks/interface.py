"""All that the rest of the worker knows of a test framework."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Callable, ContextManager, NamedTuple, Optional, Protocol  # noqa: UP035

NO_TESTS = 5


class Test(NamedTuple):
    id: str
    file: str
    # The ids of the directories, file, class and function that it is part of, where those can be skipped whole.
    parents: tuple[str, ...]
    # The shared set-ups that it uses, such as its fixtures.
    set_ups: frozenset[str]
    # It is no Python test, but a linter's for example, and so may judge the text of its file.
    reads_file: bool = False


class Suite(Protocol):
    """Collected tests, each known by its position."""

    ids: list[str]
    # The ids of all that can be skipped whole, with or without tests in it.
    parts: set[str]

    def describe(self, position: int) -> Test: ...

    def module_of(self, position: int) -> object:
        """The module that the test was collected from, or None."""

    def prepare_for_forks(self) -> bool:
        """Does once what every fork would. Gives whether there is a database to drop at the end."""

    def run(self, positions: Sequence[int], following: int | None) -> int | None:
        """Runs tests until one fails, and gives that one. A test may be run more than once.

        What the `following` test shares with these stays set up.
        """

    def forgive_failures(self) -> None:
        """Keeps the failures so far out of the exit code."""


class Driver(Protocol):
    """Takes a framework's place in deciding which tests run, and hears how they go."""

    # The ids of the tests, and of their parents, that are not to be collected.
    skipped: Collection[str]
    # The only test files to collect, by their paths.
    files: Collection[str] | None
    # A path that is this process's own, after which to name test databases.
    databases: str

    def before_collection(self) -> None: ...

    def collecting(self, path: str) -> None:
        """What runs from now on is for the collection of this path, or of none if it is empty."""

    def collection_failed(self, reason: str, error: BaseException | None = None) -> None: ...

    def drive(self, suite: Suite) -> None:
        """Runs tests. When it returns, the framework ends the session in its usual way."""

    def test_started(self, position: int) -> None: ...

    def test_skipped(self, file: str | None = None) -> None:
        """The current test has skipped, or else the whole of `file` in its collection."""

    def test_raised(self, error: BaseException) -> None: ...

    def setting_up(self, name: str) -> ContextManager[None]:
        """Wraps a set-up that is shared by the tests which have this among their `set_ups`."""


class PlainRun(NamedTuple):
    """A run of the suite with no probe and no fork."""

    arguments: list[str]
    left_out: Collection[str]
    only: Sequence[str] | None
    # It stops after this many failures, unless that is zero.
    max_failures: int
    databases: str
    # Whether it leaves out the framework's work that only costs time.
    is_trimmed: bool

    @property
    def chooses(self) -> bool:
        return bool(self.left_out) or self.only is not None

    def wants(self, test: str) -> bool:
        return test not in self.left_out and (self.only is None or test in self.only)


# Hears the id of each test that fails, and then None if the run was not cut short.
Report = Callable[[Optional[str]], None]


class Framework(Protocol):
    """Both methods run in the project's directory, and give the exit code."""

    def run_plainly(self, run: PlainRun, report: Report) -> int: ...

    def run_driven(self, arguments: list[str], driver: Driver) -> int: ...
