"""Reads code objects, and finds how those of a mutant differ from the original's."""

from __future__ import annotations

import ast
import marshal
import os
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_NEWLOCALS
from types import CodeType
from typing import Any

from .messages import OUTSIDE, Swap, as_global_of, is_test_module, reflection_on
from .recording import Function

_RESUMABLE = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR
_DOTTED_NAME = re.compile(r"[^\W\d][\w.:]{0,200}")
# Ways to reach a global of some module, or of one's own, that is not named.
_REFLECTION = {"getattr", "hasattr", "vars", "dir", "getmembers", "__dict__", "import_module"}
_OWN_REFLECTION = {"globals", "eval", "exec", "get_type_hints"}
# Ways to look at a file that raise no audit event.
_QUIET_LOOKS = {
    *("stat", "lstat", "access", "exists", "lexists", "isfile", "isdir", "islink", "is_file"),
    *("is_dir", "is_symlink", "getsize", "getmtime", "samefile", "readlink", "which"),
}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_NO_LINES: dict[str, Any] = {
    "co_linetable" if hasattr(CodeType, "co_linetable") else "co_lnotab": b""
}


def compiled(content: bytes, path: str) -> CodeType | None:
    """None if the compiler refuses it or warns, since the project may make warnings errors."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        try:
            code: CodeType = compile(content, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
    return None if raised else code


def children(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def walk(code: CodeType) -> Iterator[CodeType]:
    yield code
    for child in children(code):
        yield from walk(child)


def is_function(code: CodeType) -> bool:
    return bool(code.co_flags & CO_NEWLOCALS)


def generator_name(file: str, code: CodeType) -> str:
    return f"{file}:{code.co_firstlineno}"


def first_line_of(node: ast.stmt) -> int:
    decorators = getattr(node, "decorator_list", None)
    return int(decorators[0].lineno if decorators else node.lineno)


def functions_in(module: CodeType, file: str) -> dict[int, Function]:
    """Each function by its first line, and the module's own code as that of line 0."""
    stem = file.removesuffix(".py").removesuffix(os.sep + "__init__")
    names: dict[int, set[str]] = {0: set()}
    owners: dict[int, str | None] = {0: None}

    def add(code: CodeType, line: int, owner: str | None, classes: tuple[str, ...]) -> None:
        if is_function(code) and (code.co_name == "<lambda>" or code.co_name[0] != "<"):
            line = code.co_firstlineno
            owner = owner or (None if code.co_name == "<lambda>" else code.co_name)
            owners.setdefault(line, owner)
            # A method can reach its class through `self`, and a function its own closure.
            names.setdefault(line, set()).update(classes, [owner] if owner else [])
        elif code is not module and owner is None:
            classes += (code.co_name,)
        names[line] |= _names_used_by(code, os.path.basename(stem))
        for child in children(code):
            add(child, line, owner, classes)

    add(module, 0, None, ())
    return {
        line: Function(file, owners[line], sorted(with_globals_of(file, names[line])))
        for line in names
    }


def with_globals_of(file: str, names: Collection[str]) -> set[str]:
    """The state that code in `file` can read by these names."""
    module = os.path.basename(file).removesuffix(".py")
    own = (as_global_of(module, name) for name in names if "." not in name)
    return {*names, *own, *(reflection_on(name) for name in names if is_test_module(name))}


def _names_used_by(code: CodeType, module: str) -> set[str]:
    """Strings count, since `getattr`, `mock.patch` and many libraries take names as strings."""
    texts = [one for one in code.co_consts if type(one) is str and _DOTTED_NAME.fullmatch(one)]
    names = set(".".join((*code.co_names, *texts)).replace(":", ".").split("."))
    if not names.isdisjoint(_REFLECTION):
        names.update([reflection_on(name) for name in names])
    if not names.isdisjoint(_OWN_REFLECTION):
        names.add(reflection_on(module))
    if not _QUIET_LOOKS.isdisjoint(code.co_names):
        names.add(OUTSIDE)
    return names


