"""Prints what CPython's `symtable` says of each name in its own library, for the model's test.

Each file gives a line with its path. A line follows for each name in each of its functions and
classes, with the scope's name, its first line, the name, and `local`, `free` or `global`.
"""

import symtable
import sysconfig
import warnings
from pathlib import Path

LEFT_OUT = {"site-packages", "test", "tests", "idle_test"}


def facts(table):
    for scope in table.get_children():
        # `Symbol.is_local` takes any scope that is called "top" for the module.
        if scope.get_type() in ("function", "class") and scope.get_name() != "top":
            for symbol in scope.get_symbols():
                place = "local" if symbol.is_local() else "free" if symbol.is_free() else "global"
                # A free name is also listed in each scope that it only passes through.
                if place != "free" or symbol.is_referenced() or symbol.is_nonlocal():
                    yield f"\t{scope.get_name()} {scope.get_lineno()} {symbol.get_name()} {place}"
        yield from facts(scope)


warnings.simplefilter("ignore")
library = Path(sysconfig.get_path("stdlib"))
for path in sorted(library.rglob("*.py")):
    if LEFT_OUT.isdisjoint(path.relative_to(library).parts):
        print(path, *facts(symtable.symtable(path.read_bytes(), str(path), "exec")), sep="\n")
