"""The part that runs on a worker: one source in, the bytes of its extract out.

The file travels through Dask in both directions, so workers need no disk in common with the client.
"""

from __future__ import annotations

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from distributed import get_worker

from . import children


class ExtractionFailed(Exception):
    """Holds what `mbhmpi extract` said."""


def extract(source: str, earlier: bytes | None, timeout: float | None, flags: list[str]) -> bytes:
    """Extracts the source. With an `earlier` extract of it, only what is new is read."""
    # A worker's virtualenv need not be activated, and the wheel puts the binary in there.
    path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    # Dask clears its own directory when a worker dies, so no clone is left to fill the disk.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as scratch:
        output = Path(scratch, "extract.mbx")
        if earlier is not None:
            output.write_bytes(earlier)
        with children.starting:
            process = subprocess.Popen(
                ["mbhmpi", "extract", "--output", output, *flags, "--", source],
                env={"MBHMPI_CACHE_DIR": scratch, **os.environ, "PATH": path, "NO_COLOR": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        with process:
            try:
                _, said = process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                children.end(process.pid)
                raise ExtractionFailed(f"timed out after {timeout:g} seconds") from None
        if process.returncode != 0:
            raise ExtractionFailed(said or f"mbhmpi ended with {process.returncode}")
        return output.read_bytes()
