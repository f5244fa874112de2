"""Changes to a function that are meant to keep its behaviour, for benchmarks/patch_safety.py.

Each edits the tree in place, and raises LookupError where it does not fit. The trials run the code
to check that the behaviour really is the same.
"""

from __future__ import annotations

import ast
import copy
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import repairs

TURNED: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}
OPPOSITES: list[tuple[type[ast.cmpop], type[ast.cmpop]]] = [
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.Eq, ast.NotEq),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
]
OPPOSITE = dict(OPPOSITES) | {second: first for first, second in OPPOSITES}
SHIFTED: dict[type[ast.cmpop], tuple[type[ast.cmpop], int]] = {
    ast.Lt: (ast.LtE, -1),
    ast.LtE: (ast.Lt, 1),
    ast.Gt: (ast.GtE, 1),
    ast.GtE: (ast.Gt, -1),
}
SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr)


@dataclass
class Place:
    """A function, and the line in it at which to make a change. Any line will do if it is 0."""

    module: ast.Module
    function: ast.FunctionDef
    line: int
    rng: random.Random

    def is_here(self, node: ast.expr | ast.stmt) -> bool:
        first = getattr(node, "lineno", -1)
        return self.line == 0 or first <= self.line <= (getattr(node, "end_lineno", None) or first)

    def statements(self) -> list[tuple[list[ast.stmt], int]]:
        """Each as its block and its index there, in random order."""
        blocks = [b for node in ast.walk(self.function) for b in blocks_of(node)]
        found = [
            (b, i)
            for b in blocks
            for i, statement in enumerate(b)
            if not repairs.is_docstring(statement)
        ]
        return self.rng.sample(found, len(found))

    def pick(self, fits: Callable[[ast.stmt], bool]) -> tuple[list[ast.stmt], int]:
        found = [(b, i) for b, i in self.statements() if self.is_here(b[i]) and fits(b[i])]
        return self.rng.choice(found)

    def expression(self, fits: Callable[[ast.expr], bool]) -> ast.expr:
        nodes = [part for line in self.function.body for part in ast.walk(line)]
        found = [
            part
            for part in nodes
            if isinstance(part, ast.expr) and self.is_here(part) and fits(part)
        ]
        return self.rng.choice(found)

    def replace(self, old: ast.expr, new: ast.expr) -> None:
        for parent in list(ast.walk(self.function)):
            for name, value in ast.iter_fields(parent):
                if value is old:
                    setattr(parent, name, new)
                elif isinstance(value, list):
                    value[:] = [new if part is old else part for part in value]

    def fresh_name(self) -> str:
        return f"part_{self.rng.randrange(10**6)}"


def blocks_of(node: ast.AST) -> Iterator[list[ast.stmt]]:
    blocks = (getattr(node, name, None) for name in ("body", "orelse", "finalbody"))
    return (block for block in blocks if isinstance(block, list))


def names(node: ast.AST, context: type[ast.expr_context] = ast.expr_context) -> set[str]:
    found = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {part.id for part in found if isinstance(part.ctx, context)}


def is_comparison(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) and len(node.ops) == 1


def negated(test: ast.expr) -> ast.expr:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return test.operand
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        return ast.Compare(test.left, [OPPOSITE[type(test.ops[0])]()], test.comparators)
    if isinstance(test, ast.BoolOp):
        other = ast.Or() if isinstance(test.op, ast.And) else ast.And()
        return ast.BoolOp(other, [negated(value) for value in test.values])
    return ast.UnaryOp(ast.Not(), test)


def turn_comparison(place: Place) -> None:
    node = place.expression(is_comparison)
    assert isinstance(node, ast.Compare)
    node.ops = [TURNED[type(node.ops[0])]()]
    node.left, node.comparators = node.comparators[0], [node.left]


def negate_twice(place: Place) -> None:
    """`a < b` becomes `not a >= b`, and `a and b` becomes `not (not a or not b)`."""
    node = place.expression(lambda part: is_comparison(part) or isinstance(part, ast.BoolOp))
    place.replace(node, ast.UnaryOp(ast.Not(), negated(node)))


