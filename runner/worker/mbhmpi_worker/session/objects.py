"""What one object holds, as far as a test could tell. `state` walks from object to object."""

from __future__ import annotations

import enum
import sys
from collections.abc import Collection, Iterable, Sequence
from gc import get_referents
from types import BuiltinFunctionType, CodeType, FunctionType, GetSetDescriptorType, ModuleType
from typing import Any, NamedTuple

from ..forks.compiling import interface_of
from .project import namespace_of

# What Python, unittest and the test frameworks note on modules and classes.
BOOKKEEPING = frozenset({
    *("__builtins__", "__loader__", "__spec__", "__warningregistry__", "__slotnames__"),
    *("__dict__", "__weakref__", "_abc_impl", "__firstlineno__", "__static_attributes__"),
    *("tearDown_exceptions", "_class_cleanups", "_classSetupFailed", "_name_sequence"),
})  # fmt: skip
# Native types whose `repr` tells all their state, and those of them that can change.
_TOLD_BY_REPR = {
    *("int", "float", "complex", "str", "bytes", "bytearray", "range", "slice", "Decimal"),
    *("date", "time", "datetime", "timedelta", "timezone", "ZoneInfo", "count", "UnionType"),
}
_CHANGE_UNSEEN = {"bytearray", "count"}
# Native types that show all their state to the garbage collector, and those that cannot change.
_CONSTANT = {
    *("tuple", "frozenset", "method", "property", "classmethod", "staticmethod", "mappingproxy"),
    *("itemgetter", "attrgetter", "methodcaller", "method-wrapper", "GenericAlias"),
    *("builtin_function_or_method", "builtin_method", "dict_keys", "dict_values", "dict_items"),
}
_TOLD_BY_REFERENTS = {
    *("object", "list", "set", "deque", "cell", "partial", "_lru_cache_wrapper", "_local"),
    *("SimpleNamespace", *_CONSTANT),
}
_STATELESS = {
    *("_abc_data", "getset_descriptor", "member_descriptor", "wrapper_descriptor", "_tuplegetter"),
    *("method_descriptor", "classmethod_descriptor", "TypeVar", "ParamSpec", "TypeVarTuple"),
    *("TypeAliasType", "Union", "ReferenceType", "weakref", "lock", "RLock", "ContextVar"),
    *("Struct", "NotImplementedType", "ellipsis", "tzinfo", "Generic", "NoDefaultType", "code"),
    *("ProxyType", "CallableProxyType", "_localdummy", "traceback", "frame"),
    # The cache that owns one shows its key and result.
    "_lru_list_elem",
}
_FRAMEWORKS = ("_pytest", "pytest", "pluggy", "typing", "__future__", "mbhmpi_worker")
# These of pytest's hold the data of tests.
_FRAMEWORK_DATA = {
    *("Mark", "MarkDecorator", "ParameterSet"),
    *("FixtureFunctionDefinition", "FixtureFunctionMarker"),
}
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8


class Watch(enum.Enum):
    """How to tell that an object has changed."""

    NEVER = enum.auto()
    # It holds other objects than it did.
    BY_REFERENTS = enum.auto()
    BY_VALUE = enum.auto()
    # Native code hides its state, so there is no way.
    HIDDEN = enum.auto()


class Content(NamedTuple):
    parts: Sequence[object]
    watch: Watch = Watch.NEVER
    # A name for each part, if the object has one.
    keys: Sequence[object] | None = None


