"""The worker's copy of the project: the only place where a mutant is written.

A mutant that is really on disk needs no import hook, so child processes, `inspect.getsource` and
any test command see it. The command's sandbox keeps the copy, and the worker asks it for changes.
"""

from __future__ import annotations

import os

from .protocol import Link, Setup


class ProjectCopy:
    def __init__(self, setup: Setup, link: Link) -> None:
        self._root, self._link = setup.copy, link
        self._shown: dict[str, bytes] = {}
        self.sources: dict[str, bytes] = {}
        for name in setup.sources:
            with open(self.path(name), "rb") as source:
                self.sources[name] = source.read()

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._root, name))

    def show(self, contents: dict[str, bytes]) -> None:
        """Gives these source files these contents, and all others their own."""
        if contents != self._shown:
            self._ask({"show": {name: text.decode("latin-1") for name, text in contents.items()}})
            self._shown = contents

    def keep_present_files(self) -> None:
        """Makes the files as they are now the ones that `restore` goes back to."""
        self._ask("keep")

    def restore(self) -> None:
        """Undoes what a test run did to the files, so that it cannot sway the next verdict."""
        self._ask("restore")

    def take_refusal(self) -> str | None:
        """The first path that a test was not allowed to write since the last call."""
        return self._ask("take_refusal")

    def _ask(self, request: object) -> str | None:
        self._link.send("copy", request)
        answer: str | None = self._link.receive()
        return answer
