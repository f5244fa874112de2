"""What people do to a file besides repairing it, for benchmarks/scoring.py.

Every change can be recognised and undone without mbhmpi, so the trials have an oracle of their own.
"""

from __future__ import annotations

import ast
import copy
import functools
import keyword
import os.path
import random
import re
from collections.abc import Iterator

Function = (ast.FunctionDef, ast.AsyncFunctionDef)
Span = tuple[int, int]
MARK = "own_"
TOKEN = re.compile(r"""\w*"[^"\n]*"|\w*'[^'\n]*'|\d[\w.]*|\w+|[-+*/%<>=!&|^]+|\s+|.""")
OPERATORS = [["<", "<=", ">", ">=", "==", "!="], ["+", "-", "*", "//"], ["+=", "-=", "*=", "//="]]


def spliced(source: bytes, edits: list[tuple[int, int, bytes]]) -> bytes:
    for start, end, text in sorted(edits, reverse=True):
        source = source[:start] + text + source[end:]
    return source


class File:
    """UTF-8 source, with byte offsets for its nodes."""

    def __init__(self, source: bytes) -> None:
        self.source, self.tree = source, ast.parse(source)
        self.starts = [0]
        for line in source.splitlines(keepends=True):
            self.starts.append(self.starts[-1] + len(line))

    def span(self, node: ast.expr | ast.stmt | ast.arg) -> Span:
        last = self.starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)
        return self.starts[node.lineno - 1] + node.col_offset, last

    def lines(self, node: ast.stmt) -> Span:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        return self.starts[first - 1], self.starts[node.end_lineno or 1]

    def functions_at(self, offset: int) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
        return [f for f in functions(self.tree) if self.span(f)[0] <= offset <= self.span(f)[1]]


def functions(scope: ast.Module | ast.ClassDef) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from functions(node)
        elif isinstance(node, Function):
            yield node


def wrong_repair(original: str, replacement: str, rng: random.Random) -> str | None:
    """One version of a site, with a third token in place of one that only that version has."""
    old, new = TOKEN.findall(original), TOKEN.findall(replacement)
    head = len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[head:][::-1], new[head:][::-1]]))
    repairs = []
    for tokens, other in (old, new), (new, old):
        differing = "".join(tokens[head : len(tokens) - tail])
        if "\n" in differing.strip() or "#" in differing or "\\" in differing:
            return None
        for index in range(head, len(tokens) - tail):
            # A new name for what a site binds may be a consistent renaming, or a line of one's own.
            if tokens[index + 1 : index + 3] in ([" ", "in"], [" ", "="]):
                continue
            for third in alternatives(tokens[index], rng):
                if third not in other and tokens[index] not in other:
                    repairs.append("".join([*tokens[:index], third, *tokens[index + 1 :]]))
    return rng.choice(repairs) if repairs else None


def alternatives(token: str, rng: random.Random) -> list[str]:
    if token[0].isdigit():
        return ["77"]
    if token in ("True", "False", "None") or token.isidentifier() and not keyword.iskeyword(token):
        return [f"guess{rng.randrange(1000)}"]
    if len(token) > 1 and token[0] in "'\"":
        return [f"{token[0]}guess{token[0]}"]
    return [other for family in OPERATORS if token in family for other in family if other != token]


def free_statement(file: File, sites: list[Span], near: int) -> ast.stmt:
    """The simple statement nearest to an offset that has its lines to itself and no mutation."""

    def is_free(node: ast.stmt) -> bool:
        (start, end), (first, last) = file.lines(node), file.span(node)
        around = (file.source[start:first] + file.source[last:end]).strip()
        return not around and all(to <= start or end <= at for at, to in sites)

    kinds = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise)
    nodes = [node for node in ast.walk(file.tree) if isinstance(node, kinds) and node.col_offset]
    nodes = [node for node in nodes if not is_docstring(node) and is_free(node)]
    return min(nodes, key=lambda node: abs(file.span(node)[0] - near))


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def wrap(file: File, statement: ast.stmt) -> bytes:
    """Puts a statement into a `with`. Only its first line needs more indentation."""
    start, indent = file.span(statement)[0], b" " * (statement.col_offset + 4)
    return spliced(file.source, [(start, start, b"with %slock:\n%s" % (MARK.encode(), indent))])


