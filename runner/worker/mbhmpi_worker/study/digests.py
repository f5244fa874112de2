"""Makes a value comparable between two forks, without running any of the project's code."""

from __future__ import annotations

import io
import re
from collections import deque
from enum import Enum
from itertools import islice
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CodeType,
    CoroutineType,
    FunctionType,
    GeneratorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

# Stands for a variable or an attribute that has no value.
UNSET = object()
# By the ids of the types, since a metaclass may make another type unhashable.
SCALARS = frozenset(map(id, (type(None), bool, int, float, complex, str, bytes)))
ADDRESS = re.compile(r"0x[0-9a-f]{6,}")

_MOST_PARTS = 200
_MOST_SHOWN = 60
_MOST_SHOWN_ITEMS = 6
_NAMED = (type, FunctionType, BuiltinFunctionType)
_SEQUENCES = (list, tuple, deque)
_PLAIN_BASES = (int, float, str, bytes)
# The state of their objects changes by itself.
_BUSY_MODULES = {"_asyncio", "_queue", "asyncio", "concurrent", "logging", "queue", "threading"}
_VALUE_MODULES = {"datetime", "decimal", "fractions", "uuid", "pathlib", "re", "ipaddress"}


class Digest:
    """Reads a value breadth first, private parts too, up to a limit."""

    def __init__(self, value: object, area: str) -> None:
        # Whether the value is of a kind whose state cannot be read.
        self.is_opaque = False
        self._parts: list[Any] = [value]
        tokens: list[object] = []
        seen: dict[int, int] = {}
        for number, part in enumerate(islice(self._parts, _MOST_PARTS)):
            if id(type(part)) in SCALARS:
                token = _scalar_token(part)
                # A temporary file has another name each time.
                tokens.append(token.rpartition("/")[2] if area in token else token)
            elif seen.setdefault(id(part), number) != number and type(part) is not tuple:
                tokens.append(seen[id(part)])
            else:
                tokens.append((type(part).__name__, self._open(part, is_root=number == 0)))
        self.number = hash(tuple(tokens))

    def _open(self, value: Any, is_root: bool) -> object:
        """Adds what the value holds to the parts, and gives a token for the rest."""
        kind, parts = type(value), self._parts
        if issubclass(kind, (*_NAMED, ModuleType, CodeType)):
            return shown(value)
        if str(kind.__module__).partition(".")[0] in _BUSY_MODULES:
            self.is_opaque |= is_root
            return None
        if issubclass(kind, PurePath):
            parts.append(str(value))
            return None
        if kind is MethodType:
            parts += value.__func__, value.__self__
            return None
        if kind is GeneratorType or kind is CoroutineType:
            frame = value.gi_frame if kind is GeneratorType else value.cr_frame
            parts.append(frame and dict(frame.f_locals))
            return value.__qualname__
        token = self._open_built_in(value)
        attributes = stored_attributes(value)
        parts += attributes.values()
        if token is None and not attributes and kind is not object:
            token = _native_repr(value)
            self.is_opaque |= is_root and token is None and "__new__" in vars(kind)
        self.is_opaque |= is_root and isinstance(value, io.IOBase) and token is None
        return token, tuple(attributes)

    def _open_built_in(self, value: Any) -> object:
        kind, room = type(value), max(0, _MOST_PARTS - len(self._parts))
        if issubclass(kind, dict):
            for pair in list(islice(dict.items(value), room)):
                self._parts += pair
            return dict.__len__(value)
        for base in _SEQUENCES:
            if issubclass(kind, base):
                self._parts += list(islice(base.__iter__(value), room))
                return base.__len__(value)
        if kind is set or kind is frozenset:
            return frozenset(map(shown, list(value)))
        for plain in _PLAIN_BASES:
            if issubclass(kind, plain):
                return plain.__repr__(value)
        if issubclass(kind, BaseException):
            self._parts += value.args, value.__cause__
            return value.__suppress_context__
        if kind in (io.StringIO, io.BytesIO):
            return value.closed or value.getvalue()
        return None


def _scalar_token(value: Any) -> str:
    try:
        text = repr(value)
    except ValueError:  # An integer has too many digits.
        return hex(value)
    return ADDRESS.sub("0x", text) if "0x" in text else text


def _native_repr(value: object) -> str | None:
    """What a type that is written in C says of its value, if that is more than an address."""
    if not isinstance(type(value).__repr__, WrapperDescriptorType):
        return None
    try:
        text = repr(value)
    except Exception:  # noqa: BLE001
        return None
    return None if ADDRESS.search(text) else text


def stored_attributes(value: object) -> dict[str, object]:
    """Those in an object's dictionary and in its slots."""
    try:
        attributes = dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError, ValueError):
        attributes = {}
    for kind in type(value).__mro__:
        if "__slots__" in vars(kind):
            for name, slot in vars(kind).items():
                if type(slot) is MemberDescriptorType:
                    attributes[name] = _in_slot(slot, value)
    return attributes


def _in_slot(slot: MemberDescriptorType, value: object) -> object:
    try:
        return slot.__get__(value)
    except AttributeError:
        return UNSET


def shown(value: Any, depth: int = 0) -> str:
    """A short text for a person. An object of the project's is shown as `<Class>`."""
    kind = type(value)
    if id(kind) in SCALARS:
        text = _scalar_token(value)
    elif value is UNSET:
        text = "unset"
    elif value is ...:
        text = "..."
    elif issubclass(kind, _NAMED):
        text = value.__name__
    elif issubclass(kind, Enum):
        text = f"{kind.__name__}.{value._name_}"
    elif kind in (list, tuple, set, frozenset, dict) and depth < 2:
        text = _shown_container(value, depth + 1)
    elif kind is bytearray or str(kind.__module__).partition(".")[0] in _VALUE_MODULES:
        text = ADDRESS.sub("0x", repr(value))
    else:
        text = f"<{kind.__name__}>"
    return text if len(text) <= _MOST_SHOWN else text[: _MOST_SHOWN - 1] + "…"


def _shown_container(value: Any, depth: int) -> str:
    if not value:
        return repr(value)
    keys = list(islice(value, _MOST_SHOWN_ITEMS))
    items = [shown(key, depth) for key in keys]
    if type(value) is dict:
        items = [f"{item}: {shown(value[key], depth)}" for item, key in zip(items, keys)]
    elif isinstance(value, (set, frozenset)):
        items.sort()
    text = ", ".join(items + ["…"] * (len(value) > len(keys)))
    if type(value) is tuple:
        return f"({text},)" if len(value) == 1 else f"({text})"
    return f"[{text}]" if type(value) is list else f"{{{text}}}"
