"""Which files are the project's, and the hook through which their code is loaded."""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable, Collection, Iterator
from functools import cache
from importlib.machinery import SourceFileLoader
from os.path import isabs
from types import CodeType, ModuleType
from typing import Any, cast

from ..redirect import real_path
from .probes import Probes


class Project:
    def __init__(self, copy: str, sources: Collection[str]) -> None:
        self.sources = frozenset(sources)
        self._copy = copy + os.sep
        # While this is set, the project's modules are compiled with probes.
        self.probes: Probes | None = None
        # The marshalled code for the first import of some files, by their paths.
        self.compiled: dict[str, bytes] = {}
        self.name_of = cache(self._find_name)

    def _find_name(self, file: str) -> str | None:
        """The name from the project's root of a file that is in it."""
        path = real_path(file) + os.sep if isabs(file) else ""
        is_inside = path.startswith(self._copy) and "site-packages" not in path[len(self._copy) :]
        return path[len(self._copy) : -1] if is_inside else None

    def owns(self, file: str) -> bool:
        return self.name_of(file) is not None or file.startswith("<doctest ")

    def modules(self) -> dict[str, ModuleType]:
        """Those that are imported."""
        return {name: module for name, module, file in _loaded_modules() if self.owns(file)}

    def loaded_files(self) -> set[str]:
        return {name for _, _, file in _loaded_modules() if (name := self.name_of(file))}

    def watch_imports(self, before_import: Callable[[str], None]) -> None:
        """Has `before_import` called with a file's name before any code of the project is read."""
        usual: Any = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, module: str) -> CodeType | None:
            name = self.name_of(loader.path)
            if name is not None:
                before_import(name)
            # A loader with a compiler of its own, such as a type checker's, keeps it.
            if name and type(loader).source_to_code is SourceFileLoader.source_to_code:
                if self.probes:
                    content = loader.get_data(loader.path)
                    return self.probes.compile(content, loader.path, name, name in self.sources)
                if loader.path in self.compiled:
                    return cast(CodeType, marshal.loads(self.compiled.pop(loader.path)))
            code: CodeType | None = usual(loader, module)
            return code

        SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]


def namespace_of(module: object) -> dict[str, Any]:
    """Unlike `vars`, this does not wake a lazy module."""
    namespace: dict[str, Any] = object.__getattribute__(module, "__dict__")
    return namespace


def module_files() -> dict[str, str]:
    """The file of each imported module, in the order of their import."""
    return {name: file for name, _, file in _loaded_modules()}


def _loaded_modules() -> Iterator[tuple[str, ModuleType, str]]:
    # A thread, or the callback of a weak reference, may remove one at any time.
    for name, module in sys.modules.copy().items():
        file = (
            namespace_of(module).get("__file__") if issubclass(type(module), ModuleType) else None
        )
        if isinstance(file, str):
            yield name, module, file
