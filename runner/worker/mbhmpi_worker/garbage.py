"""Keeps the garbage collector from searching where it would find nothing."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

_ALLOCATIONS_PER_COLLECTION = 50_000


def collect_seldom() -> tuple[int, ...]:
    """For imports: nearly all that they make stays alive, so the collector would find nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION, *usual[1:])
    return usual


def collect_as_usual(usual: tuple[int, ...]) -> None:
    # The project may have set its own threshold.
    if gc.get_threshold()[0] == _ALLOCATIONS_PER_COLLECTION:
        gc.set_threshold(*usual)


@contextlib.contextmanager
def few_collections() -> Iterator[None]:
    usual = collect_seldom()
    yield
    collect_as_usual(usual)


def thaw_for_searches() -> None:
    """Objects that are frozen would be hidden from a search such as gevent's."""

    def thawing(search: Callable[..., Any]) -> Any:
        @wraps(search)
        def thaw_and_search(*given: Any, **named: Any) -> Any:
            gc.unfreeze()
            return search(*given, **named)

        return thaw_and_search

    gc.get_objects = thawing(gc.get_objects)
