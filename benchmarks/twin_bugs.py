"""Measures `mbhmpi scan --like` on real fixes that are acted out as left half done.

    python3 benchmarks/twin_bugs.py target/release/mbhmpi CLONE...

Twins are two to six places that one real fix changed in the same way, in different functions. They
are found from git's diffs and CPython's parser, so the measure owes nothing to mbhmpi's own. For
each fix, its parent is checked out, and the change to the first place alone is committed. A twin is
found if one of the first five findings is in its file and within two lines.

The scan is also timed beside `mutants` with one rule, and run on the whole fix, where whatever it
shows is no known twin. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import ast
import difflib
import json
import keyword
import re
import statistics
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cost import measure
from real_bugs import CHORE, FIX, FUNCTIONS, NOT_PRODUCT, parse

TOKEN = re.compile(r"""[rbfu]*"(?:\\.|[^"\\])*"|[rbfu]*'(?:\\.|[^'\\])*'|#.*|\w+|[=!<>]=|\S""")
SPELLED = re.compile(r"\.(\w+)|(\w+)\(|(\w+)=[^=]")
HUNK = re.compile(r"\n@@ -(\d+)(?:,\d+)? .*")
TIDYING = re.compile(
    r"py(thon)? ?[23]|six|pyupgrade|ruff|pre-commit|codespell|clean|refactor|renam|import",
    re.IGNORECASE,
)
SHOWN = 5
MIN_FOUND = 0.7
MIN_TWINS_AMONG_SHOWN = 0.5
MAX_TIME_OVER_MUTANTS = 2
ONE_RULE = (
    "operator any.one { `$a is None` => `$a == None` } rule all { match k: _  apply any.one at k }"
)
Hunk = dict[str, Any]  # path, line, and the lists of lines `buggy` and `fixed`


def git(git_dir: str, *arguments: str) -> str:
    return subprocess.run(
        ["git", "-C", git_dir, *arguments], capture_output=True, check=False
    ).stdout.decode(errors="replace")


def tokens(lines: list[str]) -> list[str]:
    found = (token for line in lines for token in TOKEN.findall(line) if not token.startswith("#"))
    return [
        "'…'" if token[-1] in "'\"" and " " in token else token.replace('"', "'") for token in found
    ]


def change(hunk: Hunk) -> tuple[str, ...]:
    """The tokens that went and came. In added code, all variables are alike."""
    old, new = tokens(hunk["buggy"]), tokens(hunk["fixed"])
    spelled = {name for names in SPELLED.findall("\n".join(hunk["fixed"])) for name in names} | set(
        keyword.kwlist
    )
    result = []
    for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            result += ["-" + token for token in old[a:b]]
            result += [
                "+_" if kind == "insert" and t.isidentifier() and t not in spelled else "+" + t
                for t in new[c:d]
            ]
    return tuple(result)


def hunks(git_dir: str, commit: str) -> Iterator[Hunk]:
    shown = git(
        git_dir, "show", "--format=", "--no-renames", "--diff-filter=M", "-U0", commit, "--", "*.py"
    )
    for file in shown.split("\n+++ b/")[1:]:
        path, *parts = HUNK.split(file.split("\ndiff --git ")[0])
        for line, body in zip(parts[::2], parts[1::2]):
            buggy, fixed = (
                [row[1:] for row in body.split("\n") if row[:1] == sign] for sign in "-+"
            )
            if not NOT_PRODUCT.search(path) and len(buggy) <= 2 and len(fixed) <= 4:
                yield {
                    "path": path,
                    "line": int(line) + (not buggy),
                    "buggy": buggy,
                    "fixed": fixed,
                }


def applied(source: str, hunk: Hunk) -> str:
    lines, start = source.split("\n"), hunk["line"] - 1
    return "\n".join(lines[:start] + hunk["fixed"] + lines[start + len(hunk["buggy"]) :])


def function_of(git_dir: str, commit: str, hunk: Hunk) -> tuple[str, int] | None:
    """The function whose body the hunk changes, if it is valid by itself and changes code."""
    source = git(git_dir, "cat-file", "blob", f"{commit}^:{hunk['path']}")
    try:
        if ast.dump(parse(source)) == ast.dump(parse(applied(source, hunk))):
            return None
    except (SyntaxError, ValueError):
        return None
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, FUNCTIONS))
    return next(
        (
            (hunk["path"], f.lineno)
            for f in functions
            if f.body[0].lineno <= hunk["line"] <= (f.end_lineno or 0)
        ),
        None,
    )


def extract(git_dir: str) -> Iterator[dict[str, Any]]:
    seen = set()
    for row in git(git_dir, "log", "--no-merges", "--format=%H %s", "HEAD").split("\n"):
        commit, _, title = row.partition(" ")
        if not FIX.search(title) or CHORE.search(title) or TIDYING.search(title):
            continue
        alike, changed = defaultdict(list), list(hunks(git_dir, commit))
        for hunk in changed:
            alike[change(hunk)].append(hunk)
        for key, group in alike.items():
            # The repeated change must be most of the fix, and not follow from another of its edits.
            if key and key not in seen and 2 <= len(group) <= 6 and len(group) >= len(changed) - 1:
                functions = [function_of(git_dir, commit, hunk) for hunk in group]
                if None not in functions and len(set(functions)) == len(group):
                    seen.add(key)
                    yield {"commit": commit, "first": group[0], "twins": group[1:]}


