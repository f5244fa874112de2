"""A verdict as a way of running tests gives it, before it has been checked."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from .protocol import Verdict


class Finding(NamedTuple):
    verdict: Verdict
    # For a kill or a timeout: what must pass with no mutant, unless that has been seen already.
    check: Hashable = None
    # The baseline's time for the killer, or for the tests that run a survivor's line.
    floor_seconds: float = 0
    # For a survivor: whether only a new process can be sure.
    needs_new_process: bool = False


class ForksFailed(Exception):
    """A fork server did not start, or has ended. The argument says why."""
