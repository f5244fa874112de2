"""The state that one test can leave for another, and how it changes.

That is whatever the project's globals and the shared fixtures can reach, what has been set on the
modules that the project imports, and the settings of the process. It is walked once, into a graph.
After that, one call to the garbage collector's `get_referents` shows whether any of many objects
holds something new, and only those are walked again. A change is reported by the names of the
globals from which it can be reached.

The graph has a limited size, and no object is visited twice. What lies beyond the limit is hidden,
as is the state of a native object: every use of it is taken for a change.
"""

from __future__ import annotations

import contextvars
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from gc import get_referents
from marshal import dumps
from operator import is_not
from os import getcwd
from types import FunctionType, ModuleType
from typing import Any

from ..forks.messages import (
    ANYTHING,
    Change,
    Differences,
    Snapshot,
    as_global_of,
    is_reflection,
    reflection_on,
)
from .objects import BOOKKEEPING, Content, Inspector, Watch
from .project import Project, namespace_of

_MOST_PARTS = 500_000
_MOST_PARTS_OF_ONE = 20_000
_GROUP_SIZE = 64
# If more objects than this have changed at once, that is reported as one change.
_MOST_CHANGES = 64
_ABSENT = object()
# What pytest, doctest and the interpreter set on `sys` and `builtins`.
_NOTES = {"stdin", "stdout", "stderr", "last_type", "last_value", "last_traceback", "last_exc"}


class _Node:
    __slots__ = ("depth", "digest", "holders", "label", "names", "value", "watch")

    def __init__(self, value: object, label: int, depth: int, names: Iterable[str] = ()) -> None:
        self.value = value
        # It stands for the path by which the object was found, and so is the same in other forks.
        self.label = label
        # How many objects of libraries lie between it and the nearest of the project's.
        self.depth = depth
        # Only a root has names.
        self.names = names
        # What holds it, each with the key under which, if there is one.
        self.holders: dict[_Node, str | None] = {}
        self.digest = 0
        self.watch: Watch | None = None


class _Group:
    """Objects that are compared in one step."""

    def __init__(self, nodes: list[_Node]) -> None:
        self._nodes, self._values = nodes, [node.value for node in nodes]
        self._each = [get_referents(value) for value in self._values]
        self._all = [part for parts in self._each for part in parts]

    def take_changed(self) -> Iterator[tuple[_Node, bool]]:
        """Each node that has changed, and whether it has only gained parts."""
        now = get_referents(*self._values)
        if _are_same(now, self._all):
            return
        before, self._each = self._each, [get_referents(value) for value in self._values]
        self._all = now
        for node, old, new in zip(self._nodes, before, self._each):
            if not _are_same(old, new):
                yield node, len(new) > len(old) and set(map(id, old)) <= set(map(id, new))


