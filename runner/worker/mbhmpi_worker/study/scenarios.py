"""Runs other code in the place of a test's body, and so with its fixtures, class and event loop."""

from __future__ import annotations
import __future__

import ast
import builtins
import contextlib
import dis
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, TracebackType
from typing import Any

from .facts import ERROR, SUBJECT, Facts
from .spelling import Spelling
from .volatility import Volatility

_FILE = "<scenario>"
_OBSERVER = "__mbhmpi_observer__"
_RAISE = dis.opmap["RAISE_VARARGS"]
_STARTS_THREADS = re.compile(r"\b(Thread|ThreadPoolExecutor)\(")
_MOST_WRAPPERS = 20


class Overrun(BaseException):
    """An attempt has taken too long."""


class Observer:
    """Wraps a scenario's body, and notes how it ends."""

    def __init__(self, area: str, volatility: Volatility) -> None:
        self._area, self._volatility = area, volatility
        self._catcher = warnings.catch_warnings(record=True)
        self.observation: dict[str, Any] | None = None
        # The variables to look at, the methods that may be called on them, and the file's quote.
        self.roots: list[str] = []
        self.getters: list[str] = []
        self.quote = '"'
        self.lists_facts = True

    def __enter__(self) -> None:
        self._warnings = self._catcher.__enter__()
        warnings.simplefilter("always")
        # These come whenever the collector runs.
        warnings.simplefilter("ignore", ResourceWarning)
        self._volatility.start()

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        try:
            if trace and not isinstance(error, Overrun) and self.observation is None:
                self._observe({ERROR: error}, sys._getframe(1), self._describe(error, trace))
        finally:
            self._volatility.stop()
            self._catcher.__exit__(None, None, None)
        return True

    def observe(self, *subject: object) -> None:
        frame = sys._getframe(1)
        variables = dict(frame.f_locals)
        roots = dict(zip([SUBJECT], subject))
        for root in self.roots:
            name, _, attribute = root.partition(".")
            with contextlib.suppress(KeyError, TypeError):
                roots[root] = vars(variables[name])[attribute] if attribute else variables[name]
        self._observe(roots, frame, None)

    def _observe(self, roots: dict[str, object], frame: Any, raised: dict[str, Any] | None) -> None:
        spelling = Spelling(frame.f_globals, dict(frame.f_locals), self.quote)
        facts = Facts(spelling, self.getters, self._area, self._warnings)
        if self.lists_facts:
            facts.add(roots)
        self.observation = {"raised": raised, "facts": facts.found, "classes": facts.classes}

    def _describe(self, error: object, trace: TracebackType) -> dict[str, Any]:
        innermost = trace
        while innermost.tb_next:
            innermost = innermost.tb_next
        code = innermost.tb_frame.f_code
        is_raise = code.co_code[innermost.tb_lasti] == _RAISE
        return {
            "class": type(error).__name__,
            "line": trace.tb_lineno,
            # An error that Python raised is an accident, unless the project has raised it again.
            "is_deliberate": is_raise and code.co_filename.startswith(self._area),
        }


@contextlib.contextmanager
def standing_in(
    observer: Observer,
    test: FunctionType | None,
    code: str,
    imports: list[str],
    observing: dict[str, Any] | None,
) -> Iterator[FunctionType | None]:
    """Gives the test the body of the function in `code`, and yields it if that works."""
    definition = _definition_in(code)
    if observing is not None:
        if _STARTS_THREADS.search(code):
            # What it would see depends on their race.
            yield None
            return
        observer.roots, observer.lists_facts = observing["roots"], observing["lists_facts"]
        observer.getters, observer.quote = observing["getters"], observing["quote"]
        _add_observer(definition, observing["closing_statements"])
    definition.body[:0] = [ast.parse(statement).body[0] for statement in imports]
    vars(builtins)[_OBSERVER] = observer
    with _with_body(test, definition) as function:
        yield function


def calling_instead(
    call: Callable[[], None], test: FunctionType | None
) -> contextlib.AbstractContextManager[FunctionType | None]:
    """Has the test only make this call."""
    vars(builtins)[_OBSERVER] = call
    definition = _definition_in(f"def test(): {_OBSERVER}()")
    return _with_body(test, definition)


def _definition_in(code: str) -> ast.FunctionDef | ast.AsyncFunctionDef:
    definition = ast.parse(code).body[0]
    assert isinstance(definition, (ast.FunctionDef, ast.AsyncFunctionDef))
    return definition


@contextlib.contextmanager
def _with_body(
    function: FunctionType | None, definition: ast.FunctionDef | ast.AsyncFunctionDef
) -> Iterator[FunctionType | None]:
    if function is None or function.__closure__:
        yield None
        return
    own = function.__code__
    try:
        function.__code__ = _compiled_like(own, definition)
    except SyntaxError:
        yield None
        return
    try:
        yield function
    finally:
        function.__code__ = own


def function_at(module: object, path: list[str]) -> FunctionType | None:
    """A test's own function, under its decorators."""
    found: Any = module
    for attribute in path:
        found = getattr(found, attribute, None)
    for _ in range(_MOST_WRAPPERS):
        if type(found) is FunctionType and found.__code__.co_name == path[-1]:
            return found
        found = getattr(found, "__func__", None) or getattr(found, "__wrapped__", None)
    return None


def _add_observer(definition: ast.FunctionDef | ast.AsyncFunctionDef, closing: int) -> None:
    """Observes after the last statement but for the `closing` ones, inside any `with` around it."""
    block, end = definition.body, len(definition.body) - closing
    while isinstance(last := block[end - 1], (ast.With, ast.AsyncWith)):
        block, end = last.body, len(last.body)
    at = {"lineno": last.lineno, "col_offset": 0, "end_lineno": last.end_lineno}
    place: dict[str, Any] = {**at, "end_col_offset": 0}
    observer = ast.Name(_OBSERVER, ast.Load(), **place)
    subject = [last.value] if isinstance(last, ast.Expr) else []
    method = ast.Attribute(observer, "observe", ast.Load(), **place)
    block[end - len(subject) : end] = [ast.Expr(ast.Call(method, subject, [], **place), **place)]
    definition.body = [ast.With([ast.withitem(observer)], definition.body, **place)]


def _compiled_like(own: CodeType, definition: ast.FunctionDef | ast.AsyncFunctionDef) -> CodeType:
    """It takes the test's own parameters, since the framework has already chosen what to pass."""
    place: dict[str, Any] = {"lineno": 1, "col_offset": 0}
    names = own.co_varnames[: own.co_argcount + own.co_kwonlyargcount]
    parameters = [ast.arg(name, **place) for name in names]
    definition.decorator_list, definition.returns = [], None
    definition.args = ast.arguments([], parameters, None, [], [], None, [])
    flags = own.co_flags & __future__.annotations.compiler_flag
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = compile(ast.Module([definition], []), _FILE, "exec", flags, dont_inherit=True)
    code: CodeType = [one for one in module.co_consts if isinstance(one, CodeType)][-1]
    return code
