"""The output directory: an extract for each source, and the list of those that failed."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Store:
    directory: Path

    @property
    def failure_list(self) -> Path:
        return self.directory / "failed.txt"

    def path_of(self, source: str) -> Path:
        """A readable name, with a digest so that no two sources share it."""
        # Only the last two parts are shown, as the start of a URL may hold a password.
        words = re.findall(r"[A-Za-z0-9]+", " ".join(source.rstrip("/").split("/")[-2:]))
        digest = hashlib.sha256(source.encode()).hexdigest()[:12]
        return self.directory / ("-".join([*words, digest])[-100:].lstrip("-") + ".mbx")

    def read(self, source: str) -> bytes | None:
        path = self.path_of(source)
        return path.read_bytes() if path.exists() else None

    def write(self, source: str, extract: bytes) -> None:
        write_whole(self.path_of(source), extract)

    def remove_partial_files(self) -> None:
        for path in self.directory.glob(f".*.{os.getpid()}"):
            path.unlink(missing_ok=True)

    def check_failure_list(self) -> None:
        """Refuses a file of that name that is not sources, each under a comment."""
        if self.failure_list.exists():
            lines = self.failure_list.read_bytes().splitlines()
            if len(lines) % 2 or not all(line.startswith(b"# ") for line in lines[::2]):
                raise ValueError(f"{self.failure_list} is not ours, and would be overwritten")

    def list_failures(self, causes: Mapping[str, str]) -> None:
        """Writes them as a list of sources, so that the file can be the next run's input."""
        if not causes:
            self.failure_list.unlink(missing_ok=True)
            return
        entries = (f"# {cause}\n{source}\n" for source, cause in sorted(causes.items()))
        write_whole(self.failure_list, "".join(entries).encode())


def write_whole(path: Path, content: bytes) -> None:
    """A run resumes by the files that exist, so none may exist half written."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
