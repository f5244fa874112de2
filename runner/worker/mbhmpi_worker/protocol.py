"""The lines of JSON between a worker and the command. runner/src/protocol.rs is the other end."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple


class Setup(NamedTuple):
    # The worker's number, from zero, and how many there are.
    number: int
    workers: int
    root: str
    # The worker's own directory, the copy of the project, and the directory that holds both.
    home: str
    copy: str
    area: str
    temporary: str
    sources: list[str]
    arguments: list[str]
    command: str | None
    # The further test commands that the hook has given some mutants.
    own_commands: list[str]
    ignore_failing: bool
    # Where to save the recording of the baseline. If the file exists, its baseline still stands.
    recording: str
    # Why the tests cannot run side by side, if an earlier start has shown that.
    conflict: str | None
    memory_bytes: int
    timeout_factor: float
    timeout_seconds: float


class Mutant(NamedTuple):
    number: int
    file: str
    start: int
    end: int
    replacement: list[int]
    # The mutant cannot matter until one of these lines runs.
    first_line: int
    last_line: int
    last_killer: str | None
    # The `survives_on` of its last verdict, if none of those inputs has changed.
    survived_on: list[str] | None
    command: str | None
    confirm: bool


class Ready(NamedTuple):
    inputs: list[str]
    # What the tests do that two runs at once would fight over.
    conflict: str | None = None
    # Why every mutant needs a new process.
    slow_because: str | None = None
    # The failing tests that are left out, and those that failed only at times.
    left_out: Sequence[str] = ()
    flaky: Sequence[str] = ()


class Verdict(NamedTuple):
    status: str
    killed_by: str | None = None
    # What went wrong, for a kill that no test made, and any write that was refused.
    reason: str | None = None
    # What the verdict rests on, if that is less than what the baseline rests on.
    inputs: list[str] | None = None
    # It survives any suite for which a new baseline gives these same inputs.
    survives_on: list[str] | None = None
    # Some of the tests that run a survivor's line, and how many there are.
    covering: Sequence[str] = ()
    covering_count: int = 0


class Refusal(Exception):
    """No verdict on this project could be trusted. `cause` names a variant of the Rust enum."""

    def __init__(self, cause: str, detail: str) -> None:
        self.cause, self.detail = cause, detail


class Link:
    """Takes over stdin and stdout, so that the user's code cannot read or write them."""

    def __init__(self) -> None:
        self._requests = open(os.dup(0), "rb")  # noqa: SIM115
        self._replies = open(os.dup(1), "wb")  # noqa: SIM115
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        os.close(nothing)

    def fileno(self) -> int:
        """The command sends nothing while it waits, so this is readable only once it has gone."""
        return self._requests.fileno()

    def receive(self) -> Any:
        line = self._requests.readline()
        if not line:
            raise SystemExit
        return json.loads(line)

    def send(self, kind: str, body: object) -> None:
        # Odd file names and test ids hold lone surrogates, which are not JSON.
        line = json.dumps({kind: body}, ensure_ascii=False) + "\n"
        self._replies.write(line.encode(errors="replace"))
        self._replies.flush()

    def close(self) -> None:
        self._requests.close()
        self._replies.close()
