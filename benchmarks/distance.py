"""Times the tree edit distance beside a peer, on CPython's own syntax trees with ten edits.

Each program takes two files that hold a tree in bracket notation, and prints the distance and the
seconds that it took, reading excluded. Ours is `cargo build --release --example distance`.
It also measures a whole `score` of each file, for the mutant and for a complete rewrite.
"""

import argparse
import ast
import random
import statistics
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import cost

FILES = ["textwrap.py", "shutil.py", "difflib.py", "argparse.py", "inspect.py", "_pydecimal.py"]
EDITS = 10
SEEDS = 5
REPEATS = 3
TARGET = 5
MOST_MEGABYTES = 100
LIBRARY = Path(sysconfig.get_path("stdlib"))


def brackets(node: ast.AST) -> str:
    values = [value for _, value in ast.iter_fields(node) if isinstance(value, (str, int, float))]
    label = type(node).__name__ + "".join(repr(value).encode().hex() for value in values)
    children = (c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr_context))
    return "{" + label + "".join(map(brackets, children)) + "}"


def edit(tree: ast.AST, rng: random.Random) -> None:
    """Changes a name, adds one to an argument, or deletes a short statement."""
    nodes = list(ast.walk(tree))
    kind = rng.randrange(3)
    if kind == 0:
        rng.choice([node for node in nodes if isinstance(node, ast.Name)]).id = "other"
    elif kind == 1:
        call = rng.choice([node for node in nodes if isinstance(node, ast.Call) and node.args])
        call.args[0] = ast.BinOp(call.args[0], ast.Add(), ast.Constant(1))
    else:
        blocks = [node.body for node in nodes if isinstance(node, (ast.If, ast.For, ast.While))]
        short = [(b, s) for b in blocks for s in b if len(list(ast.walk(s))) < 12]
        block, statement = rng.choice(short)
        block.remove(statement)


def measure(program: Path, old: str, new: str) -> tuple[int, float]:
    """The distance, and the best time of a few runs."""
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "old"), Path(folder, "new")
        for path, tree in zip(paths, (old, new)):
            path.write_text(tree + "\n")
        runs = [
            subprocess.check_output([program.resolve(), *paths]).split() for _ in range(REPEATS)
        ]
    return int(runs[0][0]), min(float(seconds) for _, seconds in runs)


def check_pairs(ours: Path, pairs: Path) -> bool:
    lines = [line for line in pairs.read_text().splitlines() if line and line[0] != "#"]
    cases = list(zip(lines[::3], lines[1::3], lines[2::3]))
    right = sum(measure(ours, old, new)[0] == float(distance) for old, new, distance in cases)
    print(f"{right} of {len(cases)} published distances agree")
    return right == len(cases)


def compare(ours: Path, peer: Path, name: str) -> bool:
    source = (LIBRARY / name).read_text(encoding="utf-8")
    old = brackets(ast.parse(source))
    distances, our_times, peer_times = [], [], []
    for seed in range(SEEDS):
        tree, rng = ast.parse(source), random.Random(seed)
        for _ in range(EDITS):
            edit(tree, rng)
        distance, our_time = measure(ours, old, brackets(tree))
        expected, peer_time = measure(peer, old, brackets(tree))
        if distance != expected:
            raise SystemExit(f"{name}, seed {seed}: distance {distance}, the peer's {expected}")
        distances.append(distance)
        our_times.append(our_time)
        peer_times.append(peer_time)
    worst = min(theirs / mine for mine, theirs in zip(our_times, peer_times))
    print(
        f"| {name} | {len(source.splitlines())} | {old.count('{')} "
        f"| {min(distances)} to {max(distances)} | {statistics.median(peer_times) * 1e3:.1f} "
        f"| {statistics.median(our_times) * 1e3:.2f} | {worst:.0f} |"
    )
    return worst >= TARGET


def score(mbhmpi: Path, name: str, rewrite: str) -> bool:
    """Another of the files stands in for the rewrite."""
    with tempfile.TemporaryDirectory() as folder:
        mutant, key = Path(folder, "mutant.py"), Path(folder, "key.json")
        cost.measure([mbhmpi, "mutate", LIBRARY / name, "-o", mutant, "--key", key])
        commands = [[mbhmpi, "score", key, fixed] for fixed in (mutant, LIBRARY / rewrite)]
        costs = [cost.measure(list(map(str, command)), exit_codes=[1]) for command in commands]
    cells = " | ".join(f"{usage.cpu_seconds:.2f} s, {usage.megabytes:.0f} MB" for usage in costs)
    print(f"| {name} | {cells} |")
    return all(usage.megabytes < MOST_MEGABYTES for usage in costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("ours", type=Path)
    parser.add_argument("peer", type=Path)
    parser.add_argument("--pairs", type=Path, help="ted_test_data.txt of tree-similarity")
    arguments = parser.parse_args()
    passed = [check_pairs(arguments.ours, arguments.pairs)] if arguments.pairs else []
    # A child's peak memory is at least this process's, so these run before any tree is built.
    print("| file | score of the mutant | score of a rewrite |")
    rewrites = [*FILES[1:], FILES[-2]]
    passed += [score(arguments.mbhmpi.resolve(), *pair) for pair in zip(FILES, rewrites)]
    print("| file | lines | nodes | distance | peer, ms | ours, ms | least ratio |")
    passed += [compare(arguments.ours, arguments.peer, name) for name in FILES]
    raise SystemExit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
