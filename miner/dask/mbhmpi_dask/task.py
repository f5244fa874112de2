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


class ExtractionFailed(Exception):
    """Holds what `mbhmpi extract` said."""


def extract(source: str, earlier: bytes | None, timeout: float | None) -> bytes:
    """Extracts the source. With an `earlier` extract of it, only what is new is read."""
    # A worker's virtualenv need not be activated, and the wheel puts the binary in there.
    path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    # Dask clears its own directory when a worker dies, so no clone is left to fill the disk.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as scratch:
        output = Path(scratch, "extract.mbx")
        if earlier is not None:
            output.write_bytes(earlier)
        finished = subprocess.run(
            ["mbhmpi", "extract", "--output", output, "--", source],
            env={"MBHMPI_CACHE_DIR": scratch, **os.environ, "PATH": path, "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
        )
        if finished.returncode != 0:
            raise ExtractionFailed(finished.stderr or f"mbhmpi ended with {finished.returncode}")
        return output.read_bytes()
