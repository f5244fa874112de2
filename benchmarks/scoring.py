"""Seeded trials of `score` on real files: are the statuses right, and is the patch free of faults?

Each trial plants ten mutations, restores a random subset, and then disturbs the file in one to
three ways. It needs Python 3.12 or later with ruff and black, and git.
"""

from __future__ import annotations

import argparse
import ast
import json
import random
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import repairs
from repairs import File, Span

# In the order in which they are made. The first three need the sites' offsets, so one is enough.
EDITS = ["argument", "literal", "wrap"]
DISTURBANCES = ["edit", "statement", "rename", "swap", "move", "copy", "format", "line ends"]
FORMATTERS = [
    ["black", "--quiet", "--fast", "--line-length=70", "-"],
    ["ruff", "format", "--isolated", "--line-length=50", "-"],
    [
        "ruff",
        "format",
        "--isolated",
        "--config=format={quote-style='single',indent-style='tab'}",
        "-",
    ],
]
LINES = range(100, 1200)
TARGET = 0.999


@dataclass
class Trial:
    rng: random.Random
    clean: bytes
    source: bytes = b""
    sites: list[Span] = field(default_factory=list)
    statuses: list[str] = field(default_factory=list)
    ways: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)

    def repair(self, key: Path, wrong_share: float) -> None:
        edits, shift = [], 0
        for mutation in json.loads(key.read_text(encoding="utf-8"))["mutations"]:
            start, end = mutation["start"], mutation["end"]
            versions = {"restored": mutation["original"], "missed": mutation["replacement"]}
            wrong = repairs.wrong_repair(mutation["original"], mutation["replacement"], self.rng)
            if wrong and self.rng.random() < wrong_share:
                versions = {"changed": wrong}
            status = self.rng.choice(list(versions))
            text = versions[status].encode()
            edits.append((start, end, text))
            self.statuses.append(status)
            self.sites.append((start + shift, start + shift + len(text)))
            shift += len(text) - (end - start)
        self.source = repairs.spliced(self.clean, edits)

    def disturb(self) -> None:
        ways = self.rng.sample(DISTURBANCES, self.rng.randint(1, 3))
        for way in sorted(ways, key=DISTURBANCES.index):
            way = self.rng.choice(EDITS) if way == "edit" else way
            try:
                source = self.disturbed(way)
                compile(source, "fixed.py", "exec")
            except (LookupError, ValueError, SyntaxError, subprocess.CalledProcessError):
                continue  # The file does not allow it.
            self.source = source
            self.ways.append(way)

    def disturbed(self, way: str) -> bytes:
        file, rng = File(self.source), self.rng
        near = rng.choice(self.sites)[0] if rng.random() < 0.8 else rng.randrange(len(self.source))
        if way == "argument":
            return repairs.add_argument(file, self.sites, near)
        if way == "literal":
            return repairs.change_literal(file, self.sites, near)
        if way == "wrap":
            return repairs.wrap(file, repairs.free_statement(file, self.sites, near))
        if way == "statement":
            return repairs.add_statement(file, near, rng)
        if way == "line ends":
            return self.source.replace(b"\n", b"\r\n")
        if way == "format" and rng.random() < 0.25:
            return ast.unparse(file.tree).encode()
        if way == "format":
            command = [sys.executable, "-m", *rng.choice(FORMATTERS)]
            return subprocess.check_output(command, input=self.source)
        function = file.functions_at(near)[0]
        if way == "move":
            return repairs.move(file, function, rng)
        if way == "copy":
            return repairs.duplicate(file, function)
        if self.names:
            raise ValueError("one renaming a trial")
        names = [name for name in repairs.renamable(function) if repairs.MARK not in name]
        if way == "swap":
            first, second = rng.sample(names, 2)
            self.names = {first: second, second: first}
        else:
            chosen = rng.sample(names, rng.randint(1, len(names)))
            self.names = {name: f"new{number}" for number, name in enumerate(chosen)}
        return repairs.rename(file, function, self.names)