@dataclass
class Difference:
    # The original code objects whose own instructions differ.
    changed: list[CodeType] = field(default_factory=list)
    # Functions, old and new. These include those that only hold changed code, or have moved.
    replacements: list[tuple[CodeType, CodeType]] = field(default_factory=list)
    # Only the bodies of functions differ: not their kind or parameters, seen without a call.
    is_in_function: bool = True
    # A name has another scope, which matters whether or not the mutated line runs.
    changes_scopes: bool = False
    # It does not compile cleanly, or changes a function's kind, with no need for its line to run.
    shows_unrun: bool = False

    @classmethod
    def between(cls, old: CodeType | None, new: CodeType | None) -> Difference:
        difference = cls(is_in_function=bool(old and new), shows_unrun=not (old and new))
        if old and new:
            difference._add(old, new)
        return difference

    @property
    def resumable(self) -> list[CodeType]:
        """The generators and coroutines that hold a change. One that has only moved holds none."""
        olds = (old for old, _ in self.replacements if old.co_flags & _RESUMABLE)
        return [old for old in olds if any(code in self.changed for code in walk(old))]

    def as_swap(self, file: str) -> Swap:
        replacements = [(old.co_firstlineno, old.co_name, new) for old, new in self.replacements]
        return Swap(file, marshal.dumps(replacements))

    def _add(self, old: CodeType, new: CodeType) -> None:
        if old == new:
            return
        if is_function(old):
            self.replacements.append((old, new))
        if _own_part(old) != _own_part(new):
            self.changed.append(old)
            self.shows_unrun |= interface_of(old) != interface_of(new)
            self.is_in_function &= is_function(old) and not self.shows_unrun
            self.changes_scopes |= _scopes(old) != _scopes(new)
        if len(children(old)) == len(children(new)):
            for old_child, new_child in zip(children(old), children(new)):
                self._add(old_child, new_child)


def _own_part(code: CodeType) -> CodeType:
    constants = tuple(... if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_consts=constants, co_firstlineno=1, **_NO_LINES)


def interface_of(code: CodeType) -> object:
    """What can be seen of a function without calling it."""
    counts = code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount
    return code.co_flags, counts, code.co_varnames[: sum(counts[1:])], code.co_freevars


def _scopes(code: CodeType) -> object:
    return set(code.co_varnames), code.co_cellvars