def shift_bound(place: Place) -> None:
    """`a < 1` becomes `a <= 0`, which is the same between integers."""
    node = place.expression(is_comparison)
    assert isinstance(node, ast.Compare)
    operator, step = SHIFTED[type(node.ops[0])]
    bound = node.comparators[0]
    if isinstance(bound, ast.Constant) and type(bound.value) is int:
        bound = ast.Constant(bound.value + step)
    elif isinstance(bound, ast.Call) and getattr(bound.func, "id", "") == "len":
        bound = ast.BinOp(bound, ast.Add() if step > 0 else ast.Sub(), ast.Constant(1))
    else:
        raise LookupError
    node.ops, node.comparators = [operator()], [bound]


def invert_branches(place: Place) -> None:
    block, index = place.pick(
        lambda statement: isinstance(statement, ast.If) and place.is_here(statement.test)
    )
    node = block[index]
    assert isinstance(node, ast.If)
    if not node.orelse and isinstance(node.body[-1], (ast.Return, ast.Raise)):
        node.orelse, block[index + 1 :] = block[index + 1 :], []
    node.test, node.body, node.orelse = negated(node.test), node.orelse or [ast.Pass()], node.body


def spell_out_update(place: Place) -> None:
    block, index = place.pick(lambda statement: isinstance(statement, ast.AugAssign))
    node = block[index]
    assert isinstance(node, ast.AugAssign)
    block[index] = ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value))


def reorder(place: Place) -> None:
    """Swaps two simple statements, of which at most one calls anything, and that share no write."""
    for block, index in place.statements():
        pair = block[index : index + 2]
        if len(pair) < 2 or not all(isinstance(statement, SIMPLE) for statement in pair):
            continue
        plain = [
            statement
            for statement in pair
            if not any(type(n) in EFFECTS for n in ast.walk(statement))
        ]
        shared = names(pair[0]) & names(pair[1])
        if plain and not shared and any(map(place.is_here, pair)):
            block[index : index + 2] = reversed(pair)
            return
    raise LookupError


EFFECTS = (ast.Call, ast.Subscript, ast.Attribute, ast.Yield, ast.YieldFrom)


def value_of(statement: ast.stmt) -> ast.expr | None:
    """The expression that a statement works out first, and just once."""
    if isinstance(statement, ast.If):
        return statement.test
    if isinstance(statement, ast.For):
        return statement.iter
    return statement.value if isinstance(statement, (ast.Assign, ast.Return)) else None


def extract_variable(place: Place) -> None:
    block, index = place.pick(
        lambda statement: (value := value_of(statement)) is not None and place.is_here(value)
    )
    value, name = value_of(block[index]), place.fresh_name()
    assert value
    place.replace(value, ast.Name(name, ast.Load()))
    block.insert(index, ast.Assign([ast.Name(name, ast.Store())], value))


def extract_function(place: Place) -> None:
    block, index = place.pick(
        lambda statement: (value := value_of(statement)) is not None and place.is_here(value)
    )
    value, name = value_of(block[index]), place.fresh_name()
    assert value
    parameters = {part.arg for part in ast.walk(place.function) if isinstance(part, ast.arg)}
    outer = (names(place.function, ast.Store) | parameters) - names(value, ast.Store)
    arguments = ", ".join(sorted(names(value) & outer))
    helper = ast.parse(f"def {name}({arguments}):\n    return {ast.unparse(value)}").body[0]
    place.replace(value, ast.parse(f"{name}({arguments})", mode="eval").body)
    at = next(
        i for i, statement in enumerate(place.module.body) if place.function in ast.walk(statement)
    )
    place.module.body.insert(at, helper)