def found(case: dict[str, Any], findings: list[dict[str, Any]]) -> int:
    first, count = case["first"], 0
    for twin in case["twins"]:
        line = twin["line"] + (len(first["fixed"]) - len(first["buggy"])) * (
            twin["path"] == first["path"]
        )
        count += any(
            f["file"].removeprefix("./") == twin["path"] and abs(f["line"] - line) <= 2
            for f in findings[:SHOWN]
        )
    return count


def scan(mbhmpi: str, clone: str) -> list[dict[str, Any]]:
    command = [mbhmpi, "scan", "--like", "HEAD", "--json"]
    done = subprocess.run(command, cwd=clone, capture_output=True, check=False)
    # An old tree may have files that do not parse, and the findings in the others still count.
    if done.returncode not in (0, 1) and b"the scan is incomplete" not in done.stderr:
        sys.exit(f"scan exited with {done.returncode}:\n{done.stderr.decode()}")
    return [json.loads(line) for line in done.stdout.splitlines()][:SHOWN]


def commit_first_place(clone: str, case: dict[str, Any]) -> None:
    git(clone, "checkout", "--quiet", "--force", case["commit"] + "^")
    file = Path(clone, case["first"]["path"])
    file.write_bytes(applied(file.read_bytes().decode(errors="replace"), case["first"]).encode())
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    git(clone, "add", str(file))
    # A clone may lack its largest files, and `git commit` would then refuse.
    tree = git(clone, "write-tree", "--missing-ok").strip()
    commit = git(clone, *author, "commit-tree", tree, "-p", "HEAD", "-m", "Fix a bug").strip()
    subprocess.run(["git", "-C", clone, "reset", "--quiet", "--soft", commit], check=True)


def cpu_seconds(clone: str, *command: str) -> float:
    return measure(command, cwd=Path(clone), exit_codes=(0, 1)).cpu_seconds


def act_out(
    mbhmpi: str, git_dir: Path, cases: list[dict[str, Any]], ratios: list[float]
) -> Counter[str]:
    """The counts of one history. Each case adds its ratio of times to `ratios`."""
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        clone, rules = str(Path(scratch, "clone")), Path(scratch, "one.mbr")
        rules.write_text(ONE_RULE)
        subprocess.run(
            ["git", "clone", "--quiet", "--shared", "--no-checkout", git_dir, clone], check=True
        )
        for case in cases:
            commit_first_place(clone, case)
            findings = scan(mbhmpi, clone)
            total.update(
                fixes=1, twins=len(case["twins"]), found=found(case, findings), shown=len(findings)
            )
            own = cpu_seconds(clone, mbhmpi, "scan", "--like", "HEAD", "--json")
            ratios.append(
                own / cpu_seconds(clone, mbhmpi, "mutants", ".", "--json", "--rules", str(rules))
            )
            git(clone, "checkout", "--quiet", "--force", case["commit"])
            total.update(silent=not scan(mbhmpi, clone))
    return total


def show(name: object, total: Counter[str]) -> None:
    print(
        f"{name}: {total['fixes']} fixes; found {total['found']} of {total['twins']} twins among "
        f"{total['shown']} findings; silent after {total['silent']} whole fixes",
        flush=True,
    )


def cases_of(clone: Path, cache: Path | None) -> list[dict[str, Any]]:
    stored = cache / f"{git(str(clone), 'rev-parse', 'HEAD').strip()}.jsonl" if cache else None
    if stored and stored.exists():
        return [json.loads(line) for line in stored.read_text().splitlines()]
    cases = list(extract(str(clone)))
    if stored:
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_text("".join(json.dumps(case) + "\n" for case in cases))
    return cases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, help="a directory in which to keep the cases")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    total: Counter[str] = Counter()
    ratios: list[float] = []
    for clone in arguments.clones:
        cases = cases_of(clone, arguments.cache)
        counts = act_out(str(arguments.mbhmpi.resolve()), clone.resolve(), cases, ratios)
        show(clone, counts)
        total += counts
    if not ratios:
        sys.exit("These histories have no twins.")
    show("all", total)
    recall, precision = total["found"] / total["twins"], total["found"] / max(total["shown"], 1)
    ratio = statistics.median(ratios)
    print(
        f"{recall:.0%} of the twins are found, and {precision:.0%} of the findings are twins. "
        f"CPU time over that of `mutants`: median {ratio:.2f}, {min(ratios):.2f} to {max(ratios):.2f}."
    )
    return int(
        recall < MIN_FOUND or precision < MIN_TWINS_AMONG_SHOWN or ratio > MAX_TIME_OVER_MUTANTS
    )


if __name__ == "__main__":
    sys.exit(main())
