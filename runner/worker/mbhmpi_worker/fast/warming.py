"""Work that every fork would repeat, and that no test can tell was done beforehand or put off."""

from __future__ import annotations

import contextlib
import gc
import importlib
import re
import warnings
from collections.abc import Iterator
from typing import Any

_ALLOCATIONS_PER_SWEEP = 50_000


def import_doctest(config: Any) -> None:
    """pytest imports it, with pdb and unittest, only once it collects."""
    if getattr(config.known_args_namespace, "doctestmodules", False):
        importlib.import_module("doctest")


@contextlib.contextmanager
def few_sweeps() -> Iterator[None]:
    """For collection: nearly all that it makes stays alive, so the collector would find nothing."""
    usual = gc.get_threshold()
    raised = (_ALLOCATIONS_PER_SWEEP, *usual[1:])
    gc.set_threshold(*raised)
    yield
    # The project may have set its own.
    if gc.get_threshold() == raised:
        gc.set_threshold(*usual)


def cached_patterns() -> list[tuple[str | bytes, int]]:
    keys = list(getattr(re, "_cache", ()))
    return [(pattern, int(flags)) for kind, pattern, flags in keys if kind in (str, bytes)]


def compile_patterns(patterns: list[tuple[str | bytes, int]]) -> None:
    """Fills the cache of `re`, but not with a pattern whose warning a test may be waiting for."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for pattern, flags in patterns:
            with contextlib.suppress(Warning):
                re.compile(pattern, flags)