def plant(mbhmpi: Path, rules: str, path: Path, seed: int, folder: Path) -> Trial | None:
    """Writes file.py and key. `None` if nothing could be planted."""
    trial = Trial(random.Random(seed), path.read_bytes())
    (folder / "file.py").write_bytes(trial.clean)
    options = ["--rules", rules, "--seed", str(seed), "-o", "mutant.py", "--key", "key"]
    planted = subprocess.run(
        [mbhmpi, "mutate", "file.py", *options], cwd=folder, capture_output=True, check=False
    )
    if b"nothing to plant" in planted.stderr:
        return None
    planted.check_returncode()
    compile((folder / "mutant.py").read_bytes(), f"the mutant of {path}, seed {seed}", "exec")
    return trial


def judge(mbhmpi: Path, trial: Trial, title: str, folder: Path) -> Counter[str]:
    (folder / "fixed.py").write_bytes(trial.source)
    arguments = ["score", "key", "fixed.py", "--json", "--patch", "patch"]
    scored = subprocess.run([mbhmpi, *arguments], cwd=folder, capture_output=True, check=False)
    judged = json.loads(scored.stdout)["mutations"]
    if (folder / "patch").read_bytes():
        subprocess.run(["git", "apply", "--whitespace=nowarn", "patch"], cwd=folder, check=True)
    patched = (folder / "file.py").read_bytes()
    tally = Counter(trial.statuses) + Counter(trials=1, statuses=len(judged))
    for fault, status in zip(judged, trial.statuses):
        if fault["status"] != status:
            tally["wrong"] += 1
            site = f"{fault['operator']} at line {fault['line']}"
            print(f"{title} {trial.ways}: {site} is {status}, and was scored {fault['status']}")
    if patched != trial.clean and not repairs.is_clean(patched, trial.clean, trial.names):
        tally["faulty"] += 1
        print(f"{title} {trial.ways}: the patched file is not clean")
    # A copy of a mutated function is left out by design, and the edits in it too.
    if "copy" not in trial.ways:
        mark = repairs.MARK.encode()
        tally["made"] += trial.source.count(mark) - trial.clean.count(mark)
        tally["kept"] += patched.count(mark) - trial.clean.count(mark)
    return tally


def is_suitable(path: Path) -> bool:
    source = path.read_bytes()
    return b"\r" not in source and source.count(b"\n") in LINES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("packages", type=Path, nargs="+", help="each is drawn from equally often")
    parser.add_argument("--rules", nargs="+", default=["std:inspect", "std:classic", "std:mined"])
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first trial")
    parser.add_argument("--wrong", type=float, default=0, help="the share to repair wrongly")
    parser.add_argument("--keep", type=Path, help="a directory for the trials that fail")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", SyntaxWarning)
    packages = [sorted(filter(is_suitable, folder.rglob("*.py"))) for folder in arguments.packages]
    total: Counter[str] = Counter()
    seed, mbhmpi = arguments.seed, arguments.mbhmpi.resolve()
    while total["trials"] < arguments.trials:
        rng = random.Random(f"file {seed}")
        path, rules = rng.choice(rng.choice(packages)), rng.choice(arguments.rules)
        with tempfile.TemporaryDirectory() as folder:
            if trial := plant(mbhmpi, rules, path, seed, Path(folder)):
                trial.repair(Path(folder, "key"), arguments.wrong)
                trial.disturb()
            if trial and trial.ways:
                tally = judge(mbhmpi, trial, f"seed {seed} {path.name}", Path(folder))
                if arguments.keep and tally["wrong"] + tally["faulty"]:
                    shutil.copytree(folder, arguments.keep / str(seed), dirs_exist_ok=True)
                total += tally
        seed += 1
    right = 1 - total["wrong"] / total["statuses"]
    print(
        "{trials} trials: {restored} restored, {missed} missed, {changed} repaired wrongly\n"
        "{wrong} of {statuses} statuses wrong\n"
        "{faulty} patches not clean; {kept} of {made} own edits kept".format_map(total)
    )
    print(f"{right:.2%} right")
    raise SystemExit(0 if right >= TARGET and not total["faulty"] else 1)


if __name__ == "__main__":
    main()
