"""Hashes the state that one test can leave for another.

That is whatever the project's modules and the live wide fixtures can reach, what has been set on
the modules that the project imports, and the settings of the process.
"""

from __future__ import annotations

import contextvars
import gc
import marshal
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from operator import is_
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

# Native types whose `repr` tells all their state.
_TOLD_BY_REPR = {
    *("int", "float", "complex", "str", "bytes", "bytearray", "range", "slice", "Decimal"),
    *("date", "time", "datetime", "timedelta", "timezone", "ZoneInfo", "count", "UnionType"),
}
# Native types that show all their state to the garbage collector, or have none that matters.
_TOLD_BY_REFERENTS = {
    *("object", "list", "tuple", "set", "frozenset", "dict", "deque", "defaultdict", "OrderedDict"),
    *("cell", "method", "property", "classmethod", "staticmethod", "partial", "mappingproxy"),
    *("_lru_cache_wrapper", "_local", "SimpleNamespace", "itemgetter", "attrgetter"),
    *("builtin_function_or_method", "builtin_method", "method-wrapper", "methodcaller"),
    *("GenericAlias", "dict_keys", "dict_values", "dict_items"),
}
_STATELESS = {
    *("_abc_data", "getset_descriptor", "member_descriptor", "wrapper_descriptor", "_tuplegetter"),
    *("method_descriptor", "classmethod_descriptor", "TypeVar", "ParamSpec", "TypeVarTuple"),
    *("TypeAliasType", "Union", "ReferenceType", "weakref", "lock", "RLock", "ContextVar"),
    *("Struct", "NotImplementedType", "ellipsis", "tzinfo", "Generic", "NoDefaultType"),
    # The cache that owns one shows its key and result.
    "_lru_list_elem",
}
_FRAMEWORKS = ("_pytest", "pytest", "pluggy", "typing", "__future__")
_BOOKKEEPING = {
    *("__builtins__", "__loader__", "__spec__", "__warningregistry__", "__slotnames__"),
    # unittest's on a class of tests, the tracer's in `threading`, and `tempfile`'s dice.
    *("tearDown_exceptions", "_trace_hook", "_name_sequence"),
}
_HEAP_TYPE = 1 << 9

# The hash of each named piece of state, or None where native code hides some of it.
Snapshot = dict[tuple[str, str], "int | None"]


class _Hidden(Exception):
    pass


class State:
    def __init__(self, is_project_code: Callable[[str], bool], fixtures: Iterable[Any]) -> None:
        self._is_project_code, self._fixtures = is_project_code, list(fixtures)
        self._module_count = 0
        self._modules: dict[str, ModuleType] = {}
        self._find_modules()
        values = (value for module in self._modules.values() for value in vars(module).values())
        imported = [value for value in values if type(value) is ModuleType]
        self._foreign = {
            module: dict(vars(module))
            for module in (*imported, sys.modules["builtins"], sys)
            if module.__name__ not in self._modules
        }
        self._seen: dict[int, tuple[object, int | None]] = {}
        self._natures: dict[int, tuple[type, type, bool]] = {}

    def snapshot(self, names: Collection[str] | None = None) -> Snapshot:
        """With `names`, the project's other globals are left out."""
        self._find_modules()
        snapshot = {(owner, name): self._try(value) for owner, name, value in self._roots(names)}
        self._seen.clear()
        return snapshot

    def containers(self) -> dict[tuple[str, str], Any]:
        """The project's globals that are plain containers."""
        roots = (root for root in self._roots(None) if root[0] in self._modules)
        return {(o, name): value for o, name, value in roots if type(value) in (dict, list, set)}

    def modules(self) -> set[str]:
        """The project's modules that are imported."""
        self._find_modules()
        return set(self._modules)

    def milestone(self) -> object:
        """A quick look, which changes when a module is imported or a wide fixture comes or goes."""
        self._find_modules()
        return len(self._modules), [owner for owner, _, _ in self._fixture_roots()]

    def hash_of(self, value: object) -> int | None:
        found = self._try(value)
        self._seen.clear()
        return found

    def _try(self, value: object) -> int | None:
        try:
            return self._hash(value)
        except (_Hidden, RuntimeError):  # Too deep, or changed by a thread meanwhile.
            return None

    def _find_modules(self) -> None:
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            self._modules = {
                name: sys.modules[name]
                for name, file in module_files().items()
                if self._is_project_code(file)
            }

    def _roots(self, names: Collection[str] | None) -> Iterator[tuple[str, str, object]]:
        for owner, module in self._modules.items():
            members = vars(module).copy()
            for name in members if names is None else members.keys() & names:
                if name not in _BOOKKEEPING:
                    yield owner, name, members[name]
        for module, before in self._foreign.items():
            members = vars(module).copy()
            if len(members) == len(before) and all(map(is_, members.values(), before.values())):
                continue
            for name, value in members.items():
                if before.get(name, before) is not value and name not in _BOOKKEEPING:
                    # What pytest and doctest note there, and submodules imported since.
                    is_note = name.startswith("last_") or name == "_" and not callable(value)
                    if not is_note and type(value) is not ModuleType:
                        yield module.__name__, name, value
        yield from self._fixture_roots()
        yield from _process_settings()

    def _fixture_roots(self) -> Iterator[tuple[str, str, object]]:
        for index, fixture in enumerate(self._fixtures):
            value = fixture.cached_result and fixture.cached_result[0]
            if value is not None and (fixture.argname != "doctest_namespace" or value):
                # What a shared path leads to is out of sight.
                is_path = isinstance(value, os.PathLike)
                yield f"fixture {index}", fixture.argname, iter(()) if is_path else value

    def _hash(self, value: Any) -> int:
        kind = type(value)
        if kind is str or value is None:
            return hash(value)
        if kind is int or kind is bool or kind is float:
            # `hash` would take -1 for -2, and 1 for True.
            return hash(marshal.dumps(value, 2))
        if id(value) not in self._seen:
            # A cycle meets the zero. Holding the value keeps its id from being used again.
            self._seen[id(value)] = value, 0
            found = None
            try:
                found = self._hash_anew(value, kind)
            finally:
                self._seen[id(value)] = value, found
        found = self._seen[id(value)][1]
        if found is None:
            raise _Hidden
        return found

    def _hash_anew(self, value: Any, kind: type) -> int:
        if kind in (bytes, tuple, list, dict, set, frozenset):
            try:
                return hash(marshal.dumps(value, 2))
            except ValueError:
                pass
        return hash((kind.__name__, *map(self._hash, self._parts(value, kind))))

    def _parts(self, value: Any, kind: type) -> Iterable[object]:
        if kind is FunctionType:
            parts = value.__defaults__, value.__kwdefaults__, value.__closure__, value.__dict__
            return value.__qualname__, *(part for part in parts if part)
        if issubclass(kind, type):
            if value.__module__ not in self._modules:
                return (value.__qualname__,)
            return *value.__bases__, *_flat(vars(value).items())
        if issubclass(kind, ModuleType):
            return (object.__getattribute__(value, "__dict__").get("__name__"),)
        base, is_stateless = self._nature_of(kind)
        if is_stateless:
            return ()
        if kind.__module__ == "logging" and kind.__name__.endswith("Logger"):
            return value.level, value.disabled, value.propagate, len(value.handlers)
        if base.__name__ == "Pattern":
            return value.pattern, value.flags
        if base.__name__ == "Random":
            return vars(base)["getstate"](value), *gc.get_referents(value)
        if base.__name__ in _TOLD_BY_REPR:
            return base.__repr__(value), *gc.get_referents(value)  # type: ignore[call-arg]
        if issubclass(kind, dict):
            # The collector is not shown keys that are strings.
            return *dict.keys(value), *gc.get_referents(value)
        if base.__name__ in _TOLD_BY_REFERENTS or issubclass(kind, (BaseException, tuple)):
            return gc.get_referents(value)
        raise _Hidden

    def _nature_of(self, kind: type) -> tuple[type, bool]:
        """Its native base, and whether its instances hold nothing that matters."""
        # By id, since a metaclass may define equality. Holding the type keeps the id its own.
        if id(kind) not in self._natures:
            base = _native_base(kind)
            is_stateless = kind is CodeType or base.__name__ in _STATELESS or _is_framework(kind)
            self._natures[id(kind)] = kind, base, is_stateless
        return self._natures[id(kind)][1:]


