"""What a whole process costs."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process


def measure(
    command: Sequence[str | Path],
    output: Path = Path(os.devnull),
    *,
    cwd: Path | None = None,
    variables: Mapping[str, str] | None = None,
    exit_codes: Container[int] = (0,),
) -> Cost:
    """Runs a command with its stdout in `output`. Any other exit code ends the benchmark."""
    environment = {**os.environ, **(variables or {})}
    start = time.perf_counter()
    with output.open("wb") as stdout:
        process = subprocess.Popen(
            command, stdout=stdout, stderr=subprocess.DEVNULL, cwd=cwd, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in exit_codes:
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)
