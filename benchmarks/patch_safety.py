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


@cache
def subject(name: str) -> tuple[str, list[str], list[str]]:
    """A module's source, its behaviour, and the functions that the probes run."""
    source = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text(encoding="utf-8")
    called: set[int] = set()
    behaviour = probes.behaviour(name, source, called)
    run = [key for key, it in functions(ast.parse(source)).items() if first_line(it) in called]
    return source, behaviour, run


def functions(module: ast.Module) -> dict[str, ast.FunctionDef]:
    classes = [(f"{it.name}.", it.body) for it in module.body if isinstance(it, ast.ClassDef)]
    scopes = [("", module.body), *classes]
    return {p + it.name: it for p, body in scopes for it in body if isinstance(it, ast.FunctionDef)}


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def linked(module: ast.Module, start: str) -> set[str]:
    """The functions that mention `start` or that it mentions, directly or through others.

    It goes by words alone. A class's name mentions its methods, and methods of one class count as
    linked, as they share their object.
    """
    pieces: dict[str, tuple[set[str], set[str]]] = {}
    for index, node in enumerate(module.body):
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        owner = {node.name} if isinstance(node, ast.ClassDef) else set()
        for member in members:
            name = getattr(member, "name", None)
            words = {getattr(it, "id", getattr(it, "attr", "")) for it in ast.walk(member)} - {""}
            shared = {it for g in ast.walk(member) if isinstance(g, ast.Global) for it in g.names}
            defined = {name} | shared if name else refactorings.names(member, ast.Store)
            key = ".".join([*owner, name or f"{index}:{member.lineno}"])
            pieces[key] = (defined | owner, words | owner)
    found = {start}
    for side in 0, 1:
        reached, size = {start} & pieces.keys(), 0
        while len(reached) > size:
            size, words = len(reached), set().union(*(pieces[it][side] for it in reached))
            reached |= {key for key, piece in pieces.items() if piece[1 - side] & words}
        found |= reached
    return found & functions(module).keys()


def rewritten(source: str, edited: ast.Module) -> str:
    """The source with the edits. Only the functions and statements that changed are printed anew."""
    old = {(type(it), it.lineno): it for it in ast.walk(ast.parse(source)) if hasattr(it, "lineno")}
    lines = source.splitlines(keepends=True)

    def text(body: list[ast.stmt], originals: list[ast.stmt], start: int) -> str:
        ends = [start, *(it.end_lineno or 0 for it in originals)]
        starts = {id(it): end for it, end in zip(originals, ends)}
        parts = []
        for node in body:
            was = old.get((type(node), getattr(node, "original_line", -1)))
            if not isinstance(was, ast.stmt):
                parts.append(f"\n\n{ast.unparse(node)}\n")
            elif ast.dump(was) == ast.dump(node):
                parts.extend(lines[starts[id(was)] : was.end_lineno])
            elif isinstance(node, ast.ClassDef) and isinstance(was, ast.ClassDef):
                parts.extend(lines[starts[id(was)] : was.lineno])
                parts.append(text(node.body, was.body, was.lineno))
            else:
                parts.extend(lines[starts[id(was)] : first_line(was) - 1])
                parts.append(textwrap.indent(ast.unparse(node), " " * was.col_offset) + "\n")
        return "".join(parts)

    module = [it for it in old.values() if isinstance(it, ast.stmt) and it.col_offset == 0]
    module.sort(key=lambda it: it.lineno)
    tail = lines[module[-1].end_lineno :]
    return text(ast.fix_missing_locations(edited).body, module, 0) + "".join(tail)


@dataclass
class Trial:
    name: str
    function: str
    rng: random.Random
    source: str = ""
    # For each fault, whether it is put back, and whether its place was reworded.
    faults: list[tuple[bool, bool]] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    is_fix_independent: bool = False

    def parsed(self) -> ast.Module:
        module = ast.parse(self.source)
        for node in ast.walk(module):
            node.original_line = getattr(node, "lineno", -1)  # type: ignore[attr-defined]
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
        self.faults = [(it, is_reworded and i == chosen) for i, it in enumerate(restored)]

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
            near = sorted(linked(self.parsed(), self.function))
            if len(self.steps) < wanted and near:
                function = self.function if self.rng.random() < 0.6 else self.rng.choice(near)
                self.refactor(self.rng.choice(refactorings.REFACTORINGS), function)

    def fix_elsewhere(self, clean: str) -> None:
        """Adds a line to a function, which is independent if no open fault is linked to it."""
        module, before = self.parsed(), ast.parse(clean)
        name = self.rng.choice(sorted(functions(module).keys() & functions(before).keys()))
        body = functions(module)[name].body
        body.insert(repairs.is_docstring(body[0]), ast.parse(OWN_FIX).body[0])
        self.source = rewritten(self.source, module)
        related = linked(before, self.function) | linked(self.parsed(), self.function)
        self.is_fix_independent = name not in related | {self.function}


behaviour_of = cache(probes.behaviour)


def run_trial(mbhmpi: Path, seed: int, folder: Path) -> Counter[str]:
    rng = random.Random(seed)
    name = rng.choice(sorted(probes.PROBES))
    clean, behaviour, run = subject(name)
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
        it.__name__ for it in refactorings.REWORDINGS
    )
    # A module that cannot be imported, or never ends, would let any edit pass for a refactoring.
    if len(behaviour_of(name, trial.source)) < len(behaviour):
        return Counter()
    trial.refactor_around()
    if not trial.steps:
        return Counter()
    trial.fix_elsewhere(clean)
    behaviour_of.cache_clear()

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
        independent=trial.is_fix_independent,
        held=trial.is_fix_independent and OWN_FIX not in patched,
        lost=OWN_FIX not in patched and not is_shown,
    )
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
        total += tally
        seed += 1
    print(
        "{trials} trials: {broken} patches changed the behaviour\n"
        "{held} of {independent} independent own fixes held back; {lost} own fixes lost\n"
        "{passed} of {left_in} faults that were left in scored as restored\n"
        "{unrecognised} of {reworded} repairs in other words not scored as restored".format_map(
            total
        )
    )
    raise SystemExit(1 if total["broken"] + total["held"] + total["lost"] else 0)


if __name__ == "__main__":
    main()
