"""The worker's copy of the project: the only place where a mutant is written.

A mutant that is really on disk needs no import hook, so child processes, `inspect.getsource` and
any test command see it, and whatever it does to the files around it is done to copies.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator

_LEFT_OUT = {".git", ".hg", ".mbhmpi", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_LINKED = {"node_modules", ".tox", ".nox"}
_MARKS_OF_LINKED = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_LARGEST_COPY = 64 << 20


class Mirror:
    def __init__(self, root: str, copy: str, temporary: str, sources: list[str]) -> None:
        self.root, self.copy, self._temporary = root, copy, temporary
        self._copy(root, copy)
        self.originals: dict[str, bytes] = {}
        for name in sources:
            with open(os.path.join(root, name), "rb") as source:
                self.originals[self.path(name)] = source.read()
        self._written: dict[str, bytes] = {}
        self._clock = 1_000_000_000
        self._stamps: dict[str, tuple[int, ...]] = {}

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.copy, name))

    def link_surroundings(self, top: str) -> None:
        """Makes the rest of the repository reachable by `..`, as pytest and tests expect."""
        original, copy = self.root, self.copy
        while original != top:
            original, copy = os.path.dirname(original), os.path.dirname(copy)
            for name in set(os.listdir(original)) - set(os.listdir(copy)) - _LEFT_OUT:
                os.symlink(os.path.join(original, name), os.path.join(copy, name))

    def _copy(self, original: str, copy: str) -> None:
        if os.path.islink(original):
            target = os.path.realpath(original)
            if target.startswith(self.root + os.sep):
                target = self.copy + target[len(self.root) :]
            os.symlink(target, copy)
        elif not os.access(original, os.R_OK):
            return
        elif original != self.root and _is_linked(original):
            os.symlink(original, copy)
        elif os.path.isdir(original):
            os.makedirs(copy)
            for name in set(os.listdir(original)) - _LEFT_OUT:
                self._copy(os.path.join(original, name), os.path.join(copy, name))
        elif os.path.isfile(original):
            shutil.copy2(original, copy)

    def show(self, contents: dict[str, bytes]) -> None:
        """Gives these source files these contents, and all others their own."""
        restored = {path: self.originals[path] for path in self._written}
        for path, content in {**restored, **contents}.items():
            if content is not self._written.get(path):
                self._write(path, content)
        self._written = contents

    def _write(self, path: str, content: bytes) -> None:
        if not os.path.realpath(path).startswith(self.copy + os.sep):
            raise OSError(f"{path} leads out of the copy of the project")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            os.chmod(path, os.stat(path).st_mode | 0o200)
        # Emptying a file first would make ext4 flush it to the disk.
        with open(path, "r+b" if os.path.exists(path) else "wb") as file:
            file.write(content)
            file.truncate()
        # A .pyc is taken for current when the size and the second match, so no second is reused.
        self._clock += 2
        os.utime(path, (self._clock, self._clock))
        self._stamps[path] = _stamp(path)

    def keep_present_files(self) -> None:
        """Makes the files as they are now the ones that `tidy` goes back to."""
        self._stamps = {path: _stamp(path) for path in self._walk(self.copy, self._temporary)}

    def tidy(self) -> None:
        """Undoes what a test run did to the files, so that it cannot sway the next verdict."""
        intact = set()
        for path in self._walk(self.copy, self._temporary):
            if self._stamps.get(path) == _stamp(path):
                intact.add(path)
            elif os.path.isdir(path) and not os.path.islink(path):
                os.chmod(path, 0o700)
                shutil.rmtree(path, ignore_errors=True)
            else:
                os.unlink(path)
        for path in sorted(self._stamps.keys() - intact):
            original = self.root + path[len(self.copy) :]
            if path in self.originals and not os.path.islink(original):
                self._write(path, self._written.get(path, self.originals[path]))
            elif os.path.lexists(path):
                self._stamps[path] = _stamp(path)
            elif path.startswith(self.copy) and os.path.lexists(original):
                self._copy(original, path)
                self._stamps[path] = _stamp(path)
            elif not self._stamps[path]:
                os.makedirs(path)

    def _walk(self, *directories: str) -> Iterator[str]:
        for directory in directories:
            os.makedirs(directory, exist_ok=True)
            for entry in list(os.scandir(directory)):
                if entry.name != "__pycache__":
                    yield entry.path
                    if entry.is_dir(follow_symlinks=False) and os.path.isdir(entry.path):
                        yield from self._walk(entry.path)


def _is_linked(path: str) -> bool:
    """Whether this is too large to copy for every worker, and unlikely to be written."""
    if not os.path.isdir(path):
        return os.path.getsize(path) > _LARGEST_COPY
    marks = (os.path.join(path, mark) for mark in _MARKS_OF_LINKED)
    return os.path.basename(path) in _LINKED or any(map(os.path.exists, marks))


def _stamp(path: str) -> tuple[int, ...]:
    """Empty for a directory, whose entries have stamps of their own."""
    status = os.lstat(path)
    is_directory = status.st_mode & 0o170000 == 0o040000
    return () if is_directory else (status.st_size, status.st_mtime_ns, status.st_mode)