class Inspector:
    def __init__(self, project_modules: Collection[str]) -> None:
        self._project_modules = project_modules
        # By id, since a metaclass may define equality. Holding the type keeps the id its own.
        self._bases: dict[int, tuple[type, type | None]] = {}

    def is_from_library(self, value: Any) -> bool:
        """Whether it is a library's function, or an instance of a library's class."""
        kind = type(value)
        module = value.__globals__.get("__name__") if kind is FunctionType else _module_of(kind)
        is_plain = module in ("builtins", "collections", "abc") or issubclass(kind, type)
        return not is_plain and module not in self._project_modules

    def extends_library(self, value: object) -> bool:
        """Whether it is, or is an instance of, a class of the project's with a third party's base.

        A framework such as Django finds these and uses them, with no test naming them.
        """
        kind: Any = value if issubclass(type(value), type) else type(value)
        modules = [_module_of(base) for base in (*kind.__mro__, *type(kind).__mro__)]
        foreign = (module for module in modules if module not in self._project_modules)
        files = (getattr(sys.modules.get(module), "__file__", None) or "" for module in foreign)
        return modules[0] in self._project_modules and any("-packages" in file for file in files)

    def content_of(self, value: Any) -> Content:
        """It runs no code of the project's or of a library's."""
        kind = type(value)
        if kind is FunctionType:
            held = value.__defaults__, value.__kwdefaults__, value.__closure__, value.__dict__
            return Content((value.__qualname__, str(interface_of(value.__code__)), *held))
        if kind is dict:
            return _content_of_dictionary(value, ())
        if kind is tuple or kind is list:
            return Content(value[:], Watch.NEVER if kind is tuple else Watch.BY_REFERENTS)
        if issubclass(kind, type):
            return self._content_of_class(value)
        if issubclass(kind, ModuleType):
            return Content((namespace_of(value).get("__name__"),))
        base = self._native_base_of(kind)
        return Content(()) if base is None else _content_of_instance(value, base)

    def _content_of_class(self, kind: Any) -> Content:
        name = type.__dict__["__qualname__"].__get__(kind)
        if _module_of(kind) not in self._project_modules:
            return Content((name,))
        [members] = get_referents(type.__dict__["__dict__"].__get__(kind))
        return Content((name, members, type.__dict__["__bases__"].__get__(kind), type(kind)))

    def _native_base_of(self, kind: type) -> type | None:
        """None if its instances hold nothing that matters."""
        if id(kind) not in self._bases:
            base = _native_base(kind)
            is_framework = _module_of(kind).partition(".")[0] in _FRAMEWORKS
            is_stateless = is_framework and kind.__name__ not in _FRAMEWORK_DATA
            self._bases[id(kind)] = (
                kind,
                None if is_stateless or base.__name__ in _STATELESS else base,
            )
        return self._bases[id(kind)][1]


def _content_of_dictionary(value: Any, others: Iterable[object]) -> Content:
    items = [
        item
        for item in list(dict.items(value))
        if type(item[0]) is not str or item[0] not in BOOKKEEPING
    ]
    keys, values = zip(*items) if items else ((), ())
    return Content((*values, *keys, *others), Watch.BY_REFERENTS, keys)


def _content_of_instance(value: Any, base: Any) -> Content:
    kind, name = type(value), base.__name__
    if _module_of(kind) == "logging" and kind.__name__.endswith("Logger"):
        settings = value.name, value.level, value.disabled, value.propagate
        return Content((*settings, len(value.handlers) if value.parent else 0), Watch.BY_VALUE)
    if name == "Pattern":
        return Content((value.pattern, value.flags))
    if name == "Random":
        return Content((hash(base.getstate(value)), *get_referents(value)), Watch.BY_VALUE)
    if name in _TOLD_BY_REPR:
        watch = Watch.BY_VALUE if name in _CHANGE_UNSEEN else Watch.BY_REFERENTS
        text = hex(value) if name == "int" and kind is base else base.__repr__(value)
        return Content((text, *get_referents(value)), watch)
    if issubclass(kind, dict):
        return _content_of_dictionary(value, get_referents(value))
    if name in _TOLD_BY_REFERENTS or issubclass(kind, (BaseException, tuple)):
        is_constant = kind is base and name in _CONSTANT
        if base is object and _has_plain_dictionary(kind):
            # Until it is asked for, there may be no dictionary, and so no names for the parts.
            object.__getattribute__(value, "__dict__")
        parts = [part for part in get_referents(value) if type(part) is not CodeType]
        if kind is BuiltinFunctionType:
            parts.append(value.__qualname__)
        return Content(parts, Watch.NEVER if is_constant else Watch.BY_REFERENTS)
    return Content((), Watch.HIDDEN)


def _has_plain_dictionary(kind: type) -> bool:
    found = next((vars(b)["__dict__"] for b in kind.__mro__ if "__dict__" in vars(b)), None)
    return type(found) is GetSetDescriptorType


def _module_of(kind: type) -> str:
    try:
        return str(type.__dict__["__module__"].__get__(kind))
    except AttributeError:
        return ""


def _native_base(kind: type) -> type:
    """The nearest base that is not written in Python, found as `copyreg` finds it."""
    for base in kind.__mro__:
        members = vars(base)
        if not base.__flags__ & _HEAP_TYPE or type(members.get("__new__")) is BuiltinFunctionType:
            return base
        if "__module__" not in members or base.__flags__ & _IMMUTABLE_TYPE:
            return base
    return object
