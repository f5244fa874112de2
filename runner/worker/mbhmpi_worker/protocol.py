"""The lines of JSON between a worker and the command. runner/src/protocol.rs is the other end."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple


class Setup(NamedTuple):
    root: str
    # The top of the repository that the project is part of, or else its root.
    top: str
    copy: str
    temporary: str
    sources: list[str]
    pytest_arguments: list[str]
    command: str | None
    memory_bytes: int
    timeout_factor: float
    timeout_seconds: float


class Mutant(NamedTuple):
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
    # What the tests use that two runs at once would fight over.
    shared: str | None = None
    # Why every mutant needs a new process.
    slow_because: str | None = None


class Verdict(NamedTuple):
    status: str
    killed_by: str | None = None
    # What the verdict rests on, if that is less than what the baseline rests on.
    inputs: list[str] | None = None
    # It survives any suite for which a new baseline gives these same inputs.
    survives_on: list[str] | None = None


class Refusal(Exception):
    """No verdict on this project could be trusted. `cause` names a variant of the Rust enum."""

    def __init__(self, cause: str, detail: str) -> None:
        self.cause, self.detail = cause, detail


class Link:
    """Takes over stdin and stdout, so that the user's code cannot read or write them."""

    def __init__(self) -> None:
        self.requests = open(os.dup(0), "rb")  # noqa: SIM115
        self._replies = open(os.dup(1), "wb")  # noqa: SIM115
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        os.close(nothing)

    def receive(self) -> Any:
        line = self.requests.readline()
        if not line:
            raise SystemExit
        return json.loads(line)

    def send(self, kind: str, body: object) -> None:
        # Odd file names and test ids hold lone surrogates, which are not JSON.
        line = json.dumps({kind: body}, ensure_ascii=False) + "\n"
        self._replies.write(line.encode(errors="replace"))
        self._replies.flush()

    def close(self) -> None:
        self.requests.close()
        self._replies.close()
