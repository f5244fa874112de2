"""The slow and sure way to run tests: a command in a new process."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from . import processes

_KEPT_OUTPUT_BYTES = 4000


class Run(NamedTuple):
    # None if it ran out of time.
    code: int | None
    seconds: float
    output: str


def run(command: str | list[str], lifeline: int, memory: int, seconds: float | None) -> Run:
    """Runs a list of arguments, or a string in the shell. Only an unlimited run keeps output."""
    started = time.monotonic()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            stdout=output if seconds is None else subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=None if os.name == "nt" else lambda: processes.cap_memory(memory),  # noqa: PLW1509
        )
        try:
            while process.poll() is None:
                if seconds is not None and time.monotonic() - started > seconds:
                    break
                _pause(lifeline)
            code = process.returncode
        finally:
            processes.end_group(process.pid)
            process.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_OUTPUT_BYTES))
        return Run(code, time.monotonic() - started, output.read().decode(errors="replace"))


def _pause(lifeline: int) -> None:
    if sys.platform == "win32":
        time.sleep(0.005)
    else:
        processes.wait_for(lifeline, lifeline, 0.005)
