"""The slow and sure way to run tests: in a new process."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from . import frameworks, processes
from .clocks import Stopwatch
from .frameworks.interface import PlainRun
from .project_copy import ProjectCopy
from .protocol import Link, Setup

_KEPT_OUTPUT_BYTES = 4000
_POLL_SECONDS = 0.005
_POLLS_PER_SAMPLE = 10
_WORKER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Run(NamedTuple):
    # It is None if the run took too long.
    code: int | None
    seconds: float
    output: str
    failed_tests: Sequence[str] = ()


class NewProcesses:
    def __init__(self, setup: Setup, copy: ProjectCopy, link: Link) -> None:
        self._setup, self._copy, self._link = setup, copy, link
        self.framework = ""
        self.left_out: Collection[str] = ()
        # It gives the worker's own children, which outlive a run.
        self.spared: Callable[[], Collection[int]] = tuple

    def run_command(self, command: str, files: dict[str, bytes], limit: float | None) -> Run:
        return self._run(command, files, limit)

    def run_suite(
        self,
        files: dict[str, bytes],
        limit: float | None,
        flaky: Collection[str] = (),
        only: Sequence[str] | None = None,
        is_reporting: bool = False,
    ) -> Run:
        """A run that is reporting, or has no limit, goes on after a failure."""
        setup, order = self._setup, os.path.join(self._setup.home, "plain-run.json")
        plain = PlainRun(
            arguments=setup.arguments,
            left_out=[*self.left_out, *flaky],
            only=only,
            stops_at_failure=limit is not None and not is_reporting,
            databases=os.path.join(setup.home, f"mbhmpi{setup.number}"),
        )
        with open(order, "w", encoding="ascii") as file:
            json.dump([self.framework, plain], file)
        open(order + ".failed", "w").close()
        run = self._run([sys.executable, _WORKER, order], files, limit)
        with open(order + ".failed", encoding="ascii") as file:
            failed = [json.loads(line) for line in file if line.endswith("\n")]
        return run._replace(failed_tests=list(dict.fromkeys(failed)))

    def _run(self, command: str | list[str], files: dict[str, bytes], limit: float | None) -> Run:
        self._copy.restore()
        self._copy.show(files)
        started, memory = time.monotonic(), self._setup.memory_bytes
        with tempfile.TemporaryFile(dir=self._setup.home) as output:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                stdout=subprocess.DEVNULL if files else output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=None if os.name == "nt" else lambda: processes.cap_memory(memory),  # noqa: PLW1509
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
        self._copy.restore()
        return Run(code, seconds, text.replace(self._setup.copy, self._setup.root))

    def _wait(self, process: subprocess.Popen[bytes], limit: float | None) -> int | None:
        stopwatch, polls = Stopwatch(process.pid), 0
        while process.poll() is None:
            polls += 1
            if limit is not None and polls % _POLLS_PER_SAMPLE == 0 and stopwatch.read() > limit:
                return None
            if sys.platform == "win32":
                time.sleep(_POLL_SECONDS)
            else:
                processes.wait_for(None, self._link.fileno(), _POLL_SECONDS)
        return process.returncode


def run_suite_here(order: str) -> int:
    """The other end of `run_suite`, in the new process. It gives the exit code."""
    with open(order, encoding="ascii") as file:
        framework, fields = json.load(file)
    sys.path[0] = os.getcwd()
    with open(order + ".failed", "a", encoding="ascii", buffering=1) as failures:

        def report(test: str) -> None:
            failures.write(json.dumps(test) + "\n")

        return frameworks.load(framework).run_plainly(PlainRun(*fields), report)
