"""Seeded trials that run the code: can the patch change what a correct module does?

Each trial plants one or two faults in a function of the standard library. Each fault is left in or
put back, and perhaps reworded. Refactorings follow, in that function and in those that call it or
that it calls, and then a fix of the author's own elsewhere. The patched module must behave as the
clean one does. It needs git, on Linux or macOS.
"""

from __future__ import annotations

import argparse
import ast
import json
import random
import shutil
import subprocess
import sysconfig
import tempfile
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import probes
import refactorings
import repairs
from refactorings import Place, Refactoring

OWN_FIX = "own_fix = None"
# A trial asks about the same source many times. These caches are emptied after each.
behaviour_of, tree_of, dump_of = cache(probes.behaviour), cache(ast.parse), cache(ast.dump)


@cache
def module_under_trial(name: str) -> tuple[str, list[str], list[str]]:
    """A module's source, its behaviour, and the functions that the probes run."""
    source = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text(encoding="utf-8")
    called: set[int] = set()
    behaviour = probes.behaviour(name, source, called)
    run = [key for key, node in functions(ast.parse(source)).items() if first_line(node) in called]
    return source, behaviour, run


def functions(module: ast.Module) -> dict[str, ast.FunctionDef]:
    classes = [
        (f"{node.name}.", node.body) for node in module.body if isinstance(node, ast.ClassDef)
    ]
    scopes = [("", module.body), *classes]
    return {
        p + node.name: node
        for p, body in scopes
        for node in body
        if isinstance(node, ast.FunctionDef)
    }


def members(module: ast.Module) -> list[ast.stmt]:
    """The statements of the module and of its classes."""
    return module.body + [
        node for c in module.body if isinstance(c, ast.ClassDef) for node in c.body
    ]


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


@cache
def linked(source: str, start: str, through_callers: bool = False) -> set[str]:
    """The functions that mention `start` or that it mentions, directly or through others. With
    `through_callers`, also all that the former mention.

    It goes by words alone. A class's name mentions its methods, and methods of one class count as
    linked, as they share their object.
    """
    module = tree_of(source)
    pieces: dict[str, tuple[set[str], set[str]]] = {}
    for index, node in enumerate(module.body):
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        owner = {node.name} if isinstance(node, ast.ClassDef) else set()
        for member in members:
            name = getattr(member, "name", None)
            words = {
                getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(member)
            } - {""}
            shared = {
                label for g in ast.walk(member) if isinstance(g, ast.Global) for label in g.names
            }
            defined = {name} | shared if name else refactorings.names(member, ast.Store)
            key = ".".join([*owner, name or f"{index}:{member.lineno}"])
            pieces[key] = (defined | owner, words | owner)
    found = {start}
    for side in 0, 1:
        reached, size = (found if through_callers else {start}) & pieces.keys(), 0
        while len(reached) > size:
            size, words = len(reached), set().union(*(pieces[label][side] for label in reached))
            reached |= {key for key, piece in pieces.items() if piece[1 - side] & words}
        found |= reached
    return found & functions(module).keys()


def printed(node: ast.stmt) -> str:
    return ast.unparse(ast.fix_missing_locations(node))


def rewritten(source: str, edited: ast.Module) -> str:
    """The source with the edits. Only the functions and statements that changed are printed anew."""
    old = {(type(node), node.lineno): node for node in members(tree_of(source))}
    lines = source.splitlines(keepends=True)

    def text(body: list[ast.stmt], originals: list[ast.stmt], start: int) -> str:
        ends = [start, *(node.end_lineno or 0 for node in originals)]
        starts = {id(node): end for node, end in zip(originals, ends)}
        parts = []
        for node in body:
            was = old.get((type(node), getattr(node, "original_line", -1)))
            if was is None:
                parts.append(f"\n\n{printed(node)}\n")
            elif dump_of(was) == ast.dump(node):
                parts.extend(lines[starts[id(was)] : was.end_lineno])
            elif isinstance(node, ast.ClassDef) and isinstance(was, ast.ClassDef):
                parts.extend(lines[starts[id(was)] : was.lineno])
                parts.append(text(node.body, was.body, was.lineno))
            else:
                parts.extend(lines[starts[id(was)] : first_line(was) - 1])
                parts.append(textwrap.indent(printed(node), " " * was.col_offset) + "\n")
        return "".join(parts)

    module = tree_of(source).body
    tail = lines[module[-1].end_lineno :]
    return text(edited.body, module, 0) + "".join(tail)