def change_literal(file: File, sites: list[Span], near: int) -> bytes:
    """Puts a call around the literal that is nearest to an offset and outside the mutations."""
    strings = [node for node in ast.walk(file.tree) if type(node) in (ast.JoinedStr, ast.Expr)]
    fixed = {id(child) for node in strings for child in ast.iter_child_nodes(node)}
    literals = [n for n in ast.walk(file.tree) if type(n) is ast.Constant and id(n) not in fixed]
    spans = [file.span(node) for node in literals]
    spans = [
        span for span in spans if all(span[1] < first or last < span[0] for first, last in sites)
    ]
    start, end = min(spans, key=lambda span: abs(span[0] - near))
    return spliced(file.source, [(start, start, b"%svalue(" % MARK.encode()), (end, end, b")")])


def add_statement(file: File, near: int, rng: random.Random) -> bytes:
    """Adds a line directly before or after one of the statements that are nearest to an offset."""
    places = []
    for node in ast.walk(file.tree):
        if isinstance(node, ast.stmt) and node.col_offset > 0 and not is_docstring(node):
            start, end = file.lines(node)
            indent = file.source[start : start + node.col_offset]
            if not indent.strip() and not file.source[start:].lstrip().startswith(b"elif"):
                places += [(start, indent), (end, indent)]
    at, indent = rng.choice(sorted(places, key=lambda place: abs(place[0] - near))[:4])
    line = rng.choice([b"%sflag = 0", b"%scheck()", b"assert %sready"]) % MARK.encode()
    return spliced(file.source, [(at, at, indent + line + b"\n")])


def add_argument(file: File, sites: list[Span], near: int) -> bytes:
    """Adds a keyword to the call that is nearest to an offset and has no part in a mutation."""
    ends = []
    for node in ast.walk(file.tree):
        if isinstance(node, ast.Call) and node.args and not node.keywords:
            start, end = file.span(node)
            is_free = all(end < first or last < start for first, last in sites)
            if is_free and file.span(node.args[-1])[1] == end - 1:
                ends.append(end - 1)
    at = min(ends, key=lambda end: abs(end - near))
    return spliced(file.source, [(at, at, b", %skeyword=1" % MARK.encode())])


def renamable(function: ast.AST) -> list[str]:
    """The locals that only names and parameters spell."""
    bound, other = set(), set()
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            other.update(node.names)
        elif isinstance(
            node, (ast.alias, ast.ExceptHandler, ast.MatchAs, ast.MatchStar, *Function)
        ):
            other.update([node.name or "", getattr(node, "asname", None) or ""])
        elif isinstance(node, ast.ClassDef):
            return []
        elif isinstance(node, ast.arguments):
            defaults = [default for default in node.defaults + node.kw_defaults if default]
            other.update(n.id for d in defaults for n in ast.walk(d) if isinstance(n, ast.Name))
    outside = [*getattr(function, "decorator_list", [])]
    other.update(n.id for part in outside for n in ast.walk(part) if isinstance(n, ast.Name))
    return sorted(bound - other)


def rename(file: File, function: ast.AST, names: dict[str, str]) -> bytes:
    edits = []
    for node in ast.walk(function):
        if isinstance(node, (ast.Name, ast.arg)):
            name, start = node.id if isinstance(node, ast.Name) else node.arg, file.span(node)[0]
            if name in names:
                edits.append((start, start + len(name.encode()), names[name].encode()))
    return spliced(file.source, edits)


def move(file: File, function: ast.stmt, rng: random.Random) -> bytes:
    scopes = [node for node in ast.walk(file.tree) if isinstance(node, (ast.Module, ast.ClassDef))]
    body = next(scope.body for scope in scopes if function in scope.body)
    to = file.lines(rng.choice([node for node in body if node is not function]))[1]
    start, end = file.lines(function)
    return spliced(file.source, [(start, end, b""), (to, to, file.source[start:end])])


