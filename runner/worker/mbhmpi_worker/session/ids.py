"""Ids by which the worker can ask for a test, whatever the framework calls it."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Sequence


def unique(ids: Sequence[str]) -> list[str]:
    """Two tests can have one id, as when a file is named twice."""
    seen: Counter[str] = Counter()
    found = []
    for test in ids:
        found.append(f"{test} ({seen[test] + 1})" if seen[test] else test)
        seen[test] += 1
    return found


def as_known(ids: Sequence[str], known: Sequence[str]) -> list[str]:
    """A case whose id holds the time or a random number gets the id that it had before."""
    present, expected = set(ids), set(known)
    missing: defaultdict[str, deque[str]] = defaultdict(deque)
    for test in known:
        if test not in present:
            missing[test.partition("[")[0]].append(test)

    def renamed(test: str) -> str:
        earlier = None if test in expected else missing.get(test.partition("[")[0])
        return earlier.popleft() if earlier else test

    return list(map(renamed, ids))