@dataclass
class Trial:
    name: str
    function: str
    rng: random.Random
    source: str = ""
    # For each fault, whether it is put back, and whether its place was reworded.
    faults: list[tuple[bool, bool]] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    kind_of_fix: str = ""

    def parsed(self) -> ast.Module:
        module = ast.parse(self.source)
        for node in members(module):
            node.original_line = node.lineno  # type: ignore[attr-defined]
        return module

    def repair(self, clean: str, mutations: list[dict[str, Any]]) -> None:
        edits, lines, shift = [], [], 0
        restored = [self.rng.random() < 0.5 for _ in mutations]
        for mutation, is_restored in zip(mutations, restored):
            text = mutation["original" if is_restored else "replacement"]
            edits.append((mutation["start"], mutation["end"], text.encode()))
            lines.append(mutation["line"] + shift)
            shift += text.count("\n") - mutation["original"].count("\n")
        self.source = repairs.spliced(clean.encode(), edits).decode()
        # Rewording moves the lines, so one fault a trial gets it.
        chosen = self.rng.randrange(len(mutations))
        ways = self.rng.sample(refactorings.REWORDINGS, len(refactorings.REWORDINGS))
        ways += [refactorings.extract_variable, refactorings.extract_function]
        ways = self.rng.sample(ways, len(ways)) if self.rng.random() < 0.3 else ways[:-2]
        is_reworded = any(self.refactor(way, self.function, lines[chosen]) for way in ways)
        self.faults = [(is_back, is_reworded and i == chosen) for i, is_back in enumerate(restored)]

    def refactor(self, way: Refactoring, function: str, line: int = 0) -> bool:
        module = self.parsed()
        try:
            way(Place(module, functions(module)[function], line, self.rng))
            source = rewritten(self.source, module)
        except LookupError:
            return False
        if behaviour_of(self.name, source) != behaviour_of(self.name, self.source):
            return False
        self.source = source
        self.steps.append(way.__name__)
        return True

    def refactor_around(self) -> None:
        wanted = len(self.steps) + self.rng.randint(0 if self.steps else 1, 3)
        for _ in range(12):
            if len(self.steps) < wanted and (near := sorted(linked(self.source, self.function))):
                function = self.function if self.rng.random() < 0.6 else self.rng.choice(near)
                self.refactor(self.rng.choice(refactorings.REFACTORINGS), function)

    def fix_elsewhere(self, clean: str) -> None:
        """Adds a line to a function, and notes what that function is linked to."""
        module, before = self.parsed(), functions(tree_of(clean))
        after = functions(module)
        edited = {
            label for label in before | after if code(before.get(label)) != code(after.get(label))
        }
        name = self.rng.choice(sorted(after.keys() & before.keys()))
        body = after[name].body
        body.insert(repairs.is_docstring(body[0]), ast.parse(OWN_FIX).body[0])
        self.source = rewritten(self.source, module)
        near = {name}.union(
            *(linked(text, name, through_callers=True) for text in (clean, self.source))
        )
        if self.function in near:
            is_all_put_back = all(is_restored for is_restored, _ in self.faults)
            self.kind_of_fix = "put_back" if is_all_put_back else "dependent"
        else:
            self.kind_of_fix = "refactored" if near & edited else "apart"


def code(function: ast.FunctionDef | None) -> str:
    return ast.dump(function) if function else ""


