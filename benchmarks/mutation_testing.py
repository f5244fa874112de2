"""Times `mbhmpi run` beside `mutmut run` on a file or a package, as a user would start them.

    python benchmarks/mutation_testing.py target/release/mbhmpi PROJECTS [--race RACE] [NAME...]

PROJECTS holds each project's unpacked sdist as NAME, and a virtualenv as NAME.venv. That has mutmut
and what the tests need, but not the project. Each tool gets a fresh copy, its default mutants and
two workers. Times are by the clock, start-up included. A mutant counts if it was killed, survived
or timed out. Where mutmut judges none, the peer is the plain suite. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean

WORKERS = 2
MAX_PLAIN_SUITES = 5
JUDGED = re.compile(r'(?:: |"status": ?")(?:killed|survived|timeout)\b')


@dataclass(frozen=True)
class Workload:
    # A file, or a package's directory.
    file: str
    # Both tools get these.
    pytest_args: Sequence[str] = ()


@dataclass(frozen=True)
class Race:
    workloads: Mapping[str, Workload]
    min_mean_lead: float
    min_lead: float


SMALL_SUITES = {
    "aiosqlite": Workload("aiosqlite/cursor.py", ["aiosqlite/tests/smoke.py"]),
    "cachetools": Workload("src/cachetools/_decorator.py"),
    "jinja2": Workload("src/jinja2/idtracking.py"),
    # These tests fail when they run twice in one process, as mutmut has them do.
    "marshmallow": Workload("src/marshmallow/validate.py", ["-k", "not registry"]),
    # These tests fail for root.
    "starlette": Workload("starlette/formparsers.py", ["-k", "not invalid_dir_permissions"]),
    "tomlkit": Workload("tomlkit/_utils.py"),
}
LARGE_SUITES = {
    # That test needs a setuptools that still has pkg_resources.
    "astroid": Workload("astroid/arguments.py", ["-k", "not old_namespace_package"]),
    "more-itertools": Workload("more_itertools/recipes.py"),
    "pygments": Workload("pygments/formatters/html.py"),
    "pyparsing": Workload("pyparsing/exceptions.py"),
}
PACKAGES = {
    "aiosqlite": replace(SMALL_SUITES["aiosqlite"], file="aiosqlite"),
    "cachetools": Workload("src/cachetools"),
    "marshmallow": replace(SMALL_SUITES["marshmallow"], file="src/marshmallow"),
}
RACES = {
    "small": Race(SMALL_SUITES, min_mean_lead=4.5, min_lead=2),
    "large": Race(LARGE_SUITES, min_mean_lead=2, min_lead=2),
    "packages": Race(PACKAGES, min_mean_lead=8, min_lead=0),
}


@dataclass(frozen=True)
class Pace:
    mutants: int
    seconds: float
    has_finished: bool

    def lead_over(self, peer: Pace) -> float:
        return self.mutants / self.seconds / (peer.mutants / peer.seconds)

    def __str__(self) -> str:
        return (
            f"{self.mutants:,} in {self.seconds:.1f} s{'' if self.has_finished else ', unfinished'}"
        )


@dataclass(frozen=True)
class Finish:
    """Our lead over mutmut, or else our time in plain suites."""

    lead: float | None = None
    plain_suites: float = 0

    def __str__(self) -> str:
        return f"{self.lead:.1f}" if self.lead else f"{self.plain_suites:.1f} plain suites"


@dataclass(frozen=True)
class Tool:
    """One of the two, set up in its own copy of the project."""

    copy: Path
    variables: Mapping[str, str]
    run: Sequence[str]
    results: Sequence[str]

    def pace(self, limit: float, *arguments: str) -> Pace:
        environment, started = {**os.environ, **self.variables}, time.monotonic()
        process = subprocess.Popen(
            [*self.run, *arguments],
            cwd=self.copy,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(limit)
        seconds = time.monotonic() - started
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        listing = subprocess.run(
            self.results,
            cwd=self.copy,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        ).stdout
        return Pace(len(JUDGED.findall(listing)), seconds, process.returncode == 0)


def copy_with_settings(project: Path, copy: Path, tool: str, **settings: Sequence[str]) -> Path:
    # An earlier run's results would give its tool a head start.
    shutil.copytree(project, copy, ignore=shutil.ignore_patterns(".mbhmpi", "mutants"))
    with (copy / "pyproject.toml").open("a") as file:
        file.write(f"\n[tool.{tool}]\n")
        file.writelines(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    return copy


def mutmut_in(copy: Path, project: Path, workload: Workload, variables: Mapping[str, str]) -> Tool:
    top = Path(workload.file).parts[0]
    packages = [f"src/{path.name}" for path in project.glob("src/*")] if top == "src" else [top]
    copy_with_settings(
        project,
        copy,
        "mutmut",
        source_paths=packages,
        only_mutate=[workload.file if workload.file.endswith(".py") else f"{workload.file}/*"],
        do_not_mutate=["*/tests/*"],
        also_copy=[path.name for path in project.iterdir() if path.name != top],
        pytest_add_cli_args_test_selection=workload.pytest_args,
    )
    run = ["mutmut", "run", "--max-children", str(WORKERS)]
    return Tool(copy, variables, run, ["mutmut", "results", "--all", "true"])


def mbhmpi_in(
    copy: Path, project: Path, workload: Workload, variables: Mapping[str, str], binary: str
) -> Tool:
    copy_with_settings(project, copy, "mbhmpi", pytest_args=workload.pytest_args)
    if workload.file.startswith("src/"):
        variables = {**variables, "PYTHONPATH": "src"}
    run = [binary, "run", "--jobs", str(WORKERS)]
    return Tool(copy, variables, run, [binary, "results", "--json"])


def floor_in(profile: Path) -> float:
    """What the workers would need for each killer alone, and the tests that run each survivor."""
    lines = profile.read_text().splitlines()
    return sum(float(json.loads(line)["floor_seconds"]) for line in lines) / WORKERS


def plain_seconds(tool: Tool, workload: Workload) -> float:
    command, started = ["python", "-m", "pytest", *workload.pytest_args], time.monotonic()
    environment = {**os.environ, **tool.variables}
    subprocess.run(command, cwd=tool.copy, env=environment, capture_output=True, check=True)
    return time.monotonic() - started


def race(binary: str, project: Path, workload: Workload, scratch: Path, limit: float) -> Finish:
    virtualenv = f"{project}.venv"
    profile = scratch / "profile.jsonl"
    variables = {
        "VIRTUAL_ENV": virtualenv,
        "PATH": os.pathsep.join([f"{virtualenv}/bin", os.environ["PATH"]]),
        "PYTHONDONTWRITEBYTECODE": "",
        "MBHMPI_PROFILE": str(profile),
    }
    theirs = mutmut_in(scratch / "theirs", project, workload, variables).pace(limit)
    tool = mbhmpi_in(scratch / "ours", project, workload, variables, binary)
    ours = tool.pace(limit, workload.file)
    if not ours.has_finished:
        sys.exit(f"{project.name}: a race counts only if our run finishes, but it has {ours}")
    if theirs.mutants:
        finish = Finish(lead=ours.lead_over(theirs))
    else:
        finish = Finish(plain_suites=ours.seconds / plain_seconds(tool, workload))
    cells = project.name, workload.file, theirs, ours, f"{floor_in(profile):.1f} s", finish
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return finish


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("mbhmpi", type=os.path.abspath, help="a release build")
    parser.add_argument("projects", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help="some of the race's projects")
    parser.add_argument("--race", choices=RACES, default="small")
    parser.add_argument("--limit", type=float, default=300, help="seconds for each tool")
    options = parser.parse_intermixed_args()
    chosen = RACES[options.race]
    if unknown := set(options.names) - chosen.workloads.keys():
        parser.error(f"there is no workload for {', '.join(sorted(unknown))}")
    print("| project | file | mutmut | mbhmpi | floor | lead |\n|---|---|---|---|---|---|")
    finishes = []
    for name in options.names or chosen.workloads:
        with tempfile.TemporaryDirectory() as scratch:
            project, workload = options.projects.resolve() / name, chosen.workloads[name]
            finishes.append(race(options.mbhmpi, project, workload, Path(scratch), options.limit))
    is_met = all(finish.plain_suites <= MAX_PLAIN_SUITES for finish in finishes)
    if not (leads := [finish.lead for finish in finishes if finish.lead]):
        return 0 if is_met else 1
    mean, least = geometric_mean(leads), min(leads)
    print(
        f"geometric mean {mean:.1f} (target {chosen.min_mean_lead}), least {least:.1f} ({chosen.min_lead})"
    )
    return 0 if is_met and mean >= chosen.min_mean_lead and least >= chosen.min_lead else 1


if __name__ == "__main__":
    sys.exit(main())