def digest(snapshot: Snapshot) -> int:
    return hash(frozenset(snapshot.items()))


def module_files() -> dict[str, str]:
    """The file of each imported module, found without waking a lazy one."""
    modules = [item for item in list(sys.modules.items()) if issubclass(type(item[1]), ModuleType)]
    files = {name: object.__getattribute__(m, "__dict__").get("__file__") for name, m in modules}
    return {name: file for name, file in files.items() if isinstance(file, str)}


def _flat(items: Iterable[tuple[str, object]]) -> list[object]:
    return [part for item in items if item[0] not in _BOOKKEEPING for part in item]


def _is_framework(kind: type) -> bool:
    return str(kind.__module__).partition(".")[0] in _FRAMEWORKS


def _native_base(kind: type) -> type:
    """The nearest base that is not written in Python, found as `copyreg` finds it."""
    for base in kind.__mro__:
        new = vars(base).get("__new__")
        if not base.__flags__ & _HEAP_TYPE or isinstance(new, BuiltinFunctionType):
            return base
        if "__module__" not in vars(base) or base.__flags__ & 1 << 8:  # Immutable.
            return base
    return object


def _process_settings() -> Iterator[tuple[str, str, object]]:
    """Each is named by the word that code which reads it is likely to use."""
    # Undecoded, unless a test has put something else in its place.
    yield "", "environ", dict(getattr(os.environ, "_data", os.environ))
    yield "", "getcwd", os.path.exists(".") and os.path.realpath(".")
    # pytest moves entries to the front as it enters packages.
    yield "", "path", sorted(set(map(str, sys.path)))
    yield "", "Thread", len(sys._current_frames())
    yield "", "getrecursionlimit", sys.getrecursionlimit()
    for variable, value in contextvars.copy_context().items():
        if variable.name != "current_context":
            yield "context", variable.name, value
    probes: dict[str, Callable[[Any], object]] = {
        "random": lambda random: random.getstate(),
        "locale": lambda locale: locale.setlocale(locale.LC_ALL),
        "decimal": lambda decimal: (decimal.getcontext().prec, decimal.getcontext().rounding),
        "logging": lambda logging: (logging.root.level, logging.root.manager.disable),
        "socket": lambda socket: socket.getdefaulttimeout(),
    }
    for name, probe in probes.items():
        if name in sys.modules:
            yield "", name, probe(sys.modules[name])