class State:
    def __init__(self, project: Project, library_depth: int) -> None:
        """`library_depth` is how far to follow the objects of libraries."""
        self._project, self._library_depth = project, library_depth
        self._module_count = 0
        self._modules: dict[str, ModuleType] = {}
        self._inspector = Inspector(self._modules)
        # The last content of the namespace of each module, the project's or not.
        self._namespaces: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {}
        self._aliases: dict[str, set[str]] = {}
        self._roots: dict[tuple[str, str], _Node] = {}
        self._nodes: dict[int, _Node] = {}
        self._groups: list[_Group] = []
        self._by_value: list[_Node] = []
        self._hidden: list[_Node] = []
        self._parts_left = _MOST_PARTS
        self._pending: list[_Node] = []
        self._settings: dict[str, object] = {}
        for name in ("sys", "builtins"):
            self._watch_foreign(sys.modules[name])
        # The names that the project's functions use.
        self._attributes: set[str] = set()
        self._walk(list(self._changed_roots()))
        self._group_pending()

    @property
    def is_complete(self) -> bool:
        return self._parts_left > 0

    def take_changes(self) -> list[Change]:
        """What has changed since the last call."""
        known_modules, by_value = set(self._modules), self._by_value[:]
        # Each of these is walked again. Its value says whether it has only gained parts.
        stale = dict.fromkeys(self._changed_roots(), False)
        for group in self._groups:
            stale.update(group.take_changed())
        changes = []
        for module in sorted(self._modules.keys() - known_modules):
            roots = [root for (owner, _), root in self._roots.items() if owner == module]
            for root in roots:
                stale.pop(root, None)
            file = self._project.name_of(namespace_of(self._modules[module]).get("__file__", ""))
            names = frozenset(name for root in roots for name in root.names if name[:2] != "__")
            changes.append(Change(names, _digest_of(self._walk(roots)), imported_file=file))
        starts = [[node] for node in stale] if len(stale) <= _MOST_CHANGES else [list(stale)]
        starts += [[node] for node in by_value]
        stale.update(dict.fromkeys(by_value, False))
        for changed in [changed for changed in map(self._walk, starts) if changed]:
            changes.append(self._change_of(changed, stale))
        self._group_pending()
        return changes

    def _change_of(self, changed: list[_Node], stale: dict[_Node, bool]) -> Change:
        # Another object that has changed may have come to hold the same new ones.
        sources = {node for node in changed if node in stale}
        seen, waiting = set(changed), [node for node in changed if node not in stale]
        while waiting:
            for holder in waiting.pop().holders.keys() - seen:
                seen.add(holder)
                if holder in stale:
                    sources.add(holder)
                else:
                    waiting.append(holder)
        grown = [node for node in sources if stale[node]]
        altered = [node for node in sources if not stale[node]]
        names = self._names_leading_to(grown, stops_at_private=True)
        is_private = all(name.startswith("_") or is_reflection(name) for name in names)
        is_cache = not altered and (is_private or all(map(_is_in_lru_cache, grown)))
        return Change(names | self._names_leading_to(altered), _digest_of(changed), is_cache)

    def share(self, name: str, value: object) -> Change:
        """Adds the value of a fixture, and gives it as a change."""
        # What a shared path leads to is out of sight.
        root = self._set_root(
            "<fixture>", name, iter(()) if isinstance(value, os.PathLike) else value
        )
        changed = self._walk([root])
        self._group_pending()
        return Change(frozenset([name]), _digest_of(changed))

    def hidden_names(self) -> frozenset[str]:
        return self._names_leading_to(self._hidden) - {ANYTHING}

    def snapshot(self) -> Snapshot:
        """With this, another fork can find how its state differs."""
        roots = self._roots.values()
        digests = {node.label: node.digest for node in (*roots, *self._nodes.values())}
        return Snapshot(digests, {root.label: frozenset(root.names) for root in roots})

    def differences_from(self, snapshot: Snapshot) -> Differences:
        others, nodes = snapshot.digests, (*self._roots.values(), *self._nodes.values())
        differing = [node for node in nodes if others.get(node.label) != node.digest]
        labels = frozenset(node.label for node in differing)
        differing = [node for node in differing if node.label not in snapshot.unsteady]
        own_roots = {root.label for root in self._roots.values()}
        missing = (names for label, names in snapshot.root_names.items() if label not in own_roots)
        holders = self._leading_to(differing)
        return Differences(
            labels=labels,
            names=self._names_leading_to(differing).union(*missing),
            hidden=self.hidden_names(),
            is_known_to_library=any(self._inspector.extends_library(n.value) for n in holders),
        )

    def _changed_roots(self) -> Iterator[_Node]:
        if len(sys.modules) != self._module_count:
            self._add_new_modules()
        for module, (namespace, before) in list(self._namespaces.items()):
            if _are_same(namespace.copy().values(), before.values()):
                continue
            now = namespace.copy()
            self._namespaces[module] = namespace, now
            # A library that loads its parts lazily keeps each as a global.
            is_lazy = module not in self._modules and "__getattr__" in now
            for name in [*(before if is_lazy else now), *(before.keys() - now.keys())]:
                value = now.get(name, _ABSENT)
                if value is not before.get(name, _ABSENT) and self._is_state(module, name, value):
                    yield self._set_root(module, name, value)
        for name, value in _process_settings():
            if self._settings.get(name, _ABSENT) != value:
                self._settings[name] = value
                yield self._set_root("<process>", name, value)

    def _add_new_modules(self) -> None:
        self._module_count = len(sys.modules)
        new = {n: m for n, m in self._project.modules().items() if self._modules.get(n) is not m}
        self._modules.update(new)
        for name, module in new.items():
            self._namespaces[name] = namespace_of(module), {}
            self._aliases.setdefault(name, set()).add(name.rpartition(".")[2])
        for module in new.values():
            for alias, value in list(namespace_of(module).items()):
                if type(value) is ModuleType:
                    self._aliases.setdefault(value.__name__, set()).add(alias)
                    self._watch_foreign(value)

    def _watch_foreign(self, module: ModuleType) -> None:
        self._namespaces.setdefault(module.__name__, (vars(module), vars(module).copy()))

    def _is_state(self, module: str, name: object, value: object) -> bool:
        if type(name) is not str or name in BOOKKEEPING:
            return False
        if module in self._modules:
            return True
        if module == "threading" and name.startswith("_"):
            # Its books on threads, which every fork starts anew.
            return False
        is_note = name in _NOTES or name == "_" and not callable(value) or name.endswith("hook")
        return not is_note and type(value) is not ModuleType

    def _set_root(self, owner: str, name: str, value: object) -> _Node:
        root = self._roots.get((owner, name))
        if root is None:
            is_own = owner in self._modules
            own_name = as_global_of(owner.rpartition(".")[2], name) if is_own else name
            names = [own_name, *map(reflection_on, self._aliases.get(owner, ()))]
            # Libraries read the settings of the process, and their own globals, unnamed.
            if not is_own and owner != "<fixture>":
                names.append(ANYTHING)
            root = self._roots[owner, name] = _Node(None, hash((owner, name)), 0, names)
        root.value = (value,)
        return root

    def _walk(self, stale: list[_Node]) -> list[_Node]:
        changed, waiting = [], deque(stale)
        while waiting:
            node = waiting.popleft()
            digest = self._visit(node, waiting.append)
            if digest != node.digest:
                node.digest = digest
                changed.append(node)
        return changed

    def _group_pending(self) -> None:
        while self._pending:
            self._groups.append(_Group(self._pending[-_GROUP_SIZE:]))
            del self._pending[-_GROUP_SIZE:]

    def _visit(self, node: _Node, found: Callable[[_Node], None]) -> int:
        """Gives the node's digest, in which other nodes stand by their labels alone."""
        parts, watch, keys = self._content_of(node)
        is_new = node.watch is None
        if watch is not node.watch:
            node.watch = watch
            if watch is Watch.BY_REFERENTS:
                self._pending.append(node)
            elif watch is Watch.BY_VALUE:
                self._by_value.append(node)
            elif watch is Watch.HIDDEN and node.depth <= self._library_depth // 2:
                self._hidden.append(node)
        if is_new:
            self._parts_left -= len(parts) + 1
            if type(node.value) is FunctionType and node.depth == 0:
                self._attributes.update(node.value.__code__.co_names)
        digests: list[object] = [type(node.value).__name__]
        nodes = self._nodes
        part: Any
        for index, part in enumerate(parts):
            kind = type(part)
            if kind is str or part is None:
                digests.append(part)
            elif kind is int or kind is bool or kind is float or kind is bytes:
                # `hash` would take -1 for -2, and 1 for True.
                digests.append(dumps(part, 2))
            else:
                child = nodes.get(id(part))
                key = keys[index] if keys and index < len(keys) else None
                key = key if type(key) is str else None
                if child is None:
                    label = hash((node.label, key or index))
                    depth = node.depth + 1 if self._inspector.is_from_library(part) else node.depth
                    child = nodes[id(part)] = _Node(part, label, depth)
                    found(child)
                child.holders[node] = key
                digests.append(child.label)
        return hash(tuple(digests))

    def _content_of(self, node: _Node) -> Content:
        if node.depth > self._library_depth:
            return Content(())
        try:
            content = self._inspector.content_of(node.value)
        except Exception:  # noqa: BLE001
            # A thread has changed it meanwhile, or it is not what its type promises.
            return Content((), Watch.HIDDEN)
        room = _MOST_PARTS_OF_ONE if node.names else min(_MOST_PARTS_OF_ONE, self._parts_left)
        return content if len(content.parts) <= room else Content((), Watch.HIDDEN)

    def _leading_to(self, nodes: Iterable[_Node], stops_at_private: bool = False) -> set[_Node]:
        seen = set(nodes)
        waiting = list(seen)
        while waiting:
            for holder, key in waiting.pop().holders.items():
                if holder not in seen and not (stops_at_private and self._is_private(key)):
                    seen.add(holder)
                    waiting.append(holder)
        return seen

    def _names_leading_to(
        self, nodes: Iterable[_Node], stops_at_private: bool = False
    ) -> frozenset[str]:
        """A private attribute can stand for all that leads to it, since its readers name it."""
        found = self._leading_to(nodes, stops_at_private)
        keys = (key for node in found for key in node.holders.values() if stops_at_private)
        names = frozenset(name for node in found for name in node.names)
        return names.union(key for key in keys if key and self._is_private(key))

    def _is_private(self, key: str | None) -> bool:
        return key in self._attributes and key is not None and key[0] == "_" and key[-1] != "_"


