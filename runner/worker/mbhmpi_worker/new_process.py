"""The slow and sure way to run tests: in a new process."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection
from typing import Any

from . import frameworks, processes
from .clocks import Stopwatch
from .frameworks import databases
from .frameworks.interface import PlainRun
from .protocol import Link, Setup

_KEPT_OUTPUT_BYTES = 4000
_POLL_SECONDS = 0.005
_POLLS_PER_SAMPLE = 10
_WORKER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class NewProcesses:
    def __init__(self, setup: Setup, link: Link) -> None:
        self._setup, self._link = setup, link
        # It gives the worker's own children, which outlive a run.
        self.spared: Callable[[], Collection[int]] = tuple

    def run(
        self, command: str | None, framework: str, limit: float | None, **choice: Any
    ) -> dict[str, Any]:
        """Runs a shell command, or else the framework. `choice` has the fields of a `PlainRun`."""
        if command is not None:
            return {**self._run(command, limit), "failed_tests": [], "is_complete": True}
        setup, order = self._setup, os.path.join(self._setup.home, "plain-run.json")
        plain = PlainRun(
            arguments=setup.arguments, databases=setup.databases(databases.PLAIN), **choice
        )
        with open(order, "w", encoding="ascii") as file:
            json.dump([framework, plain], file)
        open(order + ".failed", "w").close()
        run = self._run([sys.executable, _WORKER, order], limit)
        with open(order + ".failed", encoding="ascii") as file:
            reports = [json.loads(line) for line in file if line.endswith("\n")]
        failed = list(dict.fromkeys(filter(None, reports)))
        return {**run, "failed_tests": failed, "is_complete": None in reports}

    def _run(self, command: str | list[str], limit: float | None) -> dict[str, Any]:
        started = time.monotonic()
        with tempfile.TemporaryFile(dir=self._setup.home) as output:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            try:
                code = self._wait(process, limit)
            finally:
                processes.end_group(process.pid)
                process.wait()
            seconds = time.monotonic() - started
            output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_OUTPUT_BYTES))
            text = output.read().decode(errors="replace")
        processes.end_children(self.spared())
        text = text.replace(self._setup.copy, self._setup.root)
        peak = processes.peak_memory()
        return {"code": code, "seconds": seconds, "output": text, "peak_bytes": peak}

    def _wait(self, process: subprocess.Popen[bytes], limit: float | None) -> int | None:
        stopwatch, polls = Stopwatch(process.pid), 0
        while process.poll() is None:
            polls += 1
            is_due = polls % _POLLS_PER_SAMPLE == 0
            if limit is not None and is_due and stopwatch.read() + stopwatch.seconds_ahead > limit:
                return None
            if sys.platform == "win32":
                time.sleep(_POLL_SECONDS)
            else:
                processes.wait_for(None, self._link.fileno(), _POLL_SECONDS)
        return process.returncode


def run_suite_here(order: str) -> int:
    """The other end of `run`, in the new process. It gives the exit code."""
    with open(order, encoding="ascii") as file:
        framework, fields = json.load(file)
    sys.path[0] = os.getcwd()
    with open(order + ".failed", "a", encoding="ascii", buffering=1) as failures:

        def report(test: str | None) -> None:
            """None says that the run has come to its last test."""
            failures.write(json.dumps(test) + "\n")

        run = PlainRun(*fields)
        return frameworks.load(framework).run_plainly(
            run._replace(left_out={*run.left_out}), report
        )
