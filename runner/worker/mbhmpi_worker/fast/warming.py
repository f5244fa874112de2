"""Work that every fork would repeat, and that no test can tell was done beforehand."""

from __future__ import annotations

import contextlib
import importlib
import re
import warnings
from typing import Any


def import_doctest(config: Any) -> None:
    """pytest imports it, with pdb and unittest, only once it collects."""
    if getattr(config.known_args_namespace, "doctestmodules", False):
        importlib.import_module("doctest")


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