def _digest_of(nodes: Iterable[_Node]) -> int:
    return hash(frozenset((node.label, node.digest) for node in nodes))


def _is_in_lru_cache(node: _Node) -> bool:
    return any(type(one.value).__name__ == "_lru_cache_wrapper" for one in (node, *node.holders))


def _are_same(these: Any, those: Any) -> bool:
    return len(these) == len(those) and not any(map(is_not, these, those))


def _process_settings() -> Iterator[tuple[str, object]]:
    """Each is named by the word that code which reads it is likely to use."""
    # Undecoded, unless a test has put something else in its place.
    environment = dict(getattr(os.environ, "_data", os.environ))
    environment.pop(b"PYTEST_CURRENT_TEST", None)
    yield "environ", hash(frozenset(environment.items()))
    try:
        yield "getcwd", getcwd()
    except OSError:
        yield "getcwd", None
    # pytest moves entries to the front as it enters packages.
    yield "path", hash(frozenset(map(str, sys.path)))
    yield "getrecursionlimit", sys.getrecursionlimit()
    for variable, value in contextvars.copy_context().items():
        if variable.name != "current_context":
            yield variable.name, id(value)
    probes: dict[str, Callable[[Any], object]] = {
        "random": lambda random: hash(random.getstate()[1]),
        "locale": lambda locale: locale.setlocale(locale.LC_ALL),
        "decimal": lambda decimal: (decimal.getcontext().prec, decimal.getcontext().rounding),
        "logging": lambda logging: (logging.root.level, logging.root.manager.disable),
        "socket": lambda socket: socket.getdefaulttimeout(),
    }
    for name, probe in probes.items():
        if name in sys.modules:
            try:
                yield name, probe(sys.modules[name])
            except Exception:  # noqa: BLE001
                # A module of the project's, or a test's stand-in, has that name.
                yield name, None