def run_trial(mbhmpi: Path, seed: int, folder: Path) -> Counter[str]:
    rng = random.Random(seed)
    name = rng.choice(sorted(probes.PROBES))
    clean, behaviour, run = module_under_trial(name)
    trial = Trial(name, rng.choice(run), rng)
    (folder / "file.py").write_text(clean, encoding="utf-8")
    options = ["-n", str(rng.randint(1, 2)), "--seed", str(seed), "-o", "fixed.py", "--key", "key"]
    command = [str(mbhmpi), "mutate", f"file.py::{trial.function}", *options]
    planted = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if b"nothing to plant" in planted.stderr:
        return Counter()
    planted.check_returncode()
    trial.repair(clean, json.loads((folder / "key").read_text(encoding="utf-8"))["mutations"])
    only_reworded = not trial.steps or trial.steps[0] in (
        rewording.__name__ for rewording in refactorings.REWORDINGS
    )
    # A module that cannot be imported, or never ends, would let any edit pass for a refactoring.
    if len(behaviour_of(name, trial.source)) < len(behaviour):
        return Counter()
    trial.refactor_around()
    if not trial.steps:
        return Counter()
    trial.fix_elsewhere(clean)

    (folder / "fixed.py").write_text(trial.source, encoding="utf-8")
    command = [str(mbhmpi), "score", "key", "fixed.py", "--json", "--patch", "patch"]
    score = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)
    apply = ["git", "apply", "--allow-empty", "--whitespace=nowarn", "patch"]
    subprocess.run(apply, cwd=folder, check=True)
    patched = (folder / "file.py").read_text(encoding="utf-8")
    is_shown = any(OWN_FIX in edit["after"] for edit in score["held_back"])
    tally = Counter(
        trials=1,
        broken=probes.behaviour(name, patched) != behaviour,
        lost=OWN_FIX not in patched and not is_shown,
    )
    kind = trial.kind_of_fix
    if kind == "put_back" and any(fault["status"] != "restored" for fault in score["mutations"]):
        kind = "dependent"
    tally.update({kind: 1, f"{kind}_kept": OWN_FIX in patched})
    tally.update(held=kind == "apart" and OWN_FIX not in patched)
    for (is_restored, is_reworded), judged in zip(trial.faults, score["mutations"]):
        passes = judged["status"] == "restored"
        tally.update(left_in=not is_restored, passed=passes and not is_restored)
        if is_restored and is_reworded and only_reworded and len(trial.steps) == 1:
            tally.update(reworded=1, unrecognised=not passes)
    for fault in "broken", "held", "lost", "passed", "unrecognised":
        if tally[fault]:
            print(f"seed {seed}: {fault}, in {name}.{trial.function} after {trial.steps}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="of the first trial")
    parser.add_argument("--keep", type=Path, help="a directory for the trials that fail")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    seed = arguments.seed
    while total["trials"] < arguments.trials:
        with tempfile.TemporaryDirectory() as folder:
            tally = run_trial(arguments.mbhmpi.resolve(), seed, Path(folder))
            faults = ("broken", "held", "lost", "passed", "unrecognised")
            if arguments.keep and any(tally[fault] for fault in faults):
                shutil.copytree(folder, arguments.keep / str(seed), dirs_exist_ok=True)
        for function in behaviour_of, tree_of, dump_of, linked:
            function.cache_clear()
        total += tally
        seed += 1
    print(
        "{trials} trials: {broken} patches changed the behaviour\n"
        "own fixes kept, of those in a function that is linked to:\n"
        "  {apart_kept} of {apart}: no fault and no refactoring\n"
        "  {put_back_kept} of {put_back}: only faults that are restored\n"
        "  {refactored_kept} of {refactored}: no fault, but a refactoring around one\n"
        "  {dependent_kept} of {dependent}: a fault that is not restored\n"
        "{lost} own fixes were neither kept nor shown\n"
        "{passed} of {left_in} faults that were left in scored as restored\n"
        "{unrecognised} of {reworded} repairs in other words not scored as restored".format_map(
            total
        )
    )
    raise SystemExit(1 if total["broken"] + total["held"] + total["lost"] else 0)


if __name__ == "__main__":
    main()