class Original:
    """A file that compiles, since the tests have run it."""

    def __init__(self, path: str, content: bytes) -> None:
        self._path, self._lines = path, content.splitlines(keepends=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.code: CodeType = compile(content, path, "exec", dont_inherit=True)
        self._own_excerpt = cache(lambda kept: self._excerpt(self._lines, kept))

    def difference(self, mutant: bytes, first_line: int, last_line: int) -> Difference:
        """Compiles only the function around these lines, if that gives the file's own code."""
        lines, kept = mutant.splitlines(keepends=True), self._needed_for(first_line, last_line)
        if kept and len(lines) == len(self._lines):
            found = Difference.between(self._own_excerpt(kept), self._excerpt(lines, kept))
            is_genuine = all(old in self._codes for old, _ in found.replacements)
            if found.changed and found.is_in_function and is_genuine:
                return found
        return Difference.between(self.code, compiled(mutant, self._path))

    def lines_that_matter(self, first_line: int, last_line: int, found: Difference) -> range:
        """The lines on which a statement must start to run before a mutant makes any difference."""
        around = self.statements_around(first_line)
        functions = [node for node in around if isinstance(node, _FUNCTIONS)]
        if found.changes_scopes and functions:
            body = functions[0].body
            return range(min(first_line, first_line_of(body[0])), _span(body[-1]).stop + 1)
        return range(min([first_line, *map(first_line_of, around[-1:])]), last_line + 1)

    def lines_of_function_at(self, line: int) -> range:
        """Those of the innermost function, or none."""
        spans = [
            _span(node) for node in self.statements_around(line) if isinstance(node, _FUNCTIONS)
        ]
        return range(spans[-1].start + 1, spans[-1].stop + 1) if spans else range(0)

    def statements_around(self, line: int) -> list[ast.stmt]:
        """From the outermost to the innermost."""
        around: list[ast.stmt] = []
        scope: Iterable[ast.AST] = self._statements
        while inner := [node for node in _statements_among(scope) if line - 1 in _span(node)]:
            around.append(inner[0])
            scope = ast.iter_child_nodes(inner[0])
        return around

    def names_defined_at(self, line: int) -> set[str]:
        """The global that a line is part of, and what the line assigns outside any function."""
        names = set[str]()
        for node in self.statements_around(line):
            if isinstance(node, _DEFINITIONS):
                names |= set() if node.name.endswith("__") else {node.name}
                if not isinstance(node, ast.ClassDef):
                    break
            elif not hasattr(node, "body"):
                parts = (part for part in ast.walk(node) if isinstance(part, ast.Name))
                names |= {part.id for part in parts if isinstance(part.ctx, ast.Store)}
        return names

    def may_have_side_effects(self, lines: range) -> bool:
        """Whether a statement there does more than compute, branch, and set locals and `self`."""
        outermost = self.statements_around(lines.start)[:1]
        for node in (part for whole in outermost for part in ast.walk(whole)):
            if getattr(node, "lineno", 0) not in lines:
                continue
            if isinstance(node, (ast.Expr, ast.With, ast.Import, ast.Delete, *_DEFINITIONS)):
                return True
            is_store = isinstance(getattr(node, "ctx", None), ast.Store) and hasattr(node, "value")
            if is_store and getattr(vars(node)["value"], "id", None) != "self":
                return True
        return not outermost

    def is_ambiguous(self, found: Difference) -> bool:
        """Whether a function to replace cannot be told from another, by its line and name."""
        keys = ((old.co_firstlineno, old.co_name) for old, _ in found.replacements)
        return any(name == "<lambda>" and self._lambdas_on[line] > 1 for line, name in keys)

    @cached_property
    def _lambdas_on(self) -> Counter[int]:
        return Counter(
            code.co_firstlineno for code in walk(self.code) if code.co_name == "<lambda>"
        )

    @cached_property
    def _codes(self) -> set[CodeType]:
        return set(walk(self.code))

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(b"".join(self._lines)).body

    def _needed_for(self, first_line: int, last_line: int) -> tuple[range, ...]:
        """Indexes of lines: comments that may name a coding, imports, class headers, a function."""
        scope = self._statements
        kept = [range(_span(scope[0]).start)]
        kept += [_span(node) for node in scope if isinstance(node, (ast.Import, ast.ImportFrom))]
        while around := [n for n in scope if n.lineno <= first_line and last_line <= _span(n).stop]:
            node = around[0]
            if isinstance(node, _FUNCTIONS):
                return (*kept, _span(node))
            if not isinstance(node, ast.ClassDef):
                break
            scope = node.body
            kept.append(range(_span(node).start, _span(scope[0]).start))
        return ()

    def _excerpt(self, lines: list[bytes], kept: tuple[range, ...]) -> CodeType | None:
        excerpt = [b"\n"] * len(lines)
        for span in kept:
            excerpt[span.start : span.stop] = lines[span.start : span.stop]
        return compiled(b"".join(excerpt), self._path)


def _span(node: ast.stmt) -> range:
    """The indexes of its lines."""
    return range(first_line_of(node) - 1, node.end_lineno or node.lineno)


def _statements_among(nodes: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    """The statements, and those of the `except` and `case` clauses."""
    for node in nodes:
        if isinstance(node, ast.stmt):
            yield node
        elif not isinstance(node, ast.expr):
            yield from getattr(node, "body", ())
