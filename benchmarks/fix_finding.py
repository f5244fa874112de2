"""How well `mbhmpi fixes` tells a bug fix.

    python benchmarks/fix_finding.py sample MBHMPI CLONE…      # 60 listed fixes, with diffs to label
    python benchmarks/fix_finding.py changelog MBHMPI CLONE…   # the share found of announced fixes

An announced fix is a change on the main line that modifies the product's Python, and adds a fragment
named as a fix or a changelog item that begins with "Fix". Git alone finds those.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

FRAGMENT = re.compile(r"\.(bugfix|fix|fixed)(\.\w+)?$")
CHANGELOG = re.compile(r"(change|history|news)[^/]*\.(md|rst)$", re.IGNORECASE)
ITEM = re.compile(r"^\+[-*] +Fix", re.MULTILINE)
NOT_PRODUCT = re.compile(r"(^|/)(tests?|testing|docs?|examples?)/|test_|conftest|setup\.py")
DIFF_LINES = 12


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def listed(mbhmpi: Path, clone: Path, *flags: str) -> list[dict[str, str]]:
    lines = output(mbhmpi, "fixes", clone, "--json", "--keep-strings", *flags).splitlines()
    return [json.loads(line) for line in lines]


def announced(clone: Path, since: str) -> Iterator[tuple[str, str]]:
    """Each announced fix's commit and title."""
    log = ["log", "--first-parent", "-m", "--name-status", "--no-renames", f"--since={since}"]
    for entry in output("git", "-C", clone, *log, "--format=%x00%H %s").split("\0")[1:]:
        head, *rows = entry.strip().splitlines()
        commit, _, title = head.partition(" ")
        files = [row.split("\t") for row in rows if row]
        modified = [path for status, path in files if status == "M"]
        if not any(path.endswith(".py") and not NOT_PRODUCT.search(path) for path in modified):
            continue
        fragments = sum(status == "A" and bool(FRAGMENT.search(path)) for status, path in files)
        logs = [path for path in modified if CHANGELOG.search(path)]
        diff = output("git", "-C", clone, "diff", f"{commit}^", commit, "--", *logs) if logs else ""
        # A release, or a merge of branches, announces many.
        if fragments + len(ITEM.findall(diff)) == 1:
            yield commit, title


def citations(clone: Path, commit: str) -> set[str]:
    """The endings of the references by which a change on the main line may be listed."""
    log = output("git", "-C", clone, "log", "--format=%H %s", f"{commit}^..{commit}")
    numbers = re.findall(r"(?:pull request |\()(#\d+)", log)
    return {f"@{line[:7]}" for line in log.splitlines()} | set(numbers)


def ending(fix: dict[str, str]) -> str:
    return re.sub(r"^[^#@]*", "", fix["reference"])


def changelog(mbhmpi: Path, clones: list[Path], since: str) -> None:
    for clone in clones:
        found = {ending(fix) for fix in listed(mbhmpi, clone, "--since", since)}
        left_out = listed(mbhmpi, clone, "--since", since, "--left-out")
        fixes = [citations(clone, commit) for commit, _ in announced(clone, since)]
        missed = [names for names in fixes if not names & found]
        reasons = {ending(change): change["reason"] for change in left_out}
        why = Counter(
            max(reasons[name] for name in names & reasons.keys())
            for names in missed
            if names & reasons.keys()
        )
        print(f"{clone}: {len(fixes) - len(missed)} of {len(fixes)}; missed: {dict(why)}")


def sample(mbhmpi: Path, clones: list[Path], since: str, seed: int) -> None:
    chance = random.Random(seed)
    for clone in clones:
        for fix in chance.sample(listed(mbhmpi, clone, "--since", since), 60 // len(clones)):
            print(f"\n## {fix['reference']}  {fix['certainty']}  {fix['title']}")
            commit = ending(fix)[1:]
            if ending(fix).startswith("#"):
                search = ["log", "-1", "--format=%H", "-E", f"--grep=(request |\\()#{commit}[ )]"]
                commit = output("git", "-C", clone, *search).strip()
            diff = output(
                "git", "-C", clone, "diff", "-U0", f"{commit}^", commit, "--", *fix["files"]
            )
            changed = [line for line in diff.splitlines() if re.match(r"[-+](?![-+]{2})", line)]
            print("\n".join(line[:110] for line in changed[:DIFF_LINES]))
            if len(changed) > DIFF_LINES:
                print(f"… {len(changed)} lines")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["sample", "changelog"])
    parser.add_argument("mbhmpi", type=Path)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--since", default="2000-01-01")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.measure == "sample":
        sample(arguments.mbhmpi, arguments.clones, arguments.since, arguments.seed)
    else:
        changelog(arguments.mbhmpi, arguments.clones, arguments.since)


if __name__ == "__main__":
    main()
