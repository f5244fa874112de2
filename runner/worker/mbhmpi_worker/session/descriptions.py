"""Finds which functions and classes have their docstring or annotations read.

An edit to any other docstring or annotation cannot change a test, so verdicts outlive it.
"""

from __future__ import annotations

import ast
import gc
import sys
from abc import ABCMeta
from types import FunctionType
from typing import Any

_ATTRIBUTES = ("__doc__", "__annotations__", "__annotate__")

# The path and the first line of each definition whose description has been read.
read: set[tuple[str, int]] = set()
# The interpreter's caches refer to the replaced descriptors without owning them.
_replaced: list[object] = []


def watch_functions() -> None:
    """No hook sees an attribute being read, so this wraps the descriptors of the function type."""

    def watched(usual: Any) -> property:
        def get(function: FunctionType) -> Any:
            code = function.__code__
            read.add((code.co_filename, code.co_firstlineno))
            return usual.__get__(function)

        _replaced.append(usual)
        return property(get, usual.__set__, usual.__delete__)

    (namespace,) = gc.get_referents(vars(FunctionType))
    namespace.update({name: watched(namespace[name]) for name in _ATTRIBUTES if name in namespace})
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()


class ClassDocstring(str):
    """Python asks a descriptor for `__doc__`, both of a class and of its instances."""

    place: tuple[str, int]

    @classmethod
    def at(cls, path: str, line: int, text: str) -> ClassDocstring:
        docstring = cls(text)
        docstring.place = path, line
        read.add(docstring.place)
        return docstring

    def __set_name__(self, owner: type, name: str) -> None:
        # Any other metaclass may have taken it from the namespace.
        if type(owner) in (type, ABCMeta):
            read.discard(self.place)

    def __get__(self, instance: object, owner: type | None = None) -> str:
        read.add(self.place)
        return str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def watch_classes(node: ast.AST, path: str, maker: bytes) -> None:
    """Wraps the docstrings of outermost classes. The constant `maker` stands for `ClassDocstring`."""
    if isinstance(node, ast.ClassDef):
        if ast.get_docstring(node, clean=False) is not None:
            text = f"__doc__ = {maker!a}.at({path!a}, {node.lineno}, __doc__)"
            statement = ast.parse(text).body[0]
            for part in ast.walk(statement):
                ast.copy_location(part, node.body[0])
            node.body.insert(1, statement)
    elif isinstance(node, (ast.Module, ast.If, ast.Try, ast.ExceptHandler)):
        for child in ast.iter_child_nodes(node):
            watch_classes(child, path, maker)