def duplicate(file: File, function: ast.FunctionDef | ast.AsyncFunctionDef) -> bytes:
    start, end = file.lines(function)
    name = function.name.encode()
    twin = file.source[start:end].replace(b"def " + name, b"def twin_of_" + name, 1)
    return spliced(file.source, [(end, end, twin)])


class Undo(ast.NodeTransformer):
    """Takes out what was added, and the docstrings, which formatters change."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", "") == MARK + "value":
            return self.visit_Constant(node.args[0]) if type(node.args[0]) is ast.Constant else node
        node.keywords = [
            keyword for keyword in node.keywords if not (keyword.arg or "").startswith(MARK)
        ]
        return self.generic_visit(node)

    def visit_With(self, node: ast.With) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return node.body if getattr(node.items[0].context_expr, "id", "") == MARK + "lock" else node

    def visit_Delete(self, node: ast.Delete) -> ast.AST:
        node.targets = [e for t in node.targets for e in (t.elts if type(t) is ast.Tuple else [t])]
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        """`(a or b) or c` is `a or b or c`, and a formatter may need the parentheses to wrap it."""
        self.generic_visit(node)
        first = node.values[0]
        if isinstance(first, ast.BoolOp) and type(first.op) is type(node.op):
            node.values[:1] = first.values
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant(node.value)

    def drop_if_added(self, node: ast.Expr | ast.Assign | ast.Assert) -> ast.AST | None:
        head = next(ast.iter_child_nodes(node))
        name = getattr(getattr(head, "func", head), "id", "")
        is_added = name.startswith(MARK) and name != MARK + "value"
        return None if is_added or is_docstring(node) else self.generic_visit(node)

    visit_Expr = visit_Assign = visit_Assert = drop_if_added


def pieces(source: bytes) -> list[tuple[str, ast.stmt]]:
    """Each function and each other statement with the classes around it, undone."""

    def collect(scope: ast.Module | ast.ClassDef, path: str) -> Iterator[tuple[str, ast.stmt]]:
        for node in scope.body:
            if isinstance(node, ast.ClassDef):
                yield from collect(node, f"{path}{node.name}.")
                continue
            if isinstance(node, Function):
                node.name = node.name.removeprefix("twin_of_")
            yield path, node

    return list(collect(Undo().visit(ast.parse(source)), ""))


@functools.cache
def dumps(source: bytes) -> set[str]:
    return {path + ast.dump(node) for path, node in pieces(source)}


def in_order(found: list[tuple[str, ast.stmt]]) -> list[str]:
    """The pieces that may not move: all but functions."""
    return [path + ast.dump(node) for path, node in found if not isinstance(node, Function)]


def is_clean(patched: bytes, clean: bytes, names: dict[str, str]) -> bool:
    """Whether the file is the clean one, but for the changes above and the renaming `names`."""
    old_names, found = {new: old for old, new in names.items()}, set()
    try:
        patched_pieces = pieces(patched)
    except SyntaxError:
        return False
    for path, node in patched_pieces:
        readings = (path + ast.dump(reading) for reading in unrenamed(node, old_names))
        found.add(next((reading for reading in readings if reading in dumps(clean)), None))
    return found == dumps(clean) and in_order(patched_pieces) == in_order(pieces(clean))


def unrenamed(piece: ast.AST, names: dict[str, str]) -> Iterator[ast.AST]:
    """The piece as it is, and with the old names. A nested function that a mutation had deleted
    comes back with its old names, so each is also tried as it is."""
    yield piece
    nested = [i for i, node in enumerate(ast.walk(piece)) if i and isinstance(node, Function)]
    for spared in [None, *nested]:
        nodes = list(ast.walk(copy.deepcopy(piece)))
        kept = set() if spared is None else set(ast.walk(nodes[spared]))
        for node in set(nodes) - kept:
            if isinstance(node, ast.Name):
                node.id = names.get(node.id, node.id)
            elif isinstance(node, ast.arg):
                node.arg = names.get(node.arg, node.arg)
        yield nodes[0]
