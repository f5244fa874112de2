"""Writes values as code that means the same in one test file."""

from __future__ import annotations

import builtins
import datetime as dt
import math
import re
import sys
from collections import OrderedDict
from decimal import Decimal
from enum import Enum
from types import ModuleType
from typing import Any
from uuid import UUID

from ..session.project import namespace_of

_MOST_ITEMS = 12
_MOST_DEPTH = 3
_MOST_DIGITS = 10**30
_TIMES = (dt.date, dt.datetime, dt.time, dt.timedelta, dt.timezone)
_TIME_CLASS = re.compile(r"datetime\.(\w+)")


class Unspellable(Exception):
    """A test could not write the value, or should not."""


class Spelling:
    def __init__(self, module: dict[str, Any], variables: dict[str, Any], quote: str) -> None:
        self._module, self._variables, self._quote = module, variables, quote
        self._names: dict[int, str] | None = None
        # What the code that has been spelled since the last `take_imports` needs.
        self._imports: list[str] = []

    def take_imports(self) -> list[str]:
        imports, self._imports = self._imports, []
        return imports

    def of_value(self, value: Any, depth: int = 0) -> str:
        """Code for something that equals the value. The order of a set is left out."""
        kind = type(value)
        if value is None or kind is bool:
            return repr(value)
        if issubclass(kind, Enum):
            if not str(value._name_).isidentifier():
                raise Unspellable
            return f"{self.of_class(kind)}.{value._name_}"
        if issubclass(kind, type):
            return self.of_class(value)
        if issubclass(kind, (str, bytes)):
            return self._of_text(value)
        if issubclass(kind, int) and abs(int.__int__(value)) < _MOST_DIGITS:
            return int.__repr__(value)
        if issubclass(kind, float) and math.isfinite(value):
            return float.__repr__(value)
        if kind in (Decimal, UUID):
            return f"{self.of_class(kind)}({self._of_text(str(value))})"
        if kind in _TIMES:
            if type(getattr(value, "tzinfo", None)) not in (type(None), dt.timezone):
                raise Unspellable
            return _TIME_CLASS.sub(lambda name: self.of_class(getattr(dt, name[1])), repr(value))
        if kind in (list, set, frozenset, dict, OrderedDict) or issubclass(kind, tuple):
            if len(value) > _MOST_ITEMS or depth == _MOST_DEPTH:
                raise Unspellable
            return self._of_container(value, depth + 1)
        raise Unspellable

    def _of_container(self, value: Any, depth: int) -> str:
        items = [self.of_value(item, depth) for item in value]
        if isinstance(value, dict):
            values = [self.of_value(item, depth) for item in value.values()]
            return "{" + ", ".join(map("{}: {}".format, items, values)) + "}"
        if isinstance(value, (set, frozenset)):
            return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
        if isinstance(value, list):
            return f"[{', '.join(items)}]"
        return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"

    def _of_text(self, value: str | bytes) -> str:
        text = str.__repr__(value) if isinstance(value, str) else bytes.__repr__(value)
        prefix = "b" if isinstance(value, bytes) else ""
        content = text[len(prefix) + 1 : -1]
        is_free = "'" not in content and '"' not in content
        return f"{prefix}{self._quote}{content}{self._quote}" if is_free else text

    def name_of(self, value: object) -> str | None:
        """A public name that the test file has for this very object."""
        if self._names is None:
            public = (item for item in self._module.items() if item[0][0].isalpha())
            self._names = {id(one): name for name, one in public if name not in self._variables}
        return self._names.get(id(value))

    def of_class(self, kind: type) -> str:
        name = kind.__name__
        if self._variables.get(name) is kind or vars(builtins).get(name) is kind:
            return name
        if own := self.name_of(kind):
            return own
        if name.startswith("_"):
            raise Unspellable
        for alias, module in self._module.items():
            is_usable = isinstance(module, ModuleType) and alias[0].isalpha()
            if is_usable and alias not in self._variables and _exports(module, kind):
                return f"{alias}.{name}"
        parts = str(kind.__module__).split(".")
        for home in (".".join(parts[: end + 1]) for end in range(len(parts))):
            is_taken = name in self._module or name in self._variables
            if is_taken or home == "builtins" or home.rpartition(".")[2].startswith("_"):
                break
            if home in sys.modules and _exports(sys.modules[home], kind):
                self._imports.append(f"from {home} import {name}")
                return name
        raise Unspellable


def _exports(module: ModuleType, kind: type) -> bool:
    """A module that merely imports the class for its own use does not count."""
    namespace = namespace_of(module)
    is_home = f"{kind.__module__}.".startswith(f"{namespace.get('__name__')}.")
    return is_home and namespace.get(kind.__name__) is kind
