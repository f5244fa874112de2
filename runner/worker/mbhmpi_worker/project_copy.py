"""The worker's copy of the project: the only place where a mutant is written.

A mutant that is really on disk needs no import hook, so child processes, `inspect.getsource` and
any test command see it, and whatever it does to the files around it is done to copies.
"""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterator

from .protocol import Setup

_LEFT_OUT = {".git", ".hg", ".mbhmpi", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_MARK_OF_MUTMUT = "mutmut-stats.json"
_LINKED = {"node_modules", ".tox", ".nox"}
_MARKS_OF_LINKED = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_LARGEST_FILE = 64 << 20
# Data is what git ignores, and what a link out of the project leads to. Only small data is copied.
_LARGEST_DATA_FILE = 256 << 10
_DATA_BYTES = 16 << 20
_ENTRIES_OF_DATA_TREE = 1000


class ProjectCopy:
    def __init__(self, setup: Setup) -> None:
        self._root, self._copy, self._temporary = setup.root, setup.copy, setup.temporary
        self._area = area_of(setup)
        self.sources: dict[str, bytes] = {}
        self._ignored = {os.path.normpath(os.path.join(setup.root, n)) for n in setup.ignored}
        self._around_sources: set[str] = set()
        for name in setup.sources:
            path = os.path.normpath(os.path.join(setup.root, name))
            with open(path, "rb") as source:
                self.sources[name] = source.read()
            while path not in self._around_sources:
                self._around_sources.add(path)
                path = os.path.dirname(path)
        self._source_names = {self.path(name): name for name in self.sources}
        # Where each link leads, and what each copied file is a copy of.
        self._links: dict[str, str] = {}
        self._originals: dict[str, str] = {}
        self._data_bytes_left, self._data_entries_left = _DATA_BYTES, 0
        self._add(setup.root, setup.copy, is_data=False)
        self._link_surroundings(setup.top)
        self._shown: dict[str, bytes] = {}
        self._clock = 1_000_000_000
        self._stamps: dict[str, tuple[int, ...]] = {}

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._copy, name))

    def _link_surroundings(self, top: str) -> None:
        """Makes the rest of the repository reachable by `..`, as pytest and tests expect."""
        original, copy = self._root, self._copy
        while original != top:
            original, copy = os.path.dirname(original), os.path.dirname(copy)
            for name in set(os.listdir(original)) - set(os.listdir(copy)) - _LEFT_OUT:
                self._link(os.path.join(original, name), os.path.join(copy, name))

    def _add(self, original: str, copy: str, is_data: bool) -> None:
        if original in self._ignored and not is_data:
            is_data, self._data_entries_left = True, _ENTRIES_OF_DATA_TREE
        if os.path.islink(original):
            self._add_link(os.path.realpath(original), copy, is_data)
        elif not os.access(original, os.R_OK):
            return
        elif original not in self._around_sources and self._is_too_large(original, is_data):
            self._link(original, copy)
        elif os.path.isdir(original):
            names = set(os.listdir(original)) - _LEFT_OUT
            if original == self._root or _MARK_OF_MUTMUT not in names:
                os.makedirs(copy)
                for name in sorted(names):
                    self._add(os.path.join(original, name), os.path.join(copy, name), is_data)
        elif os.path.isfile(original):
            shutil.copy2(original, copy)
            self._originals[copy] = original

    def _add_link(self, target: str, link: str, is_data: bool) -> None:
        if (target + os.sep).startswith(self._root + os.sep):
            target = self._copy + target[len(self._root) :]
        elif not is_data and (os.path.isfile(target) or os.path.isdir(target)):
            # It stays a link out of the project, but to a copy that a mutant may damage.
            folder = os.path.join(self._area, f"outside-{len(self._links)}")
            os.makedirs(folder)
            original, target = target, os.path.join(folder, os.path.basename(target) or "root")
            self._data_entries_left = _ENTRIES_OF_DATA_TREE
            self._add(original, target, is_data=True)
        self._link(target, link)

    def _link(self, target: str, link: str) -> None:
        os.symlink(target, link)
        self._links[link] = target

    def _is_too_large(self, path: str, is_data: bool) -> bool:
        """Whether to link this, in place of copying it for every worker."""
        if os.path.isdir(path):
            marks = (os.path.join(path, mark) for mark in _MARKS_OF_LINKED)
            if path != self._root and (
                os.path.basename(path) in _LINKED or any(map(os.path.exists, marks))
            ):
                return True
            if is_data:
                self._data_entries_left -= len(os.listdir(path))
            return is_data and self._data_entries_left < 0
        size = os.path.getsize(path)
        if not is_data or path.endswith(".py"):
            return size > _LARGEST_FILE
        if size > min(_LARGEST_DATA_FILE, self._data_bytes_left):
            return True
        self._data_bytes_left -= size
        return False

    def show(self, contents: dict[str, bytes]) -> None:
        """Gives these source files these contents, and all others their own."""
        restored = {name: self.sources[name] for name in self._shown}
        for name, content in {**restored, **contents}.items():
            if content is not self._shown.get(name):
                self._write(self.path(name), content)
        self._shown = contents

    def _write(self, path: str, content: bytes) -> None:
        if not os.path.realpath(path).startswith(self._area + os.sep):
            raise OSError(f"{path} leads out of the copy of the project")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            os.chmod(path, os.stat(path).st_mode | stat.S_IWUSR)
        # Emptying a file first would make ext4 flush it to the disk.
        with open(path, "r+b" if os.path.exists(path) else "wb") as file:
            file.write(content)
            file.truncate()
        # A .pyc is taken for current when the size and the second match, so no second is reused.
        self._clock += 2
        os.utime(path, (self._clock, self._clock))
        self._stamps[path] = _stamp(path)

    def keep_present_files(self) -> None:
        """Makes the files as they are now the ones that `restore` goes back to."""
        self._stamps = {path: _stamp(path) for path in _walk(self._area, self._temporary)}

    def restore(self, only_temporary: bool = False) -> None:
        """Undoes what a test run did to the files, so that it cannot sway the next verdict."""
        folders = (self._temporary,) if only_temporary else (self._area, self._temporary)
        intact = set()
        for path in _walk(*folders):
            if self._stamps.get(path) == _stamp(path):
                intact.add(path)
            elif os.path.isdir(path) and not os.path.islink(path):
                os.chmod(path, stat.S_IRWXU)
                shutil.rmtree(path, ignore_errors=True)
            else:
                os.unlink(path)
        for path in sorted(
            path for path in self._stamps.keys() - intact if path.startswith(folders)
        ):
            self._make_again(path)

    def _make_again(self, path: str) -> None:
        if path in self._links:
            os.symlink(self._links[path], path)
        elif path in self._source_names:
            name = self._source_names[path]
            self._write(path, self._shown.get(name, self.sources[name]))
        elif os.path.exists(self._originals.get(path, "")):
            shutil.copy2(self._originals[path], path)
        elif not self._stamps[path]:
            os.makedirs(path, exist_ok=True)
        if os.path.lexists(path):
            self._stamps[path] = _stamp(path)


def area_of(setup: Setup) -> str:
    """The directory that holds the copy, its surroundings and the copies of what it links to."""
    return os.path.join(setup.home, "copy")


def _walk(*directories: str) -> Iterator[str]:
    for directory in directories:
        os.makedirs(directory, exist_ok=True)
        for entry in list(os.scandir(directory)):
            if entry.name != "__pycache__":
                yield entry.path
                if entry.is_dir(follow_symlinks=False) and os.path.isdir(entry.path):
                    yield from _walk(entry.path)


def _stamp(path: str) -> tuple[int, ...]:
    """Empty for a directory, whose entries have stamps of their own."""
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        return ()
    return status.st_size, status.st_mtime_ns, status.st_mode