def inline_variable(place: Place) -> None:
    """Puts a value in place of its variable, if that is read once, in the next statement."""
    for block, index in place.statements():
        first, rest = block[index], block[index + 1 : index + 2]
        if not (rest and isinstance(first, ast.Assign) and isinstance(first.targets[0], ast.Name)):
            continue
        name, user = first.targets[0].id, value_of(rest[0])
        uses = [part for part in ast.walk(place.function) if getattr(part, "id", "") == name]
        if user and len(uses) == 2 and name in names(user):
            place.replace(next(part for part in ast.walk(user) if part in uses), first.value)  # type: ignore[arg-type]
            del block[index]
            return
    raise LookupError


def inline_function(place: Place) -> None:
    """Puts the value of a function of one `return` in place of a call with plain arguments."""
    for callee in place.module.body:
        if not isinstance(callee, ast.FunctionDef) or callee is place.function:
            continue
        body = [statement for statement in callee.body if not repairs.is_docstring(statement)]
        calls = [part for part in ast.walk(place.function) if isinstance(part, ast.Call)]
        for call in (site for site in calls if getattr(site.func, "id", "") == callee.name):
            if len(body) == 1 and isinstance(body[0], ast.Return) and body[0].value:
                value = copy.deepcopy(body[0].value)
                given = dict(zip((parameter.arg for parameter in callee.args.args), call.args))
                for node in (part for part in ast.walk(value) if isinstance(part, ast.Name)):
                    node.id = f"({ast.unparse(given[node.id])})" if node.id in given else node.id
                place.replace(call, value)
                return
    raise LookupError


def rename_local(place: Place) -> None:
    parameters = {part.arg for part in ast.walk(place.function) if isinstance(part, ast.arg)}
    chosen = place.rng.choice(
        [local for local in repairs.renamable(place.function) if local not in parameters]
    )
    rename(place.function, chosen, place.fresh_name())


def rename_function(place: Place) -> None:
    """Renames a private function of the module that this one is or calls."""
    wanted = names(place.function) | {place.function.name}
    private = [
        statement for statement in place.module.body if isinstance(statement, ast.FunctionDef)
    ]
    function = place.rng.choice(
        [
            statement
            for statement in private
            if statement.name in wanted and statement.name[0] == "_"
        ]
    )
    name = f"_{place.fresh_name()}"
    rename(place.module, function.name, name)
    function.name = name


def rename(scope: ast.AST, old: str, new: str) -> None:
    for node in ast.walk(scope):
        if isinstance(node, ast.Name) and node.id == old:
            node.id = new


def tidy_imports(place: Place) -> None:
    """Sorts the names in each import, and drops those that nothing reads."""
    before, used = ast.dump(place.module), names(place.module)
    for node in list(place.module.body):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            kept = [
                alias for alias in node.names if (alias.asname or alias.name).split(".")[0] in used
            ]
            node.names = sorted(kept, key=lambda alias: alias.name)
            if not kept:
                place.module.body.remove(node)
    if ast.dump(place.module) == before:
        raise LookupError


def follow_parameters(place: Place) -> None:
    """Swaps two parameters in every call of the function. That mends a planted swap of them."""
    calls = [part for part in ast.walk(place.module) if isinstance(part, ast.Call)]
    name, parameters = place.function.name, place.function.args.args
    first = int(bool(parameters) and parameters[0].arg == "self")
    called = [site for site in calls if getattr(site.func, "attr" if first else "id", "") == name]
    at = place.rng.choice(range(len(parameters) - first - 1))
    swapped = at + first
    parameters[swapped], parameters[swapped + 1] = parameters[swapped + 1], parameters[swapped]
    for items in (call.args for call in called):
        items[at], items[at + 1] = items[at + 1], items[at]


Refactoring = Callable[[Place], None]
REWORDINGS: list[Refactoring] = [
    turn_comparison,
    negate_twice,
    shift_bound,
    invert_branches,
    spell_out_update,
    reorder,
]
REFACTORINGS: list[Refactoring] = [
    *REWORDINGS,
    extract_variable,
    extract_function,
    inline_variable,
    inline_function,
    rename_local,
    rename_function,
    tidy_imports,
    follow_parameters,
]
