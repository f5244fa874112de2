"""Runs the commands that pages of the manual show, and writes their real output into the pages.

    python3 docs/refresh.py target/release/mbhmpi PROJECTS [PAGE...]

PROJECTS holds a clone of each project that a page names as NAME, and a virtualenv in which its tests
run as NAME.venv. A page is followed from top to bottom, by comments that its readers do not see:

    <!-- clone NAME REVISION -->  Go on in a fresh clone.
    <!-- run COMMANDS -->         Do what the page only describes.
    <!-- append FILE -->          Add the next code block to a file.
    <!-- show PATTERN -->         Fill the next code block with the lines of output that a regular
                                  expression touches, and `…` for the others.

A shown block's lines that start with `$` are its commands. One that has none shows the last output.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STEP = re.compile(
    r"^<!-- (?P<kind>clone|run|append|show)\s(?P<argument>.*?)\s?-->\n"
    r"(?:```(?P<language>\w*)\n(?P<block>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)
WIDEST_LINE = 110
# `run --fail-on-new`, `regress` and `scan` answer no with 1.
EXIT_CODES = (0, 1)


def shortened(output: str, pattern: str) -> str:
    spans = [found.span() for found in re.finditer(pattern, output, re.MULTILINE)]
    shown: list[str] = []
    for line in re.finditer(r".*\n", output):
        text = line[0].rstrip()
        if any(start < line.end() and line.start() < end for start, end in spans):
            shown.append(text if len(text) <= WIDEST_LINE else text[: WIDEST_LINE - 1] + "…")
        elif text and shown[-1:] != ["…"]:
            shown.append("…")
    if shown == ["…"]:
        sys.exit(f"{pattern} touches no line of:\n{output}")
    return "".join(f"{line}\n" for line in shown)


class Reader:
    """Does what one page says."""

    def __init__(self, binary: Path, projects: Path, scratch: Path) -> None:
        self._binary, self._projects, self._scratch = binary, projects, scratch
        self._directory, self._variables, self._output = scratch, dict(os.environ), ""

    def follow(self, step: re.Match[str]) -> str:
        """Gives the step's new text."""
        argument, block = step["argument"], step["block"]
        if step["kind"] == "clone":
            self._clone(*argument.split())
        elif step["kind"] == "run":
            self._run(argument, exit_codes=(0,))
        elif step["kind"] == "append":
            with (self._directory / argument).open("a", encoding="utf-8") as file:
                file.write(f"\n\n{block}")
        else:
            commands = COMMAND.findall(block)
            parts = (f"$ {one}\n{shortened(self._run(one), argument)}" for one in commands)
            shown = "".join(parts) or shortened(self._output, argument)
            return f"<!-- show {argument} -->\n```{step['language']}\n{shown}```\n"
        return step[0]

    def _clone(self, name: str, revision: str) -> None:
        clone, virtualenv = self._projects / name, self._projects / f"{name}.venv"
        self._directory = Path(tempfile.mkdtemp(dir=self._scratch), name)
        subprocess.run(["git", "clone", "--quiet", "--shared", clone, self._directory], check=True)
        path = os.pathsep.join([str(self._binary.parent), f"{virtualenv}/bin", os.environ["PATH"]])
        self._variables.update(PATH=path, VIRTUAL_ENV=str(virtualenv), PYTHONPATH="src")
        origin = subprocess.check_output(["git", "-C", clone, "remote", "get-url", "origin"])
        self._run(f"git remote set-url origin {origin.decode()}", exit_codes=(0,))
        self._run(f"git checkout --quiet --detach {revision}", exit_codes=(0,))

    def _run(self, command: str, exit_codes: tuple[int, ...] = EXIT_CODES) -> str:
        done = subprocess.run(
            ["bash", "-e", "-c", command],
            cwd=self._directory,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        if done.returncode not in exit_codes:
            sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout}")
        self._output = done.stdout
        return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", type=Path, help="a binary of that name")
    parser.add_argument("projects", type=Path)
    parser.add_argument("pages", nargs="*", type=Path, metavar="PAGE", help="all by default")
    options = parser.parse_args()
    for page in options.pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with tempfile.TemporaryDirectory() as scratch:
            reader = Reader(options.mbhmpi.absolute(), options.projects.absolute(), Path(scratch))
            page.write_text(STEP.sub(reader.follow, page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
