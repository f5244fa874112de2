"""The lines of JSON between a worker and the command. runner/src/protocol.rs is the other end."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple


class Setup(NamedTuple):
    # The worker's number, from zero.
    number: int
    root: str
    # The worker's own directory, the copy of the project, and the directory that holds both.
    home: str
    copy: str
    area: str
    temporary: str
    sources: list[str]
    arguments: list[str]
    has_command: bool

    def databases(self, user: str) -> str:
        """A path after which one of the worker's processes names its test databases."""
        return os.path.join(self.temporary, f"mbhmpi{self.number}{user}")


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
        line = json.dumps({kind: body}, ensure_ascii=False, default=list) + "\n"
        self._replies.write(line.encode(errors="replace"))
        self._replies.flush()

    def close(self) -> None:
        self._requests.close()
        self._replies.close()
