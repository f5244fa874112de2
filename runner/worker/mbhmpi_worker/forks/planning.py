"""Which tests a mutant can concern, and which to try first, by what the baseline showed.

Tests are known here by their positions in the recording.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from .messages import ANYTHING, is_reflection
from .recording import Activity, RecordedChange, RecordedTest, Recording

# State that changes more often than this is a cache, a counter or a registry.
_RARE_CHANGES = 8
_FEW_FILES, _FEW_FUNCTIONS = 2, 16

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class _Dependency(NamedTuple):
    """State that some tests change, and that these or others read."""

    names: Collection[str]
    writers: Sequence[int]
    readers: Collection[int]
    # No test can count on the exact content of a cache, a counter or a registry.
    is_cache: bool


class Planner:
    def __init__(self, recording: Recording) -> None:
        self.recording, self._tests = recording, recording.tests
        self.everything = range(len(self._tests))
        self.positions = {test.id: position for position, test in enumerate(self._tests)}
        # The tests that have been seen to fail unless all those before them run.
        self.need_all_earlier: set[int] = set()
        self._seconds = [test.seconds for test in self._tests]
        self.reaching = cache(self._find_reaching)
        self._readers_of = cache(self._find_readers)
        self._closure = cache(self._find_closure)
        self._dependencies_for = cache(self._find_dependencies_for)

    def ids(self, tests: Iterable[int]) -> list[str]:
        return [self._tests[test].id for test in tests]

    def seconds(self, tests: Iterable[int]) -> float:
        return sum(map(self._seconds.__getitem__, tests))

    def seconds_alone(self, tests: Collection[int]) -> float:
        """With the longest of the shared set-ups, which in the suite others may have paid for."""
        set_up = max((self._tests[test].set_up_seconds for test in tests), default=0)
        return self.seconds(tests) + set_up

    # Coverage.

    def runs(self, activity: Activity, file: str, lines: range) -> bool:
        """Whether it ran a statement that starts on one of these lines."""
        offset = self.recording.offsets.get(file)
        return offset is not None and _has_any(activity.statements, offset, lines)

    def enters(self, activity: Activity, file: str, line: int) -> bool:
        """Whether it entered the function that starts on this line. The module is at line 0."""
        offset = self.recording.offsets.get(file)
        return offset is not None and _has_any(activity.functions, offset, range(line, line + 1))

    def sees_unrun(self, activity: Activity, file: str) -> bool:
        """Whether it can depend on a line of `file` that it was not seen to run."""
        return activity.is_opaque or file in activity.files_read or file in self.recording.unprobed

    def _find_reaching(self, file: str, lines: range) -> list[int]:
        return [
            position
            for position, test in enumerate(self._tests)
            if self.runs(test, file, lines) or self.sees_unrun(test, file)
        ]

    # State.

    def readers(self, names: Iterable[str]) -> set[int]:
        """The tests that can read state of one of these names."""
        return set[int]().union(*map(self._readers_of, names))

    def readers_after(self, tests: Collection[int], names: Iterable[str]) -> set[int]:
        """The readers that come later than the first of these tests."""
        first = min(tests, default=0)
        return {test for test in self.readers(names) if test > first}

    def _direct_readers(self, names: Iterable[str]) -> set[int]:
        """Without those that could only reach the state through `getattr` and its like."""
        return self.readers(name for name in names if not is_reflection(name))

    def _find_readers(self, name: str) -> Collection[int]:
        if name == ANYTHING:
            return self.everything
        entering = (self._entering.get(probe, ()) for probe in self._functions_naming.get(name, ()))
        return set(self._tests_naming.get(name, ())).union(*entering)

    def is_named(self, name: str) -> bool:
        """Whether any function or test of the project uses this name."""
        probes = self._functions_naming.get(name, ())
        return name in self._tests_naming or any(self.recording.functions[p].owner for p in probes)

    @cached_property
    def _entering(self) -> dict[int, list[int]]:
        return _inverted(enumerate(test.functions for test in self._tests))

    @cached_property
    def _functions_naming(self) -> dict[str, list[int]]:
        return _inverted((probe, one.names) for probe, one in self.recording.functions.items())

    @cached_property
    def _tests_naming(self) -> dict[str, list[int]]:
        return _inverted(enumerate(test.names for test in self._tests))

    def changed_by(self, tests: Collection[int]) -> set[str]:
        """The names of the state that these tests changed in the baseline."""
        chosen = set(tests)
        changes = zip(self.recording.changes, self._writers)
        return set[str]().union(
            *(c.names for c, writers in changes if not chosen.isdisjoint(writers))
        )

    def hidden_from(self, tests: Collection[int]) -> set[str]:
        """The names of the state in which a change by these tests could not be seen."""
        chosen = set(tests)
        return {
            name for name in self.recording.hidden if not chosen.isdisjoint(self._readers_of(name))
        }

    @cached_property
    def _writers(self) -> list[list[int]]:
        """For each change, the tests of its range that name the state.

        If none does, they are those that can reach it by reflection, or else all of them.
        """
        found = []
        for start, stop, names, _ in self.recording.changes:
            tests = list(range(start, stop))
            if len(tests) > 1 and ANYTHING not in names:
                direct = self._direct_readers(names)
                naming = direct.intersection(tests) or self.readers(names).intersection(tests)
                tests = sorted(naming) or tests
            found.append(tests)
        return found

    @cached_property
    def _dependencies(self) -> list[_Dependency]:
        changes_of = _inverted(enumerate(change.names for change in self.recording.changes))
        changes_of.pop(ANYTHING, None)
        names_of = _inverted((name, [tuple(changes)]) for name, changes in changes_of.items())
        found = [
            _Dependency(
                names=names,
                writers=sorted({test for change in changes for test in self._writers[change]}),
                readers=self.readers(names),
                is_cache=self._is_cache([self.recording.changes[change] for change in changes]),
            )
            for changes, names in names_of.items()
        ]
        hidden = ((name, [frozenset(self._readers_of(name))]) for name in self.recording.hidden)
        for users, names in _inverted(hidden).items():
            found.append(_Dependency(names, sorted(users), users, len(users) > _RARE_CHANGES))
        return [dependency for dependency in found if dependency.readers]

    @staticmethod
    def _is_cache(changes: Sequence[RecordedChange]) -> bool:
        is_frequent = len({change.start for change in changes}) > _RARE_CHANGES
        return is_frequent or all(change.is_cache for change in changes)

    def with_prerequisites(self, tests: Iterable[int], file: str | None = None) -> list[int]:
        """These tests in the suite's order, with the earlier ones whose changes they can read.

        A test that passes by itself, and fails only for a mutant, proves the kill with no cache
        filled, and without the state that it does not name. But to show that a mutant of `file`
        survives, the caches that this file reads must be as in the suite, or its code may take
        another path.
        """
        closure = self._closure(frozenset(tests), file)
        last = max(self.need_all_earlier.intersection(closure), default=0)
        return sorted({*range(last), *closure}) if last else closure

    def _find_closure(self, tests: frozenset[int], file: str | None) -> list[int]:
        dependencies = self._dependencies_for(file)
        needed, new = set(tests), set(tests)
        while new:
            earlier: set[int] = set()
            for _, writers, readers, _ in dependencies:
                last_reader = max(new.intersection(readers), default=0)
                earlier.update(writers[: bisect_left(writers, last_reader)])
            new = earlier - needed
            needed |= new
        return sorted(needed)

    def _find_dependencies_for(self, file: str | None) -> list[_Dependency]:
        if file is None:
            lasting = (one for one in self._dependencies if not one.is_cache)
            return [one._replace(readers=self._direct_readers(one.names)) for one in lasting]
        functions = (one for one in self.recording.functions.values() if one.file == file)
        read = set[str]().union(*(function.names for function in functions if function.owner))
        return [
            one for one in self._dependencies if not one.is_cache or not read.isdisjoint(one.names)
        ]

    # Choosing.

    def likely_killers(
        self, known: Sequence[int], others: Iterable[int], seconds: float
    ) -> list[int]:
        """The known killers, and then as many others as fit in the time, each after its needs."""
        chosen: dict[int, None] = {}
        for test in (*known, *others):
            if test in chosen or test not in known and self._seconds[test] > seconds:
                continue
            more = [one for one in self.with_prerequisites([test]) if one not in chosen]
            if test in known or self.seconds_alone(more) <= seconds:
                seconds -= 0 if test in known else self.seconds(more)
                chosen.update(dict.fromkeys(more))
        return list(chosen)

    def users(self, names: Collection[str]) -> list[int]:
        """The readers of those names that fewest tests read, since they say most."""
        readers = [sorted(self._readers_of(name)) for name in sorted(names)]
        return min(filter(None, readers), key=lambda tests: len(tests), default=[])

    def in_few_functions(self, known: Sequence[int], others: Iterable[int]) -> list[int]:
        """Those of the others that are in the same few files and functions, the narrowest first."""
        files: set[str] = set()
        functions: set[str] = set()
        chosen = []
        for position in (*known, *self.narrowest_first(others)):
            file, function = self._tests[position].file, _function_of(self._tests[position])
            if len(files | {file}) <= _FEW_FILES and len(functions | {function}) <= _FEW_FUNCTIONS:
                files.add(file)
                functions.add(function)
                chosen.append(position)
        return chosen

    def varied(self, tests: Iterable[int], file: str, lines: range) -> list[int]:
        """One test for each path through these lines, then a case of each test function in turn.

        Within each round, the quickest come first.
        """
        offset = self.recording.offsets.get(file, 0)
        seen: Counter[object] = Counter()
        turns = {}
        for position in sorted(tests, key=self._seconds.__getitem__):
            test = self._tests[position]
            start, stop = (
                bisect_left(test.statements, offset + n) for n in (lines.start, lines.stop)
            )
            path, function = test.statements[start:stop].tobytes(), _function_of(test)
            turns[position] = seen[path] and 1 + seen[function]
            seen[path] += 1
            seen[function] += 1
        return sorted(turns, key=turns.__getitem__)

    def checkpoints(self, tests: Sequence[int], seconds_apart: float) -> set[int]:
        """Where to compare the state: at the end, and before a gap in the tests if there is time."""
        found, since = set(tests[-1:]), seconds_apart
        for test, following in zip(tests, tests[1:]):
            since += self._seconds[test]
            if following != test + 1 and since >= seconds_apart:
                found.add(test)
                since = 0
        return found

    def narrowest_first(self, tests: Iterable[int]) -> list[int]:
        """A test that runs few functions is about those, and so the best place for an assertion."""
        return sorted(tests, key=lambda test: len(self._tests[test].functions))


def _function_of(test: RecordedTest) -> str:
    return test.id.partition("[")[0]


def _has_any(probes: array[int], offset: int, lines: range) -> bool:
    index = bisect_left(probes, offset + lines.start)
    return index < len(probes) and probes[index] < offset + lines.stop


def _inverted(pairs: Iterable[tuple[_Key, Iterable[_Value]]]) -> dict[_Value, list[_Key]]:
    keys_of = defaultdict(list)
    for key, values in pairs:
        for value in values:
            keys_of[value].append(key)
    return dict(keys_of)
